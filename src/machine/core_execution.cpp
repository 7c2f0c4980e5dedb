// How a core executes an instruction or a scalar access.
#include <atomic>
#include <cstring>

#include "exec/scalar.h"
#include "isa/operations.h"
#include "machine/running_core.h"

namespace ascrig::machine {

// The usual case is inlined here; core_bounds.cpp has the rest.
inline void RunningCore::bound(const Instruction& instruction, const Operand& operand) {
    const isa::Extent extent = isa::extent_of(operand.footprint, instruction.lanes);
    const TensorRef& tensor = operand.tensor;
    const auto base = reinterpret_cast<uintptr_t>(operand.footprint.base);
    if (tensor.memory < Memory::gm) {
        const uintptr_t offset = base - reinterpret_cast<uintptr_t>(memories_.base(tensor.memory));
        if (offset < LocalMemories::kWindowBytes &&
            memories_.reach(tensor.memory, static_cast<int64_t>(offset) + extent.begin,
                            static_cast<int64_t>(offset) + extent.end)) {
            return;
        }
    } else {
        for (const CachedRegion& region : recent_regions_) {
            const auto holds = [&](uintptr_t address) {
                return address - reinterpret_cast<uintptr_t>(region.begin) <
                       static_cast<uintptr_t>(region.end - region.begin);
            };
            if (holds(reinterpret_cast<uintptr_t>(tensor.origin)) && holds(base + extent.begin) &&
                holds(base + extent.end - 1)) {
                return;
            }
        }
    }
    if (!extent.empty()) bound_slowly(isa::describe(instruction.op).api_name, operand, extent, instruction.site);
}

void RunningCore::issue(Instruction& instruction) {
    if (!observers_.empty()) instruction.site = site();
    if (stalled_pipes_ != 0) {
        drain();
        if (is_stalled(instruction.pipe)) {
            instruction.site = site();
            return defer(instruction.pipe, {std::make_unique<Instruction>(instruction), instruction.site});
        }
    }
    execute(instruction);
}

void RunningCore::execute(Instruction& instruction) {
    const Operand* in_gm = nullptr;
    bool has_late = false;
    for (const Operand& operand : instruction) {
        if (operand.tensor.memory == Memory::gm) in_gm = &operand;
        if (operand.late) {
            has_late = true;
        } else {
            bound(instruction, operand);
        }
    }
    if (has_late) {
        exec::resolve(instruction, offset_lists_);
        for (const Operand& operand : instruction) {
            if (operand.late) bound(instruction, operand);
        }
    }
    observe([&](CoreObserver& observer) { observer.executing(instruction); });
    // A core that polls what this one writes must also see what it wrote before.
    std::atomic_thread_fence(std::memory_order_release);
    exec::execute(instruction);
    observe([&](CoreObserver& observer) { observer.executed(instruction); });
    if (instruction.peer != Peer::none) send_parcel(instruction);
    if (in_gm != nullptr) after_gm_access(instruction, *in_gm, instruction.operands[0].footprint.base);
}

void RunningCore::after_gm_access(const Instruction& instruction, const Operand& operand, std::byte* received) {
    const Footprint& footprint = operand.footprint;
    const bool is_scalar = instruction.pipe == Pipe::s;
    if (operand.writes() && !(is_scalar && operand.reads())) return spin_.note_progress();
    const isa::Extent extent = isa::extent_of(footprint, instruction.lanes);
    // Flags may lie far apart, so a strided read is judged by its runs.
    if (footprint.run > SpinDetector::kLargestPoll) return spin_.note_progress();
    std::atomic_thread_fence(std::memory_order_acquire);
    collect_parcels();
    if (!extent.empty()) {
        observe([&](CoreObserver& observer) { observer.polled(instruction, operand, received); });
    }
    if (spin_.note_read(footprint.base)) {
        polled_address_ = footprint.base;
        polling_site_ = instruction.site != 0 ? instruction.site : site();
        suspend(State::polling);
    }
}

void RunningCore::access_scalar(Instruction& instruction, std::byte* bytes) {
    const Operand& operand = instruction.operands[0];
    bound(instruction, operand);
    if (stalled_pipes_ != 0) await_queued_uses(operand);
    if (!observers_.empty()) instruction.site = site();
    observe([&](CoreObserver& observer) { observer.executing(instruction); });
    std::atomic_thread_fence(std::memory_order_release);
    if (operand.footprint.run != 0) exec::execute_scalar(instruction, bytes);
    spin_.note_scalar_use();
    if (operand.tensor.memory == Memory::gm) after_gm_access(instruction, operand, bytes);
}

std::byte* RunningCore::refer_to_scalar(Instruction& instruction) {
    const Operand& operand = instruction.operands[0];
    bound(instruction, operand);
    if (stalled_pipes_ != 0) await_queued_uses(operand);
    if (reference_) settle_reference();
    spin_.note_scalar_use();
    if (operand.tensor.memory == Memory::gm && spin_.note_read(operand.footprint.base)) {
        polled_address_ = operand.footprint.base;
        polling_site_ = site();
        suspend(State::polling);
    }
    if (!observers_.empty()) {
        instruction.site = site();
        reference_.emplace(Reference{instruction, 0});
        std::memcpy(&reference_->value, operand.footprint.base, std::min(operand.footprint.run, sizeof(uint64_t)));
    }
    return operand.footprint.base;
}

// By the kernel's next call it has used the reference: if the element has changed, that was a store.
void RunningCore::settle_reference() {
    Instruction& access = reference_->access;
    Operand& operand = access.operands[0];
    uint64_t now = 0;
    std::memcpy(&now, operand.footprint.base, std::min(operand.footprint.run, sizeof now));
    if (now != reference_->value) {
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
    return tensor.address;
}

}  // namespace ascrig::machine
