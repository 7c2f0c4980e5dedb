// Writes a mark, the weight's format, tiling's words, and then each part's rank and first element.
#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void echo(GM_ADDR parts, GM_ADDR weight, GM_ADDR axes, GM_ADDR seen, GM_ADDR filled,
                                           GM_ADDR shape_out, GM_ADDR workspace, GM_ADDR tiling) {
    GlobalTensor<int64_t> out;
    out.SetGlobalBuffer(reinterpret_cast<__gm__ int64_t*>(seen));
    uint64_t count = 0;
    out.SetValue(count++, FIRST_MARK);
#if FORMAT_WEIGHT == FORMAT_FRACTAL_NZ && ORIG_DTYPE_WEIGHT == DT_FLOAT16
    out.SetValue(count++, -1);
#endif
#if TILING_KEY_VAR == 7
    GET_TILING_DATA(data, tiling);
    for (unsigned at = 0; at < data.count; ++at) out.SetValue(count++, data.words[at]);
#endif
    const ListTensorDesc list(parts);
    for (uint32_t at = 0; at < list.GetSize(); ++at) {
        uint64_t extents[8];
        TensorDesc<int32_t> part;
        part.SetShapeAddr(extents);
        list.GetDesc(part, at);
        out.SetValue(count++, part.GetDim());
        out.SetValue(count++, part.GetDataObj().GetValue(0));
    }
    GlobalTensor<uint64_t> shape;
    shape.SetGlobalBuffer(reinterpret_cast<__gm__ uint64_t*>(shape_out));
    shape.SetValue(0, 1);
    shape.SetValue(1, count);
}
