// y = x * scale + bias, by way of the workspace.
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void affine(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    ascendc_assert(GetUserWorkspace(workspace) == workspace && (bias != nullptr) == data.factors.has_bias);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 2 * data.count * sizeof(DTYPE_X));
    const LocalTensor<DTYPE_X> sum = buffer.Get<DTYPE_X>();
    const auto in_gm = [](GM_ADDR address) {
        GlobalTensor<DTYPE_X> tensor;
        tensor.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(address));
        return tensor;
    };
    DataCopy(sum, in_gm(x), data.count);
    if (data.factors.has_bias) DataCopy(sum[data.count], in_gm(bias), data.count);
#ifndef FORGETS_TO_WAIT
    PipeBarrier<PIPE_ALL>();
#endif
    Muls(sum, sum, static_cast<DTYPE_X>(data.factors.scale), data.count);
    PipeBarrier<PIPE_ALL>();
    if (data.factors.has_bias) Add(sum, sum, sum[data.count], data.count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(in_gm(workspace), sum, data.count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(sum, in_gm(workspace), data.count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(in_gm(y), sum, data.count);
}
