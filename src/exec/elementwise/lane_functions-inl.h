// What each operation does to a vector of lanes. Half and bfloat16 arrive widened, and the caller rounds the result.
#if defined(ASCRIG_EXEC_LANE_FUNCTIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASCRIG_EXEC_LANE_FUNCTIONS_INL_H
#undef ASCRIG_EXEC_LANE_FUNCTIONS_INL_H
#else
#define ASCRIG_EXEC_LANE_FUNCTIONS_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <limits>
#include <type_traits>

#include "ascrig/float16.h"
#include "exec/sleef-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascrig::exec::HWY_NAMESPACE::lane {

enum class Form {
    unary,            // of(a)
    binary,           // of(a, b)
    product_of_both,  // of(a * b, the destination)
    product_of_dst,   // of(a * the destination, b)
};

// `kFlushes` marks the operations in which a chip may count subnormal numbers as zero.
template <Form kItsForm, bool kItFlushes = false>
struct Function {
    static constexpr Form kForm = kItsForm;
    static constexpr bool kFlushes = kItFlushes;
};

#define ASCRIG_UNARY(Name, flushes, expression)    \
    struct Name : Function<Form::unary, flushes> { \
        template <class V>                         \
        static HWY_INLINE V of(V a) {              \
            return expression;                     \
        }                                          \
    }

#define ASCRIG_BINARY(Name, form, flushes, expression) \
    struct Name : Function<Form::form, flushes> {      \
        template <class V>                             \
        static HWY_INLINE V of(V a, V b) {             \
            return expression;                         \
        }                                              \
    }

template <class V>
HWY_INLINE V reciprocal(V a) {
    return hn::Div(hn::Set(hn::DFromV<V>(), 1), a);
}

// What would be subnormal as a T becomes a zero of its sign.
template <class T, class D>
HWY_INLINE hn::Vec<D> flushed(D d, hn::Vec<D> values) {
    const auto least_normal = hn::Set(d, std::is_same_v<T, Float16> ? 0x1p-14F - 0x1p-25F : 0x1p-126F);
    return hn::IfThenElse(hn::Lt(hn::Abs(values), least_normal), hn::And(values, hn::SignBit(d)), values);
}

// NaN stays, and -0 becomes +0.
template <class V>
HWY_INLINE V relu(V a) {
    return hn::IfThenElse(hn::Gt(a, hn::Zero(hn::DFromV<V>())), a, hn::IfThenZeroElse(hn::Eq(a, a), a));
}

template <class V>
HWY_INLINE auto has_sign_bit(V a) {
    const hn::DFromV<V> d;
    const hn::RebindToSigned<decltype(d)> di;
    return hn::RebindMask(d, hn::Lt(hn::BitCast(di, a), hn::Zero(di)));
}

// NaN wins and +0 is above -0, where the CPU's instructions go by the order of their operands.
template <bool kLarger, class V>
HWY_INLINE V extreme(V a, V b) {
    const V chosen = kLarger ? hn::Max(a, b) : hn::Min(a, b);
    if constexpr (std::is_floating_point_v<hn::TFromV<V>>) {
        const V tied = kLarger ? hn::And(a, b) : hn::Or(a, b);
        const auto ordered = hn::And(hn::Eq(a, a), hn::Eq(b, b));
        return hn::IfThenElse(hn::Eq(a, b), tied, hn::IfThenElse(ordered, chosen, hn::Add(a, b)));
    }
    return chosen;
}

// Every lane of `places` holds the same number. A signed lane keeps its sign when it moves left.
template <bool kLeft, class V>
HWY_INLINE V shifted(V a, V places) {
    using T = hn::TFromV<V>;
    constexpr uint64_t kBits = 8 * sizeof(T);
    const hn::DFromV<V> d;
    const auto wanted = static_cast<std::make_unsigned_t<T>>(hn::GetLane(places));
    const int count = static_cast<int>(std::min<uint64_t>(wanted, kBits - 1));
    if constexpr (std::is_unsigned_v<T>) {
        return wanted >= kBits ? hn::Zero(d) : kLeft ? hn::ShiftLeftSame(a, count) : hn::ShiftRightSame(a, count);
    } else if constexpr (kLeft) {
        const V sign = hn::Set(d, std::numeric_limits<T>::min());
        return wanted > kBits ? hn::Zero(d) : hn::Or(hn::And(sign, a), hn::AndNot(sign, hn::ShiftLeftSame(a, count)));
    } else {
        return hn::ShiftRightSame(a, count);
    }
}

ASCRIG_UNARY(Abs, false, hn::Abs(a));
ASCRIG_UNARY(Neg, false, hn::Neg(a));
ASCRIG_UNARY(Relu, false, relu(a));
ASCRIG_UNARY(Not, false, hn::Not(a));
ASCRIG_UNARY(Exp, true, sleef_exp(a));
ASCRIG_UNARY(Ln, true, sleef_log(a));
ASCRIG_UNARY(Sqrt, true, hn::Sqrt(a));
ASCRIG_UNARY(Rsqrt, true, reciprocal(hn::Sqrt(a)));
ASCRIG_UNARY(Reciprocal, true, reciprocal(a));

ASCRIG_BINARY(Add, binary, false, hn::Add(a, b));
ASCRIG_BINARY(Sub, binary, false, hn::Sub(a, b));
ASCRIG_BINARY(Mul, binary, false, hn::Mul(a, b));
ASCRIG_BINARY(Div, binary, true, hn::Div(a, b));
ASCRIG_BINARY(Max, binary, false, extreme<true>(a, b));
ASCRIG_BINARY(Min, binary, false, extreme<false>(a, b));
ASCRIG_BINARY(And, binary, false, hn::And(a, b));
ASCRIG_BINARY(Or, binary, false, hn::Or(a, b));
ASCRIG_BINARY(ShiftLeft, binary, false, shifted<true>(a, b));
ASCRIG_BINARY(ShiftRight, binary, false, shifted<false>(a, b));
ASCRIG_BINARY(LeakyRelu, binary, false, hn::IfThenElse(has_sign_bit(a), hn::Mul(a, b), a));
ASCRIG_BINARY(Prelu, binary, false, hn::IfThenElse(hn::Ge(a, hn::Zero(hn::DFromV<V>())), a, hn::Mul(a, b)));
ASCRIG_BINARY(AddRelu, binary, false, relu(hn::Add(a, b)));
ASCRIG_BINARY(SubRelu, binary, false, relu(hn::Sub(a, b)));
ASCRIG_BINARY(AbsSub, binary, false, hn::Abs(hn::Sub(a, b)));
ASCRIG_BINARY(ExpSub, binary, false, sleef_exp(hn::Sub(a, b)));
ASCRIG_BINARY(MulAddDst, product_of_both, false, hn::Add(a, b));
ASCRIG_BINARY(FusedMulAdd, product_of_dst, false, hn::Add(a, b));
ASCRIG_BINARY(MulAddRelu, product_of_dst, false, relu(hn::Add(a, b)));

#undef ASCRIG_UNARY
#undef ASCRIG_BINARY

}  // namespace ascrig::exec::HWY_NAMESPACE::lane
HWY_AFTER_NAMESPACE();

#endif
