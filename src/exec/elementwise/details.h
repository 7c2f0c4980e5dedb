// What an element-wise instruction holds beside its operands.
//
// Its operands are the destination, those of its two sources that are in memory, and Select's bits, in that order.
#pragma once

#include <cstdint>

#include "ascrig/element_type.h"

namespace ascrig::exec {

// Where a source's values come from.
enum class Feed : uint8_t {
    none,
    lanes,      // an operand with an element for each lane
    element,    // an operand of one element
    immediate,  // Instruction::scalar
};

// How two values stand to each other. A comparison is the set of orders that it accepts.
namespace order {
inline constexpr uint8_t kLess = 1;
inline constexpr uint8_t kEqual = 2;
inline constexpr uint8_t kGreater = 4;
inline constexpr uint8_t kUnordered = 8;
}  // namespace order

struct ElementwiseDetails {
    ElementType source_type;
    Feed feeds[2];
    uint8_t accepted_orders;
    bool saturates;  // for floats, NaN then becomes 0
    bool flushes_subnormals;
    bool rounds_shift;
    bool fast_inverse;  // the software Sqrt and Rsqrt: exact, but only up to 2^126
};

// Op::interpolate has these instead. Its operands are dst, the blocks, their offsets, the weights and any scratch.
struct InterpolationDetails {
    uint32_t terms;
    bool weighs_each_block;
    bool saturates;
};

}  // namespace ascrig::exec
