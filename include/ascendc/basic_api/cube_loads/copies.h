// The forms of DataCopy that only the cube's memories have, and Fill.
#pragma once

#include <cstdint>

#include "ascrig/api/loads.h"
#include "basic_api/data_copy/layouts.h"
#include "basic_api/data_copy/padded.h"

namespace AscendC {

struct Dn2NzParams {
    Dn2NzParams() = default;
    constexpr Dn2NzParams(uint16_t dnNumIn, uint16_t nValueIn, uint32_t dValueIn, uint64_t srcDnMatrixStrideIn,
                          uint64_t srcDValueIn, uint16_t dstNzC0StrideIn, uint16_t dstNzNStrideIn,
                          uint32_t dstNzMatrixStrideIn)
        : dnNum(dnNumIn),
          nValue(nValueIn),
          dValue(dValueIn),
          srcDnMatrixStride(srcDnMatrixStrideIn),
          srcDValue(srcDValueIn),
          dstNzC0Stride(dstNzC0StrideIn),
          dstNzNStride(dstNzNStrideIn),
          dstNzMatrixStride(dstNzMatrixStrideIn) {}

    uint16_t dnNum = 0;
    uint16_t nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0;
    uint64_t srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

template <class T>
struct InitConstValueParams {
    InitConstValueParams() = default;
    // Each repeat is one fractal of L0A or L0B.
    constexpr InitConstValueParams(uint16_t repeatTimesIn, T initValueIn)
        : InitConstValueParams(repeatTimesIn, 1, 0, initValueIn) {}
    constexpr InitConstValueParams(uint16_t repeatTimesIn, uint16_t blockNumIn, uint16_t dstGapIn, T initValueIn)
        : repeatTimes(repeatTimesIn), blockNum(blockNumIn), dstGap(dstGapIn), initValue(initValueIn) {}

    uint16_t repeatTimes = 0;
    uint16_t blockNum = 0;
    uint16_t dstGap = 0;
    T initValue{};
};

// A template parameter leaves eight values in braces to Nd2NzParams, which both chips have.
template <class T, bool enableSmallC0 = false, class Params,
          std::enable_if_t<std::is_same_v<Params, Dn2NzParams>, bool> = true>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& intriParams) {
    ascrig::api::load_columns_as_nz(
        detail::copy_ends(dst, src),
        {intriParams.dnNum, intriParams.nValue, intriParams.dValue, intriParams.srcDnMatrixStride,
         intriParams.srcDValue, intriParams.dstNzMatrixStride, intriParams.dstNzC0Stride, intriParams.dstNzNStride},
        enableSmallC0);
}

// Into the bias table, from a narrower type.
template <class T, class U, std::enable_if_t<!std::is_same_v<T, U>, bool> = true>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& repeatParams) {
    ascrig::api::load_bias({&dst.ref(), &src.ref(), ascrig::kElementType<PrimT<U>>, ascrig::kElementBits<PrimT<U>>},
                           ascrig::kElementType<PrimT<T>>, detail::bursts(repeatParams));
}

template <class T>
void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& dataCopyParams,
                 const Nd2NzParams& nd2nzParams) {
    ascrig::api::load_bursts_as_nz(detail::copy_ends(dst, src), detail::bursts(dataCopyParams),
                                   detail::matrices(nd2nzParams));
}

template <class T>
void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& dataCopyParams,
                 const Nd2NzParams& nd2nzParams) {
    ascrig::api::load_bursts_as_nz(detail::copy_ends(dst, src), detail::bursts(dataCopyParams),
                                   detail::matrices(nd2nzParams));
}

template <class T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    ascrig::api::copy_elements_to_ub(detail::copy_ends(dst, src), count, subBlockId);
}

template <class T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& repeatParams) {
    ascrig::api::copy_bursts_to_ub(detail::copy_ends(dst, src), detail::bursts(repeatParams), subBlockId);
}

template <class T, class U = PrimT<T>>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& initConstValueParams) {
    static_assert(std::is_same_v<PrimT<T>, U>, "Fill: initValue must have the tensor's type");
    ascrig::api::fill_matrix(dst.ref(), ascrig::kElementType<U>, detail::scalar_bits(initConstValueParams.initValue),
                             initConstValueParams.repeatTimes, initConstValueParams.blockNum,
                             initConstValueParams.dstGap);
}

template <class T, class U = PrimT<T>>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& initConstValueParams) {
    Fill(dst, initConstValueParams);
}

}  // namespace AscendC
