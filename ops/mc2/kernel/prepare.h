// The vector cores' part: x2 in NZ and the bias as float, both into the workspace.
#pragma once

#include "common.h"

namespace mc2 {

template <class T, CubeFormat kFormat>
__aicore__ inline bool needs_preparing(const Tiling& tiling) {
    return kFormat == CubeFormat::NZ || (kWidensBias<T> && tiling.has_bias != 0);
}

template <class T>
class Preparer {
public:
    __aicore__ inline Preparer(const Tiling& tiling, const Weights& weights) : tiling_(tiling), weights_(weights) {
        GetTPipePtr()->InitBuffer(loaded_, 2, kTileBytes);
        GetTPipePtr()->InitBuffer(ready_, 2, kTileBytes);
    }

    // NZ is the matrix as it lies in memory, cut into strips that are one block wide, one strip after another.
    __aicore__ inline void convert_x2() {
        const uint32_t rows = tiling_.x2_is_transposed != 0 ? tiling_.n : tiling_.k;
        const uint32_t columns = tiling_.x2_is_transposed != 0 ? tiling_.k : tiling_.n;
        const uint32_t across = ceiling(columns, kTileColumns);
        const uint32_t tiles = ceiling(rows, kTileRows) * across;
        for (uint32_t tile = core_; tile < tiles; tile += cores_) {
            convert_tile(rows, columns, tile / across * kTileRows, tile % across * kTileColumns);
        }
    }

    __aicore__ inline void widen_bias() {
        constexpr uint32_t kCount = kTileBytes / sizeof(float);
        for (uint32_t first = core_ * kCount; first < tiling_.n; first += cores_ * kCount) {
            const uint32_t count = smaller(kCount, tiling_.n - first);
            AscendC::LocalTensor<T> narrow = load(tensor_at<T>(weights_.bias)[first], 1, count, count);
            AscendC::LocalTensor<float> wide = ready_.template AllocTensor<float>();
            AscendC::Cast(wide, narrow, AscendC::RoundMode::CAST_NONE, count);
            loaded_.FreeTensor(narrow);
            store(tensor_at<float>(weights_.workspace + tiling_.bias_offset)[first], wide, 1, count, count);
        }
    }

private:
    static constexpr uint32_t kStrip = kBlockBytes / sizeof(T);
    static constexpr uint32_t kTileRows = 64;
    static constexpr uint32_t kTileColumns = 16 * kStrip;
    static constexpr uint32_t kTileBytes = kTileRows * kTileColumns * sizeof(T);

    // The strips are sorted in UB, so that both copies to and from GM move long runs.
    __aicore__ inline void convert_tile(uint32_t all_rows, uint32_t all_columns, uint64_t row, uint64_t column) {
        const uint32_t rows = smaller(kTileRows, all_rows - row);
        const uint32_t columns = smaller(kTileColumns, all_columns - column);
        const uint32_t strips = ceiling(columns, kStrip);
        AscendC::LocalTensor<T> by_rows =
            load(tensor_at<T>(weights_.x2)[row * all_columns + column], rows, columns, all_columns);
        AscendC::LocalTensor<T> by_strips = ready_.template AllocTensor<T>();
        const AscendC::DataCopyParams one_strip(rows, 1, strips - 1, 0);
        for (uint32_t strip = 0; strip < strips; ++strip) {
            AscendC::DataCopy(by_strips[strip * rows * kStrip], by_rows[strip * kStrip], one_strip);
        }
        loaded_.FreeTensor(by_rows);
        store(tensor_at<T>(weights_.workspace + tiling_.nz_offset)[column * all_rows + row * kStrip], by_strips, strips,
              rows * kStrip, all_rows * kStrip);
    }

    // Each run is padded with zeros to whole blocks.
    __aicore__ inline AscendC::LocalTensor<T> load(const AscendC::GlobalTensor<T>& source, uint32_t runs,
                                                   uint32_t length, uint32_t pitch) {
        AscendC::LocalTensor<T> buffer = loaded_.template AllocTensor<T>();
        const AscendC::DataCopyExtParams copy(runs, length * sizeof(T), (pitch - length) * sizeof(T), 0, 0);
        const AscendC::DataCopyPadExtParams<T> zeros(true, 0, ceiling(length, kStrip) * kStrip - length, T());
        AscendC::DataCopyPad(buffer, source, copy, zeros);
        loaded_.EnQue(buffer);
        return loaded_.template DeQue<T>();
    }

    template <class U>
    __aicore__ inline void store(const AscendC::GlobalTensor<U>& target, const AscendC::LocalTensor<U>& values,
                                 uint32_t runs, uint32_t length, uint32_t pitch) {
        ready_.EnQue(values);
        AscendC::LocalTensor<U> buffer = ready_.template DeQue<U>();
        AscendC::DataCopyPad(target, buffer,
                             AscendC::DataCopyExtParams(runs, length * sizeof(U), 0, (pitch - length) * sizeof(U), 0));
        ready_.FreeTensor(buffer);
    }

    const Tiling& tiling_;
    Weights weights_;
    uint32_t core_ = AscendC::GetBlockIdx();
    uint32_t cores_ = AscendC::GetBlockNum() * AscendC::GetTaskRatio();
    AscendC::TQue<AscendC::TPosition::VECIN, 1> loaded_;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> ready_;
};

// All that a vector core does. A Multiplier on the cube cores waits for it.
template <class T, CubeFormat kFormat>
__aicore__ inline void prepare(const Tiling& tiling, const Weights& weights) {
    if (!needs_preparing<T, kFormat>(tiling)) return;
    Preparer<T> preparer(tiling, weights);
    if constexpr (kFormat == CubeFormat::NZ) preparer.convert_x2();
    if constexpr (kWidensBias<T>) {
        if (tiling.has_bias != 0) preparer.widen_bias();
    }
    AscendC::CrossCoreSetFlag<kAllOfAKind, PIPE_MTE3>(kVectorBarrierFlag);
    AscendC::CrossCoreWaitFlag(kVectorBarrierFlag);
    AscendC::CrossCoreSetFlag<kWithinAGroup, PIPE_MTE3>(kPreparedFlag);
}

}  // namespace mc2
