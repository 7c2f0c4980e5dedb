// The definition of AddCustom, its inference and its tiling.
#include <algorithm>
#include <cstdio>

#include "../op_kernel/add_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

ge::graphStatus infer_shapes(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus infer_types(gert::InferDataTypeContext* context) {
    context->SetOutputDataType(0, context->GetInputDataType(0));
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus tile(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetOriginShape();
    if (shape != context->GetInputShape(1)->GetOriginShape() || shape != context->GetOutputShape(0)->GetOriginShape()) {
        std::fputs("AddCustom: x, y and z must have one shape\n", stderr);
        return ge::GRAPH_FAILED;
    }
    auto& data = *context->GetTilingData<AddCustomTilingData>();
    data.count = shape.GetShapeSize();
    data.tile_size = 4096;  // six buffers of so many floats fill half of UB

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const uint64_t tiles = (data.count + data.tile_size - 1) / data.tile_size;
    context->SetBlockDim(std::clamp<uint64_t>(tiles, 1, platform.GetCoreNumAiv()));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

}  // namespace

namespace ops {

class AddCustom : public OpDef {
public:
    explicit AddCustom(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types = {ge::DT_FLOAT16, ge::DT_FLOAT};
        const std::vector<ge::Format> formats(types.size(), ge::FORMAT_ND);
        this->Input("x").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("y").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("z").ParamType(REQUIRED).DataType(types).Format(formats);

        this->SetInferShape(infer_shapes).SetInferDataType(infer_types);
        this->AICore().SetTiling(tile);
        this->AICore().AddConfig("ascend910b");
        this->AICore().AddConfig("ascend910_93");
        this->AICore().AddConfig("ascend950");
    }
};

OP_ADD(AddCustom);

}  // namespace ops
