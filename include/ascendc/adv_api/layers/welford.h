// A mean and a variance, taken one piece of a row at a time.
#pragma once

#include "adv_api/layers/arguments.h"
#include "ascrig/api/layers/normalisation.h"

namespace AscendC {

struct WelfordUpdateConfig {
    bool isInplace = false;
};

inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG{};

struct WelfordUpdateParam {
    uint32_t rnLength;
    uint32_t abLength;
    uint32_t abComputeLength;
    float nRec;
};

template <class T, class U, bool isReuseSource = false, const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG>
void WelfordUpdate(const LocalTensor<U>& outputMean, const LocalTensor<U>& outputVariance,
                   const LocalTensor<U>& inputMean, const LocalTensor<U>& inputVariance, const LocalTensor<T>& inputX,
                   const LocalTensor<uint8_t>& sharedTmpBuffer, const WelfordUpdateParam& para) {
    ascrig::api::layers::welford_update(
        {detail::typed_tensor(outputMean), detail::typed_tensor(outputVariance), detail::typed_tensor(inputMean),
         detail::typed_tensor(inputVariance), detail::typed_tensor(inputX), detail::scratch_tensor(sharedTmpBuffer)},
        {para.rnLength, para.abLength, para.abComputeLength, para.nRec, config.isInplace, isReuseSource});
}
template <class T, class U, bool isReuseSource = false, const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG>
void WelfordUpdate(const LocalTensor<U>& outputMean, const LocalTensor<U>& outputVariance,
                   const LocalTensor<U>& inputMean, const LocalTensor<U>& inputVariance, const LocalTensor<T>& inputX,
                   const WelfordUpdateParam& para) {
    WelfordUpdate<T, U, isReuseSource, config>(outputMean, outputVariance, inputMean, inputVariance, inputX,
                                               detail::kFrameworkScratch, para);
}

struct WelfordFinalizeConfig {
    bool isCorrection = false;
};

inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG{};

struct WelfordFinalizePara {
    uint32_t rnLength;
    uint32_t abLength;
    uint32_t headCount;
    uint32_t headCountLength;
    uint32_t tailCount;
    uint32_t tailCountLength;
    float abRec;
    float rRec;
    float rRecWithCorrection = 0;
};

namespace detail {
inline void finalise_welford(const WelfordFinalizeConfig& config, const LocalTensor<float>& mean,
                             const LocalTensor<float>& variance, const LocalTensor<float>& in_mean,
                             const LocalTensor<float>& in_variance, ascrig::api::layers::TypedTensor counts,
                             const LocalTensor<uint8_t>& scratch, const WelfordFinalizePara& para) {
    ascrig::api::layers::welford_finalise(
        {typed_tensor(mean), typed_tensor(variance), typed_tensor(in_mean), typed_tensor(in_variance), counts,
         scratch_tensor(scratch)},
        {para.rnLength, para.abLength, para.headCount, para.headCountLength, para.tailCount, para.tailCountLength,
         para.abRec, para.rRec, config.isCorrection ? para.rRecWithCorrection : para.rRec, config.isCorrection});
}
}  // namespace detail

template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>
void WelfordFinalize(const LocalTensor<float>& outputMean, const LocalTensor<float>& outputVariance,
                     const LocalTensor<float>& inputMean, const LocalTensor<float>& inputVariance,
                     const LocalTensor<uint8_t>& sharedTmpBuffer, const WelfordFinalizePara& para) {
    detail::finalise_welford(config, outputMean, outputVariance, inputMean, inputVariance, {}, sharedTmpBuffer, para);
}
template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>
void WelfordFinalize(const LocalTensor<float>& outputMean, const LocalTensor<float>& outputVariance,
                     const LocalTensor<float>& inputMean, const LocalTensor<float>& inputVariance,
                     const WelfordFinalizePara& para) {
    WelfordFinalize<isReuseSource, config>(outputMean, outputVariance, inputMean, inputVariance,
                                           detail::kFrameworkScratch, para);
}
template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>
void WelfordFinalize(const LocalTensor<float>& outputMean, const LocalTensor<float>& outputVariance,
                     const LocalTensor<float>& inputMean, const LocalTensor<float>& inputVariance,
                     const LocalTensor<int32_t>& counts, const LocalTensor<uint8_t>& sharedTmpBuffer,
                     const WelfordFinalizePara& para) {
    detail::finalise_welford(config, outputMean, outputVariance, inputMean, inputVariance, detail::typed_tensor(counts),
                             sharedTmpBuffer, para);
}
template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>
void WelfordFinalize(const LocalTensor<float>& outputMean, const LocalTensor<float>& outputVariance,
                     const LocalTensor<float>& inputMean, const LocalTensor<float>& inputVariance,
                     const LocalTensor<int32_t>& counts, const WelfordFinalizePara& para) {
    WelfordFinalize<isReuseSource, config>(outputMean, outputVariance, inputMean, inputVariance, counts,
                                           detail::kFrameworkScratch, para);
}

}  // namespace AscendC
