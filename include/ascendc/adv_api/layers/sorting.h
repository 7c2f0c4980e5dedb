// Sort, its helpers, and TopK.
#pragma once

#include "adv_api/layers/arguments.h"
#include "adv_api/layers/configs.h"
#include "ascrig/api/layers/sorting.h"
#include "basic_api/sorts.h"

namespace AscendC {

// A sorted element is a record of 8 bytes. These two count elements of T, as tensors' offsets and sizes do.
template <class T>
constexpr uint32_t GetSortLen(uint32_t elemCount) {
    return elemCount * (sizeof(uint64_t) / sizeof(T));
}
template <class T>
constexpr uint32_t GetSortOffset(uint32_t elemOffset) {
    return GetSortLen<T>(elemOffset);
}

// These chips sort scores as they lie, so `concat` becomes another name for `src`.
template <class T>
void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>& /*tmp*/, int32_t /*repeatTime*/) {
    concat = src;
}

template <class T, bool isFullSort>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat, const LocalTensor<uint32_t>& index,
          const LocalTensor<T>& tmp, int32_t repeatTime) {
    ascrig::api::layers::sort_into_records(detail::typed_tensor(dst), detail::typed_tensor(concat),
                                           detail::typed_tensor(index), &tmp.ref(), repeatTime, isFullSort);
}

template <class T>
void Extract(const LocalTensor<T>& dstValue, const LocalTensor<uint32_t>& dstIndex, const LocalTensor<T>& sorted,
             int32_t repeatTime) {
    ascrig::api::layers::split_records(detail::typed_tensor(dstValue), detail::typed_tensor(dstIndex),
                                       detail::typed_tensor(sorted), repeatTime);
}

template <class T, bool isExhaustedSuspension = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList, const uint16_t elementCountList[],
             uint32_t sortedNum[], uint16_t validBit, int32_t repeatTime) {
    MrgSort(dst, sortList, {elementCountList, isExhaustedSuspension, validBit, static_cast<uint16_t>(repeatTime)});
    if (!isExhaustedSuspension) return;
    for (int32_t way = 0; way < MRG_SORT_ELEMENT_LEN; ++way) sortedNum[way] = ascrig::api::merged_count(way);
}

inline constexpr SortConfig DEFAULT_SORT_CONFIG{};

namespace detail {
template <class T>
void sort_elements(const SortConfig& config, bool reuses_source, const LocalTensor<T>& dst,
                   ascrig::api::layers::TypedTensor dst_indices, const LocalTensor<T>& src,
                   ascrig::api::layers::TypedTensor indices, const LocalTensor<uint8_t>& scratch, uint32_t count) {
    ascrig::api::layers::sort_elements(
        {config.type == SortType::RADIX_SORT, config.isDescend, reuses_source},
        {typed_tensor(dst), dst_indices, typed_tensor(src), indices, scratch_tensor(scratch)}, count);
}
}  // namespace detail

template <class T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, const LocalTensor<uint8_t>& sharedTmpBuffer,
          uint32_t calCount) {
    detail::sort_elements(config, isReuseSource, dstTensor, {}, srcTensor, {}, sharedTmpBuffer, calCount);
}
template <class T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, uint32_t calCount) {
    detail::sort_elements(config, isReuseSource, dstTensor, {}, srcTensor, {}, detail::kFrameworkScratch, calCount);
}
template <class T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dstTensor, const LocalTensor<uint32_t>& dstIndexTensor, const LocalTensor<T>& srcTensor,
          const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t calCount) {
    detail::sort_elements(config, isReuseSource, dstTensor, detail::typed_tensor(dstIndexTensor), srcTensor, {},
                          sharedTmpBuffer, calCount);
}
template <class T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dstTensor, const LocalTensor<uint32_t>& dstIndexTensor, const LocalTensor<T>& srcTensor,
          uint32_t calCount) {
    detail::sort_elements(config, isReuseSource, dstTensor, detail::typed_tensor(dstIndexTensor), srcTensor, {},
                          detail::kFrameworkScratch, calCount);
}
template <class T, class U, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dstTensor, const LocalTensor<U>& dstIndexTensor, const LocalTensor<T>& srcTensor,
          const LocalTensor<U>& srcIndexTensor, const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t calCount) {
    detail::sort_elements(config, isReuseSource, dstTensor, detail::typed_tensor(dstIndexTensor), srcTensor,
                          detail::typed_tensor(srcIndexTensor), sharedTmpBuffer, calCount);
}
template <class T, class U, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dstTensor, const LocalTensor<U>& dstIndexTensor, const LocalTensor<T>& srcTensor,
          const LocalTensor<U>& srcIndexTensor, uint32_t calCount) {
    Sort<T, U, isReuseSource, config>(dstTensor, dstIndexTensor, srcTensor, srcIndexTensor, detail::kFrameworkScratch,
                                      calCount);
}

struct TopKInfo {
    int32_t outter = 1;
    int32_t inner;
    int32_t n;
};

inline constexpr TopKConfig defaultTopKConfig{};

template <class T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
          TopKMode topkMode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig>
void TopK(const LocalTensor<T>& dstValueLocal, const LocalTensor<int32_t>& dstIndexLocal,
          const LocalTensor<T>& srcLocal, const LocalTensor<int32_t>& srcIndexLocal,
          const LocalTensor<bool>& finishLocal, const LocalTensor<uint8_t>& tmpLocal, int32_t k,
          const TopkTiling& /*tilling*/, const TopKInfo& topKInfo, bool isLargest = true) {
    constexpr bool kUsesRadix = config.algo == TopKAlgo::RADIX_SELECT;
    constexpr bool kIsSmall = topkMode == TopKMode::TOPK_NSMALL;
    ascrig::api::layers::keep_top(
        {kUsesRadix, config.order == TopKOrder::UNSET ? isLargest : config.order == TopKOrder::LARGEST, isReuseSrc},
        {detail::typed_tensor(dstValueLocal), detail::typed_tensor(dstIndexLocal), detail::typed_tensor(srcLocal),
         detail::typed_tensor_if<isInitIndex>(srcIndexLocal), detail::scratch_tensor(tmpLocal)},
        {topKInfo.outter, topKInfo.inner, topKInfo.n, k, kIsSmall},
        detail::typed_tensor_if<(isHasfinish && !kUsesRadix && !kIsSmall)>(finishLocal));
}
template <class T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
          TopKMode topkMode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig>
void TopK(const LocalTensor<T>& dstValueLocal, const LocalTensor<int32_t>& dstIndexLocal,
          const LocalTensor<T>& srcLocal, const LocalTensor<int32_t>& srcIndexLocal,
          const LocalTensor<bool>& finishLocal, int32_t k, const TopkTiling& tilling, const TopKInfo& topKInfo,
          bool isLargest = true) {
    TopK<T, isInitIndex, isHasfinish, isReuseSrc, topkMode, config>(
        dstValueLocal, dstIndexLocal, srcLocal, srcIndexLocal, finishLocal, detail::kFrameworkScratch, k, tilling,
        topKInfo, isLargest);
}

}  // namespace AscendC
