// The kernel of every binary operator. An operator supplies only its compute step:
//
//     struct Step {
//         template <class T>
//         __aicore__ static inline void compute(const Tensor<T>& z, const Tensor<T>& x, const Tensor<T>& y,
//                                               int32_t count);
//     };
//
// A step sets z[i] from x[i] and y[i], and leaves x and y as they are: later tiles may reuse them. If it declares
// `static constexpr uint32_t kTemporaries`, compute also takes a `const Tensor<T>*` to that many buffers.
#pragma once

#include <type_traits>

#include "pipeline.h"

namespace broadcast {

template <class T>
using Tensor = AscendC::LocalTensor<T>;

// The 910B has no bfloat16 arithmetic, and the 950 lacks some. Rounding a float result once is exact.
template <class T>
using ComputeType = std::conditional_t<std::is_same_v<T, bfloat16_t>, float, T>;

template <class Step, class = void>
constexpr uint32_t kTemporariesOf = 0;
template <class Step>
constexpr uint32_t kTemporariesOf<Step, std::void_t<decltype(Step::kTemporaries)>> = Step::kTemporaries;

template <class Step, class = void>
constexpr bool kWorksInPlace = false;
template <class Step>
constexpr bool kWorksInPlace<Step, std::void_t<decltype(Step::kInPlace)>> = Step::kInPlace;

// Runs a step on tiles of T, in the type that it computes in.
template <class T, class Step>
class Computation {
public:
    __aicore__ inline Computation(AscendC::TPipe& pipe, uint32_t capacity) {
        if constexpr (kBuffers > 0) {
            pipe.InitBuffer(memory_, kBuffers * capacity * sizeof(Wide));
            for (uint32_t index = 0; index < kBuffers; ++index) {
                buffers_[index] = memory_.template GetWithOffset<Wide>(capacity, index * capacity * sizeof(Wide));
            }
        }
    }

    __aicore__ inline void run(const Tensor<T>& z, const Tensor<T>& x, const Tensor<T>& y, int32_t count) {
        if constexpr (kWidens) {
            const Tensor<Wide>& wide_x = buffers_[kTemporaries];
            const Tensor<Wide>& wide_y = buffers_[kTemporaries + 1];
            const Tensor<Wide>& wide_z = kWorksInPlace<Step> ? wide_x : buffers_[kBuffers - 1];
            AscendC::Cast(wide_x, x, AscendC::RoundMode::CAST_NONE, count);
            AscendC::Cast(wide_y, y, AscendC::RoundMode::CAST_NONE, count);
            AscendC::PipeBarrier<PIPE_V>();
            step(wide_z, wide_x, wide_y, count);
            AscendC::PipeBarrier<PIPE_V>();
            AscendC::Cast(z, wide_z, AscendC::RoundMode::CAST_RINT, count);
        } else {
            step(z, x, y, count);
        }
    }

private:
    using Wide = ComputeType<T>;
    static constexpr bool kWidens = !std::is_same_v<Wide, T>;
    static constexpr uint32_t kTemporaries = kTemporariesOf<Step>;
    static constexpr uint32_t kBuffers = kTemporaries + (kWidens ? kWideBuffers - kWorksInPlace<Step> : 0);

    __aicore__ inline void step(const Tensor<Wide>& z, const Tensor<Wide>& x, const Tensor<Wide>& y, int32_t count) {
        if constexpr (kTemporaries > 0) {
            Step::compute(z, x, y, count, buffers_);
        } else {
            Step::compute(z, x, y, count);
        }
    }

    AscendC::TBuf<AscendC::TPosition::VECCALC> memory_;
    Tensor<Wide> buffers_[kBuffers > 0 ? kBuffers : 1];
};

// z = Step(x, y). Launch it on tiling.cores blocks.
template <class T, class Step>
__global__ __vector__ void binary_kernel(GM_ADDR x, GM_ADDR y, GM_ADDR z, Tiling tiling) {
    static_assert(sizeof(T) == sizeof(uint16_t) || sizeof(T) == sizeof(uint32_t), "elements have 16 or 32 bits");
    using Bits = std::conditional_t<sizeof(T) == sizeof(uint16_t), uint16_t, uint32_t>;

    AscendC::TPipe pipe;
    Pipeline<Bits> pipeline(pipe, x, y, z, tiling);
    Computation<T, Step> computation(pipe, tiling.capacity);
    const uint64_t first = AscendC::GetBlockIdx() * tiling.tiles_per_core;
    for (uint64_t number = first; number < first + tiling.tiles_per_core && number < tiling.tiles; ++number) {
        const Tile tile = locate(tiling, number);
        const auto operands = pipeline.fetch(tile);
        computation.run(operands.z.template ReinterpretCast<T>(), operands.x.template ReinterpretCast<T>(),
                        operands.y.template ReinterpretCast<T>(), operands.count);
        pipeline.store(tile, operands.z);
    }
    pipeline.drain();
}

}  // namespace broadcast
