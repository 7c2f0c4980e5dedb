// What a generated aclnn pair calls. Programs do not name it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

struct aclOpExecutor;
struct aclTensor;
struct aclScalar;
struct aclIntArray;
struct aclFloatArray;
struct aclBoolArray;
struct aclTensorList;
struct aclScalarList;

namespace ascrig::aclnn {

// An input, an output or an attribute, in whichever form the caller has it.
struct Argument {
    enum class Kind : uint8_t { absent, tensor, tensors, scalar, scalars, integers, reals, booleans, text, number };

    Argument() = default;
    Argument(std::nullptr_t) {}
    Argument(const aclTensor* value) : Argument(Kind::tensor, value) {}
    Argument(const aclTensorList* value) : Argument(Kind::tensors, value) {}
    Argument(const aclScalar* value) : Argument(Kind::scalar, value) {}
    Argument(const aclScalarList* value) : Argument(Kind::scalars, value) {}
    Argument(const aclIntArray* value) : Argument(Kind::integers, value) {}
    Argument(const aclFloatArray* value) : Argument(Kind::reals, value) {}
    Argument(const aclBoolArray* value) : Argument(Kind::booleans, value) {}
    Argument(const char* value) : Argument(Kind::text, value) {}
    template <class Text, class = decltype(static_cast<const Text*>(nullptr)->c_str())>
    Argument(const Text& value) : Argument(value.c_str()) {}
    template <class T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
    Argument(T value) : kind(Kind::number), number(static_cast<long double>(value)) {}
    Argument(Kind its_kind, const void* value) : kind(value == nullptr ? Kind::absent : its_kind), pointer(value) {}

    Kind kind = Kind::absent;
    const void* pointer = nullptr;
    long double number = 0;
};

template <class List, class... Values>
List arguments_of(const Values&... values) {
    return List{Argument(values)...};
}

using Arguments = std::initializer_list<Argument>;

// The pair's first function. `type` must be a literal of the caller's library, which is found by it.
int32_t prepare(const char* function, const char* type, Arguments inputs, Arguments attributes, Arguments outputs,
                uint64_t* workspace_bytes, aclOpExecutor** executor);

// The second.
int32_t run(const char* function, void* workspace, uint64_t workspace_bytes, aclOpExecutor* executor, void* stream);

// A package that is linked into the program hands over its kernels, before main.
bool register_kernels(const unsigned char* bundle, size_t bytes);

}  // namespace ascrig::aclnn
