// Mmad, its sparse and MX variants, and their modes.
#pragma once

#include <cstdint>

#include "ascrig/api/mmad.h"
#include "basic_api/tensors.h"

namespace AscendC {

struct MmadParams {
    MmadParams() = default;
    constexpr MmadParams(uint16_t mIn, uint16_t nIn, uint16_t kIn, uint8_t unitFlagIn, bool cmatrixSourceIn,
                         bool cmatrixInitValIn)
        : m(mIn),
          n(nIn),
          k(kIn),
          unitFlag(unitFlagIn),
          cmatrixSource(cmatrixSourceIn),
          cmatrixInitVal(cmatrixInitValIn) {}
    constexpr MmadParams(uint16_t mIn, uint16_t nIn, uint16_t kIn, bool isBiasIn, int32_t fmOffsetIn, bool enSsparseIn,
                         bool enWinogradAIn, bool enWinogradBIn)
        : m(mIn),
          n(nIn),
          k(kIn),
          isBias(isBiasIn),
          fmOffset(fmOffsetIn),
          enSsparse(enSsparseIn),
          enWinogradA(enWinogradAIn),
          enWinogradB(enWinogradBIn) {}

    uint16_t m = 0;
    uint16_t n = 0;
    uint16_t k = 0;
    bool isBias = false;
    // Neither chip reads these four.
    int32_t fmOffset = 0;
    bool enSsparse = false;
    bool enWinogradA = false;
    bool enWinogradB = false;

    uint8_t unitFlag = 0;
    bool cmatrixSource = false;
    bool cmatrixInitVal = true;
    bool kDirectionAlign = false;
    bool disableGemv = false;
};

// The device packs these into one register, which changes only its speed.
class MmadBitModeParams {
public:
    MmadBitModeParams() = default;
    MmadBitModeParams(const MmadParams& mmadParams) : params_(mmadParams) {}
    operator const MmadParams&() const { return params_; }

    void SetM(uint16_t m) { params_.m = m; }
    void SetK(uint16_t k) { params_.k = k; }
    void SetN(uint16_t n) { params_.n = n; }
    void SetUnitFlag(uint8_t unitFlag) { params_.unitFlag = unitFlag; }
    void SetDisableGemv(bool disableGemv) { params_.disableGemv = disableGemv; }
    void SetCmatrixSource(bool cmatrixSource) { params_.cmatrixSource = cmatrixSource; }
    void SetCmatrixInitVal(bool cmatrixInitVal) { params_.cmatrixInitVal = cmatrixInitVal; }

    uint16_t GetM() const { return params_.m; }
    uint16_t GetK() const { return params_.k; }
    uint16_t GetN() const { return params_.n; }
    uint8_t GetUnitFlag() const { return params_.unitFlag; }
    bool GetDisableGemv() const { return params_.disableGemv; }
    bool GetCmatrixSource() const { return params_.cmatrixSource; }
    bool GetCmatrixInitVal() const { return params_.cmatrixInitVal; }

private:
    MmadParams params_;
};

namespace detail {

template <class T>
ascrig::api::MatrixArg matrix_arg(const TensorBase<T>& tensor) {
    return {&tensor.ref(), ascrig::kElementType<PrimT<T>>};
}

inline void multiply(ascrig::Op op, const ascrig::api::MatrixArg& c, const ascrig::api::MatrixArg& a,
                     const ascrig::api::MatrixArg& b, const MmadParams& params, ascrig::api::MatrixArg bias = {}) {
    using ascrig::api::Addend;
    const bool has_bias = bias.tensor != nullptr;
    const bool from_table = has_bias ? bias.tensor->memory != ascrig::Memory::l0c : params.cmatrixSource;
    const Addend addend = params.cmatrixInitVal && !params.isBias ? Addend::zero
                          : from_table                            ? Addend::bias
                                                                  : Addend::accumulator;
    ascrig::api::mmad(
        op, c, a, b, has_bias ? &bias : nullptr,
        {params.m, params.n, params.k, addend, params.unitFlag, !params.disableGemv, params.kDirectionAlign});
}

}  // namespace detail

template <class T, class U, class S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
          const MmadParams& mmadParams) {
    using detail::matrix_arg;
    detail::multiply(ascrig::Op::mmad, matrix_arg(dst), matrix_arg(fm), matrix_arg(filter), mmadParams);
}

template <class T, class U, class S, class V>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const LocalTensor<V>& bias,
          const MmadParams& mmadParams) {
    using detail::matrix_arg;
    detail::multiply(ascrig::Op::mmad, matrix_arg(dst), matrix_arg(fm), matrix_arg(filter), mmadParams,
                     matrix_arg(bias));
}

template <class T, class U, class S>
void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
            const MmadParams& mmadParams) {
    using detail::matrix_arg;
    detail::multiply(ascrig::Op::mmad_mx, matrix_arg(dst), matrix_arg(fm), matrix_arg(filter), mmadParams);
}

template <class T, class U, class S, class V>
void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
            const LocalTensor<V>& bias, const MmadParams& mmadParams) {
    using detail::matrix_arg;
    detail::multiply(ascrig::Op::mmad_mx, matrix_arg(dst), matrix_arg(fm), matrix_arg(filter), mmadParams,
                     matrix_arg(bias));
}

template <class T = int32_t, class U = int8_t>
void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<U>& filter,
                    const MmadParams& mmadParams) {
    using detail::matrix_arg;
    detail::multiply(ascrig::Op::mmad_sparse, matrix_arg(dst), matrix_arg(fm), matrix_arg(filter), mmadParams);
}

enum class HF32Mode : uint8_t { DISABLE, ENABLE };
enum class HF32TransMode : uint8_t { NEAREST_EVEN, NEAREST_ZERO };

inline void SetHF32Mode(bool hf32Mode) { ascrig::api::set_hf32(hf32Mode); }
inline void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
inline void SetHF32TransMode(bool hf32TransMode) { ascrig::api::set_hf32_rounding(!hf32TransMode); }
inline void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }

// Hints: the order in which the cube fills L0C changes no result.
inline void SetMMLayoutTransform(bool /*mmLayoutMode*/) {}
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}

}  // namespace AscendC
