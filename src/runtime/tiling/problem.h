// A request for a Matmul tiling, checked and with nothing left open, and the steps that tile it. Each step throws
// Refusal if it cannot be taken.
#pragma once

#include <cstdint>
#include <stdexcept>

#include "support/rounding.h"
#include "tiling/matmul/request.h"

namespace ascrig::tiling {

using AscendC::tiling::TCubeTiling;

struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline constexpr int64_t kFractalRows = 16;

struct Block {
    int64_t m, n, k;
};

struct Problem {
    explicit Problem(const Request& its_request);

    const Request& request;
    Block shape{};
    Block grain{};  // a base block is a multiple of this
    Memories memory{};
    int64_t a_bits = 0, b_bits = 0, c_bits = 0, bias_bits = 0;  // of an element
};

// The block of each core.
Block split_among_cores(const Problem& problem);

// Sets the base block, the steps, depths and double buffers, and the memory that they take.
void split_within_core(const Problem& problem, const Block& single, TCubeTiling& tiling);

TCubeTiling choose_tiling(const Request& request);

// The product that is asked for: SetShape's, where it gave one.
Block shape_of(const Request& request);

}  // namespace ascrig::tiling
