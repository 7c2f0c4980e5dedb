// LayerNorm and its gradients, Normalize, RmsNorm, DeepNorm, GroupNorm and BatchNorm.
#pragma once

#include "adv_api/layers/arguments.h"
#include "adv_api/layers/configs.h"
#include "ascrig/api/layers/normalisation.h"
#include "ascrig/launch.h"

namespace AscendC {

namespace detail {

using ascrig::api::layers::Norm;

template <class Tiling>
ascrig::api::layers::NormShape norm_shape(const Tiling& tiling, uint32_t rows_at_once) {
    return {uint64_t{tiling.bLength} * tiling.sLength, tiling.hLength, tiling.originalHLength, rows_at_once};
}

// Of the functions that give a mean and a variance.
template <class T>
ascrig::api::layers::Normalisation normalisation(Norm kind, const LocalTensor<T>& dst, const LocalTensor<T>& mean,
                                                 const LocalTensor<T>& variance, const LocalTensor<T>& src,
                                                 const LocalTensor<T>& gamma, const LocalTensor<T>& beta,
                                                 const LocalTensor<uint8_t>& scratch, float epsilon) {
    return {kind,
            typed_tensor(dst),
            typed_tensor(src),
            typed_tensor(gamma),
            typed_tensor(beta),
            scratch_tensor(scratch),
            epsilon,
            typed_tensor(mean),
            typed_tensor(variance)};
}

}  // namespace detail

template <class T, bool isReuseSource = false>
void LayerNorm(const LocalTensor<T>& output, const LocalTensor<T>& outputMean, const LocalTensor<T>& outputVariance,
               const LocalTensor<T>& inputX, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,
               const LocalTensor<uint8_t>& sharedTmpBuffer, PrimT<T> epsilon, const LayerNormTiling& tiling) {
    ascrig::api::layers::normalise(detail::normalisation(detail::Norm::layer, output, outputMean, outputVariance,
                                                         inputX, gamma, beta, sharedTmpBuffer, epsilon),
                                   detail::norm_shape(tiling, tiling.bsCurLength));
}
template <class T, bool isReuseSource = false>
void LayerNorm(const LocalTensor<T>& output, const LocalTensor<T>& outputMean, const LocalTensor<T>& outputVariance,
               const LocalTensor<T>& inputX, const LocalTensor<T>& gamma, const LocalTensor<T>& beta, PrimT<T> epsilon,
               const LayerNormTiling& tiling) {
    LayerNorm(output, outputMean, outputVariance, inputX, gamma, beta, detail::kFrameworkScratch, epsilon, tiling);
}

struct LayerNormConfig {
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
    bool isOutputRstd = true;
};

inline constexpr LayerNormConfig LNCFG_NORM{};

struct LayerNormPara {
    uint32_t aLength;
    uint32_t rLength;
    uint32_t rLengthWithPadding;
};

template <class U, class T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM>
void LayerNorm(const LocalTensor<T>& output, const LocalTensor<float>& outputMean, const LocalTensor<float>& outputRstd,
               const LocalTensor<T>& inputX, const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,
               const LocalTensor<uint8_t>& sharedTmpBuffer, const LayerNormPara& para,
               const LayerNormSeparateTiling& tiling) {
    static_assert(!config.isOnlyOutput, "LayerNorm: isOnlyOutput must be false");
    ascrig::api::layers::normalise(
        {detail::Norm::layer_with_rstd, detail::typed_tensor(output), detail::typed_tensor(inputX),
         detail::typed_tensor_if<!config.isNoGamma>(gamma), detail::typed_tensor_if<!config.isNoBeta>(beta),
         detail::scratch_tensor(sharedTmpBuffer), epsilon, detail::typed_tensor(outputMean),
         detail::typed_tensor(outputRstd), config.isOutputRstd},
        {para.aLength, para.rLengthWithPadding, para.rLength, tiling.aCurLength});
}
template <class U, class T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM>
void LayerNorm(const LocalTensor<T>& output, const LocalTensor<float>& outputMean, const LocalTensor<float>& outputRstd,
               const LocalTensor<T>& inputX, const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,
               const LayerNormPara& para, const LayerNormSeparateTiling& tiling) {
    LayerNorm<U, T, isReuseSource, config>(output, outputMean, outputRstd, inputX, gamma, beta, epsilon,
                                           detail::kFrameworkScratch, para, tiling);
}

struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
};

inline constexpr NormalizeConfig NLCFG_NORM{};
inline constexpr NormalizeConfig NLCFG_NOBETA{ReducePattern::AR, -1, true, false};
inline constexpr NormalizeConfig NLCFG_NOGAMMA{ReducePattern::AR, -1, false, true};
inline constexpr NormalizeConfig NLCFG_NOOPT{ReducePattern::AR, -1, true, true};

struct NormalizePara {
    uint32_t aLength;
    uint32_t rLength;
    uint32_t rLengthWithPadding;
};

