// Gathers from GM. A negative index counts from the end, and one out of range stops the kernel before it is used.
#pragma once

#include <type_traits>

#include "moves.h"

namespace fusion {

__aicore__ inline void require_in_range(bool is_in_range, int64_t length) {
    if (is_in_range) return;
    ascendc_assert(is_in_range, "an index is out of range for an axis of %ld elements", length);
    AscendC::Trap();
}

// Each index picks whole rows, which are copied straight to their places.
template <class T>
__aicore__ inline void gather_rows(Pipeline& pipeline, const Local<T>& to, const Global<T>& from, const View& view,
                                   GatheredAxis along, const Local<int32_t>& indices, const Tiles& tile, Axes axes,
                                   Axes index_axes) {
    const Axes picking = index_axes & ~(1U << (tile.rank - 1));
    const Bursts rows(loops_of(tile, axes, axes & ~picking, view), sizeof(T));
    const Loops places = loops_of(tile, axes, picking, view);
    const int64_t picks = places.points();
    const int64_t offset = tile.offset(view);
    const uint32_t index_step = tile.has_last(index_axes) ? tile.pitch : 1;
    pipeline.fence<Event::V_S>();
    for (int64_t pick = 0; pick < picks; ++pick) {
        int64_t index = indices.GetValue(pick * index_step);
        if (index < 0) index += along.length;
        require_in_range(index >= 0 && index < along.length, along.length);
        const Loop place = places.locate(pick);
        copy_bursts<true>(to[place.ub], from, offset + place.gm + index * along.stride, rows);
    }
    pipeline.fence<Event::S_V>();
    pipeline.fence<Event::MTE2_V>();
}

// Counts them all from the start, and sets the padding to 0.
__aicore__ inline void check_indices(Pipeline& pipeline, const Local<int32_t>& checked, const Local<int32_t>& indices,
                                     int32_t length, const Box& box, Axes axes, Arena scratch) {
    const int32_t count = box.count(axes);
    const Local<int32_t> excess = scratch.take<int32_t>(count);
    const Local<float> distance = scratch.take<float>(count);
    const Local<float> worst = scratch.take<float>(1);
    AscendC::ShiftRight(checked, indices, 31, count);
    vector_barrier();
    AscendC::Muls(checked, checked, -length, count);
    vector_barrier();
    AscendC::Add(checked, checked, indices, count);
    vector_barrier();
    fill_padding(checked, 0, box, axes);
    AscendC::Maxs(excess, checked, 0, count);
    vector_barrier();
    AscendC::Mins(excess, excess, length - 1, count);
    vector_barrier();
    AscendC::Sub(excess, excess, checked, count);
    vector_barrier();
    AscendC::Cast(distance, excess, AscendC::RoundMode::CAST_RINT, count);
    vector_barrier();
    AscendC::Abs(distance, distance, count);
    vector_barrier();
    AscendC::ReduceMax(worst, distance, scratch.rest().ReinterpretCast<float>(), count);
    pipeline.fence<Event::V_S>();
    require_in_range(length > 0 && worst.GetValue(0) == 0.0F, length);
    pipeline.fence<Event::S_V>();
}

// The source comes into UB, `piece` elements of the gathered axis at a time, and each piece serves the indices that
// fall in it. T has 2 or 4 bytes.
template <class T>
__aicore__ inline void gather_staged(Pipeline& pipeline, const Local<T>& to, const Global<T>& from, const View& view,
                                     GatheredAxis along, const Local<int32_t>& indices, const Tiles& tile, Axes axes,
                                     uint32_t piece, Arena scratch) {
    using Bits = std::conditional_t<sizeof(T) == sizeof(float), float, half>;
    const int32_t count = tile.count(axes);
    const uint32_t capacity = tile.capacity(axes);
    const Local<int32_t> checked = scratch.take<int32_t>(capacity);
    check_indices(pipeline, checked, indices, along.length, tile, axes, scratch);
    const Local<int32_t> bases = scratch.take<int32_t>(capacity);
    const Local<T> source =
        scratch.take<T>(Staging(tile, view, sizeof(T), {smaller(piece, along.length), along.stride}).count);
    const Arena unused = scratch;
    const Local<int32_t> offsets = scratch.take<int32_t>(capacity);
    const Local<int32_t> within = scratch.take<int32_t>(capacity);
    const Local<uint8_t> is_here = scratch.take<uint8_t>(capacity / 8);
    const Local<Bits> result = to.template ReinterpretCast<Bits>();
    const Local<Bits> taken = within.template ReinterpretCast<Bits>();

    for (int64_t start = 0; start < along.length; start += piece) {
        const int64_t length = smaller(piece, along.length - start);
        const Staging staging(tile, view, sizeof(T), {length, along.stride});
        pipeline.fence<Event::V_MTE2>();
        copy_bursts<true>(source, from, tile.offset(view) + start * along.stride + staging.first,
                          Bursts(staging.loops, sizeof(T)));
        vector_barrier();
        if (start == 0 || length < piece)
            fill_offsets(bases, tile, axes, staging.staged, staging.count, sizeof(T), unused);
        vector_barrier();
        AscendC::Adds(within, checked, static_cast<int32_t>(-start), count);
        vector_barrier();
        AscendC::Maxs(offsets, within, 0, count);
        vector_barrier();
        AscendC::Mins(offsets, offsets, static_cast<int32_t>(length - 1), count);
        vector_barrier();
        if (start > 0) AscendC::Compare(is_here, offsets, within, AscendC::CMPMODE::EQ, capacity);
        vector_barrier();
        AscendC::Muls(offsets, offsets, static_cast<int32_t>(staging.gathered_step * int64_t{sizeof(T)}), count);
        vector_barrier();
        AscendC::Add(offsets, offsets, bases, count);
        vector_barrier();
        pipeline.fence<Event::MTE2_V>();
        rearrange(start == 0 ? result : taken, source.template ReinterpretCast<Bits>(), offsets, count);
        vector_barrier();
        if (start > 0)
            AscendC::Select(result, is_here, taken, result, AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
    }
}

}  // namespace fusion
