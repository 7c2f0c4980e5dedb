#include "support/digest.h"

#include <fmt/core.h>

#include <cstdint>

namespace ascrig {

// FNV-1a, 128 bits wide.
std::string digest(std::string_view bytes) {
    constexpr __uint128_t kPrime = (__uint128_t{1} << 88) + 0x13b;
    __uint128_t hash = (__uint128_t{0x6c62272e07bb0142} << 64) + 0x62b821756295c58d;
    for (const unsigned char byte : bytes) hash = (hash ^ byte) * kPrime;
    return fmt::format("{:016x}{:016x}", static_cast<uint64_t>(hash >> 64), static_cast<uint64_t>(hash));
}

}  // namespace ascrig
