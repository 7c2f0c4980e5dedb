// Moves within UB: broadcasts, rearrangements, and the filling of padding.
#pragma once

#include "copies.h"

namespace fusion {

#if __NPU_ARCH__ == 3510

template <class T>
__aicore__ inline void spread(const Local<T>& to, const Local<T>& from, const Box& box, Axes to_axes, Axes from_axes,
                              const Arena&) {
    const Spread shapes(box, from_axes, to_axes);
    if (shapes.new_axes == 0) return copy(to, from, box.count(to_axes));
    AscendC::BroadcastTiling tiling;
    AscendC::GetBroadcastTilingInfo<T>(shapes.rank, shapes.to, shapes.from, false, tiling);
    AscendC::Broadcast<T>(to, from, shapes.to, shapes.from, &tiling);
}

#else

// [outer, 1, inner] to [outer, times, inner], where `inner` is 1 or whole blocks.
__aicore__ inline void spread_axis(const Local<float>& to, const Local<float>& from, uint32_t outer, uint32_t times,
                                   uint32_t inner, const Local<uint8_t>& scratch) {
    if (inner == 1) {
        const uint32_t shapes[2][2] = {{outer, times}, {outer, 1}};
        AscendC::Broadcast<float, 2, 1>(to, from, shapes[0], shapes[1], scratch);
    } else if (outer <= times) {
        const uint32_t shapes[2][2] = {{times, inner}, {1, inner}};
        for (uint32_t row = 0; row < outer; ++row) {
            AscendC::Broadcast<float, 2, 0>(to[row * times * inner], from[row * inner], shapes[0], shapes[1], scratch);
            vector_barrier();
        }
    } else {
        const uint32_t blocks = inner * sizeof(float) / kBlockBytes;
        const AscendC::DataCopyParams rows(outer, blocks, 0, (times - 1) * blocks);
        for (uint32_t time = 0; time < times; ++time) AscendC::DataCopy(to[time * inner], from, rows);
    }
}

// The 910B's Broadcast takes one axis of floats. So bits move as floats, from the inside outwards, back and forth
// between two buffers. Elements of 8 bytes must have the last axis already.
template <class T>
__aicore__ inline void spread(const Local<T>& to, const Local<T>& from, const Box& box, Axes to_axes, Axes from_axes,
                              Arena scratch) {
    const Spread shapes(box, from_axes, to_axes);
    if (shapes.new_axes == 0) return copy(to, from, box.count(to_axes));
    uint32_t inner = sizeof(T) / sizeof(float);
    uint32_t outer = box.count(from_axes);
    Local<float> targets[2] = {to.template ReinterpretCast<float>(), {}};
    if (shapes.new_axes > 1) targets[1] = scratch.take<float>(box.count(to_axes) * inner / 2);
    Local<float> source = from.template ReinterpretCast<float>();
    for (int32_t axis = shapes.rank - 1, left = shapes.new_axes; left > 0; inner *= shapes.to[axis--]) {
        outer /= shapes.from[axis];
        if (shapes.from[axis] != 1) continue;
        spread_axis(targets[--left % 2], source, outer, shapes.to[axis], inner, scratch.rest());
        source = targets[left % 2];
        if (left > 0) vector_barrier();
    }
}

#endif

// For each element of a value, the byte at which `source` has it. Padding gets some byte of the source's `limit`
// elements. Element i has the offset sum(floor(i / stride) * jump) over the axes.
__aicore__ inline void fill_offsets(const Local<int32_t>& offsets, const Box& box, Axes axes, const View& source,
                                    int64_t limit, int32_t element_bytes, Arena scratch) {
    const int32_t count = box.count(axes);
    const Local<float> places = scratch.take<float>(count);
    const Local<int32_t> steps = scratch.take<int32_t>(count);
    AscendC::Duplicate(offsets, static_cast<int32_t>(source.offset * element_bytes), count);
    int64_t covered = 0;
    for (int32_t axis = box.rank - 1; axis >= 0; --axis) {
        if (!has_axis(axes, axis) || box.width(axis) == 1) continue;
        const auto jump = static_cast<int32_t>((source.stride[axis] - covered) * element_bytes);
        covered = source.stride[axis] * box.width(axis);
        if (jump == 0) continue;
        AscendC::CreateVecIndex(places, 0.5F, count);
        vector_barrier();
        AscendC::Muls(places, places, 1.0F / static_cast<int32_t>(box.stride(axes, axis)), count);
        vector_barrier();
        AscendC::Cast(steps, places, AscendC::RoundMode::CAST_FLOOR, count);
        vector_barrier();
        AscendC::Muls(steps, steps, jump, count);
        vector_barrier();
        AscendC::Add(offsets, offsets, steps, count);
    }
    if (!box.has_last(axes) || box.pitch == box.extent[box.rank - 1]) return;
    vector_barrier();
    AscendC::Maxs(offsets, offsets, 0, count);
    vector_barrier();
    AscendC::Mins(offsets, offsets, static_cast<int32_t>((limit - 1) * element_bytes), count);
}

// For what load_staged has loaded. Single bytes are widened before they are rearranged.
template <class T>
__aicore__ inline void fill_staged_offsets(const Local<int32_t>& offsets, const View& view, const Box& box, Axes axes,
                                           const Arena& scratch) {
    const Staging staging(box, view, sizeof(T));
    fill_offsets(offsets, box, axes, staging.staged, staging.count, sizeof(T) == 1 ? 2 : sizeof(T), scratch);
}

// For a broadcast whose rows are not whole blocks.
__aicore__ inline void fill_spread_offsets(const Local<int32_t>& offsets, const Box& box, Axes to_axes, Axes from_axes,
                                           const Arena& scratch) {
    View source{};
    for (int32_t axis = 0; axis < box.rank; ++axis) source.stride[axis] = box.stride(from_axes, axis);
    fill_offsets(offsets, box, to_axes, source, box.count(from_axes), sizeof(float), scratch);
}

template <class T>
__aicore__ inline void rearrange(const Local<T>& to, const Local<T>& from, const Local<int32_t>& offsets,
                                 uint32_t count) {
    AscendC::Gather(to, from, offsets.template ReinterpretCast<uint32_t>(), 0, count);
}

template <class Byte>
__aicore__ inline void rearrange_bytes(const Local<half>& to, const Local<Byte>& from, const Local<int32_t>& offsets,
                                       const View& view, const Box& box, Axes axes, Arena scratch) {
    const uint32_t count = Staging(box, view, 1).count;
    const Local<half> widened = scratch.take<half>(count);
    AscendC::Cast(widened, from, AscendC::RoundMode::CAST_NONE, count);
    vector_barrier();
    rearrange(to, widened, offsets, box.count(axes));
}

// Sets the elements between the end of each row and its pitch, which is less than a repeat. T has 4 or 8 bytes.
template <class T>
__aicore__ inline void fill_padding(const Local<T>& tensor, T value, const Box& box, Axes axes) {
    constexpr uint32_t kWords = sizeof(T) / sizeof(uint32_t);
    constexpr uint32_t kBlockWords = kBlockBytes / sizeof(uint32_t);
    constexpr uint32_t kMostRepeats = 255;
    const uint32_t valid = box.extent[box.rank - 1] * kWords;
    const uint32_t pitch = box.pitch * kWords;
    if (!box.has_last(axes) || valid == pitch) return;
    const uint32_t start = valid / kBlockWords * kBlockWords;
    const uint64_t lanes = ~uint64_t{0} >> (kLanes - (pitch - valid)) << (valid - start);
    const uint32_t rows = box.count(axes) / box.pitch;
    const uint32_t step = pitch / kBlockWords <= kMostRepeats ? kMostRepeats : 1;
    uint32_t words[kWords];
    __builtin_memcpy(words, &value, sizeof value);
    for (uint32_t word = 0; word < kWords; ++word) {
        uint64_t mask[2] = {kWords == 1 ? lanes : lanes & uint64_t{0x5555555555555555} << word, 0};
        for (uint32_t row = 0; row < rows; row += step) {
            AscendC::Duplicate(tensor.template ReinterpretCast<uint32_t>()[row * pitch + start], words[word], mask,
                               smaller(rows - row, step), 1, step == 1 ? 0 : pitch / kBlockWords);
        }
        vector_barrier();
    }
}

}  // namespace fusion