template <class U, class T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM>
void Normalize(const LocalTensor<T>& output, const LocalTensor<float>& outputRstd, const LocalTensor<float>& inputMean,
               const LocalTensor<float>& inputVariance, const LocalTensor<T>& inputX, const LocalTensor<U>& gamma,
               const LocalTensor<U>& beta, const LocalTensor<uint8_t>& sharedTmpBuffer, float epsilon,
               const NormalizePara& para) {
    static_assert(config.reducePattern == ReducePattern::AR && !config.isOnlyOutput,
                  "Normalize: reducePattern must be AR, and isOnlyOutput false");
    ascrig::api::layers::normalise({detail::Norm::of_statistics,
                                    detail::typed_tensor(output),
                                    detail::typed_tensor(inputX),
                                    detail::typed_tensor_if<!config.isNoGamma>(gamma),
                                    detail::typed_tensor_if<!config.isNoBeta>(beta),
                                    detail::scratch_tensor(sharedTmpBuffer),
                                    epsilon,
                                    {},
                                    detail::typed_tensor(outputRstd),
                                    true,
                                    detail::typed_tensor(inputMean),
                                    detail::typed_tensor(inputVariance)},
                                   {para.aLength, para.rLengthWithPadding, para.rLength, para.aLength});
}
template <class U, class T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM>
void Normalize(const LocalTensor<T>& output, const LocalTensor<float>& outputRstd, const LocalTensor<float>& inputMean,
               const LocalTensor<float>& inputVariance, const LocalTensor<T>& inputX, const LocalTensor<U>& gamma,
               const LocalTensor<U>& beta, float epsilon, const NormalizePara& para) {
    Normalize<U, T, isReuseSource, config>(output, outputRstd, inputMean, inputVariance, inputX, gamma, beta,
                                           detail::kFrameworkScratch, epsilon, para);
}

template <class T, bool isBasicBlock = false>
void RmsNorm(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal, const LocalTensor<T>& gammaLocal,
             const LocalTensor<uint8_t>& sharedTmpBuffer, PrimT<T> epsilon, const RmsNormTiling& tiling) {
    ascrig::api::layers::normalise({detail::Norm::rms,
                                    detail::typed_tensor(dstLocal),
                                    detail::typed_tensor(srcLocal),
                                    detail::typed_tensor(gammaLocal),
                                    {},
                                    detail::scratch_tensor(sharedTmpBuffer),
                                    epsilon},
                                   detail::norm_shape(tiling, tiling.mainBsLength));
}
template <class T, bool isBasicBlock = false>
void RmsNorm(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal, const LocalTensor<T>& gammaLocal,
             PrimT<T> epsilon, const RmsNormTiling& tiling) {
    RmsNorm(dstLocal, srcLocal, gammaLocal, detail::kFrameworkScratch, epsilon, tiling);
}

// In spite of its name, rstdLocal takes the variance.
template <class T, bool isReuseSrc = false, bool isBasicBlock = false>
void DeepNorm(const LocalTensor<T>& dstLocal, const LocalTensor<T>& meanLocal, const LocalTensor<T>& rstdLocal,
              const LocalTensor<T>& srcLocal, const LocalTensor<T>& gxLocal, const LocalTensor<T>& betaLocal,
              const LocalTensor<T>& gammaLocal, const LocalTensor<uint8_t>& sharedTmpBuffer, PrimT<T> alpha,
              PrimT<T> epsilon, const DeepNormTiling& tiling) {
    auto call = detail::normalisation(detail::Norm::deep, dstLocal, meanLocal, rstdLocal, srcLocal, gammaLocal,
                                      betaLocal, sharedTmpBuffer, epsilon);
    call.residual = detail::typed_tensor(gxLocal);
    call.alpha = alpha;
    ascrig::api::layers::normalise(call, detail::norm_shape(tiling, tiling.bsCurLength));
}
template <class T, bool isReuseSrc = false, bool isBasicBlock = false>
void DeepNorm(const LocalTensor<T>& dstLocal, const LocalTensor<T>& meanLocal, const LocalTensor<T>& rstdLocal,
              const LocalTensor<T>& srcLocal, const LocalTensor<T>& gxLocal, const LocalTensor<T>& betaLocal,
              const LocalTensor<T>& gammaLocal, PrimT<T> alpha, PrimT<T> epsilon, const DeepNormTiling& tiling) {
    DeepNorm(dstLocal, meanLocal, rstdLocal, srcLocal, gxLocal, betaLocal, gammaLocal, detail::kFrameworkScratch, alpha,
             epsilon, tiling);
}

template <class T, bool isReuseSource = false>
void GroupNorm(const LocalTensor<T>& output, const LocalTensor<T>& outputMean, const LocalTensor<T>& outputVariance,
               const LocalTensor<T>& inputX, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,
               const LocalTensor<uint8_t>& sharedTmpBuffer, PrimT<T> epsilon, const GroupNormTiling& tiling) {
    ascrig::api::layers::normalise(
        detail::normalisation(detail::Norm::group, output, outputMean, outputVariance, inputX, gamma, beta,
                              sharedTmpBuffer, epsilon),
        {uint64_t{tiling.n} * tiling.c, tiling.hwAlignSize, tiling.hw, tiling.bsCurLength, tiling.d, tiling.c});
}
template <class T, bool isReuseSource = false>
void GroupNorm(const LocalTensor<T>& output, const LocalTensor<T>& outputMean, const LocalTensor<T>& outputVariance,
               const LocalTensor<T>& inputX, const LocalTensor<T>& gamma, const LocalTensor<T>& beta, PrimT<T> epsilon,
               const GroupNormTiling& tiling) {
    GroupNorm(output, outputMean, outputVariance, inputX, gamma, beta, detail::kFrameworkScratch, epsilon, tiling);
}

