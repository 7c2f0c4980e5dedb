#include "ascrig/api/core_access.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <mutex>
#include <string>
#include <unordered_set>

#include "api/contracts.h"
#include "api/core_state.h"
#include "basic_api/block_local.h"
#include "machine/local_memories.h"

namespace ascrig::api {
namespace {

void add_element(Instruction& instruction, const TensorRef& tensor, uint64_t offset_bytes, ElementType type, Role role,
                 uint32_t bytes) {
    Operand& operand = instruction.add("the tensor", tensor, type, role, bytes);
    operand.footprint.base = tensor.advanced(offset_bytes).address;
    operand.alignment = 1;
}

}  // namespace

const CoreIdentity& core_identity() { return current_core().identity(); }

void load_scalar(const TensorRef& tensor, uint64_t offset_bytes, ElementType type, uint32_t bytes, void* value) {
    Instruction instruction(Op::scalar_load, Pipe::s);
    add_element(instruction, tensor, offset_bytes, type, Role::read, bytes);
    current_core().access_scalar(instruction, static_cast<std::byte*>(value));
}

void store_scalar(const TensorRef& tensor, uint64_t offset_bytes, ElementType type, uint32_t bytes, const void* value) {
    Instruction instruction(Op::scalar_store, Pipe::s);
    add_element(instruction, tensor, offset_bytes, type, Role::write, bytes);
    if (tensor.memory == Memory::gm)
        std::memcpy(&instruction.scalar, value, std::min<size_t>(bytes, sizeof instruction.scalar));
    current_core().access_scalar(instruction, static_cast<std::byte*>(const_cast<void*>(value)));
}

std::byte* refer_to_scalar(const TensorRef& tensor, uint64_t offset_bytes, ElementType type, uint32_t bytes) {
    Instruction instruction(Op::scalar_load, Pipe::s);
    add_element(instruction, tensor, offset_bytes, type, Role::read, bytes);
    return current_core().refer_to_scalar(instruction);
}

TensorRef place_tensor(Memory memory, uint8_t position, uint64_t offset_bytes, uint64_t bytes) {
    Core& core = current_core();
    if (memory >= Memory::gm) core.stop(Rule::wrong_memory, "a LocalTensor cannot be in GM");
    const TensorRef whole = core.memory(memory);
    // The offset may be another tensor's GetPhyAddr, narrowed to 32 bits.
    const auto from_base = static_cast<uint32_t>(offset_bytes - reinterpret_cast<uintptr_t>(whole.address));
    if (from_base < machine::LocalMemories::kWindowBytes) offset_bytes = from_base;
    TensorRef tensor = whole.advanced(offset_bytes);
    if (const uint32_t usable = core.architecture().bytes_of(memory); offset_bytes + bytes > usable) {
        const bool exists = static_cast<int64_t>(bytes) <= tensor.bytes;
        core.flag(Rule::capacity, exists ? report::Severity::warning : report::Severity::error,
                  fmt::format("a tensor of {} bytes at offset {} ends {} bytes past the {} of {}", bytes, offset_bytes,
                              offset_bytes + bytes - usable, usable, name_of(memory)),
                  exists ? "the bytes there are reserved for the compiler's stack and for some APIs' scratch" : "");
    }
    tensor.origin = tensor.address;
    tensor.bytes = static_cast<int64_t>(bytes);
    tensor.position = position;
    core.place(tensor);
    return tensor;
}

TensorRef tensor_at(Memory memory, uint64_t address) {
    const TensorRef whole = current_core().memory(memory);
    // Kernels narrow such addresses to 32 bits, which on the device loses nothing.
    const bool narrowed = address <= UINT32_MAX;
    return whole.advanced(narrowed ? address % machine::LocalMemories::kWindowBytes
                                   : address - reinterpret_cast<uintptr_t>(whole.address));
}

uint32_t mark_unsized_tensor() { return on_core() && current_core().is_checked() ? current_core().site() : 0; }

void note_unsized_tensor(const TensorRef& tensor) {
    Core& core = current_core();
    if (!core.is_checked()) return;
    core.add({Rule::unset_size,
              "GetSize is called on a GlobalTensor that was given no size",
              "pass the number of elements as SetGlobalBuffer's second argument",
              {{core.site(), "size read"}, {tensor.lease, "set without a size"}}});
}

// CTRL[48] is never reset, and the older chip leaves all of CTRL and DEQSCALE alone.
void reset_core_state() {
    using machine::ConversionRegisters;
    Core& core = current_core();
    ConversionRegisters conversion = core.registers.conversion;
    if (core.architecture().has_register_api) {
        const uint64_t kept = conversion.control & ConversionRegisters::kFloatsOverflow;
        conversion = {};
        conversion.scale = ConversionRegisters::Scale::factor;
        conversion.control = kept | ConversionRegisters::kModesAreGlobal;
    }
    core.registers = {};
    core.registers.conversion = conversion;
}

void expose_memories() { current_core().expose_memories(); }

const void* intern(const void* bytes, size_t size) {
    static auto* const kCopies = new std::unordered_set<std::string>;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    return kCopies->emplace(static_cast<const char*>(bytes), size).first->data();
}

int64_t system_cycle() {
    static const auto start = std::chrono::steady_clock::now();
    const std::chrono::nanoseconds passed = std::chrono::steady_clock::now() - start;
    return passed.count() * current_core().architecture().system_cycle_mhz / 1000;
}

void* block_local_bytes(const void* variable) { return &state_of(current_core()).block_locals[variable]; }

uint8_t*& system_workspace() { return state_of(current_core()).system_workspace; }

}  // namespace ascrig::api
