#include "tiling/matmul/tilers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <initializer_list>

#include "runtime/platform.h"
#include "runtime/session.h"
#include "runtime/tiling/problem.h"

void optiling::TCubeTiling::SaveToBuffer(void* buffer, size_t capacity) const {
    if (buffer == nullptr || capacity < sizeof fields_) {
        ascrig::runtime::end_session(
            ascrig::Error(fmt::format("TCubeTiling::SaveToBuffer needs {} bytes, and its buffer has {}", sizeof fields_,
                                      buffer == nullptr ? 0 : capacity),
                          ascrig::Verdict::failed));
    }
    std::memcpy(buffer, &fields_, sizeof fields_);
}

namespace matmul_tiling {
namespace {

using ascrig::parts_of;
using platform_ascendc::CoreMemType;
using platform_ascendc::PlatformAscendC;
using platform_ascendc::SocVersion;

// The vendor's documents tell users to look for these first words.
int32_t refuse(std::string_view reason) {
    fmt::print(stderr, "ascrig: MatmulApi Tiling: {}\n", reason);
    return -1;
}

// Stores the values if all are positive.
int32_t set_positive(const char* api, std::initializer_list<std::pair<int32_t*, int32_t>> fields) {
    for (const auto& [field, value] : fields) {
        if (value <= 0) return refuse(fmt::format("{} takes positive numbers, and is given {}", api, value));
    }
    for (const auto& [field, value] : fields) *field = value;
    return 0;
}

template <class Field>
int32_t set(Field& field, const Field& value) {
    field = value;
    return 0;
}

ascrig::tiling::Request request_for(const PlatformAscendC& platform) {
    const auto bytes_of = [&](CoreMemType memory) {
        uint64_t bytes = 0;
        platform.GetCoreMemSize(memory, bytes);
        return static_cast<int64_t>(bytes);
    };
    ascrig::tiling::Request request;
    request.chip = {bytes_of(CoreMemType::L1),   bytes_of(CoreMemType::L0_A), bytes_of(CoreMemType::L0_B),
                    bytes_of(CoreMemType::L0_C), bytes_of(CoreMemType::UB),   bytes_of(CoreMemType::BT)};
    request.chip_cores = static_cast<int32_t>(platform.GetCoreNumAiv());
    request.chip_has_fp8 = platform.GetSocVersion() == SocVersion::ASCEND950;
    return request;
}

int32_t refuse_before_tiling(const char* api) {
    return refuse(fmt::format("{} needs a GetTiling that succeeded", api));
}

}  // namespace

MatmulApiTilingBase::MatmulApiTilingBase() : MatmulApiTilingBase(PlatformAscendC(nullptr)) {}

MatmulApiTilingBase::MatmulApiTilingBase(const PlatformAscendC& ascendcPlatform)
    : request_(request_for(ascendcPlatform)) {}

MatmulApiTilingBase::MatmulApiTilingBase(const PlatformInfo& platform) {
    namespace chip = ascrig::chip;
    fe::PlatFormInfos info{platform.socVersion == SocVersion::ASCEND950 ? chip::ascend_950() : chip::ascend_910b()};
    request_ = request_for(PlatformAscendC(&info));
    const auto lower = [](int64_t& bytes, uint64_t given) {
        bytes = static_cast<int64_t>(std::min<uint64_t>(bytes, given));
    };
    lower(request_.chip.l1, platform.l1Size);
    lower(request_.chip.l0a, platform.l0ASize);
    lower(request_.chip.l0b, platform.l0BSize);
    lower(request_.chip.l0c, platform.l0CSize);
    lower(request_.chip.ub, platform.ubSize);
}

int32_t MatmulApiTilingBase::SetAType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans) {
    return set(request_.a, {pos, type, dataType, isTrans});
}

int32_t MatmulApiTilingBase::SetBType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans) {
    return set(request_.b, {pos, type, dataType, isTrans});
}

int32_t MatmulApiTilingBase::SetCType(TPosition pos, CubeFormat type, DataType dataType) {
    return set(request_.c, {pos, type, dataType, false});
}

int32_t MatmulApiTilingBase::SetBiasType(TPosition pos, CubeFormat type, DataType dataType) {
    return set(request_.bias, {pos, type, dataType, false});
}

int32_t MatmulApiTilingBase::SetScaleAType(TPosition scalePos, CubeFormat scaleType, bool isScaleTrans) {
    return set(request_.scale_a, {scalePos, scaleType, DataType::DT_FLOAT8_E8M0, isScaleTrans});
}

