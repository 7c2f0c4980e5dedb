// A bare kernel in the style of an operator project: z = x * factor, plus offsets under tiling key 2.
#include "kernel_operator.h"

namespace ops {

struct Tiling {
    uint32_t length;
    float factor = 2;
    struct {
        int16_t offsets[3];
    } more;
};

}  // namespace ops

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(ops::Tiling);
    GET_TILING_DATA(data, tiling);
    AscendC::GlobalTensor<DTYPE_X> in;
    AscendC::GlobalTensor<DTYPE_Z> out;
    AscendC::GlobalTensor<int> scratch;
    in.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(x));
    out.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_Z*>(z));
    scratch.SetGlobalBuffer(reinterpret_cast<__gm__ int*>(AscendC::GetUserWorkspace(workspace)));
    for (uint32_t at = 0; at < data.length; ++at) {
        const float offset = TILING_KEY_IS(2) ? data.more.offsets[at % 3] : 0;
        out.SetValue(at, in.GetValue(at) * data.factor + offset);  // the only access to x
    }
    if (TILING_KEY_IS(3)) scratch.SetValue(31, 1);
}
