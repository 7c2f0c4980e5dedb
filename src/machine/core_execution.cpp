// How a core executes an instruction or a scalar access.
#include <atomic>
#include <cstring>

#include "exec/scalar.h"
#include "isa/operations.h"
#include "machine/running_core.h"

namespace ascrig::machine {

// The usual case is inlined here; core_bounds.cpp has the rest.
[[gnu::always_inline]] inline void RunningCore::bound(const Instruction& instruction, const Operand& operand) {
    const TensorRef& tensor = operand.tensor;
    const Footprint& footprint = operand.footprint;
    if (footprint.layout == Layout::contiguous) {
        if (tensor.memory < Memory::gm) {
            if (memories_.has_reached(tensor.memory, footprint.base, footprint.run)) return;
        } else if (recent_region(tensor).holds(tensor, footprint.base, footprint.run)) {
            return;
        }
    }
    bound_any(instruction, operand);
}

void RunningCore::bound_any(const Instruction& instruction, const Operand& operand) {
    const isa::Extent extent = isa::extent_of(operand.footprint, instruction.lanes);
    if (extent.empty()) return;
    const TensorRef& tensor = operand.tensor;
    const auto* begin =
        reinterpret_cast<const std::byte*>(reinterpret_cast<uintptr_t>(operand.footprint.base) + extent.begin);
    const uint64_t bytes = extent.end - extent.begin;
    if (tensor.memory < Memory::gm ? memories_.has_reached(tensor.memory, begin, bytes)
                                   : recent_region(tensor).holds(tensor, begin, bytes)) {
        return;
    }
    bound_slowly(isa::describe(instruction.op).api_name, operand, extent, instruction.site);
}

void RunningCore::issue(Instruction& instruction) {
    if (!can_run(instruction)) return skip_instruction(instruction);
    if (is_observed_) instruction.site = site();
    if (stalled_pipes_ != 0 && defer_if_stalled(instruction)) return;
    execute(instruction);
}

[[gnu::noinline]] bool RunningCore::defer_if_stalled(Instruction& instruction) {
    drain();
    if (!is_stalled(instruction.pipe)) return false;
    instruction.site = site();
    defer(instruction.pipe, {std::make_unique<Instruction>(instruction), instruction.site});
    return true;
}

[[gnu::noinline]] void RunningCore::resolve(Instruction& instruction) {
    lazy_values_.carry_out_all();
    exec::resolve(instruction, offset_lists_);
    for (const Operand& operand : instruction) {
        if (operand.late) bound_any(instruction, operand);
    }
}

void RunningCore::execute(Instruction& instruction) {
    const Operand* in_gm = nullptr;
    bool has_late = false;
    uintptr_t address_bits = 0;
    for (const Operand& operand : instruction) {
        address_bits |= reinterpret_cast<uintptr_t>(operand.footprint.base);
        if (operand.tensor.memory == Memory::gm) in_gm = &operand;
        if (operand.late) {
            has_late = true;
        } else {
            bound(instruction, operand);
        }
    }
    if (address_bits % sizeof(uint64_t) != 0) require_whole_elements(instruction);
    if (has_late) resolve(instruction);
    if (is_observed_) {
        // Observers sample what is stored.
        if (in_gm == instruction.operands && instruction.operand_count > 1 && !lazy_values_.empty()) {
            const Footprint& source = instruction.operands[1].footprint;
            lazy_values_.carry_out_overlapping(source.base, source.base + source.run);
        }
        observe([&](CoreObserver& observer) { observer.executing(instruction); });
    }
    // A short store may be a flag. A core that polls it must also see what was written before.
    if (in_gm != nullptr && in_gm->writes()) {
        if (in_gm->footprint.run < LazyValues::kLeastBytes) settle_gm();
        has_large_stores_ |=
            in_gm->footprint.run >= LazyValues::kLeastBytes || in_gm->footprint.layout == Layout::strided;
    }
    std::atomic_thread_fence(std::memory_order_release);
    if (has_peers_ && in_gm != nullptr && window_of(in_gm->tensor) != nullptr) {
        execute_on_window(instruction, *in_gm);
    } else if (LazyValues::is_large_load(instruction) && loads_lazily_ &&
               recent_region(in_gm->tensor).bytes >= LazyValues::kLeastAllocationBytes) {
        lazy_values_.add(instruction);
    } else if (lazy_values_.empty() || lazy_values_.prepare(instruction)) {
        if (LazyValues::is_large_load(instruction)) {
            unit_.next_tile = in_gm->footprint.base + in_gm->footprint.run;
            unit_.next_tile_end = unit_.next_tile + in_gm->footprint.run;
        }
        exec::execute(instruction);
    }
    observe([&](CoreObserver& observer) { observer.executed(instruction); });
    if (instruction.peer != Peer::none) send_parcel(instruction);
    if (in_gm == nullptr) return;
    // Flags may lie far apart, so a strided read is judged by its runs.
    if (in_gm->writes() || in_gm->footprint.run > SpinDetector::kLargestPoll) return spin_.note_progress();
    after_small_read(instruction, *in_gm, instruction.operands[0].footprint.base);
}

void RunningCore::after_small_read(const Instruction& instruction, const Operand& operand, std::byte* received) {
    std::atomic_thread_fence(std::memory_order_acquire);
    collect_parcels();
    observe([&](CoreObserver& observer) { observer.polled(instruction, operand, received); });
    if (spin_.note_read(operand.footprint.base)) yield(operand.footprint.base, instruction.site);
}

[[gnu::noinline]] void RunningCore::yield(const void* polled_address, SiteId at) {
    polled_address_ = polled_address;
    polling_site_ = at != 0 ? at : site();
    while (!is_draining_ && take_cross_wait()) drain();
    suspend(State::polling);
}

void RunningCore::expose_memories() {
    lazy_values_.carry_out_all();
    loads_lazily_ = false;
}

void RunningCore::access_scalar(Instruction& instruction, std::byte* bytes) {
    const Operand& operand = instruction.operands[0];
    bound(instruction, operand);
    if (stalled_pipes_ != 0) await_queued_uses(operand);
    // A store to GM may be a flag, and so may the raw store that a flush stands for.
    if (operand.tensor.memory == Memory::gm && operand.role != Role::read) settle_gm();
    if (operand.tensor.memory == Memory::ub && !lazy_values_.empty()) {
        lazy_values_.carry_out_overlapping(operand.footprint.base, operand.footprint.base + operand.footprint.run);
    }
    if (is_observed_) instruction.site = site();
    observe([&](CoreObserver& observer) { observer.executing(instruction); });
    std::atomic_thread_fence(std::memory_order_release);
    if (operand.footprint.run != 0) {
        const auto move = [&] { exec::execute_scalar(instruction, bytes); };
        has_peers_&& operand.tensor.memory == Memory::gm ? with_access(operand.tensor, move) : move();
    }
    spin_.note_scalar_use();
    if (operand.tensor.memory != Memory::gm) return;
    if (!operand.reads()) return spin_.note_progress();
    after_small_read(instruction, operand, bytes);
}

std::byte* RunningCore::refer_to_scalar(Instruction& instruction) {
    const Operand& operand = instruction.operands[0];
    bound(instruction, operand);
    if (stalled_pipes_ != 0) await_queued_uses(operand);
    expose_memories();
    if (reference_) settle(*reference_);
    spin_.note_scalar_use();
    if (operand.tensor.memory == Memory::gm && spin_.note_read(operand.footprint.base))
        yield(operand.footprint.base, 0);
    if (is_observed_) {
        instruction.site = site();
        reference_.emplace(Reference{instruction, 0});
        std::memcpy(&reference_->value, operand.footprint.base, std::min(operand.footprint.run, sizeof(uint64_t)));
    }
    return operand.footprint.base;
}

// By the kernel's next call it has used the reference: if the element has changed, that was a store.
void RunningCore::settle(Reference& reference) {
    Instruction& access = reference.access;
    Operand& operand = access.operands[0];
    uint64_t now = 0;
    std::memcpy(&now, operand.footprint.base, std::min(operand.footprint.run, sizeof now));
    if (now != reference.value) {
        access.op = Op::scalar_store;
        operand.role = Role::write;
        access.scalar = now;
    }
    for (const auto& observer : observers_) observer->executing(access);
    reference_.reset();
}

const std::byte* RunningCore::peek(const TensorRef& tensor, uint64_t bytes, const char* api_name) {
    Instruction look(Op::scalar_load, Pipe::s);
    const Operand& operand = look.add("the tensor", tensor, ElementType::opaque, Role::read, bytes);
    if (bytes != 0) bound_slowly(api_name, operand, isa::extent_of(operand.footprint, look.lanes), 0);
    if (stalled_pipes_ != 0) drain();
    lazy_values_.carry_out_all();
    return tensor.address;
}

}  // namespace ascrig::machine
