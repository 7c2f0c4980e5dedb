// What the tests of the cube's loads share: memories as plain elements, and the layouts as the documents give them.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "support/kernels.h"
#include "support/rig.h"

namespace ascrig::test {

using AscendC::TPosition;
using Bytes = std::vector<uint8_t>;

inline constexpr uint32_t kImageBytes = 32768;

// The first kImageBytes of a memory.
template <class T>
AscendC::LocalTensor<T> in(TPosition position) {
    return {position, 0, static_cast<uint32_t>(kImageBytes * 8 / kElementBits<T>)};
}

class Dice {
public:
    uint32_t operator()(uint32_t least, uint32_t most) { return least + engine_() % (most - least + 1); }

    Bytes bytes() {
        Bytes result(kImageBytes);
        for (uint8_t& byte : result) byte = engine_();
        return result;
    }

private:
    std::mt19937 engine_{3510};
};

inline uint32_t element_at(const Bytes& bytes, unsigned bits, size_t index) {
    if (bits == 4) return bytes.at(index / 2) >> index % 2 * 4 & 0xf;
    uint32_t value = 0;
    for (unsigned byte = 0; byte < bits / 8; ++byte) value |= uint32_t{bytes.at(index * bits / 8 + byte)} << 8 * byte;
    return value;
}

inline void set_element(Bytes& bytes, unsigned bits, size_t index, uint32_t value) {
    if (bits == 4) bytes.at(index / 2) = (bytes.at(index / 2) & 0xf0 >> index % 2 * 4) | (value & 0xf) << index % 2 * 4;
    for (unsigned byte = 0; byte < bits / 8; ++byte) bytes.at(index * bits / 8 + byte) = value >> 8 * byte;
}

// A matrix in fractals of 16 rows by 32 bytes, with steps in fractals.
struct Fractals {
    unsigned bits;
    size_t row_step;
    size_t column_step;

    size_t operator()(size_t row, size_t column) const {
        const size_t width = 256 / bits;
        return ((row / 16 * row_step + column / width * column_step) * 16 + row % 16) * width + column % width;
    }
};

inline Outcome run_on_cube(Rig& rig, const std::function<void()>& kernel) {
    return rig.run(1, kernel, KernelKind::cube);
}

// Runs `load` with `source` in L1 and `before` in the target, and returns the target.
inline Bytes loaded(Rig& rig, const Bytes& source, TPosition target, const Bytes& before,
                    const std::function<void()>& load) {
    Bytes result;
    const Outcome outcome = run_on_cube(rig, [&] {
        poke(in<uint8_t>(TPosition::A1), source);
        poke(AscendC::LocalTensor<uint8_t>(target, 0, before.size()), before);
        load();
        result = peek<uint8_t>(AscendC::LocalTensor<uint8_t>(target, 0, before.size()), before.size());
    });
    EXPECT_EQ(outcome.rules(), "") << outcome.text();
    return result;
}

}  // namespace ascrig::test
