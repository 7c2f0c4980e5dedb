#include <fmt/core.h>

#include "api/shuffle/operands.h"
#include "ascrig/api/shuffles.h"
#include "isa/footprints.h"
#include "isa/shuffles.h"

namespace ascrig::api {
namespace {

using isa::kRecordBytes;

constexpr int64_t kLongestRun = 4095;
constexpr uint16_t kAllWays = (1 << kMergeWays) - 1;
static_assert(kMergeWays == isa::MergeDetails::kWays);

bool can_repeat(const Merge& merge) {
    bool regular = merge.valid_bits == kAllWays && !merge.stops_early;
    for (int32_t way = 1; way < kMergeWays; ++way) {
        regular &=
            merge.lengths[way] == merge.lengths[0] &&
            merge.sources[way]->address == merge.sources[way - 1]->advanced(merge.lengths[0] * kRecordBytes).address;
    }
    return regular;
}

uint64_t checked_repeats(Core& core, const Merge& merge) {
    if (merge.valid_bits != 3 && merge.valid_bits != 7 && merge.valid_bits != kAllWays) {
        core.flag(Rule::parameter_range,
                  fmt::format("MrgSort: validBit is {}, and must be 3, 7 or 15", merge.valid_bits));
    }
    expect_range(core, "MrgSort", "repeatTimes", merge.repeats, 0, UINT8_MAX);
    if (merge.repeats <= 1 || can_repeat(merge)) return merge.repeats;
    core.flag(Rule::parameter_range, report::Severity::warning,
              fmt::format("MrgSort: repeatTimes is {}, but only one repeat takes effect", merge.repeats),
              "repeats need four adjacent lists of one length, and ifExhaustedSuspension off");
    return 1;
}

}  // namespace

void sort_runs(const TensorRef& dst, const TensorRef& scores, const TensorRef& indices, ElementType type,
               int32_t repeats) {
    Core& core = current_core();
    require_type(core, Op::sort_runs, type);
    expect_range(core, "Sort32", "repeatTime", repeats, 0, UINT8_MAX);
    const uint64_t count = uint64_t{isa::kSortedRunLength} * std::max(repeats, 0);
    Instruction instruction(Op::sort_runs, Pipe::v);
    add_ub_operand(core, instruction, "dst", dst, type, Role::write, count * kRecordBytes);
    add_ub_operand(core, instruction, "src0", scores, type, Role::read, count * bits_of(type) / 8);
    add_ub_operand(core, instruction, "src1", indices, ElementType::uint32, Role::read, count * sizeof(uint32_t));
    core.issue(instruction);
}

void merge_runs(const TensorRef& dst, ElementType type, const Merge& merge) {
    static constexpr const char* kNames[kMergeWays] = {"src1", "src2", "src3", "src4"};
    Core& core = current_core();
    require_type(core, Op::merge_runs, type);
    const uint64_t repeats = checked_repeats(core, merge);

    uint32_t bytes[kMergeWays];
    int64_t repeat_bytes = 0;
    for (int32_t way = 0; way < kMergeWays; ++way) {
        const uint32_t length = (merge.valid_bits >> way & 1) != 0 ? merge.lengths[way] : 0;
        expect_range(core, "MrgSort", "an entry of elementLengths", length, 0, kLongestRun);
        bytes[way] = length * kRecordBytes;
        repeat_bytes += bytes[way];
    }

    Instruction instruction(Op::merge_runs, Pipe::v);
    Operand& destination = add_ub_operand(core, instruction, "dst", dst, type, Role::write, repeats * repeat_bytes);
    destination.late = merge.stops_early;
    add_result_register(core, instruction, machine::result_register::kMergedCounts, ElementType::uint16,
                        kMergeWays * sizeof(uint16_t));
    for (int32_t way = 0; way < kMergeWays; ++way) {
        // A list that takes no part need not have an address.
        const TensorRef& tensor = bytes[way] != 0 ? *merge.sources[way] : dst;
        Operand& source = add_ub_operand(core, instruction, kNames[way], tensor, type, Role::read, bytes[way]);
        source.alignment = kRecordBytes;
        isa::add_axes(source.footprint, {{repeats, repeat_bytes}});
        if (!destination.late) expect_disjoint(core, instruction, destination, source);
    }
    instruction.set_details(isa::MergeDetails{merge.stops_early});
    core.issue(instruction);
}

uint16_t merged_count(unsigned way) {
    uint16_t count = 0;
    read_result_register(current_core(), machine::result_register::kMergedCounts + way * sizeof count, &count,
                         sizeof count);
    return count;
}

}  // namespace ascrig::api