int32_t MatmulApiTilingBase::SetScaleBType(TPosition scalePos, CubeFormat scaleType, bool isScaleTrans) {
    return set(request_.scale_b, {scalePos, scaleType, DataType::DT_FLOAT8_E8M0, isScaleTrans});
}

int32_t MatmulApiTilingBase::SetDequantType(DequantType dequantType) {
    return set(request_.has_quant_vector, dequantType == DequantType::TENSOR);
}

int32_t MatmulApiTilingBase::SetMadType(MatrixMadType madType) {
    return set(request_.is_scaled, madType == MatrixMadType::MXMODE);
}

int32_t MatmulApiTilingBase::SetSparse(bool isSparseIn) { return set(request_.is_sparse, isSparseIn); }

int32_t MatmulApiTilingBase::EnableBias(bool isBiasIn) { return set(request_.has_bias, isBiasIn); }

int32_t MatmulApiTilingBase::SetShape(int32_t m, int32_t n, int32_t k) {
    for (const int32_t length : {m, n, k}) {
        if (length <= 0 && length != -1)
            return refuse(fmt::format("SetShape takes positive numbers or -1, and is given {}", length));
    }
    return set(request_.shape, {m, n, k});
}

int32_t MatmulApiTilingBase::SetOrgShape(int32_t orgMIn, int32_t orgNIn, int32_t orgKIn) {
    return SetOrgShape(orgMIn, orgNIn, orgKIn, orgKIn);
}

int32_t MatmulApiTilingBase::SetOrgShape(int32_t orgMIn, int32_t orgNIn, int32_t orgKaIn, int32_t orgKbIn) {
    ascrig::tiling::Extents& whole = request_.original;
    return set_positive(
        "SetOrgShape", {{&whole.m, orgMIn}, {&whole.n, orgNIn}, {&whole.k, orgKaIn}, {&request_.original_kb, orgKbIn}});
}

int32_t MatmulApiTilingBase::SetSingleShape(int32_t singleMIn, int32_t singleNIn, int32_t singleKIn) {
    return set(request_.single, {singleMIn, singleNIn, singleKIn});
}

int32_t MatmulApiTilingBase::SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    TCubeTiling& to = request_.batch;
    return set_positive("SetALayout", {{&to.ALayoutInfoB, b},
                                       {&to.ALayoutInfoS, s},
                                       {&to.ALayoutInfoN, n},
                                       {&to.ALayoutInfoG, g},
                                       {&to.ALayoutInfoD, d}});
}

int32_t MatmulApiTilingBase::SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    TCubeTiling& to = request_.batch;
    return set_positive("SetBLayout", {{&to.BLayoutInfoB, b},
                                       {&to.BLayoutInfoS, s},
                                       {&to.BLayoutInfoN, n},
                                       {&to.BLayoutInfoG, g},
                                       {&to.BLayoutInfoD, d}});
}

int32_t MatmulApiTilingBase::SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    TCubeTiling& to = request_.batch;
    return set_positive("SetCLayout", {{&to.CLayoutInfoB, b},
                                       {&to.CLayoutInfoS1, s},
                                       {&to.CLayoutInfoN, n},
                                       {&to.CLayoutInfoG, g},
                                       {&to.CLayoutInfoS2, d}});
}

int32_t MatmulApiTilingBase::SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k) {
    if (const int32_t least = std::min({batchA, batchB, m, n, k}); least <= 0) {
        return refuse(fmt::format("SetBatchInfoForNormal takes positive numbers, and is given {}", least));
    }
    SetALayout(batchA, m, 1, 1, k);
    SetBLayout(batchB, n, 1, 1, k);
    SetCLayout(std::max(batchA, batchB), m, 1, 1, n);
    return SetBatchNum(std::max(batchA, batchB));
}

int32_t MatmulApiTilingBase::SetBatchNum(int32_t batch) {
    return set_positive("SetBatchNum", {{&request_.batch.BatchNum, batch}});
}

int32_t MatmulApiTilingBase::SetFixSplit(int32_t baseMIn, int32_t baseNIn, int32_t baseKIn) {
    return set(request_.base, {baseMIn, baseNIn, baseKIn});
}

int32_t MatmulApiTilingBase::SetSplitRange(int32_t maxBaseM, int32_t maxBaseN, int32_t maxBaseK, int32_t minBaseM,
                                           int32_t minBaseN, int32_t minBaseK) {
    request_.most_base = {maxBaseM, maxBaseN, maxBaseK};
    return set(request_.least_base, {minBaseM, minBaseN, minBaseK});
}

