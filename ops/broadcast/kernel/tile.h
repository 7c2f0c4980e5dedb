// Where a tile lies in GM, and the plain copies that move it.
#pragma once

#include "../tiling.h"
#include "kernel_operator.h"

namespace broadcast {

// The part of a tensor that a tile takes.
struct Window {
    uint64_t offset = 0;
    uint32_t rows = 0;

    // Equal offsets are not enough: where the split axis is broadcast, a short last piece has a full one's offset.
    __aicore__ inline bool covers(const Window& other) const { return offset == other.offset && rows >= other.rows; }
};

struct Tile {
    Window x;
    Window y;
    Window z;
};

// A tile's number counts through the pieces of the split axis first, and then through the axes outside it.
__aicore__ inline Tile locate(const Tiling& tiling, uint64_t number) {
    const uint64_t piece = number % tiling.pieces;
    const Window origin{0, piece + 1 == tiling.pieces ? tiling.tail_rows : tiling.rows};
    Tile tile{origin, origin, origin};
    uint64_t index = piece * tiling.rows;
    uint64_t outer = number / tiling.pieces;
    for (uint32_t axis = tiling.split_axis;; --axis) {
        tile.x.offset += index * tiling.x.stride[axis];
        tile.y.offset += index * tiling.y.stride[axis];
        tile.z.offset += index * tiling.stride[axis];
        if (axis == 0) return tile;
        index = outer % tiling.size[axis - 1];
        outer /= tiling.size[axis - 1];
    }
}

// A tile's size on the split axis, or on one inside it.
__aicore__ inline uint32_t extent_of(const Tiling& tiling, uint32_t rows, uint32_t axis) {
    return axis == tiling.split_axis ? rows : static_cast<uint32_t>(tiling.size[axis]);
}

__aicore__ inline uint32_t elements_of(const Tiling& tiling, uint32_t rows) {
    return rows * static_cast<uint32_t>(tiling.stride[tiling.split_axis]);
}

template <class T>
__aicore__ inline uint32_t round_up_to_block(uint32_t count) {
    constexpr uint32_t kBlock = kBlockBytes / sizeof(T);
    return (count + kBlock - 1) / kBlock * kBlock;
}

// `count` elements that are contiguous in GM. In UB each line of them starts a block, unless `padded_line` is 0.
template <class T>
__aicore__ inline AscendC::DataCopyExtParams as_lines(uint32_t count, uint32_t padded_line) {
    const uint32_t line = padded_line == 0 ? count : padded_line;
    return {static_cast<uint16_t>(count / line), static_cast<uint32_t>(line * sizeof(T)), 0, 0, 0};
}

// The padding is zeroed, since it is computed on. copy_out leaves it behind.
template <class T>
__aicore__ inline void copy_in(const AscendC::LocalTensor<T>& to, const AscendC::GlobalTensor<T>& from, uint32_t count,
                               uint32_t padded_line) {
    const AscendC::DataCopyExtParams lines = as_lines<T>(count, padded_line);
    const uint32_t line = lines.blockLen / sizeof(T);
    const auto padding = static_cast<uint8_t>(round_up_to_block<T>(line) - line);
    AscendC::DataCopyPad(to, from, lines, AscendC::DataCopyPadExtParams<T>{true, 0, padding, 0});
}

template <class T>
__aicore__ inline void copy_out(const AscendC::GlobalTensor<T>& to, const AscendC::LocalTensor<T>& from, uint32_t count,
                                uint32_t padded_line) {
    AscendC::DataCopyPad(to, from, as_lines<T>(count, padded_line));
}

}  // namespace broadcast
