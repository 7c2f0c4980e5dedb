// One core adds its template arguments to the state: a cube core, if the key says that there is one.
#include "kernel_operator.h"
#include "keyed_arguments.h"

template <typename T, uint32_t kTile, bool kIsMixed>
__global__ __aicore__ void keyed(GM_ADDR state, GM_ADDR state_ref, GM_ADDR workspace, GM_ADDR tiling) {
    if ((g_coreType == AscendC::AIC) != kIsMixed) return;
    AscendC::GlobalTensor<T> values;
    values.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(state_ref));
    values.SetValue(0, values.GetValue(0) + kTile);
    values.SetValue(1, values.GetValue(1) + sizeof(T));
}
