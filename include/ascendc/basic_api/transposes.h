// Transpose, TransDataTo5HD, Interleave and DeInterleave.
#pragma once

#include <cstdint>

#include "ascrig/api/shuffles.h"
#include "basic_api/tensors.h"

namespace AscendC {

enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_NZ2ND_0213,
    TRANSPOSE_NZ2NZ_0213,
    TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITHOUT_N,
    TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND_UB_GM,
    TRANSPOSE_GRAD_ND_UB_GM,
    TRANSPOSE_ND2ND_B16,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW,
    TRANSPOSE_ND2ND_021,
    TRANSPOSE_ND2ND_102,
    TRANSPOSE_ND2ND_210,
    TRANSPOSE_ND2NZ_WITH_INTLV,
};

struct TransposeParamsExt {
    TransposeParamsExt() = default;
    TransposeParamsExt(uint16_t nSizeIn, uint16_t cSizeIn, uint16_t hSizeIn, uint16_t wSizeIn,
                       TransposeType transposeTypeIn)
        : nSize(nSizeIn), cSize(cSizeIn), hSize(hSizeIn), wSize(wSizeIn), transposeType(transposeTypeIn) {}

    uint16_t nSize = 0;
    uint16_t cSize = 0;
    uint16_t hSize = 0;
    uint16_t wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = ascrig::api::kBlockListLength;

struct TransDataTo5HDParams {
    TransDataTo5HDParams() = default;
    TransDataTo5HDParams(bool dstHighHalfIn, bool srcHighHalfIn, uint8_t repeatTimesIn, uint16_t dstRepStrideIn,
                         uint16_t srcRepStrideIn)
        : dstHighHalf(dstHighHalfIn),
          srcHighHalf(srcHighHalfIn),
          repeatTimes(repeatTimesIn),
          dstRepStride(dstRepStrideIn),
          srcRepStride(srcRepStrideIn) {}

    bool dstHighHalf = false;
    bool srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0;
    uint16_t srcRepStride = 0;
};

namespace detail {

constexpr ascrig::api::ImageLayout::Change change_of(TransposeType type) {
    using Change = ascrig::api::ImageLayout::Change;
    switch (type) {
        case TransposeType::TRANSPOSE_TYPE_NONE: return Change::none;
        case TransposeType::TRANSPOSE_ND2ND_B16: return Change::square;
        case TransposeType::TRANSPOSE_NCHW2NHWC: return Change::to_channels_last;
        case TransposeType::TRANSPOSE_NHWC2NCHW: return Change::to_channels_first;
        default: return Change::unsupported;
    }
}

template <class T>
ascrig::api::BlockTranspose block_transpose(const TransDataTo5HDParams& params) {
    return {ascrig::kElementType<PrimT<T>>,
            params.repeatTimes,
            {params.dstHighHalf, params.dstRepStride},
            {params.srcHighHalf, params.srcRepStride}};
}

}  // namespace detail

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
    ascrig::api::transpose_square(dst.ref(), src.ref(), ascrig::kElementType<PrimT<T>>);
}

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,
               const TransposeParamsExt& transposeParams) {
    ascrig::api::transpose_images(dst.ref(), src.ref(), sharedTmpBuffer.ref(), ascrig::kElementType<PrimT<T>>,
                                  {detail::change_of(transposeParams.transposeType), transposeParams.nSize,
                                   transposeParams.cSize, transposeParams.hSize, transposeParams.wSize});
}

template <class T>
void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE],
                    const TransDataTo5HDParams& nchwconvParams) {
    const ascrig::TensorRef* dst[NCHW_CONV_ADDR_LIST_SIZE];
    const ascrig::TensorRef* src[NCHW_CONV_ADDR_LIST_SIZE];
    for (int32_t index = 0; index < NCHW_CONV_ADDR_LIST_SIZE; ++index) {
        dst[index] = &dstList[index].ref();
        src[index] = &srcList[index].ref();
    }
    ascrig::api::transpose_blocks_of_tensors(dst, src, detail::block_transpose<T>(nchwconvParams));
}

template <class T>
void TransDataTo5HD(const uint64_t dstList[NCHW_CONV_ADDR_LIST_SIZE], const uint64_t srcList[NCHW_CONV_ADDR_LIST_SIZE],
                    const TransDataTo5HDParams& nchwconvParams) {
    ascrig::api::transpose_blocks_at(dstList, srcList, detail::block_transpose<T>(nchwconvParams));
}

template <class T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                    const TransDataTo5HDParams& nchwconvParams) {
    ascrig::api::transpose_blocks_listed_in(dst.ref(), src.ref(), detail::block_transpose<T>(nchwconvParams));
}

template <class T>
void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                const LocalTensor<T>& src1, int32_t count) {
    ascrig::api::interleave(dst0.ref(), dst1.ref(), src0.ref(), src1.ref(), ascrig::kElementType<PrimT<T>>, count);
}

template <class T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                  const LocalTensor<T>& src1, int32_t count) {
    ascrig::api::deinterleave(dst0.ref(), dst1.ref(), src0.ref(), &src1.ref(), ascrig::kElementType<PrimT<T>>, count);
}

template <class T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src, int32_t srcCount) {
    ascrig::api::deinterleave(dst0.ref(), dst1.ref(), src.ref(), nullptr, ascrig::kElementType<PrimT<T>>, srcCount);
}

}  // namespace AscendC
