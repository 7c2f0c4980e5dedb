// Ranges of bits in arrays of words.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace ascrig::check {

// Calls visit(word_index, mask) for each word that holds some of the bits [begin, end), until it returns true.
template <class Visit>
bool any_word(uint64_t begin, uint64_t end, Visit&& visit) {
    if (begin >= end) return false;
    const uint64_t last = (end - 1) / 64;
    uint64_t mask = ~uint64_t{0} << begin % 64;
    for (uint64_t word = begin / 64; word < last; ++word, mask = ~uint64_t{0}) {
        if (visit(word, mask)) return true;
    }
    return visit(last, mask & ~uint64_t{0} >> (63 - (end - 1) % 64));
}

inline void set_bits(uint64_t* words, uint64_t begin, uint64_t end, bool value) {
    any_word(begin, end, [&](uint64_t word, uint64_t mask) {
        words[word] = value ? words[word] | mask : words[word] & ~mask;
        return false;
    });
}

// The first of the bits [begin, end) that equals `value`, or `end`.
inline uint64_t find_bit(const uint64_t* words, uint64_t begin, uint64_t end, bool value) {
    uint64_t found = end;
    any_word(begin, end, [&](uint64_t word, uint64_t mask) {
        const uint64_t matches = (value ? words[word] : ~words[word]) & mask;
        if (matches != 0) found = word * 64 + std::countr_zero(matches);
        return matches != 0;
    });
    return found;
}

}  // namespace ascrig::check
