#include "facts_key.h"
#include "kernel_operator.h"

__aicore__ inline __inout_pipe__(S) float seven() { return 7; }

template <bool kIsView>
__global__ __aicore__ void facts(GM_ADDR x, GM_ADDR axes, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA_WITH_STRUCT(FactsTiling, data, tiling);
    auto* numbers = reinterpret_cast<__gm__ float*>(y);
    numbers[0] = data.twice_the_size;
    numbers[1] = data.first_axis;
    numbers[2] = DT_UINT1;
    *reinterpret_cast<__gm__ float*>(x) = seven();

    AscendC::GlobalTensor<float> parked;
    parked.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(workspace));
    AscendC::DataCopy(parked, AscendC::LocalTensor<float>(AscendC::TPosition::VECOUT, 0, 8), 8);
}
