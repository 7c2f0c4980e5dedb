// The `config` template arguments of the element-wise APIs.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascrig/api/elementwise.h"

namespace AscendC {

struct BinaryDefaultType {};

struct BinaryConfig {
    int8_t scalarTensorIndex = 1;  // of two tensors, the one whose first element is the scalar
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG = {1};

enum class ExpAlgo { INTRINSIC = 0, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class LnAlgo { INTRINSIC = 0, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class ReciprocalAlgo { INTRINSIC = 0, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class SqrtAlgo {
    INTRINSIC = 0,
    FAST_INVERSE,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE,
};
enum class RsqrtAlgo {
    INTRINSIC = 0,
    FAST_INVERSE,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE,
};
enum class DivAlgo {
    INTRINSIC = 0,
    DIFF_COMPENSATION,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE,
};

#define ASCRIG_ALGORITHM_CONFIG(Name, NAME)      \
    struct Name##Config {                        \
        Name##Algo algo = Name##Algo::INTRINSIC; \
    };                                           \
    inline constexpr Name##Config DEFAULT_##NAME##_CONFIG = {}

ASCRIG_ALGORITHM_CONFIG(Exp, EXP);
ASCRIG_ALGORITHM_CONFIG(Ln, LN);
ASCRIG_ALGORITHM_CONFIG(Reciprocal, RECIPROCAL);
ASCRIG_ALGORITHM_CONFIG(Sqrt, SQRT);
ASCRIG_ALGORITHM_CONFIG(Rsqrt, RSQRT);
ASCRIG_ALGORITHM_CONFIG(Div, DIV);

#undef ASCRIG_ALGORITHM_CONFIG

namespace detail {

template <class Algo>
constexpr ascrig::api::Algorithm algorithm_of(Algo algo) {
    using ascrig::api::Algorithm;
    if (algo == Algo::INTRINSIC) return Algorithm::intrinsic;
    if (algo == Algo::PRECISION_1ULP_FTZ_TRUE) return Algorithm::flushing;
    if constexpr (std::is_same_v<Algo, SqrtAlgo> || std::is_same_v<Algo, RsqrtAlgo>) {
        return algo == Algo::PRECISION_1ULP_FTZ_FALSE ? Algorithm::gradual_half : Algorithm::fast_inverse;
    } else if constexpr (std::is_same_v<Algo, DivAlgo>) {
        if (algo == Algo::PRECISION_1ULP_FTZ_FALSE) return Algorithm::gradual;
        return algo == Algo::PRECISION_0ULP_FTZ_FALSE ? Algorithm::exact_gradual : Algorithm::exact_flushing;
    } else {
        return Algorithm::gradual;
    }
}

}  // namespace detail
}  // namespace AscendC
