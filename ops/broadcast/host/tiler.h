// Cuts the output into tiles that fit UB, and shares them among the cores.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../tiling.h"
#include "path.h"
#include "platform.h"
#include "shapes.h"

namespace broadcast {

// What the element type and the compute step ask of UB.
struct Workload {
    uint32_t element_bytes;
    uint32_t compute_bytes;    // of the type that the step computes in
    uint32_t temporaries = 0;  // the step's own buffers
    bool in_place = false;     // whether the step's z may be its x
};

class Tiler {
public:
    Tiler(const MergedShapes& shapes, Path path, const Workload& workload, const Platform& platform)
        : shapes_(shapes), path_(path), workload_(workload), platform_(platform) {}

    // Tiles are as large as UB allows. With `prefer_multi_core` they shrink while that puts idle cores to work.
    Tiling tile(bool prefer_multi_core) const {
        if (path_ == Path::one_dim) return tile_one_dim();
        constexpr uint32_t kShrinkStep = 128;
        constexpr uint32_t kSmallestCapacity = 512;
        Tiling tiling = tile_with(largest_capacity(kVectorBytes));
        const uint64_t most_tiles = tiling.tiles_per_core * platform_.cores;
        while (prefer_multi_core && tiling.cores < platform_.cores &&
               tiling.capacity > kSmallestCapacity + kShrinkStep) {
            const Tiling finer = tile_with(tiling.capacity - kShrinkStep);
            if (finer.tiles > most_tiles) break;
            tiling = finer;
        }
        return tiling;
    }

private:
    static constexpr uint32_t kVectorBytes = 256;
    static constexpr uint32_t kBurstBytes = 512;  // GM is fastest in multiples of this

    static uint64_t divide_up(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }
    static uint64_t round_down(uint64_t value, uint64_t unit) { return value / unit * unit; }

    // Every core gets work if there is enough, and at least two tiles of it, so that double buffering pays.
    Tiling tile_one_dim() const {
        const uint64_t burst = kBurstBytes / workload_.element_bytes;
        const uint64_t share = round_down(shapes_.z[0] / platform_.cores, burst);
        return tile_with(std::clamp<uint64_t>(share, burst, largest_capacity(kBurstBytes)), kSlots);
    }

    Tiling tile_with(uint32_t capacity, uint64_t fewest_per_core = 1) const {
        Tiling tiling{};
        tiling.rank = shapes_.z.size();
        tiling.capacity = capacity;
        std::copy(shapes_.z.begin(), shapes_.z.end(), tiling.size);
        set_strides(shapes_.z, tiling.stride);
        split(tiling);
        tiling.x = input_tiling(shapes_.x, tiling.split_axis);
        tiling.y = input_tiling(shapes_.y, tiling.split_axis);
        tiling.needs_staging = needs_staging(tiling.split_axis);

        // The core count follows from the share. Taking min(cores, tiles) would leave cores past the last tile.
        const uint64_t share = std::max(fewest_per_core, divide_up(tiling.tiles, platform_.cores));
        tiling.cores = divide_up(tiling.tiles, share);
        tiling.tiles_per_core = divide_up(tiling.tiles, tiling.cores);
        return tiling;
    }

    // Takes whole axes into the tile from the inside outwards, and cuts the first that does not fit.
    void split(Tiling& tiling) const {
        const uint32_t block = kBlockBytes / workload_.element_bytes;
        const uint32_t outermost = path_ == Path::data_copy_pad ? tiling.rank - 1 : 0;
        uint32_t axis = tiling.rank - 1;
        tiling.ub_stride[axis] = 1;
        for (; axis > outermost && tiling.size[axis] <= tiling.capacity / tiling.ub_stride[axis]; --axis) {
            uint32_t extent = tiling.size[axis] * tiling.ub_stride[axis];
            if (tiling.rank - axis == line_rank() && extent % block != 0) {
                tiling.padded_line = extent;
                extent = divide_up(extent, block) * block;
            }
            tiling.ub_stride[axis - 1] = extent;
        }
        tiling.split_axis = axis;
        tiling.rows = std::min<uint64_t>(tiling.capacity / tiling.ub_stride[axis], tiling.size[axis]);
        tiling.pieces = divide_up(tiling.size[axis], tiling.rows);
        tiling.tail_rows = tiling.size[axis] - (tiling.pieces - 1) * tiling.rows;
        tiling.tiles = tiling.pieces;
        while (axis-- > 0) tiling.tiles *= tiling.size[axis];
    }

    // A line is the innermost axes that are packed in UB. The path starts an operand at every line.
    uint32_t line_rank() const {
        if (path_ == Path::nddma) return kNddmaMaxRank;
        return spreads_by_axis() ? 1 : kMaxRank;
    }

    bool spreads_by_axis() const { return path_ == Path::ub && !platform_.broadcasts_any_rank; }

    bool needs_staging(uint32_t split_axis) const {
        return spreads_by_axis() && std::max(broadcast_axes(shapes_.x, shapes_.z, split_axis),
                                             broadcast_axes(shapes_.y, shapes_.z, split_axis)) > 1;
    }

    Load load_of(const Shape& input, uint32_t split_axis) const {
        if (broadcast_axes(input, shapes_.z, split_axis) == 0) return Load::copy;
        if (path_ == Path::one_dim) return Load::scalar;
        return path_ == Path::nddma ? Load::nddma : Load::spread;
    }

    InputTiling input_tiling(const Shape& input, uint32_t split_axis) const {
        InputTiling tiling{{}, load_of(input, split_axis)};
        set_strides(input, tiling.stride);
        return tiling;
    }

    void set_strides(const Shape& shape, uint64_t* strides) const {
        uint64_t packed = 1;
        for (size_t axis = shape.size(); axis-- > 0; packed *= shape[axis]) {
            strides[axis] = shape[axis] == shapes_.z[axis] ? packed : 0;
        }
    }

    // The split axis depends on the capacity, so this counts the buffers of a tile that holds every axis.
    uint32_t largest_capacity(uint32_t multiple_bytes) const {
        uint32_t buffers = kSlots + (needs_staging(0) ? 1 : 0);
        for (const Shape* input : {&shapes_.x, &shapes_.y}) {
            const Load load = path_ == Path::data_copy_pad ? Load::copy : load_of(*input, 0);
            if (load != Load::scalar) buffers += kSlots;
            if (load == Load::scalar || load == Load::spread) buffers += 1;
        }
        const bool widens = workload_.compute_bytes != workload_.element_bytes;
        const uint64_t bytes_per_element =
            buffers * workload_.element_bytes +
            (workload_.temporaries + (widens ? kWideBuffers - workload_.in_place : 0)) * workload_.compute_bytes;
        const uint64_t free_bytes = platform_.ub_bytes - (spreads_by_axis() ? kBroadcastScratchBytes : 0);
        const uint64_t capacity = round_down(free_bytes / bytes_per_element, multiple_bytes / workload_.element_bytes);
        if (capacity == 0) throw Refusal("the compute step's temporaries leave no room in UB for a tile");
        return capacity;
    }

    MergedShapes shapes_;
    Path path_;
    Workload workload_;
    Platform platform_;
};

}  // namespace broadcast
