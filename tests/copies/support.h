// What the tests of copies share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "support/kernels.h"
#include "support/rig.h"

namespace ascrig::test {

// 32 KB of UB.
template <class T>
AscendC::LocalTensor<T> local(uint32_t offset_bytes = 0) {
    return local<T>(offset_bytes, 32768 / sizeof(T));
}

// 1, 2, 3...
template <class T>
std::vector<T> counting(size_t count) {
    return ramp<T>(count, 1);
}

// The first `count` elements of a UB of zeros, after `load` has copied into it from a GM that counts from 1.
template <class T, class Load>
std::vector<T> loaded(const chip::Chip& chip, size_t count, const Load& load, const std::string& rules = "") {
    Rig rig(chip);
    T* source = rig.upload(counting<T>(8192));
    std::vector<T> result;
    const Outcome outcome = rig.run([&] {
        poke(local<T>(), std::vector<T>(count));
        load(local<T>(), global(source));
        result = peek<T>(local<T>(), count);
    });
    EXPECT_EQ(outcome.rules(), rules) << outcome.text();
    return result;
}

// A GM of `count` zeros, after `store` has copied into it from a UB that counts from 1.
template <class T, class Store>
std::vector<T> stored(const chip::Chip& chip, size_t count, const Store& store) {
    Rig rig(chip);
    T* destination = rig.upload(std::vector<T>(count));
    const Outcome outcome = rig.run([&] {
        poke(local<T>(), counting<T>(4096));
        store(global(destination), local<T>());
    });
    EXPECT_EQ(outcome.rules(), "") << outcome.text();
    return {destination, destination + count};
}

class Dice {
public:
    uint32_t operator()(uint32_t least, uint32_t most) { return least + engine_() % (most - least + 1); }

private:
    std::mt19937 engine_{2201};
};

}  // namespace ascrig::test
