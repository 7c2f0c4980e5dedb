// The bodies of the printing and asserting APIs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "ascrig/element_type.h"
#include "ascrig/tensor_ref.h"

namespace ascrig::api {

// An argument of printf that knows its type, as the device's do: a conversion of the wrong width still prints it.
struct PrintArgument {
    enum class Kind : uint8_t { none, integer, real, pointer };

    Kind kind;
    uint64_t bits;  // an integer widened by its own signedness, a double, or an address
};
using PrintArguments = std::initializer_list<PrintArgument>;

// What the printf macro passes in place of an empty list.
enum class NoArguments {};

// What C's printf should be given for a value: the classes among the element types become built-in ones.
template <class T>
auto promoted(const T& value) {
    if constexpr (std::is_empty_v<T> && std::is_convertible_v<T, int64_t>) {
        return static_cast<int64_t>(value);  // block_idx and its kin
    } else if constexpr (!std::is_class_v<T> || kElementType<T> == ElementType::opaque) {
        return value;
    } else if constexpr (kElementType<T> == ElementType::int4) {
        return static_cast<int>(value);
    } else {
        return static_cast<float>(value);
    }
}

template <class T>
PrintArgument print_argument([[maybe_unused]] T value) {
    using Kind = PrintArgument::Kind;
    if constexpr (std::is_enum_v<T> && !std::is_same_v<T, NoArguments>) {
        return print_argument(static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (std::is_integral_v<T>) {
        return {Kind::integer, static_cast<uint64_t>(value)};
    } else if constexpr (std::is_floating_point_v<T>) {
        return {Kind::real, __builtin_bit_cast(uint64_t, static_cast<double>(value))};
    } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
        return {Kind::pointer, reinterpret_cast<uintptr_t>(value)};
    } else {
        return {Kind::none, 0};
    }
}

// `names_core` puts "[AIV Block 0/8] " first. Both return the length of the text.
int print_on_core(bool names_core, const char* format, PrintArguments arguments);
int print_on_host(const char* format, ...);

// On a core it stops the launch; elsewhere it aborts, as C's assert does.
[[noreturn]] void fail_assertion(const char* condition, const char* file, int line, const char* format,
                                 PrintArguments arguments);
[[noreturn]] void trap();

// Without a `shape`, the values are printed as one list.
void dump_tensor(const char* api_name, const TensorRef& tensor, ElementType type, uint32_t label, uint32_t count,
                 const uint32_t* shape = nullptr, uint32_t rank = 0);

// With Memory::none, the address says which memory is meant.
void dump_register(const std::byte* values, ElementType type, uint32_t label, uint32_t count);
void dump_memory(Memory memory, const void* address, ElementType type, uint32_t label, uint32_t count);

void print_time_stamp(uint32_t label);

}  // namespace ascrig::api
