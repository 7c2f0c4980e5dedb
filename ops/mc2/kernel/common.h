// What the cube and the vector cores share: addresses, types and flags.
#pragma once

#include "../tiling.h"
#include "kernel_operator.h"
#include "lib/hccl/hccl.h"
#include "lib/matmul_intf.h"

namespace mc2 {

// Matmul may take the flags below 8, and SyncAll those from 11 on.
constexpr uint16_t kCubeBarrierFlag = 8;
constexpr uint16_t kVectorBarrierFlag = 9;
constexpr uint16_t kPreparedFlag = 10;
constexpr uint8_t kAllOfAKind = 0;
constexpr uint8_t kWithinAGroup = 2;

constexpr uint32_t kBlockBytes = 32;

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
using Hccl = AscendC::Hccl<AscendC::HcclServerType::HCCL_SERVER_TYPE_CCU>;
#else
using Hccl = AscendC::Hccl<AscendC::HcclServerType::HCCL_SERVER_TYPE_AICPU>;
#endif

template <class T>
struct Traits;
template <>
struct Traits<half> {
    using Bias = half;
    static constexpr auto kHcclType = AscendC::HcclDataType::HCCL_DATA_TYPE_FP16;
};
template <>
struct Traits<bfloat16_t> {
    using Bias = float;
    static constexpr auto kHcclType = AscendC::HcclDataType::HCCL_DATA_TYPE_BFP16;
};
template <>
struct Traits<float> {
    using Bias = float;
    static constexpr auto kHcclType = AscendC::HcclDataType::HCCL_DATA_TYPE_FP32;
};

template <class T>
constexpr bool kWidensBias = sizeof(typename Traits<T>::Bias) != sizeof(T);

// What every tile is multiplied by, and the user's part of the workspace.
struct Weights {
    GM_ADDR x2;
    GM_ADDR bias;
    GM_ADDR workspace;
};

__aicore__ inline uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }
__aicore__ inline uint32_t ceiling(uint32_t size, uint32_t part) { return (size + part - 1) / part; }

template <class T>
__aicore__ inline AscendC::GlobalTensor<T> tensor_at(GM_ADDR address) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    return tensor;
}

// The address of a row of a matrix of T.
template <class T>
__aicore__ inline GM_ADDR row_of(GM_ADDR matrix, uint64_t row, uint64_t columns) {
    return matrix + row * columns * sizeof(T);
}

// Returns when every cube core has come this far and its results are in GM. A Commit waits for neither.
__aicore__ inline void cube_barrier() {
    AscendC::CrossCoreSetFlag<kAllOfAKind, PIPE_FIX>(kCubeBarrierFlag);
    AscendC::CrossCoreWaitFlag(kCubeBarrierFlag);
}

// Finalize clears the counts that Wait reads, so no core may still be waiting.
__aicore__ inline void finish(Hccl& hccl) {
    cube_barrier();
    hccl.Finalize();
}

}  // namespace mc2
