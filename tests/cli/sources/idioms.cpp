// Spellings that published kernels use and the API reference does not mention.
#include "adv_api/pad/broadcast.h"
#include "ascendc/host_api/tiling/template_argument.h"
#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"

ASCENDC_TPL_ARGS_DECL(Sqrt, ASCENDC_TPL_UINT_DECL(kLater, 2, ASCENDC_TPL_UI_LIST, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY),
                                     ASCENDC_TPL_UINT_SEL(kLater, ASCENDC_TPL_UI_LIST, 0, 1)), );

using complex64 = uint64_t;  // the 910B has none

static_assert(std::is_same_v<float16_t, half> && std::is_same_v<float32_t, float>);
static_assert(min(3, 1L << 40) == 3 && max(2.5F, 2) == 2.5F && abs(-(1L << 40)) == 1L << 40);

namespace with_library {
using namespace AscendC::Std;
static_assert(min(3, 4) + max(3, 4L) + abs(-1) == 8);
}  // namespace with_library

template <int kLater>
__global__ __aicore__ void sqrt(__gm__ uint64_t* list, __gm__ float* z) {
    AscendC::TPipe pipe;
    AscendC::TBuf<> scratch;
    pipe.InitBuffer(scratch, 256);
    scratch.EnQue(scratch.AllocTensor<float>());
    const AscendC::LocalTensor<float> values = scratch.DeQue<float>();
    if (unlikely(kLater == 1)) AscendC::Ceil(values, values, 8);

    AscendC::Duplicate(values, 1.0F, 64);
    AscendC::PipeBarrier<PIPE_V>();
    set_mask_count();
    set_vector_mask(0, 3);
    AscendC::Adds<float, false>(values, values, 1.0F, AscendC::MASK_PLACEHOLDER, 1, {1, 1, 8, 8});
    set_mask_norm();
    AscendC::ResetMask();
    AscendC::PipeBarrier<PIPE_ALL>();
    z[0] = values(2) + values(3);

    list[0] = 16;
    list[3] = reinterpret_cast<uint64_t>(z + 1);
    *AscendC::ListTensorDesc(list).GetDataPtr<float>(1) = min(block_num, 7);
#if TILING_KEY_VAR == 5
    z[2] = 5;
#endif
    AscendC::printf("%d of %ld\n", block_idx, block_num);
}
