#include "exec/conversion/dense.h"

#include <algorithm>
#include <cstring>

#include "exec/conversion/scalar.h"

namespace ascrig::exec {
namespace {

ElementType component_of(ElementType complex) {
    return complex == ElementType::complex32 ? ElementType::float16 : ElementType::float32;
}

// A source of 4 or 8 bits has few values, so each is converted only once.
template <class Result>
void convert_by_table(const isa::Conversion& conversion, std::byte* to, const std::byte* from, uint64_t count) {
    const unsigned width = bits_of(conversion.from);
    Result table[UINT8_MAX + 1];
    for (unsigned bits = 0; bits < 1U << width; ++bits) table[bits] = convert_value(conversion, bits);
    for (uint64_t lane = 0; lane < count; ++lane) {
        const unsigned bit = lane * width % 8;
        reinterpret_cast<Result*>(to)[lane] =
            table[static_cast<unsigned>(from[lane * width / 8]) >> bit & ((1U << width) - 1)];
    }
}

// By way of int8_t. `count` is even.
void saturate_to_int4(isa::Conversion conversion, std::byte* to, const std::byte* from, uint64_t count) {
    conversion.to = ElementType::int8;
    int8_t bytes[256];
    const auto nibble = [&](uint64_t lane) { return std::clamp<int>(bytes[lane], -8, 7) & 0xf; };
    for (uint64_t done = 0; done < count; done += std::size(bytes)) {
        const uint64_t chunk = std::min<uint64_t>(std::size(bytes), count - done);
        convert_dense(conversion, reinterpret_cast<std::byte*>(bytes), from + done * bits_of(conversion.from) / 8,
                      chunk);
        for (uint64_t lane = 0; lane < chunk; lane += 2) {
            to[(done + lane) / 2] = static_cast<std::byte>(nibble(lane) | nibble(lane + 1) << 4);
        }
    }
}

// For common pairs that cannot go through float. Returns false if the conversion is none of them.
bool convert_with_shortcut(const isa::Conversion& conversion, std::byte* to, const std::byte* from, uint64_t count) {
    using enum ElementType;
    const unsigned from_bits = bits_of(conversion.from);
    const bool table_pays = from_bits <= 8 && count > 1U << from_bits;
    if (table_pays && bits_of(conversion.to) == 16) {
        convert_by_table<uint16_t>(conversion, to, from, count);
    } else if (table_pays && bits_of(conversion.to) == 32) {
        convert_by_table<uint32_t>(conversion, to, from, count);
    } else if (conversion.to == int4 && conversion.saturates && count % 2 == 0) {
        saturate_to_int4(conversion, to, from, count);
    } else if (conversion.from == int32 && conversion.to == int64) {
        std::copy_n(reinterpret_cast<const int32_t*>(from), count, reinterpret_cast<int64_t*>(to));
    } else if (conversion.from == int64 && conversion.to == int32 && conversion.saturates) {
        const auto* const in = reinterpret_cast<const int64_t*>(from);
        std::transform(in, in + count, reinterpret_cast<int32_t*>(to), [](int64_t value) {
            return static_cast<int32_t>(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX));
        });
    } else {
        return false;
    }
    return true;
}

}  // namespace

uint64_t load_bits(const std::byte* base, int64_t bit, unsigned width) {
    if (width < 8) return static_cast<uint64_t>(base[bit >> 3]) >> (bit & 4) & 0xf;
    uint64_t value = 0;
    std::memcpy(&value, base + (bit >> 3), width / 8);
    return value;
}

void store_bits(std::byte* base, int64_t bit, unsigned width, uint64_t value) {
    std::byte* const at = base + (bit >> 3);
    if (width < 8) {
        *at = (*at & ~(std::byte{0xf} << (bit & 4))) | static_cast<std::byte>(value << (bit & 4));
    } else {
        std::memcpy(at, &value, width / 8);
    }
}

void convert_dense(const isa::Conversion& conversion, std::byte* to, const std::byte* from, uint64_t count) {
    if (convert_with_simd(conversion, to, from, count) || convert_with_shortcut(conversion, to, from, count)) return;
    if ((isa::kC32 | isa::kC64).contains(conversion.from)) {
        isa::Conversion components = conversion;
        components.from = component_of(conversion.from);
        components.to = component_of(conversion.to);
        return convert_dense(components, to, from, 2 * count);
    }
    const unsigned from_bits = bits_of(conversion.from);
    const unsigned to_bits = bits_of(conversion.to);
    for (int64_t lane = 0; lane < static_cast<int64_t>(count); ++lane) {
        store_bits(to, lane * to_bits, to_bits,
                   convert_value(conversion, load_bits(from, lane * from_bits, from_bits)));
    }
}

}  // namespace ascrig::exec
