#include "error_manager/error_manager.h"
#include "facts_key.h"
#include "op_host/infershape_reduce_util.h"
#include "op_host/tiling_base_class.h"
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "twice.h"

#define KEY_OF(first, ...) GET_TPL_TILING_KEY(first, __VA_ARGS__)

class Tiler : public Ops::Base::TilingBaseClass {
public:
    using TilingBaseClass::TilingBaseClass;

private:
    ge::graphStatus GetShapeAttrsInfo() override {
        return Ops::Base::GetConstInt(context_, 1, first_axis_) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
    }
    ge::graphStatus GetPlatformInfo() override { return context_->SetBlockDim(1); }
    bool IsCapable() override { return context_->GetInputStride(0) == nullptr; }
    ge::graphStatus DoOpTiling() override {
        const long size = context_->GetInputShape(0)->GetStorageShape().GetShapeSize();
        const gert::RuntimeAttrs& attributes = *context_->GetAttrs();
        if (attributes.GetAttrNum() == 3) first_axis_ = *attributes.GetFloat(1) + *attributes.GetInt(2);
        *context_->GetTilingData<FactsTiling>() = {static_cast<float>(library::twice(size)), first_axis_};
        return ge::GRAPH_SUCCESS;
    }
    ge::graphStatus DoLibApiTiling() override { return ge::GRAPH_SUCCESS; }
    ge::graphStatus GetWorkspaceSize() override {
        constexpr std::array<size_t, 2> kParts{16 << 20, 32};  // with no <array>
        *context_->GetWorkspaceSizes(1) = kParts[0] + kParts[1];
        return ge::GRAPH_SUCCESS;
    }
    ge::graphStatus PostTiling() override { return ge::GRAPH_SUCCESS; }
    uint64_t GetTilingKey() const override { return KEY_OF(context_->InputIsView(0)); }

    float first_axis_ = 0;
};

class Facts : public ops::OpDef {
public:
    explicit Facts(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("axes").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("y").Follow("x");  // but for the shape, which InferShape gives
        Attr("keep_dims").AttrType(ops::OPTIONAL).Bool(false);
        SetInferShape(Ops::Base::InferShape4Reduce);
        AICore()
            .SetTiling([](gert::TilingContext* context) { return Tiler(context).DoTiling(); })
            .AddConfig("ascend910b");
    }
};
OP_ADD(Facts);
