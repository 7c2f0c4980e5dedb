// The elements of a tensor in the host's memory, as numbers.
#pragma once

#include <cstring>

#include "ascrig/float16.h"
#include "tensor/tensor_type.h"

namespace ascrig::jobs {

// The plain types are those whose element is one number that C++ can compute with.
inline bool is_plain(ElementType type) {
    return type == ElementType::boolean || (type >= ElementType::int8 && type <= ElementType::float64);
}
inline bool is_real(ElementType type) { return type >= ElementType::float16 && type <= ElementType::float64; }

// Calls `action` with a value of the plain type. A bool is a byte.
template <class Action>
auto with_type(ElementType type, Action action) {
    switch (type) {
        case ElementType::float16: return action(Float16{});
        case ElementType::bfloat16: return action(BFloat16{});
        case ElementType::float32: return action(float{});
        case ElementType::float64: return action(double{});
        case ElementType::int8: return action(int8_t{});
        case ElementType::int16: return action(int16_t{});
        case ElementType::uint16: return action(uint16_t{});
        case ElementType::int32: return action(int32_t{});
        case ElementType::uint32: return action(uint32_t{});
        case ElementType::int64: return action(int64_t{});
        case ElementType::uint64: return action(uint64_t{});
        default: return action(uint8_t{});
    }
}

template <class Wide>
Wide load_element(const char* bytes, ElementType type, uint64_t index) {
    return with_type(type, [&](auto value) {
        std::memcpy(&value, bytes + index * sizeof value, sizeof value);
        return static_cast<Wide>(value);
    });
}

template <class Wide>
void store_element(char* bytes, ElementType type, uint64_t index, Wide wide) {
    with_type(type, [&](auto value) {
        value = static_cast<decltype(value)>(wide);
        std::memcpy(bytes + index * sizeof value, &value, sizeof value);
    });
}

// Where the element of that number lies along each axis.
inline tensor::Shape coordinates_of(uint64_t index, const tensor::Shape& shape) {
    tensor::Shape place = shape;
    for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) place[axis] = index % shape[axis];
    return place;
}

}  // namespace ascrig::jobs
