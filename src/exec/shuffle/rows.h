// Permutations of 16-byte rows. The compiler's own vectors serve: every host has them, so nothing is dispatched.
#pragma once

#include <cstddef>
#include <utility>

namespace ascrig::exec {

inline constexpr size_t kRowBytes = 16;

template <class Word>
struct Rows {
    using Row [[gnu::vector_size(kRowBytes)]] = Word;
    static constexpr size_t kLength = kRowBytes / sizeof(Word);

    // The first (kHalf 0) or second half of a0 b0 a1 b1 ...
    template <size_t kHalf>
    static Row zip(Row a, Row b) {
        return [&]<size_t... kLane>(std::index_sequence<kLane...>) {
            return Row{(kLane % 2 == 0 ? a : b)[(kHalf * kLength + kLane) / 2]...};
        }
        (std::make_index_sequence<kLength>());
    }

    // The even (kParity 0) or odd elements of a, then those of b.
    template <size_t kParity>
    static Row unzip(Row a, Row b) {
        return [&]<size_t... kLane>(std::index_sequence<kLane...>) {
            return Row{(2 * kLane < kLength ? a : b)[(2 * kLane + kParity) % kLength]...};
        }
        (std::make_index_sequence<kLength>());
    }
};

}  // namespace ascrig::exec
