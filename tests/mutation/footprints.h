// What a step does to each element, written from the vendor's API reference. It shares nothing with src/isa.
#pragma once

#include <cstdint>
#include <vector>

#include "mutation/program.h"

namespace ascrig::mutation {

// One contribution to one element of operand 0. Indices count from the operands' offsets.
struct Link {
    static constexpr int kConstant = -1;
    static constexpr int kGarbage = -2;

    int64_t to;
    int source;  // an operand, or one of the two above
    int64_t from = 0;
};

// Empty for GetValue, which writes nothing.
std::vector<Link> links_of(const Program& program, const Step& step);

}  // namespace ascrig::mutation
