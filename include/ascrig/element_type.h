// The types that a tensor's elements can have.
#pragma once

#include <cstdint>

namespace ascrig {

enum class ElementType : uint8_t {
    opaque,  // a user's struct: it can be copied, and nothing else
    boolean,
    int4,
    int8,
    uint8,
    int16,
    uint16,
    int32,
    uint32,
    int64,
    uint64,
    float16,
    bfloat16,
    float32,
    float64,
    hifloat8,
    float8_e4m3,
    float8_e5m2,
    float8_e8m0,
    float4x2_e2m1,
    float4x2_e1m2,
    complex32,
    complex64,
};

inline constexpr unsigned kElementTypeCount = static_cast<unsigned>(ElementType::complex64) + 1;

namespace detail {
inline constexpr uint8_t kElementBits[kElementTypeCount] = {8,  8,  4,  8, 8, 16, 16, 32, 32, 64, 64, 16,
                                                            16, 32, 64, 8, 8, 8,  8,  4,  4,  32, 64};
}  // namespace detail

constexpr unsigned bits_of(ElementType type) { return detail::kElementBits[static_cast<unsigned>(type)]; }

// The type as a kernel spells it, such as "half".
const char* name_of(ElementType type);

// Specialised beside each type that is not built into C++.
template <class T>
struct ElementTypeOf {
    static constexpr ElementType value = ElementType::opaque;
};
template <class T>
struct ElementTypeOf<const T> : ElementTypeOf<T> {};

#define ASCRIG_ELEMENT_TYPE(Type, name)                         \
    template <>                                                 \
    struct ElementTypeOf<Type> {                                \
        static constexpr ElementType value = ElementType::name; \
    }

ASCRIG_ELEMENT_TYPE(bool, boolean);
ASCRIG_ELEMENT_TYPE(char, int8);
ASCRIG_ELEMENT_TYPE(int8_t, int8);
ASCRIG_ELEMENT_TYPE(uint8_t, uint8);
ASCRIG_ELEMENT_TYPE(int16_t, int16);
ASCRIG_ELEMENT_TYPE(uint16_t, uint16);
ASCRIG_ELEMENT_TYPE(int32_t, int32);
ASCRIG_ELEMENT_TYPE(uint32_t, uint32);
ASCRIG_ELEMENT_TYPE(long, int64);
ASCRIG_ELEMENT_TYPE(unsigned long, uint64);
ASCRIG_ELEMENT_TYPE(long long, int64);
ASCRIG_ELEMENT_TYPE(unsigned long long, uint64);
ASCRIG_ELEMENT_TYPE(float, float32);
ASCRIG_ELEMENT_TYPE(double, float64);

template <class T>
inline constexpr ElementType kElementType = ElementTypeOf<T>::value;

// Bits that one element takes in a tensor.
template <class T>
inline constexpr uint64_t kElementBits = kElementType<T> == ElementType::opaque ? 8 * sizeof(T)
                                                                                : bits_of(kElementType<T>);

}  // namespace ascrig
