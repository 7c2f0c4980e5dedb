// The library's functions of bits and truth values.
#pragma once

#include "adv_api/maths/forms.h"

namespace AscendC {

ASCRIG_TWO_SOURCES(Xor, ASCRIG_PLAIN_HEAD)

ASCRIG_COUNTED_FORMS(IsInf, (const IsInfConfig& config = DEFAULT_IS_INF_CONFIG, class T, class U),
                     (const LocalTensor<U>& src), (detail::maths_arg(src)), false)
ASCRIG_COUNTED_FORMS(IsNan, (const IsNanConfig& config = DEFAULT_IS_NAN_CONFIG, class T, class U),
                     (const LocalTensor<U>& src), (detail::maths_arg(src)), false)

template <class T, class U>
void IsFinite(const LocalTensor<U>& dst, const LocalTensor<T>& src, uint32_t count) {
    detail::apply_maths(detail::Maths::IsFinite, {detail::maths_arg(dst)}, {detail::maths_arg(src)}, count);
}

template <const BitwiseNotConfig& config = DEFAULT_BITWISE_NOT_CONFIG, class T>
void BitwiseNot(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    detail::apply_maths(detail::Maths::BitwiseNot, {detail::maths_arg(dst)}, {detail::maths_arg(src)}, count);
}

template <const LogicalNotConfig& config = DEFAULT_LOGICAL_NOT_CONFIG, class T, class U>
void LogicalNot(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {
    detail::apply_maths(detail::Maths::LogicalNot, {detail::maths_arg(dst)}, {detail::maths_arg(src)}, count);
}

// The rest is the template's type parameters; Source names that of the sources.
#define ASCRIG_BINARY_LOGIC(Name, NAME, Source, ...)                                                       \
    template <const Name##Config& config = DEFAULT_##NAME##_CONFIG, __VA_ARGS__>                           \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1, \
              uint32_t count) {                                                                            \
        detail::apply_maths(detail::Maths::Name, {detail::maths_arg(dst)},                                 \
                            {detail::maths_arg(src0), detail::maths_arg(src1)}, count);                    \
    }

ASCRIG_BINARY_LOGIC(BitwiseAnd, BITWISE_AND, T, class T)
ASCRIG_BINARY_LOGIC(BitwiseOr, BITWISE_OR, T, class T)
ASCRIG_BINARY_LOGIC(BitwiseXor, BITWISE_XOR, T, class T)
ASCRIG_BINARY_LOGIC(LogicalAnd, LOGICAL_AND, U, class T, class U)
ASCRIG_BINARY_LOGIC(LogicalOr, LOGICAL_OR, U, class T, class U)
ASCRIG_BINARY_LOGIC(LogicalXor, LOGICAL_XOR, U, class T, class U)

#undef ASCRIG_BINARY_LOGIC

// Both are commutative, so the scalar always goes last.
#define ASCRIG_SCALAR_LOGIC(Name, NAME)                                                                         \
    template <const Name##Config& config = DEFAULT_##NAME##_CONFIG, class T, class U, class S>                  \
    void Name(const LocalTensor<T>& dst, const U& src0, const S& src1, uint32_t count) {                        \
        const detail::VectorAndScalar<U, S, config.scalarTensorIndex> sources(src0, src1);                      \
        const detail::MathsArg vector = detail::maths_arg(sources.vector);                                      \
        detail::apply_maths(detail::Maths::Name, {detail::maths_arg(dst)},                                      \
                            {vector, {sources.scalar.element, vector.type, true, sources.scalar.bits}}, count); \
    }

ASCRIG_SCALAR_LOGIC(LogicalAnds, LOGICAL_ANDS)
ASCRIG_SCALAR_LOGIC(LogicalOrs, LOGICAL_ORS)

#undef ASCRIG_SCALAR_LOGIC

template <class T, class U, class S, class V>
void Where(const LocalTensor<T>& dst, const U& src0, const S& src1, const LocalTensor<V>& condition, uint32_t count) {
    static_assert(std::is_same_v<PrimT<V>, bool>, "Where: condition must be a tensor of bool");
    detail::apply_maths(detail::Maths::Where, {detail::maths_arg(dst)},
                        {detail::maths_arg_as<T>(src0), detail::maths_arg_as<T>(src1), detail::maths_arg(condition)},
                        count);
}

}  // namespace AscendC
