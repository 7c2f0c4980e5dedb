// The host side from top to bottom: from two shapes to a tiling, and an account of it.
#pragma once

#include <string>

#include "../tiling.h"
#include "path.h"
#include "platform.h"
#include "shapes.h"
#include "tiler.h"

namespace broadcast {

struct Options {
    Path path = Path::automatic;
    bool prefer_multi_core = false;  // smaller tiles rather than idle cores
};

struct Plan {
    Shape output;
    MergedShapes merged;
    Choice choice;
    Tiling tiling{};
};

// Throws Refusal. The tiling of an empty output has no cores: there is nothing to launch.
inline Plan make_plan(const Shape& x, const Shape& y, const Workload& workload, const Platform& platform,
                      const Options& options = {}) {
    Plan plan{output_shape(x, y), {}, {options.path, "the output is empty"}};
    check_size(plan.output, workload.element_bytes);
    check_chip_has(options.path, platform);
    if (is_empty(plan.output)) return plan;

    plan.merged = merge_axes(x, y);
    const bool automatic = options.path == Path::automatic;
    plan.choice =
        automatic ? choose_path(plan.merged, workload.element_bytes, platform) : force_path(options.path, plan.merged);
    plan.tiling = Tiler(plan.merged, plan.choice.path, workload, platform).tile(options.prefer_multi_core);

    const bool only_copies = plan.tiling.x.load == Load::copy && plan.tiling.y.load == Load::copy;
    if (automatic && plan.choice.path != Path::one_dim && only_copies) {
        plan.choice = {Path::data_copy_pad, std::string("the rules chose ") + name_of(plan.choice.path) + " (" +
                                                plan.choice.reason +
                                                "), but every broadcast axis lies outside the tile"};
    }
    return plan;
}

inline std::string explain_load(const InputTiling& input, const Tiling& tiling) {
    switch (input.load) {
        case Load::copy: return "DataCopyPad";
        case Load::scalar: return "Duplicate, once on each core";
        case Load::spread: return "DataCopyPad, then Broadcast in UB";
        case Load::nddma: break;
    }
    const uint32_t tile_rank = tiling.rank - tiling.split_axis;
    if (tile_rank <= kNddmaMaxRank) return "NDDMA, one call for each tile";
    return "NDDMA in an outer loop, since the tile has rank " + std::to_string(tile_rank);
}

// What was chosen and why, as lines of "name: value".
inline std::string explain(const Plan& plan) {
    using std::to_string;
    const Tiling& tiling = plan.tiling;
    if (tiling.cores == 0) return "path: none\nreason: " + plan.choice.reason + ", so nothing is launched\n";

    Shape tile(tiling.size + tiling.split_axis, tiling.size + tiling.rank);
    tile[0] = tiling.rows;
    std::string text;
    const auto add = [&](const char* name, const std::string& value) { text += name + (": " + value) + "\n"; };
    add("path", name_of(plan.choice.path));
    add("reason", plan.choice.reason);
    add("merged", "x " + broadcast::to_string(plan.merged.x) + ", y " + broadcast::to_string(plan.merged.y) + ", z " +
                      broadcast::to_string(plan.merged.z));
    add("load x", explain_load(tiling.x, tiling));
    add("load y", explain_load(tiling.y, tiling));
    add("tile", broadcast::to_string(tile) + " in buffers of " + to_string(tiling.capacity) + " elements");
    if (tiling.padded_line != 0) {
        add("padding", "lines of " + to_string(tiling.padded_line) + " elements fill whole 32-byte blocks in UB");
    }
    add("split", "axis " + to_string(tiling.split_axis) + " into " + to_string(tiling.pieces) + ", the last of size " +
                     to_string(tiling.tail_rows));
    add("tiles", to_string(tiling.tiles));
    add("cores", to_string(tiling.cores) + ", with " + to_string(tiling.tiles_per_core) + " each and " +
                     to_string(tiling.tiles - (tiling.cores - 1) * tiling.tiles_per_core) + " on the last");
    return text;
}

}  // namespace broadcast
