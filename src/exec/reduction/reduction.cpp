#include "exec/reduction/reduction.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "exec/execute.h"
#include "exec/words.h"

namespace ascrig::exec {

using isa::ReductionDetails;

DenseRepeats::DenseRepeats(const Instruction& instruction, uint64_t identity_bits)
    : lanes_(instruction.lanes),
      source_(instruction.operands[instruction.details<ReductionDetails>().source]),
      identity_bits_(identity_bits) {}

void DenseRepeats::find_spans(uint64_t lane_count) {
    const Footprint& footprint = source_.footprint;
    const uint32_t size = footprint.lane_bits / 8;
    Lanes repeat = lanes_;
    repeat.count = lane_count;
    span_count_ = 0;
    isa::for_each_span(repeat, isa::adjacent_lanes(footprint, repeat), [&](uint64_t first, uint64_t count) {
        spans_[span_count_++] = {static_cast<uint32_t>(isa::bit_offset(footprint, repeat, first) / 8),
                                 static_cast<uint16_t>(first * size), static_cast<uint16_t>(count * size)};
    });
}

void DenseRepeats::clear(uint32_t first, uint32_t count) {
    with_word(source_.type, [&]<class Word>(Word) {
        std::array<Word, kRepeatBytes / sizeof(Word)> repeat;
        repeat.fill(static_cast<Word>(identity_bits_));
        for (uint32_t index = first; index < first + count; ++index) store(&buffer_[index * kRepeatBytes], repeat);
    });
}

const std::byte* DenseRepeats::batch(uint64_t first, uint32_t count) {
    const Footprint& footprint = source_.footprint;
    const uint64_t lanes_left = lanes_.count - first * lanes_.per_repeat;
    const bool cut_short = lanes_left < uint64_t{count} * lanes_.per_repeat;
    if (footprint.layout == Layout::contiguous) {
        const std::byte* start = footprint.base + first * kRepeatBytes;
        if (!cut_short) return start;
        clear(count - 1, 1);
        std::memcpy(buffer_.data(), start, footprint.run - first * kRepeatBytes);
        return buffer_.data();
    }
    if (first == 0) {
        find_spans(lanes_.per_repeat);
        if (lanes_.masked) clear(0, count);
    }
    for (uint32_t index = 0; index < count; ++index) {
        if (cut_short && index + 1 == count) {
            find_spans(lanes_.count % lanes_.per_repeat);
            clear(index, 1);
        }
        const std::byte* start = footprint.base + static_cast<int64_t>(first + index) * footprint.repeat_stride;
        for (uint32_t span = 0; span < span_count_; ++span) {
            std::memcpy(&buffer_[index * kRepeatBytes + spans_[span].offset], start + spans_[span].source_offset,
                        spans_[span].bytes);
        }
    }
    return buffer_.data();
}

void store_results(const Instruction& instruction, uint64_t first_repeat, uint32_t count, const std::byte* results) {
    const auto& details = instruction.details<ReductionDetails>();
    const Lanes& lanes = instruction.lanes;
    const Footprint& dst = instruction.operands[0].footprint;
    const uint32_t group_lanes = details.groups.lanes_per_group;
    const uint64_t all = isa::all_groups(lanes, group_lanes);
    const uint64_t repeat_bytes = std::countr_one(all) * dst.run;
    const auto written = [&](uint64_t repeat) {
        return details.idle_results != ReductionDetails::kAbsent ? all : isa::active_groups(lanes, repeat, group_lanes);
    };
    // Only the last repeat can differ from the others.
    const uint64_t usual = written(first_repeat);
    const uint64_t last = written(first_repeat + count - 1);
    std::byte* out = dst.base + static_cast<int64_t>(first_repeat) * details.dst_repeat_stride;
    if (last == all && details.dst_repeat_stride == static_cast<int64_t>(repeat_bytes)) {
        std::memcpy(out, results, count * repeat_bytes);
        return;
    }
    for (uint32_t repeat = 0; repeat < count; ++repeat, out += details.dst_repeat_stride, results += repeat_bytes) {
        for (uint64_t groups = repeat + 1 < count ? usual : last; groups != 0;) {
            const int start = std::countr_zero(groups);
            std::memcpy(out + start * dst.run, results + start * dst.run, std::countr_one(groups >> start) * dst.run);
            groups &= groups + (uint64_t{1} << start);  // the carry clears this stretch of ones
        }
    }
}

void spill_to_scratch(const Instruction& instruction, uint64_t offset, const void* results, uint64_t bytes) {
    const uint8_t index = instruction.details<ReductionDetails>().scratch;
    if (index == ReductionDetails::kAbsent || instruction.lanes.count <= instruction.lanes.per_repeat) return;
    const Footprint& scratch = instruction.operands[index].footprint;
    if (offset < scratch.run) std::memcpy(scratch.base + offset, results, std::min(bytes, scratch.run - offset));
}

void resolve_reduction(Instruction& instruction, OffsetLists& lists) {
    const auto& details = instruction.details<ReductionDetails>();
    const Lanes& lanes = instruction.lanes;
    const uint32_t group_lanes = details.groups.lanes_per_group;
    // Beyond this an offset is outside any memory, and the list has no need to go on.
    constexpr uint64_t kFarOffset = uint64_t{1} << 30;
    for (unsigned index = 0; index < instruction.operand_count; ++index) {
        Operand& operand = instruction.operands[index];
        if (!operand.late) continue;
        const uint64_t flipped = index == 0 ? 0 : isa::all_groups(lanes, group_lanes);
        lists[index].clear();
        for (uint64_t repeat = 0, start = 0; repeat < isa::repeat_count(lanes) && start < kFarOffset;
             ++repeat, start += details.dst_repeat_stride) {
            for (uint64_t groups = isa::active_groups(lanes, repeat, group_lanes) ^ flipped; groups != 0;
                 groups &= groups - 1) {
                lists[index].push_back(start + std::countr_zero(groups) * operand.footprint.run);
            }
        }
        set_listed(operand.footprint, lists[index]);
    }
}

void execute_reduction(const Instruction& instruction) {
    if (instruction.lanes.count == 0) return;
    switch (instruction.op) {
        case Op::sum_pairs:
        case Op::sum_blocks:
        case Op::sum_repeats: return sum_groups(instruction);
        case Op::sum_all: return sum_all(instruction);
        case Op::max_all:
        case Op::min_all: return extreme_of_all(instruction);
        case Op::max_blocks:
        case Op::min_blocks: return extreme_of_blocks(instruction);
        case Op::max_repeats:
        case Op::min_repeats: return extreme_of_repeats(instruction);
        default: std::abort();
    }
}

}  // namespace ascrig::exec
