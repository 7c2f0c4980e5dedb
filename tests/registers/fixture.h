// Runs operations on registers on every SIMD target, of which only some have shortcuts, and compares their elements.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "basic_api/registers.h"
#include "support/kernels.h"
#include "support/rig.h"
#include "support/simd.h"

namespace ascrig::test {

using namespace AscendC::Reg;
using AscendC::CMPMODE;
using AscendC::RoundMode;

template <class T>
using Pair = RegTensor<T, RegTraitNumTwo>;
template <class R>
using Element = typename R::ActualT;
template <class R>
constexpr unsigned kLanes = R::REG_NUM * 256 / sizeof(Element<R>);
template <class R>
using Lanes = std::array<Element<R>, kLanes<R>>;

// These two know the documented layout of a pair, and nothing of the library.
template <class R>
R to_register(const Lanes<R>& lanes) {
    constexpr unsigned kPart = sizeof lanes[0] / R::REG_NUM;
    R result;
    for (unsigned piece = 0; piece < kLanes<R> * R::REG_NUM; ++piece) {
        reg::Register& part = result.reg[piece % R::REG_NUM];
        std::memcpy(part.bytes + piece / R::REG_NUM * kPart, reinterpret_cast<const char*>(&lanes) + piece * kPart,
                    kPart);
        part.trace.stamp = 0;
    }
    return result;
}

template <class R>
Lanes<R> lanes_of(const R& source) {
    constexpr unsigned kPart = sizeof(Element<R>) / R::REG_NUM;
    Lanes<R> lanes;
    for (unsigned piece = 0; piece < kLanes<R> * R::REG_NUM; ++piece) {
        std::memcpy(reinterpret_cast<char*>(&lanes) + piece * kPart,
                    source.reg[piece % R::REG_NUM].bytes + piece / R::REG_NUM * kPart, kPart);
    }
    return lanes;
}

inline bool bit(const MaskReg& mask, unsigned index) { return (mask.bits.words[index / 64] >> index % 64 & 1) != 0; }

template <class R>
bool is_active(const MaskReg& mask, unsigned lane) {
    return bit(mask, lane * 256 / kLanes<R>);
}

// Elements as numbers, to be compared exactly.
using Numbers = std::function<long double(unsigned lane)>;

inline void expect_numbers(const char* what, unsigned count, const Numbers& actual, const Numbers& expected,
                           double tolerance = 0) {
    for (unsigned lane = 0; lane < count; ++lane) {
        const long double wanted = expected(lane);
        if (actual(lane) == wanted || std::abs(actual(lane) - wanted) <= tolerance * std::abs(wanted)) continue;
        ADD_FAILURE() << what << ", element " << lane << ": " << actual(lane) << " instead of " << wanted;
        return;
    }
}

template <class T>
long double number(T value) {
    if constexpr (std::is_arithmetic_v<T>)
        return value;
    else
        return static_cast<float>(value);
}

template <class R>
Numbers numbers_of(const R& source) {
    return [lanes = lanes_of(source)](unsigned lane) { return number(lanes.at(lane)); };
}

template <class R>
void expect_lanes(const char* what, const R& actual, const Numbers& expected, double tolerance = 0) {
    expect_numbers(what, kLanes<R>, numbers_of(actual), expected, tolerance);
}

inline void expect_bits(const char* what, const MaskReg& mask, const Numbers& expected) {
    expect_numbers(
        what, 256, [&](unsigned index) { return bit(mask, index); }, expected);
}

class Registers : public SimdTest {
protected:
    // Runs the body with every element active, with the first few, and with random ones.
    void run(const std::function<void()>& body) {
        Rig rig(ascend_950());
        const Outcome outcome = rig.run([&] {
            ub = reinterpret_cast<uint8_t*>(local<uint8_t>(0, kUbBytes).GetPhyAddr());
            AscendC::SetVectorMask<half>(0x00ff00000000f00f, 0x8000000000000005);
            __VEC_SCOPE__ {
                for (int round = 0; round < 4; ++round) {
                    SCOPED_TRACE(round);
                    std::generate_n(ub, kUbBytes, [&] { return random(); });
                    uint32_t count = round == 0 ? 256 : 77;
                    mask = UpdateMask<uint8_t>(count);
                    if (round > 1) LoadAlign(mask, ub + kUbBytes - 32);
                    body();
                }
            }
        });
        EXPECT_EQ(outcome.text(), "");
    }

    // Floats are multiples of a quarter, small enough for their products to be exact in float.
    template <class R>
    R any(int limit = 0) {
        using T = Element<R>;
        Lanes<R> lanes;
        for (T& lane : lanes) {
            if constexpr (std::is_integral_v<T>) {
                lane = static_cast<T>(limit == 0 ? random() : random() % limit);
            } else {
                lane = static_cast<T>(static_cast<float>(static_cast<int>(random() % 255) - 127) / 4);
            }
        }
        return to_register<R>(lanes);
    }

    // `call` computes on registers what `function` does on an element of each, and of the destination.
    template <class R, class Call, class Function>
    void check(const char* what, Call call, Function function, bool merges = false, int second_limit = 0) {
        const R first = any<R>();
        const R second = any<R>(second_limit);
        R dst = any<R>();
        const Lanes<R> a = lanes_of(first), b = lanes_of(second), old = lanes_of(dst);
        call(dst, first, second);
        expect_lanes(what, dst, [&](unsigned lane) {
            if (!is_active<R>(mask, lane)) return merges ? number(old[lane]) : 0;
            return number(static_cast<Element<R>>(function(a[lane], b[lane], old[lane])));
        });
    }

    template <class R>
    void check_arithmetic();
    template <class R>
    void check_integers();
    template <class R>
    void check_shuffles();
    template <class R, class Sum>
    void check_reductions();
    template <class Narrow, class Wide, const CastTrait& trait>
    void check_casts();
    template <class R, class Index>
    void check_indexed();

    static constexpr unsigned kUbBytes = 4096;
    std::mt19937_64 random{950};
    uint8_t* ub = nullptr;
    MaskReg mask;
};

inline constexpr CastTrait kFirstPlace{RegLayout::ZERO, SatMode::SAT, MaskMergeMode::ZEROING, RoundMode::CAST_TRUNC};
inline constexpr CastTrait kSecondPlace{RegLayout::ONE, SatMode::SAT, MaskMergeMode::ZEROING, RoundMode::CAST_TRUNC};
inline constexpr CastTrait kThirdPlace{RegLayout::TWO, SatMode::SAT, MaskMergeMode::ZEROING, RoundMode::UNKNOWN};

}  // namespace ascrig::test
