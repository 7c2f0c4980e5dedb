#include "exec/widened.h"

#include <algorithm>

#include "exec/conversion/dense.h"
#include "exec/elementwise/details.h"
#include "exec/execute.h"
#include "isa/conversions.h"

namespace ascrig::exec {
namespace {

bool is_dense(const Instruction& instruction) {
    return std::all_of(instruction.begin(), instruction.end(),
                       [](const Operand& operand) { return operand.footprint.layout == Layout::contiguous; });
}

const isa::Conversion& conversion_of(const Instruction& cast) {
    return cast.details<isa::ConversionDetails>().conversion;
}

}  // namespace

bool is_plain_widening(const Instruction& instruction) {
    if (instruction.op != Op::cast) return false;
    const isa::Conversion& conversion = conversion_of(instruction);
    return conversion.from == ElementType::bfloat16 && conversion.to == ElementType::float32 && !conversion.saturates &&
           is_dense(instruction);
}

bool is_plain_narrowing(const Instruction& instruction) {
    if (instruction.op != Op::cast) return false;
    const isa::Conversion& conversion = conversion_of(instruction);
    return conversion.from == ElementType::float32 && conversion.to == ElementType::bfloat16 && !conversion.saturates &&
           conversion.rounding <= Rounding::nearest_even && is_dense(instruction);
}

// None of these flushes subnormal numbers, on either chip.
bool is_plain_float_arithmetic(const Instruction& instruction) {
    const Op op = instruction.op;
    if (op != Op::add && op != Op::sub && op != Op::mul && op != Op::max && op != Op::min) return false;
    const auto& details = instruction.details<ElementwiseDetails>();
    return details.source_type == ElementType::float32 && details.feeds[0] == Feed::lanes &&
           details.feeds[1] == Feed::lanes && !details.saturates && is_dense(instruction);
}

void widen(std::byte* to, const std::byte* from, uint64_t count) {
    convert_dense({ElementType::bfloat16, ElementType::float32}, to, from, count);
}

void combine(Op op, ElementType type, std::byte* to, const std::byte* first, const std::byte* second, uint64_t count) {
    const unsigned bits = bits_of(type);
    Instruction instruction(op, Pipe::v);
    instruction.lanes = {count, kRepeatBytes * 8 / bits, false, {}};
    instruction.set_details(ElementwiseDetails{type, {Feed::lanes, Feed::lanes}, 0, false, false, false, false});
    for (const std::byte* address : {static_cast<const std::byte*>(to), first, second}) {
        const Role role = instruction.operand_count == 0 ? Role::write : Role::read;
        instruction.add("", {.address = const_cast<std::byte*>(address)}, type, role, count * bits / 8)
            .footprint.lane_bits = bits;
    }
    execute_elementwise(instruction);
}

}  // namespace ascrig::exec
