#include "registers/memory.h"

#include <fmt/core.h>

#include "machine/core.h"
#include "machine/local_memories.h"
#include "registers/simd.h"

namespace ascrig::reg {
namespace {

using machine::current_core;
using machine::site_in_function;
using report::Rule;

constexpr int64_t kWindowBytes = machine::LocalMemories::kWindowBytes;

}  // namespace

std::byte* Mover::start(const void* address, unsigned alignment) const {
    auto number = reinterpret_cast<uintptr_t>(address);
    // Kernels narrow addresses to 32 bits, and make them of plain offsets. On the device that is the same.
    if (number <= UINT32_MAX) number = reinterpret_cast<uintptr_t>(unit().ub) + number % kWindowBytes;
    if ((number & (alignment - 1)) != 0 && current_core().is_checked()) {
        current_core().add({Rule::misaligned,
                            fmt::format("{}: the address is UB offset {}, which is not a multiple of {} bytes",
                                        api_name(), number % kWindowBytes, alignment),
                            alignment < kBlockBytes ? ""
                            : writes()              ? "Store and StoreUnAlign take any address"
                                                    : "Load and LoadUnAlign take any address",
                            {{site_in_function(caller_), writes() ? "write" : "read"}}});
    }
    return reinterpret_cast<std::byte*>(number);
}

void Mover::stop_outside(const std::byte* address, unsigned bytes) const {
    machine::Core& core = current_core();
    const machine::Draft::Place place{site_in_function(caller_), writes() ? "write" : "read"};
    if (!unit().is_in_function()) {
        core.stop({Rule::chip_lacks_api,
                   fmt::format("{} is called outside a register function", api_name()),
                   "call it in a __simd_vf__ function, or in a __VEC_SCOPE__",
                   {place}});
    }
    const auto offset =
        static_cast<int64_t>(reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(unit().ub));
    const bool is_indexed =
        operation_ == Operation::gather || operation_ == Operation::gather_blocks || operation_ == Operation::scatter;
    if (!is_indexed && (offset < -kWindowBytes || offset >= kWindowBytes)) {
        core.stop({Rule::wrong_memory,
                   fmt::format("{}: the address is not in UB", api_name()),
                   "registers reach only UB: take the address from GetPhyAddr of a LocalTensor there",
                   {place}});
    }
    core.stop({Rule::out_of_bounds,
               fmt::format("{} {} bytes {} to {} of UB, and UB has {} bytes", api_name(), writes() ? "writes" : "reads",
                           offset, offset + bytes, unit().ub_bytes),
               is_indexed ? "check the indices of the active elements" : "",
               {place}});
}

void Mover::flag_unwritten(const char* message, const char* hint) const {
    if (!current_core().is_checked()) return;
    current_core().add({Rule::unwritten, message, hint, {{site_in_function(caller_), writes() ? "write" : "read"}}});
}

void Mover::read(Register& dst, std::byte* address, unsigned bytes) const {
    bound(address, bytes);
    if (bytes == kBytes) {
        primitives.copy(dst.bytes, address);
    } else {
        std::memcpy(dst.bytes, address, bytes);
    }
    dst.trace.stamp = 0;
    if (unit().watcher != nullptr) unit().watcher->loaded(access(address, bytes), dst.trace);
}

void Mover::write(std::byte* address, const Register& src, const Bits& bytes) const {
    const unsigned end = end_of(bytes);
    if (end == 0) return;
    const Lineage lineage(src);
    bound(address, end);
    for_each_stretch(
        bytes, [&](unsigned begin, unsigned stop) { std::memcpy(address + begin, src.bytes + begin, stop - begin); });
    if (unit().watcher == nullptr) return;
    Trace trace;
    lineage.within(bytes).give(trace);
    unit().watcher->stored(access(address, end), any(bytes ^ first_bytes(end)) ? &bytes : nullptr, trace);
}

void Mover::read_piece(Register& dst, unsigned offset, std::byte* address, unsigned bytes, Lineage& lineage) const {
    bound(address, bytes);
    if (bytes == kBlockBytes) {
        std::memcpy(dst.bytes + offset, address, kBlockBytes);
    } else {
        copy_element(dst.bytes + offset, address, bytes);
    }
    if (unit().watcher == nullptr) return;
    Trace trace;
    unit().watcher->loaded(access(address, bytes), trace);
    lineage.stamp = trace.stamp & (Trace::kDoubtful - 1);
    if (trace.stamp < Trace::kDoubtful) return;
    lineage.origin = trace.origin;
    add_field(lineage.unwritten, offset, field(trace.unwritten, 0, bytes));
}

// `src` has been settled.
void Mover::write_piece(std::byte* address, const Register& src, unsigned offset, unsigned bytes,
                        uint32_t written) const {
    const bool is_whole = written == field(kEveryByte, 0, bytes);
    const bool is_doubtful = src.trace.stamp >= Trace::kDoubtful;
    if (is_whole && !is_doubtful) {
        bound(address, bytes);
        if (bytes == kBlockBytes) {
            std::memcpy(address, src.bytes + offset, kBlockBytes);
        } else {
            copy_element(address, src.bytes + offset, bytes);
        }
        if (unit().watcher != nullptr) unit().watcher->stored(access(address, bytes), nullptr, src.trace);
        return;
    }
    const Lineage lineage(src);
    Register piece;
    std::memcpy(piece.bytes, src.bytes + offset, bytes);
    lineage.with({{field(lineage.unwritten, offset, bytes)}}).give(piece.trace);
    write(address, piece, {{written}});
}

void mask_to_bytes(Register& dst, const Bits& bits, const Lineage& lineage) {
    std::memcpy(dst.bytes, bits.words, sizeof bits);
    lineage.with(from_leaders(touched(lineage.unwritten, 8), 8)).give(dst.trace);
}

Lineage bytes_to_mask(Bits& bits, const Register& src, unsigned bytes) {
    const Lineage lineage(src);
    bits = {};
    std::memcpy(bits.words, src.bytes, bytes);
    return lineage.with(filled(to_leaders(lineage.unwritten, 8), 8));
}

}  // namespace ascrig::reg
