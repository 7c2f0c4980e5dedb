// Tensors at fixed places of UB, and seeded data for them.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <vector>

#include "kernel_operator.h"
#include "support/rig.h"

namespace ascrig::test {

inline constexpr uint32_t kSlotBytes = 32 * 1024;

// One of six places that do not overlap.
template <class T>
AscendC::LocalTensor<T> slot(uint32_t index, uint32_t count = kSlotBytes / sizeof(T)) {
    return {AscendC::TPosition::VECCALC, index * kSlotBytes, count};
}

template <class T>
AscendC::LocalTensor<T> slot(uint32_t index, const std::vector<T>& values) {
    const AscendC::LocalTensor<T> tensor = slot<T>(index);
    poke(tensor, values);
    return tensor;
}

template <class T>
std::vector<T> counting(size_t count, int first = 0) {
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(first++);
    return values;
}

class Dice {
public:
    uint32_t between(uint32_t least, uint32_t most) { return least + engine_() % (most - least + 1); }
    uint64_t bits() { return engine_(); }

    template <class T>
    std::vector<T> words(size_t count) {
        std::vector<T> values(count);
        for (T& value : values) value = static_cast<T>(engine_());
        return values;
    }

private:
    std::mt19937_64 engine_{7};
};

inline bool has_bit(const uint64_t* words, uint32_t index) { return (words[index / 64] >> (index % 64) & 1) != 0; }

inline void run_clean(const chip::Chip& chip, const std::function<void()>& kernel) {
    const Outcome outcome = Rig(chip).run(kernel);
    EXPECT_EQ(outcome.text(), "") << chip.soc_name;
}

inline void run_clean_on_both(const std::function<void()>& kernel) {
    run_clean(ascend_910b(), kernel);
    run_clean(ascend_950(), kernel);
}

// A kernel with one fault, its rule, and words that the message must hold.
struct Fault {
    const chip::Chip& chip;
    const char* rule;
    const char* words;
    void (*kernel)();
};

inline void expect_faults(std::initializer_list<Fault> faults) {
    for (const Fault& fault : faults) {
        const Outcome outcome = Rig(fault.chip).run(fault.kernel);
        EXPECT_EQ(outcome.rules(), fault.rule) << fault.words;
        EXPECT_NE(outcome.text().find(fault.words), std::string::npos) << outcome.text() << "lacks: " << fault.words;
    }
}

}  // namespace ascrig::test
