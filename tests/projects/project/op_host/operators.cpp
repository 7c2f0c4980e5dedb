// Small operators that between them use each feature of a project. One source, since each takes a second to compile.
#include "../op_kernel/keyed_arguments.h"
#include "../op_kernel/sum_of_ranks_tiling.h"
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/hccl/hccl_tiling.h"

namespace optiling {

constexpr size_t kUserWorkspace = 4096;
constexpr size_t kEchoWords = 48;

BEGIN_TILING_DATA_DEF(Factors)
TILING_DATA_FIELD_DEF(uint8_t, has_bias);
TILING_DATA_FIELD_DEF(float, scale);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(FactorsOp, Factors)

BEGIN_TILING_DATA_DEF(AffineTiling)
TILING_DATA_FIELD_DEF(uint16_t, count);
TILING_DATA_FIELD_DEF_STRUCT(Factors, factors);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Affine, AffineTiling)

BEGIN_TILING_DATA_DEF(EchoTiling)
TILING_DATA_FIELD_DEF(uint8_t, count);
TILING_DATA_FIELD_DEF_ARR(int64_t, kEchoWords, words);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Echo, Factors)
REGISTER_TILING_DATA_CLASS(Echo_7, EchoTiling)

struct Platform {
    uint32_t system_workspace;
};

ge::graphStatus parse_platform(gert::TilingParseContext* context) {
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    context->GetCompiledInfo<Platform>()->system_workspace = platform.GetLibApiWorkSpaceSize();
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus tile_affine(gert::TilingContext* context) {
    const int64_t count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (count % 16 != 0 || count > 1024) return ge::GRAPH_FAILED;
    AffineTiling tiling;
    tiling.set_count(count);
    tiling.factors.set_has_bias(context->GetOptionalInputShape(1) != nullptr);
    tiling.factors.set_scale(*context->GetAttrs()->GetFloat(0));
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->GetWorkspaceSizes(1)[0] = context->GetCompileInfo<Platform>()->system_workspace + kUserWorkspace;
    return context->SetBlockDim(1);
}

ge::graphStatus infer_affine(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Affine).Tiling(tile_affine).TilingParse<Platform>(parse_platform);
IMPL_OP_INFERSHAPE(Affine).InferShape(infer_affine);

// The output tells what tiling saw.
ge::graphStatus tile_echo(gert::TilingContext* context) {
    std::vector<int64_t> words{static_cast<int64_t>(context->GetComputeNodeInputNum())};
    const gert::Tensor* axes = context->GetRequiredInputTensor(2);
    words.insert(words.end(), axes->GetData<int64_t>(), axes->GetData<int64_t>() + axes->GetShapeSize());
    if (const gert::Tensor* weight = context->GetOptionalInputTensor(1)) {
        words.insert(words.end(),
                     {weight->GetStorageFormat(), weight->GetOriginShape()[0], weight->GetStorageShape()[0]});
    }
    const gert::RuntimeAttrs* attributes = context->GetAttrs();
    words.insert(words.end(), {*attributes->GetBool(0), *attributes->GetStr(1)});
    const auto* sizes = attributes->GetListInt(2);
    words.insert(words.end(), sizes->GetData(), sizes->GetData() + sizes->GetSize());
    words.push_back(*attributes->GetInt(3));

    EchoTiling tiling(context->GetRawTilingData()->GetData());
    tiling.set_count(words.size());
    std::copy(words.begin(), words.end(), tiling.get_words());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetTilingKey(7);
    return context->SetBlockDim(1);
}

ge::graphStatus tile_keyed(gert::TilingContext* context) {
    const int64_t tile = *context->GetAttrs()->GetInt(0);
    ASCENDC_TPL_SEL_PARAM(context, context->GetInputDesc(0)->GetDataType(), tile, tile == 40);
    return context->SetBlockDim(1);
}

ge::graphStatus tile_sum(gert::TilingContext* context) {
    auto* tiling = context->GetTilingData<SumOfRanksTiling>();
    tiling->count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    AscendC::Mc2CcTilingConfig config(context->GetAttrs()->GetStr(0), /*AllReduce*/ 2, "AllReduce=level0:fullmesh");
    if (config.GetTiling(tiling->init) != 0 || config.GetTiling(tiling->collective) != 0) return ge::GRAPH_FAILED;
    return context->SetBlockDim(1);
}

}  // namespace optiling

namespace ops {

struct Affine : OpDef {
    explicit Affine(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).FormatList({ge::FORMAT_ND}).AutoContiguous();
        Input("bias").ParamType(OPTIONAL).Follow("x", FollowType::DTYPE);
        Output("y").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).AutoContiguous();
        Attr("scale").AttrType(OPTIONAL).Float(2);
        AICore().AddConfig("ascend910b").AddConfig("ascend950");
    }
};
OP_ADD(Affine);

struct Echo : OpDef {
    explicit Echo(const char* name) : OpDef(name) {
        Input("parts").ParamType(DYNAMIC).DataType({ge::DT_INT32, ge::DT_INT32});
        Input("weight")
            .ParamType(OPTIONAL)
            .DataTypeList({ge::DT_FLOAT16})
            .Format({ge::FORMAT_ND, ge::FORMAT_FRACTAL_NZ});
        Input("axes").DataTypeList({ge::DT_INT64}).ValueDepend(REQUIRED);
        Output("seen").DataTypeList({ge::DT_INT64}).OutputShapeDependOnCompute();
        Output("filled").ParamType(OPTIONAL).DataTypeList({ge::DT_INT32}).InitValue({ScalarType::INT32, -3});
        Attr("flag").Bool();
        Attr("mode").AttrType(OPTIONAL).String("sum");
        Attr("sizes").AttrType(OPTIONAL).ListInt({5, 6});
        Attr("default").AttrType(OPTIONAL).Int(9).Version(1);
        AICore().SetTiling(optiling::tile_echo).AddConfig("ascend910b");
    }
};
OP_ADD(Echo);

struct Keyed : OpDef {
    explicit Keyed(const char* name) : OpDef(name) {
        Input("state").DataType({ge::DT_INT32, ge::DT_INT64});
        Output("state").DataType({ge::DT_INT32, ge::DT_INT64});
        Attr("tile").Int();
        AICore().SetTiling(optiling::tile_keyed).AddConfig("ascend910b");
    }
};
OP_ADD(Keyed);

struct SumOfRanks : OpDef {
    explicit SumOfRanks(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_INT32});
        Output("y").Follow("x");
        Attr("group").String();
        AICore().SetTiling(optiling::tile_sum).AddConfig("ascend910b");
        MC2().HcclGroup("group");
    }
};
OP_ADD(SumOfRanks);

}  // namespace ops
