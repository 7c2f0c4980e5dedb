// Broadcasting within UB: an input's distinct elements are spread over a whole tile.
#pragma once

#include <type_traits>

#include "tile.h"

namespace broadcast {

// A tile's shape, and that of an input's distinct elements in it.
struct SpreadShapes {
    uint32_t rank = 0;
    uint32_t full[kMaxRank] = {};
    uint32_t compact[kMaxRank] = {};
    uint32_t compact_count = 1;
    uint32_t repeated_axes = 0;  // may be 0 for a tile of one row, which then needs no spreading

    __aicore__ inline SpreadShapes(const Tiling& tiling, const InputTiling& input, uint32_t rows) {
        for (uint32_t axis = tiling.split_axis; axis < tiling.rank; ++axis, ++rank) {
            full[rank] = extent_of(tiling, rows, axis);
            compact[rank] = input.stride[axis] == 0 ? 1 : full[rank];
            compact_count *= compact[rank];
            repeated_axes += compact[rank] != full[rank];
        }
    }
};

#if __NPU_ARCH__ == 3510

template <class Bits>
class Spreader {
public:
    __aicore__ inline Spreader(AscendC::TPipe&, const Tiling&) {}

    __aicore__ inline void spread(const AscendC::LocalTensor<Bits>& to, const AscendC::LocalTensor<Bits>& from,
                                  const SpreadShapes& shapes) {
        AscendC::BroadcastTiling tiling;
        AscendC::GetBroadcastTilingInfo<Bits>(shapes.rank, shapes.full, shapes.compact, false, tiling);
        AscendC::Broadcast<Bits>(to, from, shapes.full, shapes.compact, &tiling);
    }
};

#else

// The 910B's Broadcast takes one axis of a matrix, whose rows must be whole blocks. So the last axis is padded, and
// the axes are spread one after another from the inside outwards, back and forth between two buffers.
template <class Bits>
class Spreader {
public:
    __aicore__ inline Spreader(AscendC::TPipe& pipe, const Tiling& tiling) {
        if (tiling.x.load != Load::spread && tiling.y.load != Load::spread) return;
        pipe.InitBuffer(scratch_, kBroadcastScratchBytes);
        if (tiling.needs_staging) pipe.InitBuffer(staging_, tiling.capacity * sizeof(Bits));
    }

    __aicore__ inline void spread(const AscendC::LocalTensor<Bits>& to, const AscendC::LocalTensor<Bits>& from,
                                  const SpreadShapes& shapes) {
        Tensor source = from.template ReinterpretCast<Element>();
        uint32_t stages_left = shapes.repeated_axes;
        uint32_t outer = shapes.compact_count;
        uint32_t inner = 1;
        for (uint32_t axis = shapes.rank; axis-- > 0;) {
            const bool last = axis + 1 == shapes.rank;
            const uint32_t size = last ? round_up_to_block<Bits>(shapes.full[axis]) : shapes.full[axis];
            outer /= shapes.compact[axis];
            if (shapes.compact[axis] != shapes.full[axis]) {
                const Tensor target =
                    --stages_left % 2 == 0 ? to.template ReinterpretCast<Element>() : staging_.template Get<Element>();
                if (last) {
                    repeat_elements(target, source, outer, size);
                } else {
                    repeat_rows(target, source, outer, size, inner);
                }
                source = target;
            }
            inner *= size;
        }
    }

private:
    // This Broadcast has no integers and no bfloat16. It only moves bits, so any type of the same width does.
    using Element = std::conditional_t<sizeof(Bits) == sizeof(half), half, float>;
    using Tensor = AscendC::LocalTensor<Element>;

    // [count, 1] to [count, times]
    __aicore__ inline void repeat_elements(const Tensor& to, const Tensor& from, uint32_t count, uint32_t times) {
        repeat<1>(to, from, {count, times}, {count, 1});
    }

    // [count, 1, length] to [count, times, length], looping over the shorter of the two outer axes.
    __aicore__ inline void repeat_rows(const Tensor& to, const Tensor& from, uint32_t count, uint32_t times,
                                       uint32_t length) {
        if (count <= times) {
            for (uint32_t row = 0; row < count; ++row) {
                repeat<0>(to[row * times * length], from[row * length], {times, length}, {1, length});
            }
            return;
        }
        const auto blocks = static_cast<uint16_t>(length * sizeof(Element) / kBlockBytes);
        const AscendC::DataCopyParams every_row{static_cast<uint16_t>(count), blocks, 0,
                                                static_cast<uint16_t>((times - 1) * blocks)};
        for (uint32_t copy = 0; copy < times; ++copy) AscendC::DataCopy(to[copy * length], from, every_row);
        AscendC::PipeBarrier<PIPE_V>();
    }

    template <int32_t kAxis>
    __aicore__ inline void repeat(const Tensor& to, const Tensor& from, const uint32_t (&to_shape)[2],
                                  const uint32_t (&from_shape)[2]) {
        AscendC::LocalTensor<uint8_t> scratch = scratch_.template Get<uint8_t>();
        AscendC::Broadcast<Element, 2, kAxis>(to, from, to_shape, from_shape, scratch);
        AscendC::PipeBarrier<PIPE_V>();  // the next call reuses the scratch
    }

    AscendC::TBuf<AscendC::TPosition::VECCALC> scratch_;
    AscendC::TBuf<AscendC::TPosition::VECCALC> staging_;
};

#endif

}  // namespace broadcast
