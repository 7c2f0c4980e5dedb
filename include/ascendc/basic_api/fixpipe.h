// The ways out of L0C: Fixpipe, and DataCopy with the registers that it reads.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascrig/api/fixpipe.h"
#include "ascrig/launch.h"
#include "basic_api/mmad.h"

using namespace ascrig::api::quant_modes;

namespace AscendC {

using ascrig::api::quant_modes::QuantMode_t;

enum class CO2Layout : uint8_t { NZ = 0, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR = {CO2Layout::COLUMN_MAJOR};

namespace detail {

// What every struct of Fixpipe's parameters has.
struct FixpipeBasics {
    FixpipeBasics() = default;
    constexpr FixpipeBasics(uint16_t nSizeIn, uint16_t mSizeIn, uint16_t srcStrideIn, uint32_t dstStrideIn,
                            bool reluEnIn = false)
        : nSize(nSizeIn), mSize(mSizeIn), srcStride(srcStrideIn), dstStride(dstStrideIn), reluEn(reluEnIn) {}

    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint16_t srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = QuantMode_t::NoQuant;
    uint64_t deqScalar = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};

}  // namespace detail

struct FixpipeParamsV220 : detail::FixpipeBasics {
    using FixpipeBasics::FixpipeBasics;
    FixpipeParamsV220() = default;
    constexpr FixpipeParamsV220(uint16_t nSizeIn, uint16_t mSizeIn, uint16_t srcStrideIn, uint32_t dstStrideIn,
                                bool reluEnIn, QuantMode_t quantPreIn, uint64_t deqScalarIn, uint16_t ndNumIn,
                                uint16_t srcNdStrideIn, uint16_t dstNdStrideIn, uint8_t unitFlagIn)
        : FixpipeBasics(nSizeIn, mSizeIn, srcStrideIn, dstStrideIn, reluEnIn),
          ndNum(ndNumIn),
          srcNdStride(srcNdStrideIn),
          dstNdStride(dstNdStrideIn) {
        quantPre = quantPreIn;
        deqScalar = deqScalarIn;
        unitFlag = unitFlagIn;
    }

    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
    uint16_t dstNdStride = 0;
};
using FixpipeParamsM300 = FixpipeParamsV220;

struct Nz2NdParams {
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
    uint32_t dstNdStride = 0;
};

struct Nz2DnParams {
    uint16_t dnNum = 1;
    uint16_t srcNzMatrixStride = 0;
    uint32_t dstDnMatrixStride = 0;
    uint16_t srcNzC0Stride = 0;
};

template <CO2Layout format>
struct TransformParams {
    using PARAMS = std::conditional_t<format == CO2Layout::NZ, uint8_t,
                                      std::conditional_t<format == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 : detail::FixpipeBasics {
    using FixpipeBasics::FixpipeBasics;

    typename TransformParams<format>::PARAMS params{};
    // The documents spell it one way, and the vendor's examples the other.
    union {
        uint8_t dualDstCtl = 0;
        uint8_t dualDstCtrl;
    };
    uint8_t subBlockId = 0;
};
template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<format>;

struct DataCopyCO12DstParams {
    DataCopyCO12DstParams() = default;
    constexpr DataCopyCO12DstParams(uint16_t nSizeIn, uint16_t mSizeIn, uint32_t dstStrideIn, uint16_t srcStrideIn,
                                    QuantMode_t quantPreIn, uint8_t reluPreIn, bool channelSplitIn, bool nz2ndEnIn)
        : nSize(nSizeIn),
          mSize(mSizeIn),
          dstStride(dstStrideIn),
          srcStride(srcStrideIn),
          quantPre(quantPreIn),
          reluPre(reluPreIn),
          channelSplit(channelSplitIn),
          nz2ndEn(nz2ndEnIn) {}

    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    QuantMode_t quantPre = QuantMode_t::NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false;
    bool nz2ndEn = false;
    uint8_t unitFlag = 0;
    // Neither chip reads these three.
    uint8_t sid = 0;
    uint8_t clipReluPre = 0;
    uint8_t eltWiseOp = 0;
};

namespace detail {

inline ascrig::api::FixpipeSpec basic_spec(const FixpipeBasics& params, CO2Layout layout, bool nz_stride_in_blocks) {
    return {params.nSize,
            params.mSize,
            params.srcStride,
            params.dstStride,
            static_cast<ascrig::api::OutputLayout>(layout),
            nz_stride_in_blocks,
            params.quantPre,
            params.deqScalar,
            params.reluEn,
            params.isChannelSplit,
            params.unitFlag};
}

inline ascrig::api::FixpipeSpec fixpipe_spec(const FixpipeParamsV220& params, CO2Layout layout) {
    ascrig::api::FixpipeSpec spec = basic_spec(params, layout, true);
    spec.matrices = params.ndNum;
    spec.source_matrix_stride = params.srcNdStride;
    spec.destination_matrix_stride = params.dstNdStride;
    return spec;
}

template <CO2Layout format>
ascrig::api::FixpipeSpec fixpipe_spec(const FixpipeParamsArch3510<format>& params) {
    ascrig::api::FixpipeSpec spec = basic_spec(params, format, false);
    if constexpr (format == CO2Layout::ROW_MAJOR) {
        spec.matrices = params.params.ndNum;
        spec.source_matrix_stride = params.params.srcNdStride;
        spec.destination_matrix_stride = params.params.dstNdStride;
    } else if constexpr (format == CO2Layout::COLUMN_MAJOR) {
        spec.matrices = params.params.dnNum;
        spec.source_matrix_stride = params.params.srcNzMatrixStride;
        spec.destination_matrix_stride = params.params.dstDnMatrixStride;
        spec.source_row_stride = params.params.srcNzC0Stride;
    }
    spec.dual_destination = params.dualDstCtl;
    spec.sub_block = params.subBlockId;
    return spec;
}

}  // namespace detail

template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>
void Fixpipe(const detail::TensorBase<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& intriParams) {
    ascrig::api::fixpipe(detail::matrix_arg(dst), detail::matrix_arg(src), nullptr,
                         detail::fixpipe_spec(intriParams, config.format));
}

template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR, class S = uint64_t>
void Fixpipe(const detail::TensorBase<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace,
             const FixpipeParamsV220& intriParams) {
    static_assert(std::is_same_v<PrimT<S>, uint64_t>, "cbufWorkspace holds one uint64_t for each column");
    ascrig::api::fixpipe(detail::matrix_arg(dst), detail::matrix_arg(src), &cbufWorkspace.ref(),
                         detail::fixpipe_spec(intriParams, config.format));
}

template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>
void Fixpipe(const detail::TensorBase<T>& dst, const LocalTensor<U>& src,
             const FixpipeParamsArch3510<config.format>& intriParams) {
    ascrig::api::fixpipe(detail::matrix_arg(dst), detail::matrix_arg(src), nullptr, detail::fixpipe_spec(intriParams));
}

template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>
void Fixpipe(const detail::TensorBase<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& cbufWorkspace,
             const FixpipeParamsArch3510<config.format>& intriParams) {
    ascrig::api::fixpipe(detail::matrix_arg(dst), detail::matrix_arg(src), &cbufWorkspace.ref(),
                         detail::fixpipe_spec(intriParams));
}

template <class T, class U>
void DataCopy(const detail::TensorBase<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& intriParams) {
    using ascrig::api::OutputLayout;
    ascrig::api::copy_accumulator(
        detail::matrix_arg(dst), detail::matrix_arg(src),
        {intriParams.nSize, intriParams.mSize, intriParams.srcStride, intriParams.dstStride,
         intriParams.nz2ndEn ? OutputLayout::row_major : OutputLayout::nz, true, intriParams.quantPre, 0,
         intriParams.reluPre != 0, intriParams.channelSplit, intriParams.unitFlag});
}

inline void SetFixpipePreQuantFlag(uint64_t config) { ascrig::api::set_fixpipe_quantiser(config); }

inline void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride) {
    ascrig::api::set_fixpipe_matrices(ndNum, srcNdStride, dstNdStride);
}

template <class T, bool setRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& preData, bool isUnitFlag = false) {
    if constexpr (setRelu) ascrig::not_modelled("SetFixPipeConfig with a ReLU tensor");
    ascrig::api::set_fixpipe_quantisers(preData.ref(), isUnitFlag);
}

// The documents reserve reluPre: no ReLU mode reads it.
template <class T>
void SetFixPipeConfig(const LocalTensor<T>& /*reluPre*/, const LocalTensor<T>& quantPre, bool isUnitFlag = false) {
    ascrig::api::set_fixpipe_quantisers(quantPre.ref(), isUnitFlag);
}

}  // namespace AscendC
