// y = AllReduce(x1 x2 + bias). Each tile is summed in place while the next is multiplied.
#include "matmul_all_reduce_tiling.h"
#include "mc2/kernel/multiplier.h"

template <class T, CubeFormat kFormat>
__aicore__ inline void run(const MatmulAllReduceTilingData& data, const mc2::Weights& weights, GM_ADDR x1, GM_ADDR y) {
    const mc2::Tiling& tiling = data.tiles;
    if (tiling.group_count == 0) return;
    if ASCEND_IS_AIV {
        mc2::prepare<T, kFormat>(tiling, weights);
    }
    if ASCEND_IS_AIC {
        mc2::Hccl hccl;
        hccl.InitV2(AscendC::GetHcclContext<0>(), &data);
        hccl.SetCcTilingV2(offsetof(MatmulAllReduceTilingData, collective));

        constexpr auto kType = mc2::Traits<T>::kHcclType;
        AscendC::HcclHandle handles[mc2::kMostGroups];
        for (uint32_t g = 0; g < tiling.group_count; ++g) {
            const mc2::Group& group = tiling.groups[g];
            GM_ADDR rows = mc2::row_of<T>(y, group.first_row, tiling.n);
            const uint64_t count = uint64_t{group.rows} * tiling.n;
            handles[g] = hccl.AllReduce(rows, rows, count, kType, AscendC::HCCL_REDUCE_SUM, group.tiles);
        }

        mc2::Multiplier<T, kFormat> multiplier(tiling, weights);
        mc2::multiply_then_send(multiplier, tiling, x1, y, hccl, handles);
        mc2::finish(hccl);
    }
}

extern "C" __global__ __aicore__ void matmul_all_reduce(GM_ADDR x1, GM_ADDR x2, GM_ADDR bias, GM_ADDR y,
                                                        GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(MatmulAllReduceTilingData);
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
