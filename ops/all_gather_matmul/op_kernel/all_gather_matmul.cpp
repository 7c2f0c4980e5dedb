// y = AllGather(x1) x2 + bias. Each tile is multiplied while the next is on its way.
#include "all_gather_matmul_tiling.h"
#include "mc2/kernel/multiplier.h"

template <class T, CubeFormat kFormat>
__aicore__ inline void run(const AllGatherMatmulTilingData& data, const mc2::Weights& weights, GM_ADDR x1, GM_ADDR y,
                           GM_ADDR gather_out) {
    const mc2::Tiling& tiling = data.tiles;
    if (tiling.group_count == 0) return;
    if ASCEND_IS_AIV {
        mc2::prepare<T, kFormat>(tiling, weights);
    }
    if ASCEND_IS_AIC {
        mc2::Hccl hccl;
        hccl.InitV2(AscendC::GetHcclContext<0>(), &data);
        hccl.SetCcTilingV2(offsetof(AllGatherMatmulTilingData, collective));

        GM_ADDR gathered = tiling.uses_staging != 0 ? weights.workspace + tiling.staging_offset : gather_out;
        AscendC::HcclHandle handles[mc2::kMostGroups];
        for (uint32_t g = 0; g < tiling.group_count; ++g) {
            const mc2::Group& group = tiling.groups[g];
            GM_ADDR send = mc2::row_of<T>(x1, group.first_row, tiling.k);
            GM_ADDR receive = mc2::row_of<T>(gathered, group.first_row, tiling.k);
            const uint64_t count = uint64_t{group.rows} * tiling.k;
            const uint64_t stride = uint64_t{tiling.m} * tiling.k;
            handles[g] = hccl.AllGather<true>(send, receive, count, mc2::Traits<T>::kHcclType, stride, group.tiles);
        }

        // The own shard needs no communication, so it can hide the first round.
        mc2::Multiplier<T, kFormat> multiplier(tiling, weights);
        const uint32_t rank = hccl.GetRankId();
        multiplier.multiply(tiling.own, x1, mc2::row_of<T>(y, uint64_t{rank} * tiling.m, tiling.n));
        const uint32_t done = tiling.own.shards != 0 ? rank : mc2::kNoShard;

        for (uint32_t g = 0; g < tiling.group_count; ++g) {
            const mc2::Group& group = tiling.groups[g];
            for (uint32_t tile = 0; tile < group.tiles; ++tile) {
                const uint32_t row = group.first_row + tile * group.rows;
                hccl.Wait(handles[g]);
                multiplier.multiply(group.sweep, mc2::row_of<T>(gathered, row, tiling.k),
                                    mc2::row_of<T>(y, row, tiling.n), done);
            }
        }
        multiplier.end();
        mc2::finish(hccl);
    }
}

extern "C" __global__ __aicore__ void all_gather_matmul(GM_ADDR x1, GM_ADDR x2, GM_ADDR bias, GM_ADDR y,
                                                        GM_ADDR gather_out, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(AllGatherMatmulTilingData);
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    GET_TILING_DATA(data, tiling);
    AscendC::TPipe pipe;
    const mc2::Weights weights{x2, bias, AscendC::GetUserWorkspace(workspace)};
    if (TILING_KEY_IS(0)) {  // mc2::kX2AsItIs
        run<DTYPE_X1, CubeFormat::ND>(data, weights, x1, y, gather_out);
    } else if (TILING_KEY_IS(1)) {  // mc2::kX2InNz
        run<DTYPE_X1, CubeFormat::NZ>(data, weights, x1, y, gather_out);
    }
}
