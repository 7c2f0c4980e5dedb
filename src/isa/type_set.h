// Sets of element types, for tables that say what a chip supports.
#pragma once

#include <cstdint>
#include <string>

#include "ascrig/element_type.h"

namespace ascrig::isa {

class TypeSet {
public:
    constexpr TypeSet() = default;
    constexpr explicit TypeSet(ElementType type) : bits_(1U << static_cast<unsigned>(type)) {}

    constexpr TypeSet operator|(TypeSet other) const { return from_bits(bits_ | other.bits_); }
    constexpr TypeSet operator~() const { return from_bits(~bits_); }
    constexpr bool contains(ElementType type) const { return (bits_ & TypeSet(type).bits_) != 0; }
    constexpr bool empty() const { return bits_ == 0; }

    // "half, float"
    std::string names() const;

private:
    static constexpr TypeSet from_bits(uint32_t bits) {
        TypeSet set;
        set.bits_ = bits;
        return set;
    }

    uint32_t bits_ = 0;
};

inline constexpr TypeSet kNoType{};
inline constexpr TypeSet kAnyType = ~kNoType;
inline constexpr TypeSet kOpaque{ElementType::opaque};
inline constexpr TypeSet kBool{ElementType::boolean};
inline constexpr TypeSet kI4{ElementType::int4};
inline constexpr TypeSet kI8{ElementType::int8};
inline constexpr TypeSet kU8{ElementType::uint8};
inline constexpr TypeSet kI16{ElementType::int16};
inline constexpr TypeSet kU16{ElementType::uint16};
inline constexpr TypeSet kI32{ElementType::int32};
inline constexpr TypeSet kU32{ElementType::uint32};
inline constexpr TypeSet kI64{ElementType::int64};
inline constexpr TypeSet kU64{ElementType::uint64};
inline constexpr TypeSet kF16{ElementType::float16};
inline constexpr TypeSet kBF16{ElementType::bfloat16};
inline constexpr TypeSet kF32{ElementType::float32};
inline constexpr TypeSet kF64{ElementType::float64};
inline constexpr TypeSet kC32{ElementType::complex32};
inline constexpr TypeSet kC64{ElementType::complex64};
inline constexpr TypeSet kHiF8{ElementType::hifloat8};
inline constexpr TypeSet kOcpF8 = TypeSet{ElementType::float8_e4m3} | TypeSet{ElementType::float8_e5m2};
inline constexpr TypeSet kF8 = kHiF8 | kOcpF8 | TypeSet{ElementType::float8_e8m0};
inline constexpr TypeSet kF4 = TypeSet{ElementType::float4x2_e2m1} | TypeSet{ElementType::float4x2_e1m2};
inline constexpr TypeSet kInt8s = kI8 | kU8;
inline constexpr TypeSet kInt16s = kI16 | kU16;
inline constexpr TypeSet kInt32s = kI32 | kU32;
inline constexpr TypeSet kInt64s = kI64 | kU64;
inline constexpr TypeSet kIntegers = kInt8s | kInt16s | kInt32s | kInt64s;
inline constexpr TypeSet k16And32Bits = kInt16s | kF16 | kBF16 | kInt32s | kF32;

}  // namespace ascrig::isa
