// CumSum.
#pragma once

#include <cstdint>

#include "ascrig/api/maths.h"
#include "basic_api/tensors.h"

namespace AscendC {

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE = 0, CUMSUM_ALGORITHM_SKLANSKY = 1 };

struct CumSumConfig {
    bool isLastAxis{true};
    bool isReuseSource{false};
    bool outputLastRow{false};
    CumSumAlgorithm algorithm{CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE};
};
inline constexpr CumSumConfig defaultCumSumConfig = {};

struct CumSumInfo {
    uint32_t outter{0};
    uint32_t inner{0};
};

namespace detail {
template <class T>
void sum_cumulatively(const CumSumConfig& config, const LocalTensor<T>& dst, const LocalTensor<T>& last_row,
                      const LocalTensor<T>& src, const ascrig::TensorRef* scratch, const CumSumInfo& info) {
    ascrig::api::sum_cumulatively({&dst.ref(), config.outputLastRow ? &last_row.ref() : nullptr, &src.ref(), scratch,
                                   ascrig::kElementType<PrimT<T>>, info.outter, info.inner, config.isLastAxis,
                                   config.algorithm == CumSumAlgorithm::CUMSUM_ALGORITHM_SKLANSKY});
}
}  // namespace detail

template <class T, const CumSumConfig& config = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
            const LocalTensor<uint8_t>& sharedTmpBuffer, const CumSumInfo& cumSumInfo) {
    detail::sum_cumulatively(config, dst, lastRow, src, &sharedTmpBuffer.ref(), cumSumInfo);
}

template <class T, const CumSumConfig& config = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
            const CumSumInfo& cumSumInfo) {
    detail::sum_cumulatively(config, dst, lastRow, src, nullptr, cumSumInfo);
}

}  // namespace AscendC
