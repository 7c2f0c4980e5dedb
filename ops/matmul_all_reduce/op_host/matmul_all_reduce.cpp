// The definition of MatmulAllReduce, its inference and its tiling.
#include "../op_kernel/matmul_all_reduce_tiling.h"
#include "matmul_all_reduce_spec.h"
#include "mc2/host/context.h"

namespace {

namespace spec = matmul_all_reduce_spec;

// Attributes are read by position: keep the order of the definition below, and add new ones at the end of both.
enum Slot : size_t { kGroup, kReduceOp, kIsTransA, kIsTransB, kCommTurn, kTileCount, kL2Split };

ge::graphStatus infer_shapes(gert::InferShapeContext* context) {
    return mc2::guarded("MatmulAllReduce", [&] {
        const gert::RuntimeAttrs& attrs = *context->GetAttrs();
        const mc2::Shape x1 = mc2::shape_of(*context->GetInputShape(mc2::kX1));
        const mc2::Shape x2 = mc2::shape_of(*context->GetInputShape(mc2::kX2));
        const mc2::Product product = mc2::product_of(spec::kCollective, x1, x2, *attrs.GetBool(kIsTransB));
        mc2::assign(context->GetOutputShape(0), spec::y_shape(x1, product));
    });
}

ge::graphStatus infer_types(gert::InferDataTypeContext* context) {
    context->SetOutputDataType(0, context->GetInputDataType(mc2::kX1));
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus tile(gert::TilingContext* context) {
    return mc2::guarded("MatmulAllReduce", [&] {
        const gert::RuntimeAttrs& attrs = *context->GetAttrs();
        mc2::require(!*attrs.GetBool(kIsTransA), "is_trans_a must be false");
        mc2::require(*attrs.GetInt(kCommTurn) == 0, "comm_turn must be 0");
        mc2::require(std::string(attrs.GetStr(kReduceOp)) == "sum", "reduce_op must be sum");
        const int64_t ranks = mc2::ranks_of(attrs.GetStr(kGroup));
        const mc2::Call call(context, spec::kCollective, ranks, *attrs.GetBool(kIsTransB));
        const mc2::Shape x1 = mc2::shape_of(context->GetInputShape(mc2::kX1));
        mc2::require_shape("y", mc2::shape_of(context->GetOutputShape(0)), spec::y_shape(x1, call.product()));

        auto& data = *context->GetTilingData<MatmulAllReduceTilingData>();
        const mc2::Options options =
            mc2::overridden({spec::kForcedTiles, spec::kL2Split}, *attrs.GetInt(kTileCount), attrs.GetStr(kL2Split));
        call.tile(options, data.tiles);

        const auto command = static_cast<uint32_t>(AscendC::HcclCMDType::HCCL_CMD_ALLREDUCE);
        AscendC::Mc2CcTilingConfig config(attrs.GetStr(kGroup), command, "AllReduce=level0:doublering");
        mc2::write_communication(config, data);
    });
}

}  // namespace

namespace ops {

class MatmulAllReduce : public OpDef {
public:
    explicit MatmulAllReduce(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types = spec::types();
        const std::vector<ge::Format> formats(types.size(), ge::FORMAT_ND);
        this->Input("x1").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("x2").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("bias").ParamType(OPTIONAL).DataType(types).Format(formats);
        this->Output("y").ParamType(REQUIRED).DataType(types).Format(formats);

        this->Attr("group").AttrType(REQUIRED).String();
        this->Attr("reduce_op").AttrType(OPTIONAL).String("sum");
        this->Attr("is_trans_a").AttrType(OPTIONAL).Bool(false);
        this->Attr("is_trans_b").AttrType(OPTIONAL).Bool(false);
        this->Attr("comm_turn").AttrType(OPTIONAL).Int(0);
        this->Attr("tile_count").AttrType(OPTIONAL).Int(0);
        this->Attr("l2_split").AttrType(OPTIONAL).String("auto");

        this->SetInferShape(infer_shapes).SetInferDataType(infer_types);
        this->AICore().SetTiling(tile);
        this->AICore().AddConfig("ascend910b");
        this->AICore().AddConfig("ascend910_93");
        this->AICore().AddConfig("ascend950");
        this->MC2().HcclGroup("group");
        this->MC2().HcclServerType(HcclServerType::CCU, "ascend950");
    }
};

OP_ADD(MatmulAllReduce);

}  // namespace ops
