// Arithmetic on sets of a register's bytes. A `width` is the bytes of an element: 1, 2, 4 or 8.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "ascrig/registers.h"

namespace ascrig::reg {

template <class Function>
constexpr Bits make_bits(Function word_at) {
    return {{word_at(0), word_at(1), word_at(2), word_at(3)}};
}

constexpr Bits operator&(const Bits& a, const Bits& b) {
    return make_bits([&](unsigned word) { return a.words[word] & b.words[word]; });
}
constexpr Bits operator|(const Bits& a, const Bits& b) {
    return make_bits([&](unsigned word) { return a.words[word] | b.words[word]; });
}
constexpr Bits operator^(const Bits& a, const Bits& b) {
    return make_bits([&](unsigned word) { return a.words[word] ^ b.words[word]; });
}
constexpr Bits operator~(const Bits& a) {
    return make_bits([&](unsigned word) { return ~a.words[word]; });
}

inline constexpr Bits kEveryByte = ~Bits{};

constexpr bool any(const Bits& bits) { return (bits.words[0] | bits.words[1] | bits.words[2] | bits.words[3]) != 0; }
constexpr bool has(const Bits& bits, unsigned byte) { return (bits.words[byte / 64] >> byte % 64 & 1) != 0; }
constexpr void add(Bits& bits, unsigned byte) { bits.words[byte / 64] |= uint64_t{1} << byte % 64; }

constexpr Bits first_bytes(unsigned count) {
    return make_bits([&](unsigned word) {
        const unsigned own = count - std::min(count, 64 * word);
        return own >= 64 ? ~uint64_t{0} : (uint64_t{1} << own) - 1;
    });
}

// The bits of bytes [first, first + count), which lie in one word, as a number.
constexpr uint64_t field(const Bits& bits, unsigned first, unsigned count) {
    return bits.words[first / 64] >> first % 64 & ~uint64_t{0} >> (64 - count);
}
constexpr void add_field(Bits& bits, unsigned first, uint64_t value) { bits.words[first / 64] |= value << first % 64; }

// One past the last byte of the set.
constexpr unsigned end_of(const Bits& bits) {
    for (unsigned word = Bits::kWords; word-- > 0;) {
        if (bits.words[word] != 0) return 64 * word + std::bit_width(bits.words[word]);
    }
    return 0;
}

// The first byte of each element.
constexpr Bits leaders(unsigned width) {
    constexpr uint64_t kWords[] = {~uint64_t{0}, 0x5555555555555555, 0x1111111111111111, 0x0101010101010101};
    return make_bits([&](unsigned /*word*/) { return kWords[std::countr_zero(width)]; });
}

// Every byte of the elements whose first byte is in the set.
constexpr Bits filled(const Bits& bits, unsigned width) {
    const Bits first = bits & leaders(width);
    return make_bits([&](unsigned word) { return first.words[word] * ((1U << width) - 1); });
}

// Every byte of the elements that have any in the set.
constexpr Bits touched(Bits bits, unsigned width) {
    for (unsigned step = 1; step < width; step *= 2) {
        bits = make_bits([&](unsigned word) { return bits.words[word] | bits.words[word] >> step; });
    }
    return filled(bits, width);
}

// The low or high half of the bits, with a zero after each.
constexpr Bits unpacked(const Bits& bits, bool high) {
    return make_bits([&](unsigned word) {
        uint64_t value = field(bits, (high ? kBytes / 2 : 0) + 32 * word, 32);
        value = (value | value << 16) & 0x0000ffff0000ffff;
        value = (value | value << 8) & 0x00ff00ff00ff00ff;
        value = (value | value << 4) & 0x0f0f0f0f0f0f0f0f;
        value = (value | value << 2) & 0x3333333333333333;
        return (value | value << 1) & 0x5555555555555555;
    });
}

// The even bits, in the low or high half.
constexpr Bits packed(const Bits& bits, bool high) {
    Bits result{};
    for (unsigned word = 0; word < Bits::kWords; ++word) {
        uint64_t value = bits.words[word] & 0x5555555555555555;
        value = (value | value >> 1) & 0x3333333333333333;
        value = (value | value >> 2) & 0x0f0f0f0f0f0f0f0f;
        value = (value | value >> 4) & 0x00ff00ff00ff00ff;
        value = (value | value >> 8) & 0x0000ffff0000ffff;
        add_field(result, (high ? kBytes / 2 : 0) + 32 * word, (value | value >> 16) & 0xffffffff);
    }
    return result;
}

// From one bit for each element to its first byte, and back.
constexpr Bits to_leaders(Bits bits, unsigned width) {
    for (; width > 1; width /= 2) bits = unpacked(bits, false);
    return bits;
}
constexpr Bits from_leaders(Bits bits, unsigned width) {
    for (; width > 1; width /= 2) bits = packed(bits, false);
    return bits;
}

// The first byte from `from` on that is in the set; kBytes if there is none.
constexpr unsigned next_in(const Bits& bits, unsigned from) {
    for (; from < kBytes; from = (from | 63) + 1) {
        if (const uint64_t rest = bits.words[from / 64] >> from % 64; rest != 0) return from + std::countr_zero(rest);
    }
    return kBytes;
}

// Calls visit(begin, end) for each stretch of the set.
template <class Visit>
void for_each_stretch(const Bits& bits, Visit&& visit) {
    for (unsigned begin = next_in(bits, 0); begin < kBytes;) {
        const unsigned end = next_in(~bits, begin);
        visit(begin, end);
        begin = next_in(bits, end);
    }
}

}  // namespace ascrig::reg
