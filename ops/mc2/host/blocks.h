// How one tile's product is shared among the cube cores: its base blocks, and the L2 split.
#pragma once

#include <algorithm>

#include "problem.h"

namespace mc2 {

struct Blocks {
    int64_t tile_rows = 0;
    int64_t shards = 0;
    int64_t rows = 0;  // of one block
    int64_t columns = 0;
    int64_t down = 0;  // how many there are
    int64_t across = 0;
    int64_t piece_down = 0;
    int64_t piece_across = 0;

    int64_t count() const { return down * across; }
    int64_t pieces() const { return parts_of(down, piece_down) * parts_of(across, piece_across); }
};

constexpr int64_t kFractalRows = 16;

inline Blocks in_blocks_of(int64_t rows, int64_t columns, const Problem& problem, int64_t tile_rows, int64_t shards) {
    const int64_t down = parts_of(tile_rows, rows) * shards;
    const int64_t across = parts_of(problem.n, columns);
    return {tile_rows, shards, rows, columns, down, across, down, across};
}

// If full blocks leave a tenth of the cores idle, takes those that load least and still give no core two.
inline Blocks choose_blocks(const Problem& problem, int64_t tile_rows, int64_t shards) {
    const Blocks full =
        in_blocks_of(std::min(kBaseRows, round_up(tile_rows, kFractalRows)),
                     std::min(kBaseColumns, round_up(problem.n, kFractalRows)), problem, tile_rows, shards);
    if (10 * full.count() > 9 * problem.cube_cores) return full;
    Blocks best = full;
    for (int64_t rows = full.rows; rows > 0; rows -= kFractalRows) {
        for (int64_t columns = full.columns; columns > 0; columns -= kFractalRows) {
            const Blocks smaller = in_blocks_of(rows, columns, problem, tile_rows, shards);
            if (smaller.count() <= problem.cube_cores && rows + columns < best.rows + best.columns) best = smaller;
        }
    }
    return best;
}

inline Blocks split_for_l2(Blocks blocks, const Problem& problem, L2Split choice) {
    if (choice == L2Split::off) return blocks;
    const int64_t rows = blocks.tile_rows * blocks.shards;
    const int64_t line_bytes = problem.element_bytes * problem.k;
    const bool has_room = problem.cube_cores > 20 && rows + problem.n + problem.k < 24576;
    const int64_t lines = std::max<int64_t>(1, (has_room ? 64 : 45) * kMi / line_bytes);
    const int64_t piece_down = std::min(blocks.down, parts_of(lines, blocks.rows));
    const int64_t piece_across = std::min(blocks.across, parts_of(lines, blocks.columns));
    if (choice == L2Split::on) {
        blocks.piece_down = std::min(piece_down, parts_of(blocks.down, 2));
        blocks.piece_across = std::min(piece_across, parts_of(blocks.across, 2));
        return blocks;
    }

    const int64_t a = rows * line_bytes;
    const int64_t b = problem.n * line_bytes;
    const int64_t c = rows * problem.n * problem.element_bytes;
    if (problem.ranks <= 2 || a + b + c < 192 * kMi || std::max({a, b, c}) < 128 * kMi) return blocks;
    const int64_t stays_whole = (has_room ? 16 : 15) * kMi;
    Blocks split = blocks;
    if (a > stays_whole) split.piece_down = piece_down;
    if (b > stays_whole) split.piece_across = piece_across;
    return split.piece_down * split.piece_across < problem.cube_cores ? blocks : split;
}

}  // namespace mc2
