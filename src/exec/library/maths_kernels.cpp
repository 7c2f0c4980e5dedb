// The library's functions of floats: SLEEF's on whole vectors, and the C library's where SLEEF's range is too short.
#include <algorithm>
#include <cmath>

#include "exec/library/maths.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/library/maths_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "exec/sleef-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascrig::exec::HWY_NAMESPACE {

ASCRIG_SLEEF_UNARY(acos, u10)
ASCRIG_SLEEF_UNARY(asin, u10)
ASCRIG_SLEEF_UNARY(atan, u10)
ASCRIG_SLEEF_UNARY(atanh, u10)
ASCRIG_SLEEF_UNARY(cos, u10)
ASCRIG_SLEEF_UNARY(log10, u10)
ASCRIG_SLEEF_UNARY(log2, u10)
ASCRIG_SLEEF_UNARY(sin, u10)
ASCRIG_SLEEF_UNARY(tan, u10)
ASCRIG_SLEEF_UNARY(tanh, u10)
ASCRIG_SLEEF_BINARY(pow, u10)

namespace {

using api::Maths;

HWY_INLINE Floats all(float value) { return hn::Set(hn::ScalableTag<float>(), value); }

// The value times the sigmoid of `gate`.
HWY_INLINE Floats gated(Floats value, Floats gate) { return value / (all(1) + sleef_exp(hn::Neg(gate))); }

// The approximation by tanh, as a sigmoid.
HWY_INLINE Floats gelu(Floats x) { return gated(x, all(1.5957691216F) * (x + all(0.044715F) * x * x * x)); }

// The error function as two parabolas.
HWY_INLINE Floats faster_gelu_v2(Floats x) {
    const Floats distance = hn::Min(hn::Abs(all(0.7071F) * x), all(1.769F)) - all(1.769F);
    const Floats tail = all(0.1444F) * distance * distance;
    return x * hn::IfThenElse(x < all(0), tail, all(1) - tail);
}

// A comparison with NaN is false, so NaN stays.
HWY_INLINE Floats at_least(Floats x, Floats least) { return hn::IfThenElse(x < least, least, x); }
HWY_INLINE Floats at_most(Floats x, Floats most) { return hn::IfThenElse(x > most, most, x); }

HWY_INLINE Floats compute_vector(Maths function, Floats x, Floats y, Floats z) {
    switch (function) {
        case Maths::Acos: return sleef_acos(x);
        case Maths::Asin: return sleef_asin(x);
        case Maths::Atan: return sleef_atan(x);
        case Maths::Atanh: return sleef_atanh(x);
        case Maths::Axpy: return x * y + z;
        case Maths::Clamp: return at_most(at_least(x, y), z);
        case Maths::ClampMax: return at_most(x, y);
        case Maths::ClampMin: return at_least(x, y);
        case Maths::Cos: return sleef_cos(x);
        case Maths::Exp: return sleef_exp(x);
        case Maths::FasterGelu: return gated(x, all(1.702F) * x);
        case Maths::FasterGeluV2: return faster_gelu_v2(x);
        case Maths::GeGLU: return x * gelu(y);
        case Maths::Gelu: return gelu(x);
        case Maths::Log: return sleef_log(x);
        case Maths::Log10: return sleef_log10(x);
        case Maths::Log2: return sleef_log2(x);
        case Maths::Power: return sleef_pow(x, y);
        case Maths::ReGlu: return x * at_least(y, all(0));
        case Maths::Sigmoid: return gated(all(1), x);
        case Maths::Sign: return hn::IfThenElse(x < all(0), all(-1), hn::IfThenElseZero(x > all(0), all(1)));
        case Maths::Silu: return gated(x, x);
        case Maths::Sin: return sleef_sin(x);
        case Maths::SwiGLU: return x * gated(y, z * y);
        case Maths::Swish: return gated(x, y * x);
        case Maths::Tan: return sleef_tan(x);
        default: return sleef_tanh(x);
    }
}

// One polynomial in doubles, which is several times as fast as SLEEF's pieces. It interpolates erf(x) / x at
// Chebyshev's points of x * x / 8 - 1, to a relative error of 4e-9. Past 4, a float's erf is 1.
void compute_erf(float* result, const float* x, size_t count) {
    constexpr double kTerms[] = {-0.00023753031180401903, 0.00059559661687874014, -0.00036323956313329624,
                                 0.00061991858787122513,  -0.0028438422047858893, 0.0055719995174475382,
                                 -0.0084450614774564444,  0.013912674173352478,   -0.022530380781232439,
                                 0.033214884654101828,    -0.045753933771421298,  0.059856530477721964,
                                 -0.074728962266083138,   0.090211975838412756,   -0.10771040125355587,
                                 0.13167500462302434,     -0.17657623355634505,   0.35353099633699625};
    const hn::ScalableTag<double> d;
    const hn::Rebind<float, decltype(d)> narrow;
    const auto four = hn::Set(d, 4.0);
    for (size_t i = 0; i < count; i += hn::Lanes(d)) {
        const auto wide = hn::PromoteTo(d, hn::LoadU(narrow, x + i));
        const auto limited = hn::IfThenElse(hn::Gt(hn::Abs(wide), four), hn::CopySign(four, wide), wide);
        const auto place = hn::MulAdd(hn::Mul(limited, hn::Set(d, 0.125)), limited, hn::Set(d, -1.0));
        // Even and odd terms apart, so that neither waits for the other.
        const auto square = hn::Mul(place, place);
        auto odd = hn::Zero(d), even = odd;
#pragma GCC unroll 16
        for (size_t term = 0; term < std::size(kTerms); term += 2) {
            odd = hn::MulAdd(odd, square, hn::Set(d, kTerms[term]));
            even = hn::MulAdd(even, square, hn::Set(d, kTerms[term + 1]));
        }
        hn::StoreU(hn::DemoteTo(narrow, hn::Mul(limited, hn::MulAdd(odd, place, even))), narrow, result + i);
    }
}

float log_gamma(float x) {
    int sign = 0;  // std::lgamma would write a global
    return static_cast<float>(lgamma_r(x, &sign));
}

void compute_batch(Maths function, float* result, const float (*sources)[kMathsBatch], size_t count) {
    const float* const x = sources[0];
    const float* const y = sources[1];
    const float* const z = sources[2];
    const auto each = [&](auto value_of) HWY_ATTR {
        for (size_t lane = 0; lane < count; ++lane) result[lane] = value_of(lane);
    };
    if (function == Maths::Exp && y[0] != 0) return each([&](size_t i) { return exp_by_series(x[i], y[i]); });
    switch (function) {
        case Maths::Acosh: return each([&](size_t i) { return std::acosh(x[i]); });
        case Maths::Asinh: return each([&](size_t i) { return std::asinh(x[i]); });
        case Maths::Ceil: return each([&](size_t i) { return std::ceil(x[i]); });
        case Maths::Cosh: return each([&](size_t i) { return std::cosh(x[i]); });
        case Maths::Digamma: return each([&](size_t i) { return digamma(x[i]); });
        case Maths::Erf: return compute_erf(result, x, count);
        case Maths::Erfc: return each([&](size_t i) { return std::erfc(x[i]); });
        case Maths::Floor: return each([&](size_t i) { return std::floor(x[i]); });
        case Maths::Fma: return each([&](size_t i) { return std::fma(x[i], y[i], z[i]); });
        case Maths::Fmod: return each([&](size_t i) { return std::fmod(x[i], y[i]); });
        case Maths::Frac: return each([&](size_t i) { return x[i] - std::trunc(x[i]); });
        case Maths::Hypot: return each([&](size_t i) { return std::hypot(x[i], y[i]); });
        case Maths::Lgamma: return each([&](size_t i) { return log_gamma(x[i]); });
        case Maths::Rint:
        case Maths::Round: return each([&](size_t i) { return std::nearbyint(x[i]); });
        case Maths::Sinh: return each([&](size_t i) { return std::sinh(x[i]); });
        case Maths::Trunc: return each([&](size_t i) { return std::trunc(x[i]); });
        default: break;
    }
    const hn::ScalableTag<float> d;
    for (size_t i = 0; i < count; i += hn::Lanes(d)) {
        hn::Store(compute_vector(function, hn::Load(d, x + i), hn::Load(d, y + i), hn::Load(d, z + i)), d, result + i);
    }
}

}  // namespace
}  // namespace ascrig::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascrig::exec {

HWY_EXPORT(compute_batch);

void compute_maths(api::Maths function, float* result, const float (*sources)[kMathsBatch], size_t count) {
    HWY_DYNAMIC_DISPATCH(compute_batch)(function, result, sources, count);
}

}  // namespace ascrig::exec
#endif
