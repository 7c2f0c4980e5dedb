// The overloads that the library's element-wise functions share: with and without a scratch, and with and without a
// count.
#pragma once

#include <cstdint>

#include "adv_api/maths/configs.h"
#include "ascrig/api/maths.h"
#include "basic_api/elementwise/arguments.h"

namespace AscendC::detail {

using ascrig::api::apply_maths;
using ascrig::api::Maths;
using ascrig::api::MathsArg;

template <class T>
MathsArg maths_arg(const LocalTensor<T>& tensor) {
    return {&tensor.ref(), ascrig::kElementType<PrimT<T>>, false, 0};
}

// A tensor of T, or a value that becomes one T.
template <class T, class Source>
MathsArg maths_arg_as(const Source& source) {
    if constexpr (kIsTensor<Source>) {
        static_assert(std::is_same_v<typename Source::PrimType, PrimT<T>>, "the operands must have one element type");
        return maths_arg(source);
    } else {
        return {nullptr, ascrig::kElementType<PrimT<T>>, true, scalar_bits(static_cast<PrimT<T>>(source))};
    }
}

}  // namespace AscendC::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists of parameters
#define ASCRIG_LIST(...) __VA_ARGS__

// HEAD is the template's parameters, PARAMETERS those between dst and the scratch, and SOURCES what they become. All
// three are in parentheses. REUSES is isReuseSource, where there is one.
#define ASCRIG_COUNTED_FORMS(Name, HEAD, PARAMETERS, SOURCES, REUSES)                                         \
    template <ASCRIG_LIST HEAD>                                                                               \
    void Name(const LocalTensor<T>& dst, ASCRIG_LIST PARAMETERS, const LocalTensor<uint8_t>& sharedTmpBuffer, \
              uint32_t count) {                                                                               \
        detail::apply_maths(detail::Maths::Name, {detail::maths_arg(dst)}, {ASCRIG_LIST SOURCES}, count,      \
                            {&sharedTmpBuffer.ref(), REUSES});                                                \
    }                                                                                                         \
    template <ASCRIG_LIST HEAD>                                                                               \
    void Name(const LocalTensor<T>& dst, ASCRIG_LIST PARAMETERS, uint32_t count) {                            \
        detail::apply_maths(detail::Maths::Name, {detail::maths_arg(dst)}, {ASCRIG_LIST SOURCES}, count,      \
                            {nullptr, REUSES});                                                               \
    }

// Those two, and two that take their count from the tensor WHOLE.
#define ASCRIG_ALL_FORMS(Name, HEAD, PARAMETERS, SOURCES, WHOLE)                                                     \
    ASCRIG_COUNTED_FORMS(Name, HEAD, PARAMETERS, SOURCES, isReuseSource)                                             \
    template <ASCRIG_LIST HEAD>                                                                                      \
    void Name(const LocalTensor<T>& dst, ASCRIG_LIST PARAMETERS, const LocalTensor<uint8_t>& sharedTmpBuffer) {      \
        detail::apply_maths(detail::Maths::Name, {detail::maths_arg(dst)}, {ASCRIG_LIST SOURCES}, (WHOLE).GetSize(), \
                            {&sharedTmpBuffer.ref(), isReuseSource});                                                \
    }                                                                                                                \
    template <ASCRIG_LIST HEAD>                                                                                      \
    void Name(const LocalTensor<T>& dst, ASCRIG_LIST PARAMETERS) {                                                   \
        detail::apply_maths(detail::Maths::Name, {detail::maths_arg(dst)}, {ASCRIG_LIST SOURCES}, (WHOLE).GetSize(), \
                            {nullptr, isReuseSource});                                                               \
    }

#define ASCRIG_PLAIN_HEAD (class T, bool isReuseSource = false)
#define ASCRIG_CONFIGURED_HEAD(Name, config_default) \
    (class T, bool isReuseSource = false, const Name##Config& config = config_default)

#define ASCRIG_ONE_SOURCE(Name, HEAD) \
    ASCRIG_ALL_FORMS(Name, HEAD, (const LocalTensor<T>& src), (detail::maths_arg(src)), src)
#define ASCRIG_ONE_COUNTED_SOURCE(Name, HEAD, REUSES) \
    ASCRIG_COUNTED_FORMS(Name, HEAD, (const LocalTensor<T>& src), (detail::maths_arg(src)), REUSES)
#define ASCRIG_TWO_SOURCES(Name, HEAD)                                                     \
    ASCRIG_ALL_FORMS(Name, HEAD, (const LocalTensor<T>& src0, const LocalTensor<T>& src1), \
                     (detail::maths_arg(src0), detail::maths_arg(src1)), src0)
// NOLINTEND(bugprone-macro-parentheses)