template <class T, bool isReuseSource = false, bool isBasicBlock = false>
void BatchNorm(const LocalTensor<T>& output, const LocalTensor<T>& outputMean, const LocalTensor<T>& outputVariance,
               const LocalTensor<T>& inputX, const LocalTensor<T>& gamm, const LocalTensor<T>& beta,
               const LocalTensor<uint8_t>& sharedTmpBuffer, PrimT<T> epsilon, const BatchNormTiling& tiling) {
    ascrig::api::layers::normalise(detail::normalisation(detail::Norm::batch, output, outputMean, outputVariance,
                                                         inputX, gamm, beta, sharedTmpBuffer, epsilon),
                                   {tiling.originalBLength, tiling.meanVarSize, tiling.meanVarSize,
                                    tiling.shCurLengthBlockNum, 1, tiling.originalBLength});
}
template <class T, bool isReuseSource = false, bool isBasicBlock = false>
void BatchNorm(const LocalTensor<T>& output, const LocalTensor<T>& outputMean, const LocalTensor<T>& outputVariance,
               const LocalTensor<T>& inputX, const LocalTensor<T>& gamm, const LocalTensor<T>& beta, PrimT<T> epsilon,
               const BatchNormTiling& tiling) {
    BatchNorm(output, outputMean, outputVariance, inputX, gamm, beta, detail::kFrameworkScratch, epsilon, tiling);
}

struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

template <class T, bool isReuseSource = false>
void LayerNormGrad(const LocalTensor<T>& outputPdX, const LocalTensor<T>& resForGamma, const LocalTensor<T>& inputDy,
                   const LocalTensor<T>& inputX, const LocalTensor<T>& inputVariance, const LocalTensor<T>& inputMean,
                   const LocalTensor<T>& inputGamma, const LocalTensor<uint8_t>& sharedTmpBuffer, PrimT<T> epsilon,
                   const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& shapeInfo = {}) {
    if (shapeInfo.dataFormat != DataFormat::ND) ascrig::not_modelled("LayerNormGrad in a format other than ND");
    ascrig::api::layers::layer_norm_gradient(
        {detail::typed_tensor(outputPdX), detail::typed_tensor(resForGamma), detail::typed_tensor(inputDy),
         detail::typed_tensor(inputX), detail::typed_tensor(inputVariance), detail::typed_tensor(inputMean),
         detail::typed_tensor(inputGamma), detail::scratch_tensor(sharedTmpBuffer), epsilon},
        detail::norm_shape(tiling, tiling.nohCalSize));
}
template <class T, bool isReuseSource = false>
void LayerNormGrad(const LocalTensor<T>& outputPdX, const LocalTensor<T>& resForGamma, const LocalTensor<T>& inputDy,
                   const LocalTensor<T>& inputX, const LocalTensor<T>& inputVariance, const LocalTensor<T>& inputMean,
                   const LocalTensor<T>& inputGamma, PrimT<T> epsilon, const LayerNormGradTiling& tiling,
                   const LayerNormGradShapeInfo& shapeInfo = {}) {
    LayerNormGrad(outputPdX, resForGamma, inputDy, inputX, inputVariance, inputMean, inputGamma,
                  detail::kFrameworkScratch, epsilon, tiling, shapeInfo);
}

template <class T, bool isReuseSource = false>
void LayerNormGradBeta(const LocalTensor<T>& outputPdGamma, const LocalTensor<T>& outputPdBeta,
                       const LocalTensor<T>& resForGamma, const LocalTensor<T>& inputDy,
                       const LocalTensor<uint8_t>& sharedTmpBuffer, const LayerNormGradBetaTiling& tiling) {
    ascrig::api::layers::parameter_gradients(detail::typed_tensor(outputPdGamma), detail::typed_tensor(outputPdBeta),
                                             detail::typed_tensor(resForGamma), detail::typed_tensor(inputDy),
                                             detail::scratch_tensor(sharedTmpBuffer),
                                             detail::norm_shape(tiling, tiling.bsCurLength));
}
template <class T, bool isReuseSource = false>
void LayerNormGradBeta(const LocalTensor<T>& outputPdGamma, const LocalTensor<T>& outputPdBeta,
                       const LocalTensor<T>& resForGamma, const LocalTensor<T>& inputDy,
                       const LayerNormGradBetaTiling& tiling) {
    LayerNormGradBeta(outputPdGamma, outputPdBeta, resForGamma, inputDy, detail::kFrameworkScratch, tiling);
}

}  // namespace AscendC
