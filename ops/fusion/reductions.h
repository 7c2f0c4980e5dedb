// Reductions within a tile, over tiles, and over cores. The reduced axes are a value's innermost or its outermost.
#pragma once

#include "moves.h"
#include "scalars.h"

namespace fusion {

enum class Fold { sum, prod, max, min };

template <Fold kFold, class T>
struct Reduction {
    static constexpr bool kIsFloat = static_cast<T>(0.5F) != 0;
    static constexpr bool kIsVector = kIsFloat || (kHasRegisters && kFold != Fold::prod);

    __aicore__ static inline T identity() {
        if constexpr (kFold == Fold::sum || kFold == Fold::prod) {
            return kFold == Fold::sum ? 0 : 1;
        } else if constexpr (kIsFloat) {
            return kFold == Fold::max ? -__builtin_inff() : __builtin_inff();
        } else {
            const T least = scalar::is_negative(~T{0}) ? scalar::left_shift<T>(1, 8 * sizeof(T) - 1) : 0;
            return kFold == Fold::max ? least : ~least;
        }
    }

    __aicore__ static inline void clear(Pipeline& pipeline, const Local<T>& total, uint32_t count) {
        if constexpr (kIsVector) {
            AscendC::Duplicate(total, identity(), count);
            vector_barrier();
        } else {
            for (Elements at(pipeline, {1, {count}, count}, 1); at.next();) total.SetValue(at, identity());
        }
    }

    // It may overwrite the source's padding.
    __aicore__ static inline void reduce(Pipeline& pipeline, const Local<T>& to, const Local<T>& from, const Box& box,
                                         Axes axes, Axes reduced, const Arena& scratch) {
        const uint32_t kept = box.count(axes & ~reduced);
        const uint32_t folded = box.count(reduced);
        if constexpr (!kIsVector) {
            clear(pipeline, to, kept);
            for (Elements at(pipeline, box, axes); at.next();) {
                fold_into(to, box.has_last(reduced) ? at / folded : at % kept, from.GetValue(at));
            }
        } else if (box.has_last(reduced)) {
            fill_padding(from, identity(), box, axes);
            by_pattern<AscendC::Pattern::Reduce::AR>(to, from, kept, folded, scratch);
        } else {
            by_pattern<AscendC::Pattern::Reduce::RA>(to, from, folded, kept, scratch);
        }
    }

    __aicore__ static inline void accumulate(Pipeline& pipeline, const Local<T>& total, const Local<T>& part,
                                             uint32_t count) {
        if constexpr (!kIsVector) {
            for (Elements at(pipeline, {1, {count}, count}, 1); at.next();) fold_into(total, at, part.GetValue(at));
        } else if constexpr (kFold == Fold::sum) {
            AscendC::Add(total, total, part, count);
        } else if constexpr (kFold == Fold::prod) {
            AscendC::Mul(total, total, part, count);
        } else if constexpr (kFold == Fold::max) {
            AscendC::Max(total, total, part, count);
        } else {
            AscendC::Min(total, total, part, count);
        }
    }

    // The cores that share a tile write their totals to the workspace, and each folds them all, in the same order.
    __aicore__ static inline void exchange(Pipeline& pipeline, const Local<T>& total, GM_ADDR workspace,
                                           const Tiles& tile, Axes axes, Arena scratch) {
        if (tile.parts() == 1) return;
        const uint32_t count = tile.count(axes);
        const Box parts{2, {static_cast<uint32_t>(tile.parts()), count}, static_cast<uint32_t>(round_up(count, 8))};
        const View view{tile.outer_tile() * tile.parts() * int64_t{kExchangeBytes / sizeof(T)}, {parts.pitch, 1}};
        const Global<T> shared = global_at<T>(workspace);
        if constexpr (kIsVector) fill_padding(total, identity(), tile, axes);
        pipeline.fence<Event::V_MTE3>();
        if (tile.part() < tile.parts()) {
            copy_bursts<false>(total, shared, view.offset + tile.part() * parts.pitch,
                               Bursts(loops_of(parts, 0b10, 0b10, view), sizeof(T)));
        }
        AscendC::PipeBarrier<PIPE_ALL>();
        AscendC::SyncAll();
        const Local<T> all = scratch.take<T>(parts.count(0b11));
        copy_bursts<true>(all, shared, view.offset, Bursts(loops_of(parts, 0b11, 0b11, view), sizeof(T)));
        pipeline.fence<Event::MTE2_V>();
        reduce(pipeline, total, all, parts, 0b11, 0b01, scratch);
        vector_barrier();
    }

private:
    __aicore__ static inline void fold_into(const Local<T>& total, uint32_t index, T value) {
        const T old = total.GetValue(index);
        total.SetValue(index, kFold == Fold::sum    ? scalar::add(old, value)
                              : kFold == Fold::prod ? scalar::multiply(old, value)
                              : kFold == Fold::max  ? scalar::maximum(old, value)
                                                    : scalar::minimum(old, value));
    }

    template <class Pattern>
    __aicore__ static inline void by_pattern(const Local<T>& to, const Local<T>& from, uint32_t rows, uint32_t columns,
                                             const Arena& scratch) {
        const uint32_t shape[] = {rows, columns};
        if constexpr (kFold == Fold::sum) {
            AscendC::ReduceSum<T, Pattern>(to, from, scratch.rest(), shape, true);
        } else if constexpr (kFold == Fold::prod) {
            AscendC::ReduceProd<T, Pattern>(to, from, scratch.rest(), shape, true);
        } else if constexpr (kFold == Fold::max) {
            AscendC::ReduceMax<T, Pattern>(to, from, scratch.rest(), shape, true);
        } else {
            AscendC::ReduceMin<T, Pattern>(to, from, scratch.rest(), shape, true);
        }
    }
};

}  // namespace fusion
