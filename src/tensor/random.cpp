#include "tensor/random.h"

#include <algorithm>
#include <type_traits>

#include "ascrig/float16.h"

namespace ascrig::tensor {
namespace {

constexpr int64_t kLargestInteger = 100;

// SplitMix64. The standard library's distributions differ from one implementation to the next.
uint64_t next_bits(uint64_t& state) {
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

template <class T>
void fill_floats(void* destination, uint64_t count, uint64_t state) {
    std::generate_n(static_cast<T*>(destination), count,
                    [&] { return T(static_cast<double>(static_cast<int64_t>(next_bits(state))) * 0x1p-63); });
}

template <class T>
void fill_integers(void* destination, uint64_t count, uint64_t state, int64_t most = kLargestInteger) {
    const int64_t least = std::is_signed_v<T> ? -most : 0;
    std::generate_n(static_cast<T*>(destination), count, [&] {
        return static_cast<T>(least + static_cast<int64_t>((next_bits(state) >> 32) * (most - least + 1) >> 32));
    });
}

}  // namespace

uint64_t seed_of(std::string_view name, unsigned rank) {
    uint64_t seed = rank;
    for (const unsigned char letter : name) seed = next_bits(seed) + letter;
    return next_bits(seed);
}

void fill_random(const TensorType& type, uint64_t seed, void* destination) {
    constexpr int64_t kFiniteInEveryFloat8 = 0x3f;
    const uint64_t count = type.count();
    switch (type.element) {
        case ElementType::boolean: return fill_integers<uint8_t>(destination, count, seed, 1);
        case ElementType::int8: return fill_integers<int8_t>(destination, count, seed);
        case ElementType::uint8: return fill_integers<uint8_t>(destination, count, seed);
        case ElementType::int16: return fill_integers<int16_t>(destination, count, seed);
        case ElementType::uint16: return fill_integers<uint16_t>(destination, count, seed);
        case ElementType::int32: return fill_integers<int32_t>(destination, count, seed);
        case ElementType::uint32: return fill_integers<uint32_t>(destination, count, seed);
        case ElementType::int64: return fill_integers<int64_t>(destination, count, seed);
        case ElementType::uint64: return fill_integers<uint64_t>(destination, count, seed);
        case ElementType::float16: return fill_floats<Float16>(destination, count, seed);
        case ElementType::bfloat16: return fill_floats<BFloat16>(destination, count, seed);
        case ElementType::float32: return fill_floats<float>(destination, count, seed);
        case ElementType::float64: return fill_floats<double>(destination, count, seed);
        case ElementType::complex32: return fill_floats<Float16>(destination, 2 * count, seed);
        case ElementType::complex64: return fill_floats<float>(destination, 2 * count, seed);
        default:
            return fill_integers<uint8_t>(destination, type.bytes(), seed,
                                          bits_of(type.element) < 8 ? UINT8_MAX : kFiniteInEveryFloat8);
    }
}

}  // namespace ascrig::tensor
