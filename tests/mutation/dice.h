// Seeded choices that are the same with every standard library, which those of <random>'s distributions are not.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace ascrig::mutation {

class Dice {
public:
    explicit Dice(uint64_t seed) : engine_(seed) {}

    uint32_t below(uint64_t limit) { return static_cast<uint32_t>(engine_() % limit); }
    uint32_t between(uint32_t least, uint32_t most) { return least + below(most - least + 1); }
    bool one_in(uint32_t chances) { return below(chances) == 0; }
    template <class T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }

private:
    std::mt19937_64 engine_;
};

}  // namespace ascrig::mutation
