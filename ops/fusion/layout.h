// How a tile's values lie in UB, and which copies take them there. This is plain arithmetic: the planner prices what
// these same functions return.
#pragma once

#include "plan.h"

namespace fusion {

// Bit a stands for axis a. A value is stored only along the axes on which it varies.
using Axes = uint32_t;

constexpr uint32_t kBlockBytes = 32;
constexpr uint32_t kLanes = 64;
constexpr int32_t kNddmaRank = 5;
constexpr uint32_t kLibraryScratchBytes = 8 * 1024;

__aicore__ inline int64_t smaller(int64_t one, int64_t other) { return one < other ? one : other; }
__aicore__ inline int64_t ceil_div(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
__aicore__ inline int64_t round_up(int64_t value, int64_t unit) { return ceil_div(value, unit) * unit; }
__aicore__ inline bool has_axis(Axes axes, int32_t axis) { return (axes >> axis & 1) != 0; }

// Where a taker's share begins. The first takers start first, and get what is left over.
__aicore__ inline int64_t share(int64_t total, int64_t taker, int64_t takers) {
    return smaller(taker, takers) * (total / takers) + smaller(taker, total % takers);
}

// The extents of a tile. Values are packed in row-major order, but the last axis takes `pitch` elements.
struct Box {
    int32_t rank;
    uint32_t extent[kMaxRank];
    uint32_t pitch;

    __aicore__ inline bool has_last(Axes axes) const { return has_axis(axes, rank - 1); }
    __aicore__ inline uint32_t width(int32_t axis) const { return axis == rank - 1 ? pitch : extent[axis]; }

    __aicore__ inline uint32_t count(Axes axes) const {
        uint32_t product = 1;
        for (int32_t axis = 0; axis < rank; ++axis) product *= has_axis(axes, axis) ? width(axis) : 1;
        return product;
    }

    // Comparisons take whole repeats.
    __aicore__ inline uint32_t capacity(Axes axes) const { return round_up(count(axes), kLanes); }

    __aicore__ inline uint32_t stride(Axes axes, int32_t axis) const {
        return has_axis(axes, axis) ? count(axes >> (axis + 1) << (axis + 1)) : 0;
    }
};

// Where a tensor's elements lie in GM, by the axes of the nest.
struct View {
    int64_t offset;
    int64_t stride[kMaxRank];
};

// The axis along which a gather picks.
struct GatheredAxis {
    int64_t length;
    int64_t stride;
};

// Strides count elements.
struct Loop {
    int64_t size;
    int64_t gm;
    int64_t ub;
};

// The fewest loops that make a copy, innermost first.
struct Loops {
    int32_t rank = 0;
    Loop at[kMaxRank + 2];

    __aicore__ inline void add(const Loop& loop) {
        if (loop.size == 1) return;
        Loop& inner = at[rank == 0 ? 0 : rank - 1];
        if (rank != 0 && loop.gm == inner.gm * inner.size && loop.ub == inner.ub * inner.size) {
            inner.size *= loop.size;
        } else {
            at[rank++] = loop;
        }
    }

    __aicore__ inline Loop take(int32_t index) {
        const Loop taken = at[index];
        for (--rank; index < rank; ++index) at[index] = at[index + 1];
        return taken;
    }

    __aicore__ inline int64_t points() const {
        int64_t product = 1;
        for (int32_t index = 0; index < rank; ++index) product *= at[index].size;
        return product;
    }

    // The offsets of one point, on both sides.
    __aicore__ inline Loop locate(int64_t point) const {
        Loop place{1, 0, 0};
        for (int32_t index = 0; index < rank; point /= at[index++].size) {
            place.gm += point % at[index].size * at[index].gm;
            place.ub += point % at[index].size * at[index].ub;
        }
        return place;
    }
};

// Along `walked`, of a value that is stored along `axes`.
__aicore__ inline Loops loops_of(const Box& box, Axes axes, Axes walked, const View& view) {
    Loops loops;
    int64_t step = 1;
    for (int32_t axis = box.rank - 1; axis >= 0; --axis) {
        if (has_axis(walked, axis)) loops.add({box.extent[axis], view.stride[axis], step});
        if (has_axis(axes, axis)) step *= box.width(axis);
    }
    return loops;
}

// One DataCopyPad for each point of `calls`, and for each kMostRows rows.
struct Bursts {
    static constexpr int64_t kMostRows = 4095;

    int64_t length = 1;
    Loop rows{1, 0, 0};
    Loops calls;

    __aicore__ inline Bursts(const Loops& loops, uint32_t element_bytes) : calls(loops) {
        if (calls.rank != 0 && calls.at[0].gm == 1 && calls.at[0].ub == 1) length = calls.take(0).size;
        int32_t longest = -1;
        for (int32_t index = 0; index < calls.rank; ++index) {
            const int64_t gap = (calls.at[index].gm - length) * element_bytes;
            const bool fits = gap >= 0 && gap <= int64_t{UINT32_MAX};
            if (fits && (longest < 0 || calls.at[index].size > calls.at[longest].size)) longest = index;
        }
        if (longest >= 0) rows = calls.take(longest);
    }
};

// One NDDMA for each point of `calls`.
struct Descriptor {
    Loops loops;
    Loops calls;

    __aicore__ inline explicit Descriptor(const Loops& all) : loops(all) {
        if (loops.rank == 0) loops.at[loops.rank++] = {1, 1, 1};
        while (loops.rank > kNddmaRank) calls.add(loops.take(kNddmaRank));
    }
};

// A view that DataCopyPad cannot put in order is loaded as it lies in GM, and rearranged in UB. Axes whose steps are
// at most a block make one run, gaps included.
struct Staging {
    Loops loops;
    int64_t first = 0;  // from the tile's first element back to the lowest address
    int64_t count = 1;
    View staged{};              // where the tile's elements then lie
    int64_t gathered_step = 0;  // and how far apart those of the gathered axis

    __aicore__ inline Staging(const Box& box, const View& view, uint32_t element_bytes, GatheredAxis piece = {1, 0}) {
        const int64_t near = kBlockBytes / element_bytes;
        for (int32_t pass = 0; pass < 2; ++pass) {
            for (int32_t axis = box.rank; axis >= 0; --axis) {
                const int64_t size = axis == box.rank ? piece.length : box.extent[axis];
                const int64_t stride = axis == box.rank ? piece.stride : view.stride[axis];
                const int64_t distance = stride < 0 ? -stride : stride;
                if ((distance <= near) != (pass == 0)) continue;
                const int64_t step = pass == 0 ? distance : count;
                if (pass == 1) loops.add({size, distance, step});
                count += (size - 1) * step;
                (axis == box.rank ? gathered_step : staged.stride[axis]) = stride < 0 ? -step : step;
                if (stride >= 0) continue;
                first += (size - 1) * stride;
                staged.offset += (size - 1) * step;
            }
            if (pass == 1) break;
            loops.add({count, 1, 1});
            count = round_up(count, near);
        }
    }
};

// A broadcast in its fewest axes, outermost first.
struct Spread {
    int32_t rank = 0;
    int32_t new_axes = 0;
    uint32_t from[kMaxRank];
    uint32_t to[kMaxRank];

    __aicore__ inline Spread(const Box& box, Axes from_axes, Axes to_axes) {
        for (int32_t axis = 0; axis < box.rank; ++axis) {
            if (!has_axis(to_axes, axis) || box.width(axis) == 1) continue;
            const bool is_new = !has_axis(from_axes, axis);
            if (rank == 0 || is_new != (from[rank - 1] == 1)) {
                from[rank] = to[rank] = 1;
                ++rank;
                new_axes += is_new ? 1 : 0;
            }
            to[rank - 1] *= box.width(axis);
            from[rank - 1] *= is_new ? 1 : box.width(axis);
        }
    }
};

}  // namespace fusion
