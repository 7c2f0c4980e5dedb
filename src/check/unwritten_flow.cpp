// How an operation passes unwritten bytes from its sources to its results, by its isa::Flow.
#include "check/unwritten.h"
#include "exec/execute.h"
#include "isa/footprints.h"

namespace ascrig::check {
namespace {

// A copy from GM gets a shadow of its whole reach. Past this size its bytes count as written.
constexpr int64_t kLargestGmShadow = int64_t{16} << 20;

// As against a table, or a single element that feeds every lane.
bool follows_lanes(const Footprint& footprint, const Lanes& lanes) {
    if (footprint.lane_bits == 0) return false;
    return footprint.layout == Layout::lanes ||
           (footprint.layout == Layout::contiguous && footprint.run * 8 >= lanes.count * footprint.lane_bits);
}

}  // namespace

void Unwritten::find_lanes(const Instruction& instruction, const Access& source) {
    const Footprint& footprint = source.operand->footprint;
    const Lanes& lanes = instruction.lanes;
    if (!follows_lanes(footprint, lanes)) {
        if (const auto found = find(instruction, source, 1)) {
            unwritten_lanes_.push_back({0, static_cast<int64_t>(lanes.count), found->origin});
        }
        return;
    }
    const Address base = address_of(footprint.base);
    const int64_t bits = footprint.lane_bits;
    isa::for_each_span(lanes, isa::adjacent_lanes(footprint, lanes), [&](uint64_t first_lane, uint64_t count) {
        const int64_t start = isa::bit_offset(footprint, lanes, first_lane);
        const auto first = static_cast<int64_t>(first_lane);
        shadow_of(source).for_each_unwritten(
            base, start, start + static_cast<int64_t>(count) * bits, [&](int64_t begin, int64_t end, OriginId stored) {
                const Stretch stretch{first + (begin - start) / bits, first + (end - start + bits - 1) / bits, 0};
                if (!unwritten_lanes_.empty() && unwritten_lanes_.back().end == stretch.begin) {
                    unwritten_lanes_.back().end = stretch.end;
                } else {
                    unwritten_lanes_.push_back(
                        {stretch.begin, stretch.end, origin_of(instruction, source, base + begin / 8, stored)});
                }
            });
    });
}

void Unwritten::spoil_lanes(const Instruction& instruction, const Access& destination) {
    const Footprint& footprint = destination.operand->footprint;
    const Lanes& lanes = instruction.lanes;
    if (!follows_lanes(footprint, lanes))
        return set_unwritten(instruction, destination, unwritten_lanes_.front().origin);
    Shadow& shadow = shadow_of(destination);
    const int64_t adjacent = isa::adjacent_lanes(footprint, lanes);
    for (const Stretch& stretch : unwritten_lanes_) {
        for (int64_t lane = stretch.begin; lane < stretch.end;) {
            const int64_t whole = adjacent == 0 ? stretch.end : std::min(stretch.end, (lane / adjacent + 1) * adjacent);
            const int64_t end = lanes.masked ? lane + 1 : whole;
            const int64_t bit = isa::bit_offset(footprint, lanes, lane);
            if (isa::is_active(lanes, lane)) {
                shadow.set_unwritten(address_of(footprint.base), bit, bit + (end - lane) * footprint.lane_bits,
                                     stretch.origin);
            }
            lane = end;
        }
    }
    spoiled_.emplace_back(&shadow, destination.hull);
}

void Unwritten::spoil_groups(const Instruction& instruction, const Access& destination) {
    const auto size =
        static_cast<int64_t>(std::max<uint64_t>(instruction.details<isa::GroupDetails>().lanes_per_group, 1));
    std::vector<int64_t> active_groups;
    isa::for_each_span(instruction.lanes, 0, [&](uint64_t first, uint64_t count) {
        for (auto group = static_cast<int64_t>(first) / size; group * size < static_cast<int64_t>(first + count);
             ++group) {
            if (active_groups.empty() || active_groups.back() != group) active_groups.push_back(group);
        }
    });
    std::vector<OriginId> origins(active_groups.size(), kNeverWritten);
    for (const Stretch& stretch : unwritten_lanes_) {
        for (auto group = std::ranges::lower_bound(active_groups, stretch.begin / size);
             group != active_groups.end() && *group * size < stretch.end; ++group) {
            origins[group - active_groups.begin()] = stretch.origin;
        }
    }
    const Footprint& footprint = destination.operand->footprint;
    Shadow& shadow = shadow_of(destination);
    size_t index = 0;
    isa::for_each_run(footprint, instruction.lanes, [&](int64_t offset, uint64_t bytes) {
        if (index < origins.size() && origins[index] != kNeverWritten) {
            shadow.set_unwritten(address_of(footprint.base) + offset, 0, static_cast<int64_t>(bytes) * 8,
                                 origins[index]);
        }
        ++index;
    });
    spoiled_.emplace_back(&shadow, destination.hull);
}

void Unwritten::move_bits(const Instruction& instruction, std::span<const Access> accesses) {
    Instruction on_bits = instruction;
    on_bits.scalar = 0;
    std::vector<std::byte> gm_bits;
    OriginId origin = kNeverWritten;
    for (const Access& access : accesses) {
        if (access.operand->role == Role::control) continue;
        if (access.operand->reads() && origin == kNeverWritten) {
            if (const auto found = find(instruction, access, 1)) origin = found->origin;
        }
    }
    for (const Access& access : accesses) {
        if (access.operand->role == Role::control) continue;
        std::byte* bits = nullptr;
        if (is_local(access)) {
            bits = shadow_of(access).lend(access.hull);
        } else {
            gm_bits.resize(access.hull.end - access.hull.begin);
            bits = gm_bits.data();
            for (const Range part : unwritten_gm_) {
                std::fill_n(bits + (part.begin - access.hull.begin), part.end - part.begin, std::byte{0xff});
            }
        }
        Footprint& footprint = on_bits.operands[access.operand - instruction.operands].footprint;
        footprint.base = bits + (address_of(footprint.base) - access.hull.begin);
    }
    exec::execute(on_bits);
    for (const Access& access : accesses) {
        if (access.operand->role == Role::control || !is_local(access)) continue;
        shadow_of(access).take_back(access.hull, is_result(access) ? origin : kNeverWritten);
        if (is_result(access)) spoiled_.emplace_back(&shadow_of(access), access.hull);
    }
}

void Unwritten::pass_on(const Instruction& instruction, std::span<const Access> accesses) {
    core_.expose_memories();
    isa::Flow flow = isa::describe(instruction.op).flow;
    if (flow == isa::Flow::product) return spoil_product(instruction, accesses);
    if (flow == isa::Flow::elements) return spoil_elements(instruction, accesses);
    for (const Access& access : accesses) {
        if (!is_local(access) && access.hull.end - access.hull.begin > kLargestGmShadow) flow = isa::Flow::none;
    }
    // A copy of nothing but unwritten GM needs no shadow of it.
    if (accesses.size() == 2 && unwritten_gm_.size() == 1 && unwritten_gm_[0].begin == accesses[1].hull.begin &&
        unwritten_gm_[0].end == accesses[1].hull.end && instruction.op != Op::copy_nddma) {
        flow = isa::Flow::all;
    }
    unwritten_lanes_.clear();
    std::optional<Found> any;
    for (const Access& access : accesses) {
        if (!access.operand->reads()) continue;
        const bool is_control = access.operand->role == Role::control;
        if (flow == isa::Flow::all && !any) any = find(instruction, access, 1);
        if (is_control ? instruction.op == Op::select : flow == isa::Flow::lanes || flow == isa::Flow::groups) {
            find_lanes(instruction, access);
        }
    }
    if (flow == isa::Flow::moves) move_bits(instruction, accesses);
    leave_scratch(instruction, accesses);
    for (const Access& access : accesses) {
        if (!is_result(access)) continue;
        if (flow != isa::Flow::moves) set_written(instruction, access);
        if (any) set_unwritten(instruction, access, any->origin);
        if (unwritten_lanes_.empty()) continue;
        if (flow != isa::Flow::groups) {
            spoil_lanes(instruction, access);
        } else if (access.operand == instruction.operands) {
            spoil_groups(instruction, access);
        } else if (access.operand->tensor.memory == Memory::results) {
            set_unwritten(instruction, access, unwritten_lanes_.front().origin);
        }
    }
}

}  // namespace ascrig::check
