// The cube cores' part: multiplies tiles by x2, dealing their base blocks out among the cores.
#pragma once

#include "prepare.h"

namespace mc2 {

constexpr uint32_t kNoShard = 0xFFFFFFFF;
constexpr MatmulConfig kMatmulConfig = GetMDLConfig(/*intrinsicsLimit=*/true);  // rows may be longer than 65535

template <class T, CubeFormat kFormat>
class Multiplier {
public:
    // Waits for the vector cores, so start what needs no x2 first.
    __aicore__ inline Multiplier(const Tiling& tiling, const Weights& weights)
        : tiling_(tiling),
          x2_(tensor_at<T>(kFormat == CubeFormat::NZ ? weights.workspace + tiling.nz_offset : weights.x2)),
          bias_(tensor_at<Bias>(kWidensBias<T> ? weights.workspace + tiling.bias_offset : weights.bias)),
          adds_bias_(tiling.has_bias != 0) {
        if (needs_preparing<T, kFormat>(tiling)) AscendC::CrossCoreWaitFlag<kWithinAGroup>(kPreparedFlag);
    }

    __aicore__ inline void leave_out_bias() { adds_bias_ = false; }

    // c = a x2 + bias. `a` and `c` are the tile's first row in the first shard.
    __aicore__ inline void multiply(const Sweep& sweep, GM_ADDR a, GM_ADDR c, uint32_t skipped_shard = kNoShard) {
        if (sweep.shards == 0) return;
        adopt(sweep);
        const uint32_t down_a_shard = ceiling(sweep.rows, sweep.cube.baseM);
        const uint32_t down = down_a_shard * sweep.shards;
        const uint32_t across = ceiling(tiling_.n, sweep.cube.baseN);
        for (uint32_t top = 0; top < down; top += sweep.piece_down) {
            for (uint32_t left = 0; left < across; left += sweep.piece_across) {
                const uint32_t width = smaller(sweep.piece_across, across - left);
                const uint32_t blocks = smaller(sweep.piece_down, down - top) * width;
                for (; turn_ < blocks; turn_ += AscendC::GetBlockNum()) {
                    const uint32_t line = top + turn_ / width;
                    const uint32_t shard = line / down_a_shard;
                    const uint32_t row = line % down_a_shard * sweep.cube.baseM;
                    const uint64_t shard_row = uint64_t{shard >= skipped_shard ? shard + 1 : shard} * tiling_.m;
                    multiply_block(a, c, shard_row + row, smaller(sweep.cube.baseM, sweep.rows - row),
                                   (left + turn_ % width) * sweep.cube.baseN);
                }
                turn_ -= blocks;
            }
        }
    }

    __aicore__ inline void end() {
        if (sweep_ != nullptr) matmul_.End();
        sweep_ = nullptr;
    }

private:
    using Bias = typename Traits<T>::Bias;
    template <class Element>
    using Plain = AscendC::MatmulType<AscendC::TPosition::GM, CubeFormat::ND, Element>;
    using Right = AscendC::MatmulType<AscendC::TPosition::GM, kFormat, T, /*may be transposed*/ true>;

    __aicore__ inline void adopt(const Sweep& sweep) {
        if (sweep_ == &sweep) return;
        end();
        sweep_ = &sweep;
        matmul_.SetSubBlockIdx(0);
        matmul_.Init(&sweep.cube, GetTPipePtr());
        matmul_.SetOrgShape(sweep.cube.M, sweep.cube.N, tiling_.k, tiling_.k, tiling_.n);
    }

    __aicore__ inline uint64_t x2_offset(uint64_t column) const {
        if (kFormat == CubeFormat::NZ)
            return column * (tiling_.x2_is_transposed != 0 ? kBlockBytes / sizeof(T) : tiling_.k);
        return tiling_.x2_is_transposed != 0 ? column * tiling_.k : column;
    }

    __aicore__ inline void multiply_block(GM_ADDR a, GM_ADDR c, uint64_t row, uint32_t rows, uint32_t column) {
        matmul_.SetSingleShape(rows, smaller(sweep_->cube.baseN, tiling_.n - column), tiling_.k);
        matmul_.SetTensorA(tensor_at<T>(a)[row * tiling_.k]);
        matmul_.SetTensorB(x2_[x2_offset(column)], tiling_.x2_is_transposed != 0);
        if (adds_bias_) {
            matmul_.SetBias(bias_[column]);
        } else if (tiling_.has_bias != 0) {
            matmul_.DisableBias();
        }
        matmul_.IterateAll(tensor_at<T>(c)[row * tiling_.n + column]);
    }

    const Tiling& tiling_;
    AscendC::GlobalTensor<T> x2_;
    AscendC::GlobalTensor<Bias> bias_;
    bool adds_bias_;
    const Sweep* sweep_ = nullptr;
    uint32_t turn_ = AscendC::GetBlockIdx();  // the blocks before this core's next one, over pieces and tiles
    AscendC::MatmulImpl<Plain<T>, Right, Plain<T>, Plain<Bias>, kMatmulConfig> matmul_;
};

// The schedule of an operator that multiplies first: each tile's round is released as soon as the tile is in GM.
template <class T, CubeFormat kFormat>
__aicore__ inline void multiply_then_send(Multiplier<T, kFormat>& multiplier, const Tiling& tiling, GM_ADDR x1,
                                          GM_ADDR products, Hccl& hccl, const AscendC::HcclHandle* handles) {
    for (uint32_t g = 0; g < tiling.group_count; ++g) {
        const Group& group = tiling.groups[g];
        for (uint32_t tile = 0; tile < group.tiles; ++tile) {
            const uint32_t row = group.first_row + tile * group.rows;
            multiplier.multiply(group.sweep, row_of<T>(x1, row, tiling.k), row_of<T>(products, row, tiling.n));
            cube_barrier();
            hccl.Commit(handles[g]);
        }
    }
    multiplier.end();
    for (uint32_t g = 0; g < tiling.group_count; ++g) {
        for (uint32_t tile = 0; tile < tiling.groups[g].tiles; ++tile) hccl.Wait(handles[g]);
    }
}

}  // namespace mc2
