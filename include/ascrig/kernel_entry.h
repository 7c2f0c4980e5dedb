// How `ascrig launch` calls a kernel whose signature it learns only at run time. Programs do not name it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

#include "ascrig/element_type.h"

namespace ascrig::entry {

// A number, or an array of numbers, at some place in a value.
struct Field {
    uint64_t offset;
    uint64_t count;
    ElementType element;  // opaque if it is anything else
};

struct Value {
    uint64_t bytes;
    void (*construct)(void* place);
    bool is_pointer;
    ElementType element;  // of a pointer: what it points to
};

struct Entry {
    const char* kernel;
    size_t parameter_count;
    const char* const* names;
    const Value* parameters;
    void (*call)(void* const* arguments);  // each points to a parameter's value
    Value tiling;
    const Field* fields;                // in the order in which the command line names them
    uint64_t reserved_workspace_bytes;  // what the kernel skips to reach its own workspace
};

// The name of the `const Entry` that a launch's library exports.
inline constexpr const char* kSymbol = "ascrig_kernel_entry";

template <class T>
constexpr ElementType element_of() {
    if constexpr (std::is_enum_v<T>) {
        return kElementType<std::underlying_type_t<T>>;
    } else {
        return kElementType<std::remove_cv_t<T>>;
    }
}

template <class T>
constexpr Field field_at(uint64_t offset) {
    using Element = std::remove_all_extents_t<T>;
    return {offset, sizeof(T) / sizeof(Element), element_of<Element>()};
}

template <class T>
constexpr Value value_of() {
    const auto construct = [](void* place) {
        if constexpr (std::is_default_constructible_v<T>) new (place) T();
    };
    return {sizeof(T), construct, std::is_pointer_v<T>, element_of<std::remove_pointer_t<T>>()};
}

template <size_t kIndex, class First, class... Rest>
struct Nth : Nth<kIndex - 1, Rest...> {};
template <class First, class... Rest>
struct Nth<0, First, Rest...> {
    using Type = First;
};

template <class... Parameters>
struct Signature {
    static constexpr size_t kCount = sizeof...(Parameters);
    static constexpr Value kParameters[] = {value_of<Parameters>()..., {}};

    // A struct passed by value or through a pointer.
    template <size_t kIndex>
    using Struct = std::remove_cv_t<std::remove_pointer_t<typename Nth<kIndex, Parameters..., void>::Type>>;

    template <auto kKernel>
    static void call(void* const* arguments) {
        call_with(kKernel, arguments, std::index_sequence_for<Parameters...>{});
    }

    template <class Kernel, size_t... kIndex>
    static void call_with(Kernel kernel, [[maybe_unused]] void* const* arguments, std::index_sequence<kIndex...>) {
        kernel(*static_cast<Parameters*>(arguments[kIndex])...);
    }
};

template <class... Parameters>
Signature<std::decay_t<Parameters>...> signature_of(void (*kernel)(Parameters...));

}  // namespace ascrig::entry
