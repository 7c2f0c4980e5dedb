// Arithmetic, logic, comparison, conversion and reduction of registers.
#pragma once

#include "basic_api/elementwise/configs.h"
#include "basic_api/registers/types.h"

namespace AscendC {

enum class LogAlgo { INTRINSIC = 0, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log2Algo { INTRINSIC = 0, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log10Algo { INTRINSIC = 0, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };

namespace Reg {

#define ASCRIG_SPECIFIC_MODE(Name, ...)                 \
    using AscendC::Name##Algo;                          \
    struct Name##SpecificMode {                         \
        MaskMergeMode mrgMode = MaskMergeMode::ZEROING; \
        __VA_ARGS__                                     \
        Name##Algo algo = Name##Algo::INTRINSIC;        \
    }

ASCRIG_SPECIFIC_MODE(Exp, );
ASCRIG_SPECIFIC_MODE(Ln, );
ASCRIG_SPECIFIC_MODE(Log, );
ASCRIG_SPECIFIC_MODE(Log2, );
ASCRIG_SPECIFIC_MODE(Log10, );
ASCRIG_SPECIFIC_MODE(Div, bool precisionMode = false;);
ASCRIG_SPECIFIC_MODE(Sqrt, bool precisionMode = false;);

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};

enum class PairReduce { SUM };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };

namespace reg_detail {

inline constexpr CastTrait kDefaultCastTrait{};

constexpr MaskMergeMode merge_mode_of(MaskMergeMode mode) { return mode; }
template <class Mode>
constexpr MaskMergeMode merge_mode_of(const Mode* mode) {
    return mode->mrgMode;
}

constexpr int subnormals_of(MaskMergeMode /*mode*/) { return 0; }
template <class Mode>
constexpr int subnormals_of(const Mode* mode) {
    using Algo = decltype(mode->algo);
    bool keeps = mode->algo == Algo::PRECISION_1ULP_FTZ_FALSE;
    if constexpr (std::is_same_v<Algo, DivAlgo>) keeps |= mode->algo == Algo::PRECISION_0ULP_FTZ_FALSE;
    if constexpr (std::is_same_v<Algo, SqrtAlgo>) {
        keeps |=
            mode->precisionMode || mode->algo == Algo::FAST_INVERSE || mode->algo == Algo::PRECISION_0ULP_FTZ_FALSE;
    }
    return keeps ? ascrig::reg::kKeepsSubnormals : 0;
}

constexpr int place_of(RegLayout layout) { return layout == RegLayout::UNKNOWN ? 0 : static_cast<int>(layout); }

}  // namespace reg_detail

#define ASCRIG_UNARY(Name, operation)                                                                            \
    template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, class U, reg_detail::IfRegister<U> = 0> \
    ASCRIG_REG_INLINE void Name(U& dstReg, const U& srcReg, const MaskReg& mask) {                               \
        reg_detail::run<reg_detail::Operation::operation, reg_detail::merge_mode_of(mode),                       \
                        reg_detail::subnormals_of(mode)>(dstReg, srcReg, {}, mask);                              \
    }

#define ASCRIG_BINARY(Name, operation)                                                                           \
    template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, class U, reg_detail::IfRegister<U> = 0> \
    ASCRIG_REG_INLINE void Name(U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {            \
        reg_detail::run<reg_detail::Operation::operation, reg_detail::merge_mode_of(mode),                       \
                        reg_detail::subnormals_of(mode)>(dstReg, srcReg0, {srcReg1.reg}, mask);                  \
    }

#define ASCRIG_WITH_SCALAR(Name, operation)                                                                    \
    template <class T = DefaultType, class U, MaskMergeMode mode = MaskMergeMode::ZEROING, class S,            \
              reg_detail::IfRegister<S> = 0>                                                                   \
    ASCRIG_REG_INLINE void Name(S& dstReg, const S& srcReg, U scalarValue, const MaskReg& mask) {              \
        reg_detail::run<reg_detail::Operation::operation, mode>(dstReg, srcReg,                                \
                                                                reg_detail::scalar_for<S>(scalarValue), mask); \
    }

#define ASCRIG_SHIFT(Name, operation)                                                                             \
    template <class T = DefaultType, class U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class S, \
              class V, reg_detail::IfRegister<V> = 0>                                                             \
    ASCRIG_REG_INLINE void Name(S& dstReg, const S& srcReg0, const V& srcReg1, const MaskReg& mask) {             \
        reg_detail::run<reg_detail::Operation::operation, mode>(dstReg, srcReg0, {srcReg1.reg}, mask);            \
    }

#define ASCRIG_WITH_CARRY(Name, NameWithCarryIn, OlderName, OlderNameWithCarryIn, operation) \
    ASCRIG_CARRY_OUT(Name, operation)                                                        \
    ASCRIG_CARRY_OUT(OlderName, operation)                                                   \
    ASCRIG_CARRY_IN(NameWithCarryIn, operation)                                              \
    ASCRIG_CARRY_IN(OlderNameWithCarryIn, operation)
#define ASCRIG_CARRY_OUT(Name, operation)                                                                             \
    template <class T = DefaultType, class U, reg_detail::IfRegister<U> = 0>                                          \
    ASCRIG_REG_INLINE void Name(MaskReg& carry, U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask) { \
        ascrig::reg::add_with_carry(reg_detail::form_of<U>(reg_detail::Operation::operation), carry, *dstReg.reg,     \
                                    *srcReg0.reg, *srcReg1.reg, nullptr, mask);                                       \
    }
#define ASCRIG_CARRY_IN(Name, operation)                                                                          \
    template <class T = DefaultType, class U>                                                                     \
    ASCRIG_REG_INLINE void Name(MaskReg& carry, U& dstReg, const U& srcReg0, const U& srcReg1,                    \
                                const MaskReg& carrySrc, const MaskReg& mask) {                                   \
        ascrig::reg::add_with_carry(reg_detail::form_of<U>(reg_detail::Operation::operation), carry, *dstReg.reg, \
                                    *srcReg0.reg, *srcReg1.reg, &carrySrc, mask);                                 \
    }

#define ASCRIG_EXP_SUB(Name)                                                                                      \
    template <class T = DefaultType, class U = DefaultType, RegLayout layout = RegLayout::ZERO,                   \
              MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>                                      \
    ASCRIG_REG_INLINE void Name(S& dstReg, const V& srcReg0, const V& srcReg1, const MaskReg& mask) {             \
        static_assert(std::is_same_v<typename S::ActualT, float>, "ExpSub gives floats");                         \
        reg_detail::run<reg_detail::Operation::exp_sub, mode, reg_detail::place_of(layout)>(dstReg, srcReg0,      \
                                                                                            {srcReg1.reg}, mask); \
    }

#define ASCRIG_MULS_CAST(Name)                                                                                        \
    template <class T0 = DefaultType, class T1 = DefaultType, class T2, RegLayout layout = RegLayout::ZERO, class T3, \
              class T4>                                                                                               \
    ASCRIG_REG_INLINE void Name(T3& dstReg, const T4& srcReg, T2 scalarValue, const MaskReg& mask) {                  \
        reg_detail::run<reg_detail::Operation::muls_cast, MaskMergeMode::ZEROING, reg_detail::place_of(layout),       \
                        RoundMode::CAST_ROUND>(dstReg, srcReg, reg_detail::scalar_for<T4>(scalarValue), mask);        \
    }

#define ASCRIG_COMPARE_SCALAR(Name)                                                                          \
    template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U, class S>                           \
    ASCRIG_REG_INLINE void Name(MaskReg& dst, const U& srcReg, S scalarValue, const MaskReg& mask) {         \
        constexpr auto kForm = reg_detail::form_of<U>(reg_detail::Operation::compare_scalar, {}, int(mode)); \
        ascrig::reg::compare(kForm, dst, srcReg.reg, reg_detail::scalar_for<U>(scalarValue), mask);          \
    }

#define ASCRIG_OLDER_REDUCTIONS(Name, type)                                                         \
    template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V> \
    ASCRIG_REG_INLINE void Name(S& dstReg, const V& srcReg, const MaskReg& mask) {                  \
        Reduce<ReduceType::type, T, T, mode>(dstReg, srcReg, mask);                                 \
    }                                                                                               \
    template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V> \
    ASCRIG_REG_INLINE void Name##WithDataBlock(S& dstReg, const V& srcReg, const MaskReg& mask) {   \
        ReduceDataBlock<ReduceType::type, T, mode>(dstReg, srcReg, mask);                           \
    }

ASCRIG_UNARY(Abs, abs)
ASCRIG_UNARY(Neg, neg)
ASCRIG_UNARY(Relu, relu)
ASCRIG_UNARY(Exp, exp)
ASCRIG_UNARY(Sqrt, sqrt)
ASCRIG_UNARY(Ln, ln)
ASCRIG_UNARY(Log, ln)
ASCRIG_UNARY(Log2, log2)
ASCRIG_UNARY(Log10, log10)
ASCRIG_UNARY(Not, bit_not)

ASCRIG_BINARY(Add, add)
ASCRIG_BINARY(Sub, sub)
ASCRIG_BINARY(Mul, mul)
ASCRIG_BINARY(Div, div)
ASCRIG_BINARY(Max, max)
ASCRIG_BINARY(Min, min)
ASCRIG_BINARY(Prelu, prelu)
ASCRIG_BINARY(And, bit_and)
ASCRIG_BINARY(Or, bit_or)
ASCRIG_BINARY(Xor, bit_xor)
ASCRIG_BINARY(AbsSub, abs_sub)
ASCRIG_BINARY(FusedAbsSub, abs_sub)
ASCRIG_BINARY(MulAddDst, mul_add_dst)
ASCRIG_BINARY(Mula, mul_add_dst)
ASCRIG_BINARY(MulDstAdd, mul_dst_add)
ASCRIG_BINARY(FusedMulDstAdd, mul_dst_add)

ASCRIG_WITH_SCALAR(Adds, add_scalar)
ASCRIG_WITH_SCALAR(Muls, mul_scalar)
ASCRIG_WITH_SCALAR(Maxs, max_scalar)
ASCRIG_WITH_SCALAR(Mins, min_scalar)
ASCRIG_WITH_SCALAR(LeakyRelu, leaky_relu)
ASCRIG_WITH_SCALAR(Axpy, axpy)
ASCRIG_WITH_SCALAR(ShiftLefts, shift_left_scalar)
ASCRIG_WITH_SCALAR(ShiftRights, shift_right_scalar)

ASCRIG_SHIFT(ShiftLeft, shift_left)
ASCRIG_SHIFT(ShiftRight, shift_right)
ASCRIG_WITH_CARRY(Add, AddC, AddCarryOut, AddCarryOuts, add_with_carry)
ASCRIG_WITH_CARRY(Sub, SubC, SubCarryOut, SubCarryOuts, sub_with_carry)
ASCRIG_EXP_SUB(ExpSub)
ASCRIG_EXP_SUB(FusedExpSub)
ASCRIG_MULS_CAST(MulsCast)
ASCRIG_MULS_CAST(FusedMulsCast)
ASCRIG_COMPARE_SCALAR(Compares)
ASCRIG_COMPARE_SCALAR(CompareScalar)

// The modulus of complex numbers.
template <class T = DefaultType, class U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V,
          std::enable_if_t<std::is_same_v<Complex<typename S::ActualT>, typename V::ActualT>, int> = 0>
ASCRIG_REG_INLINE void Abs(S& dstReg, const V& srcReg, const MaskReg& mask) {
    reg_detail::run<reg_detail::Operation::abs, mode>(dstReg, srcReg, {}, mask);
}

template <class T = DefaultType, class U, reg_detail::IfRegister<U> = 0>
ASCRIG_REG_INLINE void Mull(U& dstReg0, U& dstReg1, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {
    ascrig::reg::multiply_wide(reg_detail::form_of<U>(reg_detail::Operation::mul_wide), *dstReg0.reg, *dstReg1.reg,
                               *srcReg0.reg, *srcReg1.reg, mask);
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U>
ASCRIG_REG_INLINE void Compare(MaskReg& dst, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {
    constexpr auto kForm = reg_detail::form_of<U>(reg_detail::Operation::compare, {}, static_cast<int>(mode));
    ascrig::reg::compare(kForm, dst, srcReg0.reg, {srcReg1.reg}, mask);
}

template <class T = DefaultType, class U = DefaultType, const CastTrait& trait = reg_detail::kDefaultCastTrait, class S,
          class V>
ASCRIG_REG_INLINE void Cast(S& dstReg, const V& srcReg, const MaskReg& mask) {
    constexpr int kVariant =
        reg_detail::place_of(trait.layoutMode) | (trait.satMode == SatMode::SAT ? ascrig::reg::kSaturates : 0);
    reg_detail::run<reg_detail::Operation::cast, trait.mrgMode, kVariant, trait.roundMode>(dstReg, srcReg, {}, mask);
}

template <class T = DefaultType, RoundMode roundMode = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
ASCRIG_REG_INLINE void Truncate(S& dstReg, const S& srcReg, const MaskReg& mask) {
    reg_detail::run<reg_detail::Operation::truncate, mode, 0, roundMode>(dstReg, srcReg, {}, mask);
}

template <ReduceType type = ReduceType::SUM, class T = DefaultType, class U = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>
ASCRIG_REG_INLINE void Reduce(S& dstReg, const V& srcReg, const MaskReg& mask) {
    reg_detail::run<reg_detail::Operation::reduce, mode, static_cast<int>(type)>(dstReg, srcReg, {}, mask);
}

template <ReduceType type = ReduceType::SUM, class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,
          class S, class V>
ASCRIG_REG_INLINE void ReduceDataBlock(S& dstReg, const V& srcReg, const MaskReg& mask) {
    reg_detail::run<reg_detail::Operation::reduce_blocks, mode, static_cast<int>(type)>(dstReg, srcReg, {}, mask);
}

template <PairReduce type = PairReduce::SUM, class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,
          class U>
ASCRIG_REG_INLINE void PairReduceElem(U& dstReg, const U& srcReg, const MaskReg& mask) {
    reg_detail::run<reg_detail::Operation::reduce_pairs, mode>(dstReg, srcReg, {}, mask);
}

ASCRIG_OLDER_REDUCTIONS(ReduceSum, SUM)
ASCRIG_OLDER_REDUCTIONS(ReduceMax, MAX)
ASCRIG_OLDER_REDUCTIONS(ReduceMin, MIN)

template <class T = DefaultType, class U = DefaultType, HistogramsBinType mode, HistogramsType type, class S, class V>
ASCRIG_REG_INLINE void Histograms(V& dstReg, const S& srcReg, const MaskReg& mask) {
    constexpr int kVariant =
        static_cast<int>(mode) | (type == HistogramsType::FREQUENCY ? 0 : ascrig::reg::kAccumulates);
    reg_detail::run<reg_detail::Operation::histogram, MaskMergeMode::ZEROING, kVariant>(dstReg, srcReg, {}, mask);
}

#undef ASCRIG_SPECIFIC_MODE
#undef ASCRIG_UNARY
#undef ASCRIG_BINARY
#undef ASCRIG_WITH_SCALAR
#undef ASCRIG_SHIFT
#undef ASCRIG_WITH_CARRY
#undef ASCRIG_CARRY_OUT
#undef ASCRIG_CARRY_IN
#undef ASCRIG_EXP_SUB
#undef ASCRIG_MULS_CAST
#undef ASCRIG_COMPARE_SCALAR
#undef ASCRIG_OLDER_REDUCTIONS

}  // namespace Reg

// Traits that the documents and examples use without defining them; their names spell their values.
inline constexpr Reg::CastTrait layoutZMrgZ{Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING};
inline constexpr Reg::CastTrait layoutZMrgZRandF{Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN,
                                                 Reg::MaskMergeMode::ZEROING, RoundMode::CAST_FLOOR};
inline constexpr Reg::CastTrait LayoutZMrgZRndRSatNS{Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT,
                                                     Reg::MaskMergeMode::ZEROING, RoundMode::CAST_RINT};

}  // namespace AscendC
