// Ops::Base::TilingBaseClass: one of an operator's ways to tile, as a fixed order of steps.
#pragma once

#include <cstring>
#include <memory>
#include <string>

#include "exe_graph/runtime/tiling_context.h"
#include "op_common/log/log.h"
#include "tiling/platform/platform_ascendc.h"

#ifdef ASCENDC_OP_TEST
#define ASCENDC_EXTERN_C extern "C"
#else
#define ASCENDC_EXTERN_C
#endif

namespace Ops::Base {

struct AiCoreParams {
    uint64_t ubSize = 0, numBlocks = 0, aicNum = 0, l1Size = 0, l0aSize = 0, l0bSize = 0, l0cSize = 0;
};

struct CompileInfoCommon {
    uint32_t aivNum, aicNum;
    uint64_t ubSize, l1Size, l0aSize, l0bSize, l0cSize, l2CacheSize;
    int64_t coreNum;
    int32_t socVersion;
    uint32_t rsvd;
};

class TilingBaseClass {
public:
    explicit TilingBaseClass(gert::TilingContext* context) : context_(context) {}
    virtual ~TilingBaseClass() = default;

    // GRAPH_PARAM_INVALID says that this way does not fit, and that the next may be tried.
    ge::graphStatus DoTiling() {
        OP_CHECK_NULL_WITH_CONTEXT(context_, context_);
        using Self = TilingBaseClass;
        for (const auto step : {&Self::GetShapeAttrsInfo, &Self::GetPlatformInfo, &Self::check_capable,
                                &Self::DoOpTiling, &Self::DoLibApiTiling, &Self::GetWorkspaceSize, &Self::PostTiling}) {
            if (const ge::graphStatus status = (this->*step)(); status != ge::GRAPH_SUCCESS) return status;
        }
        context_->SetTilingKey(GetTilingKey());
        DumpTilingInfo();
        return ge::GRAPH_SUCCESS;
    }

    virtual void Reset(gert::TilingContext* context) { context_ = context; }

protected:
    virtual ge::graphStatus GetShapeAttrsInfo() = 0;
    virtual ge::graphStatus GetPlatformInfo() = 0;
    virtual bool IsCapable() = 0;
    virtual ge::graphStatus DoOpTiling() = 0;
    virtual ge::graphStatus DoLibApiTiling() = 0;
    virtual ge::graphStatus GetWorkspaceSize() = 0;
    virtual ge::graphStatus PostTiling() = 0;
    virtual uint64_t GetTilingKey() const = 0;
    virtual void DumpTilingInfo() {
        D_OP_LOGD(context_, "tiling key %" PRIu64 ", data %s", GetTilingKey(), GetTilingDataDebugStr().c_str());
    }

    static uint32_t CalcTschBlockDim(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) {
        return platform_ascendc::PlatformAscendC(nullptr).CalcTschBlockDim(sliceNum, aicCoreNum, aivCoreNum);
    }

    static std::string GetShapeDebugStr(const gert::Shape& shape) { return ToString(shape); }

    static std::string GetTensorDebugStr(const gert::StorageShape* shape, const gert::CompileTimeTensorDesc* tensor) {
        if (shape == nullptr || tensor == nullptr) return "absent ";
        return ToString(tensor->GetDataType()) + ToString(shape->GetStorageShape()) + " ";
    }

    std::string GetTilingContextDebugStr() const {
        std::string text = "inputs: ";
        for (size_t index = 0; index < context_->GetComputeNodeInputNum(); ++index) {
            text += GetTensorDebugStr(context_->GetInputShape(index), context_->GetInputDesc(index));
        }
        text += "outputs: ";
        for (size_t index = 0; index < context_->GetComputeNodeOutputNum(); ++index) {
            text += GetTensorDebugStr(context_->GetOutputShape(index), context_->GetOutputDesc(index));
        }
        return text;
    }

    // As 32-bit words.
    std::string GetTilingDataDebugStr() const {
        auto* data = context_->GetRawTilingData();
        std::string text;
        for (size_t at = 0; at + sizeof(int32_t) <= data->GetDataSize(); at += sizeof(int32_t)) {
            int32_t word = 0;
            std::memcpy(&word, static_cast<const char*>(data->GetData()) + at, sizeof word);
            text += std::to_string(word) + " ";
        }
        return text;
    }

    gert::TilingContext* context_;
    std::unique_ptr<platform_ascendc::PlatformAscendC> ascendcPlatform_;
    uint32_t blockDim_ = 0;
    uint64_t workspaceSize_ = 0;
    uint64_t tilingKey_ = 0;
    AiCoreParams aicoreParams_;

private:
    ge::graphStatus check_capable() { return IsCapable() ? ge::GRAPH_SUCCESS : ge::GRAPH_PARAM_INVALID; }
};

}  // namespace Ops::Base
