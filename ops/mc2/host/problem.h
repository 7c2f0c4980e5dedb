// What a fused operator is asked to do, and on which chip.
#pragma once

#include <cstdint>
#include <stdexcept>

namespace mc2 {

// An input that the operator does not take. The text says why.
struct Refusal : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

enum class Collective { all_gather, reduce_scatter, all_reduce };

struct Problem {
    Collective collective = Collective::all_gather;
    int64_t ranks = 0;
    int64_t m = 0;  // the rows that are cut into tiles: x1's, or for a ReduceScatter one rank's share of them
    int64_t k = 0;
    int64_t n = 0;
    int64_t cube_cores = 0;
    int64_t element_bytes = 2;
    int64_t most_bytes_per_round = INT64_MAX;

    bool gathers() const { return collective == Collective::all_gather; }

    // How many blocks of m rows a rank multiplies: in all, and while it communicates.
    int64_t shards() const { return collective == Collective::all_reduce ? 1 : ranks; }
    int64_t overlapped_shards() const { return gathers() ? ranks - 1 : shards(); }

    // What one row of a tile adds to its collective.
    int64_t bytes_per_row() const { return element_bytes * (gathers() ? k : n) * shards(); }
};

enum class L2Split { automatic, on, off };

// What the call says beside its sizes.
struct Operands {
    bool x2_is_transposed = false;
    bool has_bias = false;
    bool widens_bias = false;   // Matmul takes a bfloat16 bias as float
    bool keeps_gather = false;  // the gathered x1 is an output
};

// What overrides the models.
struct Options {
    int64_t tile_count = 0;  // 0 lets them choose
    L2Split l2_split = L2Split::automatic;
};

constexpr int64_t kMi = int64_t{1} << 20;
constexpr int64_t kBaseRows = 128;
constexpr int64_t kBaseColumns = 256;

constexpr int64_t parts_of(int64_t size, int64_t part) { return (size + part - 1) / part; }
constexpr int64_t round_up(int64_t size, int64_t unit) { return parts_of(size, unit) * unit; }
constexpr int64_t round_down(int64_t size, int64_t unit) { return size / unit * unit; }

}  // namespace mc2
