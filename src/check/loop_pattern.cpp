#include "check/loop_pattern.h"

#include <algorithm>

namespace ascrig::check {
namespace {

constexpr size_t kMostCalls = 96;
constexpr size_t kMostSteps = 4 * kMostCalls;

// The other families have rules that depend on more than their operands.
bool can_repeat(const Instruction& instruction) {
    using enum isa::Family;
    const isa::Family family = isa::describe(instruction.op).family;
    return instruction.pipe != Pipe::s && instruction.peer == Peer::none && instruction.operand_count != 0 &&
           (family == copy || family == elementwise || family == conversion || family == reduction ||
            family == shuffle || family == library);
}

bool can_repeat(const Access& access) {
    const Operand& operand = *access.operand;
    if (operand.late || operand.footprint.layout == Layout::listed || access.kind == AccessKind::atomic) return false;
    return operand.tensor.memory != Memory::gm || (access.allocation != nullptr && !access.allocation->is_window());
}

}  // namespace

Instruction LoopPattern::Call::in_period(int64_t period) const {
    Instruction moved = instruction;
    for (unsigned at = 0; at < moved.operand_count; ++at)
        moved.operands[at].footprint.base += period * places[at].shift;
    return moved;
}

SyncEvent LoopPattern::Step::in_period(int64_t period) const {
    SyncEvent event = sync;
    event.signal.ticket += static_cast<uint32_t>(period) * tickets;
    return event;
}

void LoopPattern::clear() {
    steps_.clear();
    calls_.clear();
    period_ = 0;
    position_ = 0;
}

bool LoopPattern::add(const Instruction& instruction, std::span<const Access> accesses) {
    if (calls_.size() == kMostCalls || !can_repeat(instruction) || accesses.size() != instruction.operand_count ||
        !std::ranges::all_of(accesses, [](const Access& access) { return can_repeat(access); })) {
        return false;
    }
    steps_.push_back({static_cast<uint32_t>(calls_.size())});
    Call& call = calls_.emplace_back(Call{instruction, {}, {}});
    for (const Access& access : accesses) {
        call.places[access.index] = {address_of(access.operand->footprint.base), 0, access.hull, access.allocation};
        if (access.allocation == nullptr || access.kind != AccessKind::write) continue;
        if (access.index != 0 || accesses.size() != 2 || accesses[1].allocation != nullptr) return false;
        call.stored = accesses[1].strips[0];
    }
    return true;
}

bool LoopPattern::add(const SyncEvent& event) {
    steps_.push_back({Step::kSync, event});
    return steps_.size() < kMostSteps;
}

bool LoopPattern::is_begun_again_by(const Instruction& instruction) const {
    if (calls_.empty()) return false;
    const Instruction& first = calls_[0].instruction;
    return instruction.site == first.site && std::equal(instruction.begin(), instruction.end(), first.begin(),
                                                        first.end(), [](const Operand& one, const Operand& other) {
                                                            return one.tensor.memory == Memory::gm ||
                                                                   one.footprint.base == other.footprint.base;
                                                        });
}

bool LoopPattern::has_same_shape(const Instruction& instruction, const Instruction& first, unsigned operand) {
    const Footprint& one = instruction.operands[operand].footprint;
    const Footprint& other = first.operands[operand].footprint;
    if (one.layout == Layout::strided) {
        return std::equal(one.axes, one.axes + one.rank, other.axes, other.axes + other.rank,
                          [](Axis a, Axis b) { return a.count == b.count && a.stride == b.stride; });
    }
    const Lanes& lanes = instruction.lanes;
    return one.lane_bits == other.lane_bits && one.block_stride == other.block_stride &&
           one.repeat_stride == other.repeat_stride && lanes.count == first.lanes.count &&
           lanes.per_repeat == first.lanes.per_repeat && lanes.masked == first.lanes.masked &&
           (!lanes.masked || std::equal(lanes.mask, lanes.mask + (lanes.per_repeat + 63) / 64, first.lanes.mask));
}

bool LoopPattern::has_balanced_signals() const {
    std::vector<std::pair<machine::SignalSlot, uint32_t>> rates;
    for (const Step& step : steps_) {
        if (step.call == Step::kSync && step.sync.kind != SyncEvent::Kind::barrier)
            rates.emplace_back(step.sync.signal.slot, step.tickets);
    }
    return std::ranges::all_of(rates, [&](const auto& rate) {
        return std::ranges::count(rates, rate) == 2 * int64_t{rate.second} &&
               std::ranges::count(rates, rate.first, &std::pair<machine::SignalSlot, uint32_t>::first) ==
                   2 * int64_t{rate.second};
    });
}

bool LoopPattern::has_disjoint_periods() const {
    for (const Call& store : calls_) {
        if (!store.stored) continue;
        const Place& written = store.places[0];
        Range touched;
        for (const Call& call : calls_) {
            for (const Place& place : std::span(call.places).first(call.instruction.operand_count)) {
                if (place.allocation != written.allocation) continue;
                if (place.shift != written.shift) return false;
                touched.include(place.hull);
            }
        }
        if (touched.end - touched.begin > std::abs(written.shift)) return false;
    }
    return true;
}

}  // namespace ascrig::check
