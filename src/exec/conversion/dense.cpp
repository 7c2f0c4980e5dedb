#include "exec/conversion/dense.h"

#include <cstring>

#include "exec/conversion/scalar.h"

namespace ascrig::exec {
namespace {

ElementType component_of(ElementType complex) {
    return complex == ElementType::complex32 ? ElementType::float16 : ElementType::float32;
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
    if (convert_with_simd(conversion, to, from, count)) return;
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
