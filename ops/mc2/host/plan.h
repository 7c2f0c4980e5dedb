// The host's choices from top to bottom, and an account of them. Nothing here needs CANN.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "blocks.h"
#include "cut.h"

namespace mc2 {

struct PlannedGroup {
    int64_t first_row = 0;
    int64_t rows = 0;
    int64_t tiles = 0;
    Blocks blocks;
};

struct Plan {
    Problem problem;
    Operands operands;
    Estimate estimate;
    Cut cut;
    Blocks own;  // with no shards unless the own one goes first
    std::vector<PlannedGroup> groups;
    bool converts_x2 = false;
    bool uses_staging = false;
    int64_t cores = 1;
    int64_t nz_offset = 0;
    int64_t bias_offset = 0;
    int64_t staging_offset = 0;
    int64_t workspace_bytes = 0;

    bool own_shard_is_first() const { return own.shards != 0; }
};

constexpr int64_t kCacheLineBytes = 512;

// Multiplying the own shard apart hides the first round, but few rows then waste most of their blocks.
inline bool gains_by_own_shard(const Plan& plan, const MatmulModel& matmul) {
    if (!plan.problem.gathers()) return false;
    if (plan.cut.tiles() > 1) return true;
    const Problem& problem = plan.problem;
    const double apart = std::max(matmul.own_shard_time(), plan.estimate.collective_us) +
                         matmul.time(problem.m, problem.overlapped_shards());
    return apart < plan.estimate.collective_us + matmul.time(problem.m * problem.ranks, 1);
}

// Rows that straddle cache lines load slowly, so they are put right once if every row of blocks would load them.
// Matmul takes NZ only in whole fractals, and the conversion pads none but the last axis.
inline bool gains_by_nz(const Plan& plan) {
    constexpr int64_t kLeastLoads = 4;
    const Problem& problem = plan.problem;
    const bool is_transposed = plan.operands.x2_is_transposed;
    const int64_t row_bytes = (is_transposed ? problem.k : problem.n) * problem.element_bytes;
    int64_t loads = plan.own.down;
    for (const PlannedGroup& group : plan.groups) loads += group.tiles * group.blocks.down;
    return row_bytes > kCacheLineBytes && row_bytes % kCacheLineBytes != 0 && loads >= kLeastLoads &&
           problem.k % kFractalRows == 0 && (!is_transposed || problem.n % kFractalRows == 0);
}

inline void plan_groups(Plan& plan, L2Split l2_split, bool own_shard_is_first) {
    const Problem& problem = plan.problem;
    const auto blocks_of = [&](int64_t rows, int64_t shards) {
        return problem.n == 0 ? Blocks{} : split_for_l2(choose_blocks(problem, rows, shards), problem, l2_split);
    };
    if (own_shard_is_first) plan.own = blocks_of(problem.m, 1);
    int64_t first_row = 0;
    const auto add = [&](int64_t rows, int64_t tiles) {
        if (rows == 0) return;
        const bool shards_adjoin = rows == problem.m && !own_shard_is_first;
        plan.groups.push_back(
            {first_row, rows, tiles,
             shards_adjoin ? blocks_of(rows * problem.shards(), 1) : blocks_of(rows, problem.overlapped_shards())});
        first_row += rows * tiles;
    };
    if (plan.cut.tail_is_first) add(plan.cut.tail_rows, 1);
    add(plan.cut.rows, plan.cut.count);
    if (!plan.cut.tail_is_first) add(plan.cut.tail_rows, 1);
}

inline void plan_resources(Plan& plan) {
    const Problem& problem = plan.problem;
    const auto reserve = [&](bool is_needed, int64_t bytes) {
        const int64_t offset = plan.workspace_bytes;
        if (is_needed) plan.workspace_bytes += round_up(bytes, kCacheLineBytes);
        return offset;
    };
    plan.uses_staging = problem.gathers() ? !plan.operands.keeps_gather : problem.collective != Collective::all_reduce;
    plan.nz_offset = reserve(plan.converts_x2, problem.k * round_up(problem.n, kFractalRows) * problem.element_bytes);
    plan.bias_offset = reserve(plan.operands.widens_bias, problem.n * int64_t{sizeof(float)});
    plan.staging_offset = reserve(plan.uses_staging, problem.m * problem.bytes_per_row());

    int64_t wanted = plan.converts_x2 ? problem.cube_cores : std::max<int64_t>(1, plan.own.count());
    for (const PlannedGroup& group : plan.groups) wanted = std::max(wanted, group.blocks.count());
    plan.cores = std::min(wanted, problem.cube_cores);
}

inline Cut within_round_limit(const Cut& cut, const Problem& problem) {
    const int64_t most_rows = problem.most_bytes_per_round / problem.bytes_per_row();
    if (std::max(cut.rows, cut.tail_rows) <= most_rows) return cut;
    if (most_rows == 0 || parts_of(problem.m, most_rows) > kMostTiles) {
        throw Refusal("the tensors are too large for this chip's collectives");
    }
    return {problem.m / most_rows, most_rows, problem.m % most_rows, false, "a round carries no more on this chip"};
}

// Throws Refusal. With nothing to compute or to gather, the plan has no groups.
inline Plan make_plan(const Problem& problem, const Operands& operands = {}, const Options& options = {}) {
    Plan plan;
    plan.problem = problem;
    plan.operands = operands;
    if (problem.m == 0 || (problem.n == 0 && !operands.keeps_gather)) return plan;

    bool own_shard_is_first = false;
    plan.cut = {1, problem.m, 0, false, "there is nothing to multiply"};
    if (problem.n != 0) {
        const Cutter cutter(problem);
        plan.estimate = cutter.estimate();
        plan.cut = options.tile_count == 0 ? cutter.cut() : forced_cut(problem.m, options.tile_count);
        plan.cut = within_round_limit(plan.cut, problem);
        own_shard_is_first = gains_by_own_shard(plan, cutter.matmul());
    }
    plan_groups(plan, options.l2_split, own_shard_is_first);
    plan.converts_x2 = gains_by_nz(plan);
    plan_resources(plan);
    return plan;
}

inline std::string explain(const Blocks& blocks) {
    using std::to_string;
    if (blocks.shards == 0) return "no matmul";
    const std::string text = to_string(blocks.down) + " x " + to_string(blocks.across) + " blocks of " +
                             to_string(blocks.rows) + " x " + to_string(blocks.columns);
    if (blocks.pieces() == 1) return text + ", no L2 split";
    return text + ", split for L2 into " + to_string(blocks.pieces()) + " pieces of " + to_string(blocks.piece_down) +
           " x " + to_string(blocks.piece_across);
}

// What was chosen and why, as lines of "name: value".
inline std::string explain(const Plan& plan) {
    using std::to_string;
    if (plan.groups.empty()) return "tiles: none\nreason: the output is empty\n";
    std::string text;
    const auto add = [&](const std::string& name, const std::string& value) { text += name + ": " + value + "\n"; };
    const Problem& problem = plan.problem;
    add("shard", to_string(problem.m) + " x " + to_string(problem.k) + " x " + to_string(problem.n) + " on each of " +
                     to_string(problem.ranks) + (problem.ranks == 1 ? " rank" : " ranks"));
    char times[128];
    std::snprintf(times, sizeof times, "matmul %.1f us, collective %.1f us, by the 910B's cost models",
                  plan.estimate.matmul_us, plan.estimate.collective_us);
    add("unfused", times);
    std::string tiles;
    for (const PlannedGroup& group : plan.groups) {
        tiles += (tiles.empty() ? "" : " + ") + to_string(group.tiles) + " x " + to_string(group.rows);
    }
    add("tiles", tiles + " rows");
    add("reason", plan.cut.reason);
    if (problem.gathers()) {
        add("own shard", plan.own_shard_is_first() ? "first, in " + explain(plan.own) : "with the others");
    }
    for (const PlannedGroup& group : plan.groups) add("tile of " + to_string(group.rows), explain(group.blocks));
    add("x2", plan.converts_x2 ? "converted to NZ by the vector cores" : "read as it is");
    if (plan.operands.has_bias) {
        add("bias", plan.operands.widens_bias ? "cast to float by the vector cores" : "read as it is");
    }
    add("cube cores", to_string(plan.cores) + " of " + to_string(problem.cube_cores));
    add("workspace", to_string(plan.workspace_bytes) + " bytes, beside the system's");
    return text;
}

}  // namespace mc2