int32_t MatmulApiTilingBase::SetBufferSpace(int32_t l1Size, int32_t l0CSize, int32_t ubSize, int32_t btSize) {
    if (const int32_t least = std::min({l1Size, l0CSize, ubSize, btSize}); least < -1) {
        return refuse(fmt::format("SetBufferSpace takes sizes in bytes or -1, and is given {}", least));
    }
    return set(request_.allowed, {l1Size, -1, -1, l0CSize, ubSize, btSize});
}

int32_t MatmulApiTilingBase::SetTraverse(MatrixTraverse traverse) { return set(request_.traverse, traverse); }

// Every tiling suits both the Norm and the MDL template, and none needs UB, so the other members change nothing.
void MatmulApiTilingBase::SetMatmulConfigParams(const MatmulConfigParams& configParams) {
    request_.schedule = configParams.scheduleType;
    if (configParams.traverse != MatrixTraverse::NOSET) request_.traverse = configParams.traverse;
}

int64_t MatmulApiTilingBase::GetTiling(TCubeTiling& tiling) try {
    result_ = {};
    result_ = ascrig::tiling::choose_tiling(request_);
    return set(tiling, result_);
} catch (const ascrig::tiling::Refusal& refusal) {
    return refuse(refusal.what());
}

int64_t MatmulApiTilingBase::GetTiling(optiling::TCubeTiling& tiling) {
    TCubeTiling fields;
    return GetTiling(fields) == -1 ? -1 : set(tiling, optiling::TCubeTiling(fields));
}

// The optimisation puts the two buffers of each matrix in different halves of the 950's L1.
bool MatmulApiTilingBase::EnableL1BankConflictOptimise() const {
    return request_.chip_has_fp8 && request_.a.position == TPosition::GM && request_.b.position == TPosition::GM &&
           result_.usedCoreNum != 0 && result_.depthA1 == 2 * result_.stepM * result_.stepKa &&
           result_.depthB1 == 2 * result_.stepN * result_.stepKb;
}

int32_t MultiCoreMatmulTiling::SetDim(int32_t dim) {
    return set_positive("SetDim", {{&request_.cores, std::min(dim, request_.chip_cores)}});
}

int32_t MultiCoreMatmulTiling::SetSingleRange(int32_t maxM, int32_t maxN, int32_t maxK, int32_t minM, int32_t minN,
                                              int32_t minK) {
    request_.most_single = {maxM, maxN, maxK};
    return set(request_.least_single, {minM, minN, minK});
}

int32_t MultiCoreMatmulTiling::SetAlignSplit(int32_t alignM, int32_t alignN, int32_t alignK) {
    return set(request_.single_multiple, {alignM, alignN, alignK});
}

int32_t MultiCoreMatmulTiling::GetSingleShape(int32_t& shapeM, int32_t& shapeN, int32_t& shapeK) const {
    if (result_.usedCoreNum == 0) return refuse_before_tiling("GetSingleShape");
    shapeM = result_.singleCoreM;
    shapeN = result_.singleCoreN;
    return set(shapeK, result_.singleCoreK);
}

int32_t MultiCoreMatmulTiling::GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim) const {
    if (result_.usedCoreNum == 0) return refuse_before_tiling("GetCoreNum");
    const ascrig::tiling::Block shape = ascrig::tiling::shape_of(request_);
    mDim = static_cast<int32_t>(parts_of(shape.m, result_.singleCoreM));
    nDim = static_cast<int32_t>(parts_of(shape.n, result_.singleCoreN));
    return set(dim, result_.usedCoreNum);
}

int32_t BatchMatmulTiling::GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim, int32_t& batchCoreM,
                                      int32_t& batchCoreN) const {
    if (result_.usedCoreNum == 0) return refuse_before_tiling("GetCoreNum");
    dim = mDim = nDim = batchCoreM = batchCoreN = 1;
    return 0;
}

}  // namespace matmul_tiling

int32_t MatmulGetTmpBufSizeV2(TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& bufSize) {
    bufSize = {tiling.shareUbSize, tiling.shareL1Size, tiling.shareL0CSize};
    return 0;
}

int32_t MatmulGetTmpBufSize(optiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& bufSize) {
    bufSize = {tiling.get_shareUbSize(), tiling.get_shareL1Size(), tiling.get_shareL0CSize()};
    return 0;
}
