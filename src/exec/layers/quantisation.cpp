#include "exec/layers/quantisation.h"

#include <algorithm>
#include <functional>

namespace ascrig::exec::layers {
namespace {

using enum RescalingDetails::Place;

template <class Join>
void apply(const Instruction& instruction, const Floats& x, ElementType type, unsigned place, float constant,
           Join join) {
    const auto& details = instruction.details<RescalingDetails>();
    Floats factors = load(instruction, place);
    Size group = details.group;
    if (factors.empty()) {
        factors = Floats({1, 1});
        factors[0] = constant;
        group = x.size();
    }
    round_to(type, factors.all());
    const uint64_t groups_in_row = (details.valid_columns + group.columns - 1) / group.columns;
    for (uint64_t row = 0; row < x.rows(); ++row) {
        const std::span<float> values = x.row(row).first(details.valid_columns);
        const float* factor = &factors[row / group.rows * groups_in_row];
        if (group.columns == 1) {
            std::transform(values.begin(), values.end(), factor, values.begin(), join);
            continue;
        }
        for (uint64_t first = 0; first < values.size(); first += group.columns, ++factor) {
            for (float& value : values.subspan(first, std::min(group.columns, values.size() - first))) {
                value = join(value, *factor);
            }
        }
    }
    round_to(type, x.all());
}

}  // namespace

void rescale(const Instruction& instruction) {
    const auto& details = instruction.details<RescalingDetails>();
    // An overflow must not pass for an unwritten element.
    const ElementType type = is_on_shadow(instruction) ? ElementType::float32 : details.working_type;
    const Floats x = load(instruction, kSrc, {UINT64_MAX, details.valid_columns});
    round_to(type, x.all());
    const auto add_offset = [&] {
        if (size_of(instruction.operands[kOffset]).rows == 0 && details.offset == 0) return;
        apply(instruction, x, type, kOffset, details.offset, std::plus());
    };
    if (details.adds_first) add_offset();
    apply(instruction, x, type, kScale, details.scale, std::multiplies());
    if (!details.adds_first) add_offset();
    store(instruction, kDst, x, details.narrowing);
}

}  // namespace ascrig::exec::layers
