// An add whose tiling has the fault that its attribute names, or none.
#include <algorithm>
#include <cstdio>
#include <string>

#include "../op_kernel/faulty_add_tiling.h"
#include "register/op_def_registry.h"

namespace {

constexpr uint32_t kCores = 64;
constexpr uint32_t kLongestRow = 1000;
constexpr uint32_t kMostInOneTile = 2512;  // a small input is not cut

uint64_t divide_up(uint64_t count, uint64_t by) { return (count + by - 1) / by; }

ge::graphStatus infer_shapes(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

void cut(FaultyAddTilingData& data, uint32_t tile, uint32_t bytes, const std::string& fault) {
    const bool is_small = data.row == 0 && data.count <= kMostInOneTile + (fault == "threshold" ? 1 : 0);
    data.capacity = (is_small ? kMostInOneTile : tile) * (fault == "element_size" ? 2 : bytes);
    data.tile = is_small ? std::max<uint64_t>(data.count, 1) : tile;
    if (data.row != 0) data.tile = std::max<uint32_t>(tile / data.row, 1) * data.row;
    data.tail = data.count % data.tile;
    if (data.tail == 0 && (is_small || fault != "whole_tail")) data.tail = data.tile;
    if (fault == "padded_tail" && !is_small) data.tail = divide_up(data.tail, 32 / bytes) * (32 / bytes);
    if (fault == "four_bit_rows" && data.row != 0) data.tail = data.tail / data.row % 16 * data.row;
}

__attribute__((no_sanitize("undefined"))) uint32_t share(FaultyAddTilingData& data, const std::string& fault) {
    uint32_t tiles = divide_up(data.count, data.tile);
    if (fault == "eight_bit_tiles" && tiles > 0) tiles = std::max<uint8_t>(tiles, 1);
    data.tiles_per_core = std::max<uint64_t>(divide_up(tiles, kCores), 1);
    uint32_t cores = fault == "core_split" ? std::min(tiles, kCores) : divide_up(tiles, data.tiles_per_core);
    if (fault != "empty") cores = std::max(cores, 1U);
    data.tiles_on_last_core = tiles - (cores - 1) * data.tiles_per_core;
    data.core_stride = data.tiles_per_core * data.tile;
    data.tiles_per_turn = fault == "stuck" && data.tiles_per_core > 2 ? 0 : 1;
    if (fault == "zero_divisor" && tiles > kCores) {
        const volatile uint32_t spacing = kCores / (tiles % kCores);  // of the cores that have one tile more
        static_cast<void>(spacing);
    }
    return cores;
}

ge::graphStatus tile(gert::TilingContext* context) {
    const gert::Shape& x = context->GetInputShape(0)->GetOriginShape();
    const gert::Shape& y = context->GetInputShape(1)->GetOriginShape();
    const std::string fault = context->GetAttrs()->GetStr(0);
    auto& data = *context->GetTilingData<FaultyAddTilingData>();
    data.count = x.GetShapeSize();
    data.row = x == y ? 0 : y.GetShapeSize();
    if (x != y && (x.GetDimNum() != 2 || y.GetDimNum() != 1 || x[1] != y[0] || y[0] > kLongestRow)) {
        std::puts("y must be as x is, or a short row of it");
        return ge::GRAPH_FAILED;
    }
    const uint32_t bytes = context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT ? 4 : 2;
    cut(data, *context->GetAttrs()->GetInt(1), bytes, fault);
    context->SetBlockDim(share(data, fault));
    return ge::GRAPH_SUCCESS;
}

}  // namespace

namespace ops {

class FaultyAdd : public OpDef {
public:
    explicit FaultyAdd(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types = {ge::DT_FLOAT16, ge::DT_FLOAT};
        const std::vector<ge::Format> formats(types.size(), ge::FORMAT_ND);
        this->Input("x").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("y").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("z").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Attr("fault").AttrType(OPTIONAL).String("none");
        this->Attr("tile").AttrType(OPTIONAL).Int(1488);
        this->SetInferShape(infer_shapes);
        this->AICore().SetTiling(tile).AddConfig("ascend910b");
        this->AICore().LaunchWithZeroEleOutputTensors(true);
    }
};

OP_ADD(FaultyAdd);

}  // namespace ops
