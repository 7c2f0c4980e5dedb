#include "kernel_operator.h"
#include "steps.h"

using Count = uint16_t;

extern "C" __global__ __aicore__ void describe(GM_ADDR out, const Count count, float scale, GM_ADDR workspace,
                                               Steps tiling) {
    // Each core of the block writes the same.
    auto* numbers = reinterpret_cast<__gm__ int*>(out);
    __atomic_store_n(&numbers[0], __NPU_ARCH__, __ATOMIC_RELAXED);
    __atomic_store_n(&numbers[1], static_cast<int>(scale * static_cast<float>(tiling.first + count * tiling.step)),
                     __ATOMIC_RELAXED);
    __atomic_store_n(&numbers[2], workspace == nullptr ? 0 : static_cast<int>(workspace - GetSysWorkSpacePtr()),
                     __ATOMIC_RELAXED);
}
