// Cuts a product into one block for each core, so that the slowest core ends soonest.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "runtime/tiling/problem.h"

namespace ascrig::tiling {
namespace {

using matmul_tiling::TPosition;

// Rough figures, which only have to rank the splits.
constexpr double kBytesPerCycle = 64;
constexpr double kStartCycles = 1000;
constexpr double kCyclesToStartACore = 10;
constexpr double kBitsMultipliedPerCycle = 16 * 16 * 256;
constexpr int64_t kUsualBaseLength = 192;
// Many kernels have no code for a last block that is shorter, so an even split wins unless it is clearly slower.
constexpr double kUnevenCoresPenalty = 1.15;
// Vector cores come in pairs, and many hosts launch usedCoreNum / 2 blocks.
constexpr double kUnpairedPenalty = 1.25;
// A core whose columns are one fixed base block keeps its B in L0B, which decides a tie.
constexpr double kOneColumnGain = 0.999;

struct Axis {
    char name;
    int32_t Extents::*extent;
    int64_t length;
    int64_t grain;
    bool may_split;
};

// The lengths that a core's block may have along one axis, longest first.
std::vector<int64_t> lengths_along(const Request& request, const Axis& axis) {
    if (const int64_t fixed = request.single.*axis.extent; fixed > 0) return {std::min(fixed, axis.length)};
    const int64_t multiple = std::max(request.single_multiple.*axis.extent, 1);
    const int64_t grain = std::lcm(std::max<int64_t>(axis.grain, request.base.*axis.extent), multiple);
    const int64_t least = std::min<int64_t>(request.least_single.*axis.extent, axis.length);
    const int64_t most = request.most_single.*axis.extent;
    std::vector<int64_t> lengths;
    for (int64_t count = 1; count <= (axis.may_split ? request.cores : 1); ++count) {
        const int64_t share = std::max(parts_of(axis.length, count), least);
        int64_t length = std::min(padded_to(share, grain), axis.length);
        if (most > 0 && length > most) length = most / grain * grain;
        if (length >= share && (lengths.empty() || length < lengths.back())) lengths.push_back(length);
    }
    if (lengths.empty()) {
        throw Refusal(
            fmt::format("{} = {} cannot be cut into at most {} blocks within SetSingleRange, each a multiple of {}",
                        axis.name, axis.length, axis.may_split ? request.cores : 1, grain));
    }
    return lengths;
}

double cycles_of(const Problem& problem, const Block& block, int64_t cores) {
    const Extents& base = problem.request.base;
    const auto real = [](int64_t value) { return static_cast<double>(value); };
    const double m = real(padded_to(block.m, kFractalRows));
    const double n = real(padded_to(block.n, kFractalRows));
    const double k = real(block.k);
    const double a_loads = std::max(1.0, n / real(base.n > 0 ? base.n : kUsualBaseLength));
    const double b_loads = std::max(1.0, m / real(base.m > 0 ? base.m : kUsualBaseLength));
    const double bits_moved =
        k * (m * a_loads * real(problem.a_bits) + n * b_loads * real(problem.b_bits)) + m * n * real(problem.c_bits);
    const double multiplying = m * n * k * real(problem.a_bits) / kBitsMultipliedPerCycle;
    const double cycles =
        kStartCycles + kCyclesToStartACore * real(cores) + std::max(multiplying, bits_moved / 8 / kBytesPerCycle);
    const Block& shape = problem.shape;
    const bool even = shape.m % block.m == 0 && shape.n % block.n == 0 && shape.k % block.k == 0;
    const bool unpaired = problem.request.cores > problem.request.chip_cores / 2 && cores % 2 != 0;
    return cycles * (even ? 1 : kUnevenCoresPenalty) * (unpaired ? kUnpairedPenalty : 1) *
           (block.n == base.n ? kOneColumnGain : 1);
}

}  // namespace

Block split_among_cores(const Problem& problem) {
    const Request& request = problem.request;
    const Block& shape = problem.shape;
    // What is in L1 already belongs to one core, and so does each product of a batch.
    const bool splits = request.batch.BatchNum == 0;
    const bool splits_a = splits && request.a.position != TPosition::TSCM;
    const bool splits_b = splits && request.b.position != TPosition::TSCM;
    // The vendor's MX example finds its scales only if a B this narrow stays whole.
    constexpr int64_t kWidestWholeScaledB = 128;
    const bool keeps_n = request.is_scaled && shape.n <= kWidestWholeScaledB && request.single.n <= 0;
    const auto ms = lengths_along(request, {'M', &Extents::m, shape.m, problem.grain.m, splits_a});
    const auto ns = lengths_along(request, {'N', &Extents::n, shape.n, problem.grain.n, splits_b && !keeps_n});
    const auto ks =
        lengths_along(request, {'K', &Extents::k, shape.k, problem.grain.k, request.splits_k && splits_a && splits_b});

    std::optional<Block> best;
    double best_cycles = 0;
    // Of two equal splits the first stays, which is the one that cuts M: the rows of A and C are then contiguous.
    for (const int64_t k : ks) {
        for (const int64_t n : ns) {
            for (const int64_t m : ms) {
                const int64_t planes = parts_of(shape.m, m) * parts_of(shape.n, n);
                const int64_t layers = request.splits_k ? parts_of(shape.k, k) : 1;
                if (planes > request.cores / layers) continue;
                const double cycles = cycles_of(problem, {m, n, k}, planes * layers);
                if (best && cycles >= best_cycles * (1 - 1e-9)) continue;
                best = {m, n, k};
                best_cycles = cycles;
            }
        }
    }
    if (best) return *best;
    if (request.single.m > 0 || request.single.n > 0 || request.single.k > 0) return {ms[0], ns[0], ks[0]};
    throw Refusal(
        fmt::format("the blocks that SetSingleRange allows need more than the {} cores of SetDim", request.cores));
}

}  // namespace ascrig::tiling
