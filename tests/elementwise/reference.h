// What each operation should give, one element at a time and with none of the library's kernels.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "ascrig/element_type.h"
#include "ascrig/op.h"

namespace ascrig::test {

// Elements travel as their bits.
struct Reference {
    Op op;
    ElementType source;
    ElementType destination;
    bool saturates = false;
    bool flushes = false;

    uint64_t result(uint64_t a, uint64_t b, uint64_t old) const;

    // Any NaN equals any other, and the inexact functions may be off by their documented error.
    bool accepts(uint64_t actual, uint64_t expected) const;
};

bool is_float(ElementType type);
long double value_of(ElementType type, uint64_t bits);
uint64_t bits_for(ElementType type, long double value);

// The edges of a type's range, zeros, NaN, subnormal numbers and a few ordinary values.
std::vector<uint64_t> special_values(ElementType type);
uint64_t random_value(ElementType type, std::mt19937_64& random);

}  // namespace ascrig::test
