// The device runs this as Gatherb, Mul and Add, so the same kernels give its roundings.
#include "exec/elementwise/interpolation.h"

#include <cstring>

#include "exec/elementwise/kernel.h"
#include "exec/execute.h"
#include "isa/lanes.h"

namespace ascrig::exec {

// Interpolation is the family's one operation with a late operand.
void resolve_elementwise(Instruction& instruction, OffsetLists& lists) {
    const Footprint& offsets = instruction.operands[2].footprint;
    lists[1].resize(offsets.run / sizeof(uint32_t));
    std::memcpy(lists[1].data(), offsets.base, offsets.run);
    set_listed(instruction.operands[1].footprint, lists[1]);
}

namespace elementwise {
namespace {

using Row = std::array<uint16_t, kRepeatBytes / sizeof(uint16_t)>;
constexpr size_t kPerBlock = kBlockBytes / sizeof(uint16_t);

void combine(Op op, Row& result, const Row& other, bool saturates) {
    const auto source = [](const Row& row) {
        return Source{reinterpret_cast<const std::byte*>(row.data()), ~size_t{0}};
    };
    ElementwiseDetails details{};
    details.saturates = saturates;
    const Batch batch{
        reinterpret_cast<std::byte*>(result.data()), {source(result), source(other)}, result.size(), op, details};
    simd_kernels().find(op, ElementType::float16, false).run(batch);
}

Row weighted_term(const Instruction& instruction, uint64_t term) {
    const auto& details = instruction.details<InterpolationDetails>();
    const Footprint& blocks = instruction.operands[1].footprint;
    const auto* const all_weights = reinterpret_cast<const uint16_t*>(instruction.operands[3].footprint.base);
    Row values;
    Row weights;
    for (uint64_t block = 0; block < kBlocksPerRepeat; ++block) {
        const uint64_t index = term * kBlocksPerRepeat + block;
        std::memcpy(&values[block * kPerBlock], blocks.base + blocks.offsets[index], kBlockBytes);
        std::fill_n(&weights[block * kPerBlock], kPerBlock, all_weights[details.weighs_each_block ? index : term]);
    }
    combine(Op::mul, values, weights, details.saturates);
    return values;
}

}  // namespace

void interpolate(const Instruction& instruction) {
    const auto& details = instruction.details<InterpolationDetails>();
    const Footprint& dst = instruction.operands[0].footprint;
    const Lanes& lanes = instruction.lanes;
    Row sum;
    uint64_t summed_repeat = UINT64_MAX;
    isa::for_each_span(lanes, kPerBlock, [&](uint64_t first, uint64_t count) {
        if (const uint64_t repeat = first / sum.size(); repeat != summed_repeat) {
            summed_repeat = repeat;
            sum = weighted_term(instruction, repeat * details.terms);
            for (uint64_t term = 1; term < details.terms; ++term) {
                combine(Op::add, sum, weighted_term(instruction, repeat * details.terms + term), details.saturates);
            }
        }
        std::memcpy(isa::lane_address(dst, lanes, first), &sum[first % sum.size()], count * sizeof(uint16_t));
    });
}

}  // namespace elementwise
}  // namespace ascrig::exec
