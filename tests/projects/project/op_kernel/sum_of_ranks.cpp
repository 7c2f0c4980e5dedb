#include "kernel_operator.h"
#include "lib/hccl/hccl.h"
#include "sum_of_ranks_tiling.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void sum_of_ranks(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(SumOfRanksTiling);
    GET_TILING_DATA(data, tiling);
    Hccl<HCCL_SERVER_TYPE_AICPU> hccl;
    hccl.InitV2(GetHcclContext<HCCL_GROUP_ID_0>(), &data);
    hccl.SetCcTilingV2(offsetof(SumOfRanksTiling, collective));
    hccl.Wait(hccl.AllReduce<true>(x, y, data.count, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM));
    hccl.Finalize();
}
