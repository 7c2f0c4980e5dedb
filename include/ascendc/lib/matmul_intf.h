// The Matmul API. With ASCENDC_CUBE_ONLY a Matmul multiplies on the cube core that calls it; without, the vector cores
// call it, and the cube core serves them.
#pragma once

#include "adv_api/matmul/objects.h"
#include "kernel_operator.h"

namespace AscendC {

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
#ifdef ASCENDC_CUBE_ONLY
using Matmul = MatmulImpl<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY>;
#else
using Matmul = MatmulClient<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY>;
#endif

}  // namespace AscendC

// The older name.
namespace matmul {
using namespace AscendC;
}

#ifdef ASCENDC_CUBE_ONLY
#define REGIST_MATMUL_OBJ(tpipe, workspace, ...) \
    (void(tpipe), void(workspace), ::AscendC::detail::init_matmuls(__VA_ARGS__))
#else
#define REGIST_MATMUL_OBJ(tpipe, workspace, ...)                                                 \
    const ::AscendC::detail::MatmulSession ascrig_matmul_session(tpipe, workspace, __VA_ARGS__); \
    if (ascrig_matmul_session.has_served()) return
#endif
