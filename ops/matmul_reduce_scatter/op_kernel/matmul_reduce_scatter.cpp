// y = ReduceScatter(x1 x2 + bias). Each tile is on its way while the next is multiplied.
#include "matmul_reduce_scatter_tiling.h"
#include "mc2/kernel/multiplier.h"

template <class T, CubeFormat kFormat>
__aicore__ inline void run(const MatmulReduceScatterTilingData& data, const mc2::Weights& weights, GM_ADDR x1,
                           GM_ADDR y) {
    const mc2::Tiling& tiling = data.tiles;
    if (tiling.group_count == 0) return;
    if ASCEND_IS_AIV {
        mc2::prepare<T, kFormat>(tiling, weights);
    }
    if ASCEND_IS_AIC {
        mc2::Hccl hccl;
        hccl.InitV2(AscendC::GetHcclContext<0>(), &data);
        hccl.SetCcTilingV2(offsetof(MatmulReduceScatterTilingData, collective));

        GM_ADDR products = weights.workspace + tiling.staging_offset;
        constexpr auto kType = mc2::Traits<T>::kHcclType;
        AscendC::HcclHandle handles[mc2::kMostGroups];
        for (uint32_t g = 0; g < tiling.group_count; ++g) {
            const mc2::Group& group = tiling.groups[g];
            GM_ADDR send = mc2::row_of<T>(products, group.first_row, tiling.n);
            GM_ADDR receive = mc2::row_of<T>(y, group.first_row, tiling.n);
            const uint64_t count = uint64_t{group.rows} * tiling.n;
            const uint64_t stride = uint64_t{tiling.m} * tiling.n;
            handles[g] = hccl.ReduceScatter(send, receive, count, kType, AscendC::HCCL_REDUCE_SUM, stride, group.tiles);
        }

        mc2::Multiplier<T, kFormat> multiplier(tiling, weights);
        mc2::multiply_then_send(multiplier, tiling, x1, products, hccl, handles);
        mc2::finish(hccl);
    }
}

extern "C" __global__ __aicore__ void matmul_reduce_scatter(GM_ADDR x1, GM_ADDR x2, GM_ADDR bias, GM_ADDR y,
                                                            GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(MatmulReduceScatterTilingData);
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    GET_TILING_DATA(data, tiling);
    AscendC::TPipe pipe;
    const mc2::Weights weights{x2, bias, AscendC::GetUserWorkspace(workspace)};
    if (TILING_KEY_IS(0)) {  // mc2::kX2AsItIs
        run<DTYPE_X1, CubeFormat::ND>(data, weights, x1, y);
    } else if (TILING_KEY_IS(1)) {  // mc2::kX2InNz
        run<DTYPE_X1, CubeFormat::NZ>(data, weights, x1, y);
    }
}
