// How a kernel reads its tiling data and its tiling key, and says which cores it runs on.
#pragma once

#include "ascrig/launch_syntax.h"
#include "language.h"

enum KernelMetaType {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
    KERNEL_TYPE_MAX,
};

#define KERNEL_TASK_TYPE_DEFAULT(type) ASCRIG_FOR_DRIVER(__ascrig_task_type(type))
#define KERNEL_TASK_TYPE(key, type) ASCRIG_FOR_DRIVER(__ascrig_keyed_task_type(key, type))

// A source that tests it with #if needs it as a number, from the command line.
#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR (::ascrig::api::core_identity().tiling_key)
#endif
// An operator's kernel is compiled for one key at a time.
#ifdef __ASCRIG_PROJECT__
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#else
#define TILING_KEY_IS(key) (::ascrig::syntax::tiling_key_is(key))
#endif
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

// Unit tests often bring their own versions of the macros below.
#ifndef REGISTER_TILING_DEFAULT
#ifdef __ASCRIG_DRIVER__
#define REGISTER_TILING_DEFAULT(...) __ascrig_register_tiling(__VA_ARGS__)
#else
#define REGISTER_TILING_DEFAULT(...) using __ascrig_default_tiling [[maybe_unused]] = __VA_ARGS__
#endif
#endif

// These tell the vendor's build how much tiling data to expect. The kernel names its struct again to read it.
#define REGISTER_TILING_FOR_TILINGKEY(expression, ...) static_assert(true)
#define REGISTER_NONE_TILING static_assert(true)

#define __tiling_data_ptr__ const

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and the names of declarations.
#ifndef GET_TILING_DATA_WITH_STRUCT
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling) \
    Struct name;                                          \
    ::ascrig::syntax::read_tiling(&name, tiling, 0, sizeof name)
#endif

#ifndef GET_TILING_DATA
#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(__ascrig_default_tiling, name, tiling)
#endif

#ifndef GET_TILING_DATA_MEMBER
#define GET_TILING_DATA_MEMBER(Struct, member, name, tiling) \
    decltype(static_cast<Struct*>(nullptr)->member) name;    \
    ::ascrig::syntax::read_tiling(&name, tiling, __builtin_offsetof(Struct, member), sizeof name)
#endif

#ifndef GET_TILING_DATA_PTR_WITH_STRUCT
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, tiling) const Struct* name = (const Struct*)(tiling)
#endif

#define COPY_TILING_WITH_STRUCT(Struct, source, name)                                         \
    Struct name##_copy;                                                                       \
    __builtin_memcpy(&name##_copy, ::ascrig::syntax::address_of(source), sizeof name##_copy); \
    const Struct* name = &name##_copy

#define COPY_TILING_WITH_ARRAY(Element, count, source, name)                                 \
    Element name##_copy[count];                                                              \
    __builtin_memcpy(name##_copy, ::ascrig::syntax::address_of(source), sizeof name##_copy); \
    const Element(*name)[count] = &name##_copy
// NOLINTEND(bugprone-macro-parentheses)

namespace ascrig::syntax {

// Through the machine, so that tiling data that is too short is a finding.
inline void read_tiling(void* value, const void* tiling, uint64_t offset, uint32_t bytes) {
    auto* address = static_cast<std::byte*>(const_cast<void*>(tiling));
    const TensorRef data{address, address, TensorRef::kUnsized, 0, 0, Memory::gm, 0};
    api::load_scalar(data, offset, ElementType::opaque, bytes, value);
}

// The documents pass both a member and a pointer to it.
template <class T>
const void* address_of(const T& source) {
    if constexpr (std::is_pointer_v<T>) {
        return source;
    } else {
        return &source;
    }
}

}  // namespace ascrig::syntax
