// The `config` template arguments of the library's maths. Every algorithm gives the same result here.
#pragma once

#include <cstdint>

namespace AscendC {

enum class AtanAlgo { TAYLOR_EXPANSION = 0, POLYNOMIAL_APPROXIMATION };
enum class CosAlgo { POLYNOMIAL_APPROXIMATION = 0, RADIAN_REDUCTION };
enum class ErfAlgo { PADE_APPROXIMATION = 0, SUBSECTION_POLYNOMIAL_APPROXIMATION };
enum class PowerAlgo { INTRINSIC = 0, DOUBLE_FLOAT_TECH };
enum class SinAlgo { POLYNOMIAL_APPROXIMATION = 0, RADIAN_REDUCTION };
enum class TanhAlgo { INTRINSIC = 0, SUBSECTION_COMPENSATION };

#define ASCRIG_ALGORITHM_CONFIG(Name, default_name) \
    struct Name##Config {                           \
        Name##Algo algo = {};                       \
    };                                              \
    inline constexpr Name##Config default_name = {}

ASCRIG_ALGORITHM_CONFIG(Atan, defaultAtanConfig);
ASCRIG_ALGORITHM_CONFIG(Cos, defaultCosConfig);
ASCRIG_ALGORITHM_CONFIG(Erf, defaultErfConfig);
ASCRIG_ALGORITHM_CONFIG(Power, defaultPowerConfig);
ASCRIG_ALGORITHM_CONFIG(Sin, defaultSinConfig);
ASCRIG_ALGORITHM_CONFIG(Tanh, DEFAULT_TANH_CONFIG);

#undef ASCRIG_ALGORITHM_CONFIG

inline constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;

enum class FmodAlgo { NORMAL = 0, ITERATION_COMPENSATION };

struct FmodConfig {
    FmodAlgo algo = FmodAlgo::NORMAL;
    uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG = {};

#define ASCRIG_RESERVED_CONFIG(Name, NAME) \
    struct Name##Config {                  \
        bool isReuseSource;                \
    };                                     \
    inline constexpr Name##Config DEFAULT_##NAME##_CONFIG = {false}

ASCRIG_RESERVED_CONFIG(BitwiseAnd, BITWISE_AND);
ASCRIG_RESERVED_CONFIG(BitwiseNot, BITWISE_NOT);
ASCRIG_RESERVED_CONFIG(BitwiseOr, BITWISE_OR);
ASCRIG_RESERVED_CONFIG(BitwiseXor, BITWISE_XOR);
ASCRIG_RESERVED_CONFIG(Clamp, CLAMP);
ASCRIG_RESERVED_CONFIG(Fma, FMA);
ASCRIG_RESERVED_CONFIG(IsInf, IS_INF);
ASCRIG_RESERVED_CONFIG(IsNan, IS_NAN);
ASCRIG_RESERVED_CONFIG(LogicalAnd, LOGICAL_AND);
ASCRIG_RESERVED_CONFIG(LogicalNot, LOGICAL_NOT);
ASCRIG_RESERVED_CONFIG(LogicalOr, LOGICAL_OR);
ASCRIG_RESERVED_CONFIG(LogicalXor, LOGICAL_XOR);
ASCRIG_RESERVED_CONFIG(Rint, RINT);
ASCRIG_RESERVED_CONFIG(SinCos, SINCOS);

#undef ASCRIG_RESERVED_CONFIG

struct LogicalAndsConfig {
    bool isReuseSource;
    int8_t scalarTensorIndex;  // of two tensors, the one whose first element is the scalar
};
inline constexpr LogicalAndsConfig DEFAULT_LOGICAL_ANDS_CONFIG = {false, 1};

struct LogicalOrsConfig {
    bool isReuseSource;
    int8_t scalarTensorIndex;
};
inline constexpr LogicalOrsConfig DEFAULT_LOGICAL_ORS_CONFIG = {false, 1};

}  // namespace AscendC
