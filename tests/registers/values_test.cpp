// Every operation on registers against plain loops, on every SIMD target: some have shortcuts, and some do not.
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <random>

#include "basic_api/registers.h"
#include "registers/simd.h"
#include "support/kernels.h"
#include "support/rig.h"

namespace ascrig::test {
namespace {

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

bool bit(const MaskReg& mask, unsigned index) { return (mask.bits.words[index / 64] >> index % 64 & 1) != 0; }

template <class R>
bool is_active(const MaskReg& mask, unsigned lane) {
    return bit(mask, lane * 256 / kLanes<R>);
}

// Elements as numbers, to be compared exactly.
using Numbers = std::function<long double(unsigned lane)>;

void expect_numbers(const char* what, unsigned count, const Numbers& actual, const Numbers& expected,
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

void expect_bits(const char* what, const MaskReg& mask, const Numbers& expected) {
    expect_numbers(
        what, 256, [&](unsigned index) { return bit(mask, index); }, expected);
}

class Registers : public testing::TestWithParam<int64_t> {
protected:
    void TearDown() override {
        hwy::SetSupportedTargetsForTest(0);
        reg::choose_kernels();
    }

    // Runs the body with every element active, with the first few, and with random ones.
    void run(const std::function<void()>& body) {
        hwy::SetSupportedTargetsForTest(GetParam());
        reg::choose_kernels();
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

#define CHECK(call, expression, ...)                                                                                  \
    check<R>(                                                                                                         \
        #call, [&](R& d, [[maybe_unused]] const R& x, [[maybe_unused]] const R& y) { call; },                         \
        [&]([[maybe_unused]] T a, [[maybe_unused]] T b, [[maybe_unused]] T old) { return expression; } __VA_OPT__(, ) \
            __VA_ARGS__)

// What plain arithmetic needs so that it neither overflows nor rounds early.
template <class T>
auto wide(T value) {
    if constexpr (std::is_integral_v<T>)
        return static_cast<uint64_t>(value);
    else
        return static_cast<float>(value);
}

template <class R>
void Registers::check_arithmetic() {
    using T = Element<R>;
    SCOPED_TRACE(name_of(kElementType<T>));
    CHECK(Add(d, x, y, mask), wide(a) + wide(b));
    CHECK(Sub(d, x, y, mask), wide(a) - wide(b));
    CHECK(Adds(d, x, 3, mask), wide(a) + 3);
    CHECK((Max<T, MaskMergeMode::MERGING>(d, x, y, mask)), std::max(a, b), true);
    CHECK(Mins(d, x, 5, mask), std::min(a, T(5)));
    if constexpr (sizeof(T) > 1) {
        CHECK(Mul(d, x, y, mask), wide(a) * wide(b));
        CHECK(MulAddDst(d, x, y, mask), wide(a) * wide(b) + wide(old));
    }
    CHECK(Move(d, x, mask), a, true);
    CHECK(Duplicate(d, 7, mask), 7);

    const R x = any<R>(4), y = any<R>(4);
    const Numbers a = numbers_of(x), b = numbers_of(y);
    constexpr unsigned kWidth = 256 / kLanes<R>;
    MaskReg result;
    Compare<T, CMPMODE::LE>(result, x, y, mask);
    expect_bits("LE", result,
                [&](unsigned at) { return at % kWidth == 0 && bit(mask, at) && a(at / kWidth) <= b(at / kWidth); });
    Compares<T, CMPMODE::NE>(result, x, 2, mask);
    expect_bits("NE", result, [&](unsigned at) { return at % kWidth == 0 && bit(mask, at) && a(at / kWidth) != 2; });
    R dst;
    Select(dst, x, y, mask);
    expect_lanes("Select", dst, [&](unsigned lane) { return (is_active<R>(mask, lane) ? a : b)(lane); });
    Duplicate(dst, x, mask);
    expect_lanes("Duplicate", dst, [&](unsigned lane) { return is_active<R>(mask, lane) ? a(0) : 0; });
}

template <class R>
void Registers::check_integers() {
    using T = Element<R>;
    check_arithmetic<R>();
    CHECK(Xor(d, x, y, mask), a ^ b);
    CHECK(And(d, x, y, mask), a & b);
    CHECK(Not(d, x, mask), ~a);
    CHECK(ShiftRight(d, x, y, mask), a >> b, false, 8 * sizeof(T));
    CHECK(ShiftRights(d, x, int16_t{3}, mask), a >> 3);
    // A signed element keeps its sign.
    CHECK(ShiftLefts(d, x, int16_t{2}, mask),
          (wide(a) << 2 & std::numeric_limits<T>::max()) | (wide(a) & wide(std::numeric_limits<T>::min())));
    R dst;
    Arange<T, IndexOrder::DECREASE_ORDER>(dst, 100);
    expect_lanes("Arange", dst, [](unsigned lane) { return static_cast<T>(100 + kLanes<R> - 1 - lane); });
}

TEST_P(Registers, Arithmetic) {
    run([&] {
        check_arithmetic<RegTensor<float>>();
        check_arithmetic<RegTensor<half>>();
        check_arithmetic<RegTensor<bfloat16_t>>();
        check_integers<RegTensor<int8_t>>();
        check_integers<RegTensor<uint16_t>>();
        check_integers<RegTensor<int32_t>>();
        check_integers<RegTensor<uint64_t>>();
        check_integers<Pair<int64_t>>();

        using R = RegTensor<float>;
        using T = float;
        CHECK(Muls(d, x, -2, mask), a * -2);
        CHECK(Abs(d, x, mask), std::abs(a));
        CHECK(Neg(d, x, mask), -a);
        CHECK(Relu(d, x, mask), std::max(a, 0.0F));
        CHECK(LeakyRelu(d, x, 0.5F, mask), a > 0 ? a : a / 2);
        CHECK(Prelu(d, x, y, mask), a > 0 ? a : a * b);
        CHECK(AbsSub(d, x, y, mask), std::abs(a - b));
        CHECK(Axpy(d, x, 3, mask), 3 * a + old);
        CHECK(MulDstAdd(d, x, y, mask), old * a + b);
        CHECK((Truncate<T, RoundMode::CAST_FLOOR>(d, x, mask)), std::floor(a));
        CHECK((Adds(d, y, 0.125F, mask), Div(d, x, d, mask)), a / (b + 0.125F));
        CHECK((Abs(d, x, mask), Sqrt(d, d, mask)), std::sqrt(std::abs(a)));
    });
}

TEST_P(Registers, ExponentialsAndLogarithmsAreWithinOneUlp) {
    run([&] {
        const MaskReg all = CreateMask<float>();
        RegTensor<float> dst;
        for (int round = 0; round < 100; ++round) {
            Lanes<RegTensor<float>> lanes;
            for (float& lane : lanes) lane = std::uniform_real_distribution<float>(-87, 88)(random);
            Exp(dst, to_register<RegTensor<float>>(lanes), all);
            const auto powers = lanes_of(dst);
            for (unsigned lane = 0; lane < lanes.size(); ++lane) {
                const double exact = std::exp(double{lanes[lane]});
                EXPECT_LE(std::abs(powers[lane] - exact), std::ldexp(1.0, std::ilogb(exact) - 23)) << lanes[lane];
            }
        }
        const RegTensor<float> x = dst;
        const Numbers a = numbers_of(x);
        Ln(dst, x, all);
        expect_lanes(
            "Ln", dst, [&](unsigned lane) { return std::log(a(lane)); }, 0x1p-23);
        Log2(dst, x, all);
        expect_lanes(
            "Log2", dst, [&](unsigned lane) { return std::log2(a(lane)); }, 0x1p-23);
        Log10(dst, x, all);
        expect_lanes(
            "Log10", dst, [&](unsigned lane) { return std::log10(a(lane)); }, 0x1p-23);
        const auto p = any<RegTensor<half>>(), q = any<RegTensor<half>>();
        ExpSub<float, half, RegLayout::ONE>(dst, p, q, all);
        expect_lanes(
            "ExpSub", dst,
            [&](unsigned lane) { return std::exp(numbers_of(p)(2 * lane + 1) - numbers_of(q)(2 * lane + 1)); },
            0x1p-23);
    });
}

TEST_P(Registers, EdgeValuesFollowTheDocuments) {
    static constexpr ExpSpecificMode kGradualExp{MaskMergeMode::ZEROING, ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
    static constexpr DivSpecificMode kGradualDiv{MaskMergeMode::ZEROING, false, DivAlgo::PRECISION_0ULP_FTZ_FALSE};
    run([&] {
        using R = RegTensor<float>;
        const MaskReg all = CreateMask<float>();
        R dst;
        const R x = to_register<R>({-100, INFINITY, -INFINITY, 1e30F, -1e30F, 0x1p-127F, NAN});
        Exp(dst, x, all);
        EXPECT_THAT(std::span(lanes_of(dst).data(), 7),
                    testing::ElementsAre(0, INFINITY, 0, INFINITY, 0, 1, testing::IsNan()));
        Exp<float, &kGradualExp>(dst, x, all);
        EXPECT_EQ(lanes_of(dst)[0], std::exp(-100.0F));
        Div(dst, x, x, all);
        EXPECT_TRUE(std::isnan(lanes_of(dst)[5]));
        Div<float, &kGradualDiv>(dst, x, x, all);
        EXPECT_EQ(lanes_of(dst)[5], 1);

        Reduce<ReduceType::MIN>(dst, x, all);
        EXPECT_TRUE(std::isnan(lanes_of(dst)[0]));
        EXPECT_EQ(std::bit_cast<uint32_t>(lanes_of(dst)[1]), 6);
        Reduce<ReduceType::MAX>(dst, x, CreateMask<float, MaskPattern::ALLF>());
        EXPECT_EQ(lanes_of(dst)[0], -INFINITY);
        // Added in turn, each 1 would be lost.
        Reduce(dst, to_register<R>({0x1p24F, 0, 1, 1}), all);
        EXPECT_EQ(lanes_of(dst)[0], 0x1p24F + 2);
        // The product is not rounded.
        dst = to_register<R>({-1 - 0x1p-11F});
        MulAddDst(dst, to_register<R>({1 + 0x1p-12F}), to_register<R>({1 + 0x1p-12F}), all);
        EXPECT_EQ(lanes_of(dst)[0], 0x1p-24F);
    });
}

TEST_P(Registers, CarriesWideProductsAndComplexNumbers) {
    run([&] {
        const MaskReg all = CreateMask<int32_t>();
        const auto x = any<Pair<uint64_t>>(), y = any<Pair<uint64_t>>();
        const auto a = lanes_of(x), b = lanes_of(y);
        Pair<uint64_t> dst;
        const auto part = [](const Pair<uint64_t>& pair, int index) -> auto& {
            return (RegTensor<uint32_t>&)pair.reg[index];
        };
        MaskReg carry;
        Add(carry, part(dst, 0), part(x, 0), part(y, 0), all);
        AddC(carry, part(dst, 1), part(x, 1), part(y, 1), carry, all);
        expect_lanes("AddC", dst, [&](unsigned lane) { return a[lane] + b[lane]; });
        Sub(carry, part(dst, 0), part(x, 0), part(y, 0), all);
        SubC(carry, part(dst, 1), part(x, 1), part(y, 1), carry, all);
        expect_lanes("SubC", dst, [&](unsigned lane) { return a[lane] - b[lane]; });
        Mull(part(dst, 0), part(dst, 1), part(x, 0), part(y, 0), all);
        expect_lanes("Mull", dst, [&](unsigned lane) { return (a[lane] & UINT32_MAX) * (b[lane] & UINT32_MAX); });

        auto z = any<Pair<complex64>>();
        (RegTensor<float>&)z.reg[1] = any<RegTensor<float>>();
        const auto values = lanes_of(z);
        RegTensor<float> moduli;
        Abs(moduli, z, all);
        expect_lanes(
            "Abs", moduli, [&](unsigned lane) { return std::hypot(values[lane].real, values[lane].imag); }, 0x1p-23);
        Mul(z, z, z, all);
        expect_lanes("Mul", (RegTensor<float>&)z.reg[1],
                     [&](unsigned lane) { return 2 * values[lane].real * values[lane].imag; });
    });
}

constexpr CastTrait kFirstPlace{RegLayout::ZERO, SatMode::SAT, MaskMergeMode::ZEROING, RoundMode::CAST_TRUNC};
constexpr CastTrait kSecondPlace{RegLayout::ONE, SatMode::SAT, MaskMergeMode::ZEROING, RoundMode::CAST_TRUNC};
constexpr CastTrait kThirdPlace{RegLayout::TWO, SatMode::SAT, MaskMergeMode::ZEROING, RoundMode::UNKNOWN};

// There and back again.
template <class Narrow, class Wide, const CastTrait& trait>
void Registers::check_casts() {
    constexpr unsigned kRatio = kLanes<Narrow> / kLanes<Wide>;
    constexpr auto kPlace = static_cast<unsigned>(trait.layoutMode);
    const auto x = any<Narrow>(100);
    const Numbers a = numbers_of(x);
    Wide widened;
    Cast<Element<Wide>, Element<Narrow>, trait>(widened, x, mask);
    expect_lanes("widening", widened, [&](unsigned lane) {
        return is_active<Narrow>(mask, lane * kRatio + kPlace) ? a(lane * kRatio + kPlace) : 0;
    });
    const Numbers b = numbers_of(widened);
    Narrow narrowed;
    Cast<Element<Narrow>, Element<Wide>, trait>(narrowed, widened, mask);
    expect_lanes("narrowing", narrowed, [&](unsigned lane) {
        return lane % kRatio == kPlace && is_active<Wide>(mask, lane / kRatio) ? b(lane / kRatio) : 0;
    });
}

TEST_P(Registers, Casts) {
    run([&] {
        check_casts<RegTensor<half>, RegTensor<float>, kFirstPlace>();
        check_casts<RegTensor<half>, RegTensor<float>, kSecondPlace>();
        check_casts<RegTensor<bfloat16_t>, RegTensor<float>, kSecondPlace>();
        check_casts<RegTensor<fp8_e4m3fn_t>, RegTensor<float>, kThirdPlace>();
        check_casts<RegTensor<uint8_t>, RegTensor<uint32_t>, kThirdPlace>();
        check_casts<RegTensor<int32_t>, RegTensor<float>, kFirstPlace>();
        check_casts<RegTensor<int32_t>, RegTensor<int64_t>, kSecondPlace>();
        check_casts<RegTensor<int32_t>, Pair<int64_t>, kFirstPlace>();

        const MaskReg all = CreateMask<uint8_t>();
        const auto bytes = any<RegTensor<uint8_t>>();
        const auto nibbles = lanes_of(bytes);
        RegTensor<half> halves;
        Cast<half, int4x2_t, kThirdPlace>(halves, (const RegTensor<int4x2_t>&)bytes, all);
        expect_lanes("int4", halves,
                     [&](unsigned lane) { return ((nibbles[lane / 2 * 4 + 2] >> lane % 2 * 4 & 15) ^ 8) - 8; });

        const auto floats = any<RegTensor<float>>();
        MulsCast<half, float, float, RegLayout::ONE>(halves, floats, 2, all);
        expect_lanes("MulsCast", halves, [&](unsigned lane) { return lane % 2 * 2 * numbers_of(floats)(lane / 2); });
    });
}

TEST(RegisterModes, ATraitSaturatesOnlyWhereTheControlRegisterLetsIt) {
    static constexpr CastTrait kWraps{RegLayout::ZERO, SatMode::NO_SAT};
    const auto narrow = [](bool is_global) {
        AscendC::SetCtrlSpr<60, 60>(is_global);
        RegTensor<uint8_t> dst;
        __VEC_SCOPE__ {
            Cast<uint8_t, int32_t, kWraps>(dst, to_register<RegTensor<int32_t>>({257}), CreateMask<int32_t>());
        }
        return lanes_of(dst)[0];
    };
    Rig(ascend_950()).run([&] {
        EXPECT_EQ(narrow(true), 255);
        EXPECT_EQ(narrow(false), 1);
    });
}

template <class R, class Sum>
void Registers::check_reductions() {
    const R x = any<R>(50);
    const Numbers a = numbers_of(x);
    const auto fold = [&](unsigned begin, unsigned end, long double total, auto function) {
        for (unsigned lane = begin; lane < end; ++lane)
            total = is_active<R>(mask, lane) ? function(total, a(lane)) : total;
        return total;
    };
    Sum sum;
    Reduce<ReduceType::SUM>(sum, x, mask);
    // Halves round at each level of the tree.
    const bool is_exact = !std::is_same_v<Element<R>, half>;
    expect_lanes(
        "SUM", sum, [&](unsigned lane) { return lane == 0 ? fold(0, kLanes<R>, 0, std::plus()) : 0; },
        is_exact ? 0 : 0.05);
    R largest;
    Reduce<ReduceType::MAX>(largest, x, mask);
    const long double most = fold(0, kLanes<R>, -1000, [](long double p, long double q) { return std::max(p, q); });
    EXPECT_EQ(numbers_of(largest)(0), most);
    uint64_t index = 0, expected_index = 0;
    std::memcpy(&index, &lanes_of(largest)[1], sizeof(Element<R>));
    while (a(expected_index) != most || !is_active<R>(mask, expected_index)) ++expected_index;
    EXPECT_EQ(index, expected_index);
    if constexpr (sizeof(Element<R>) < 8) {
        constexpr unsigned kBlock = kLanes<R> / 8;
        ReduceDataBlock(sum, x, mask);
        expect_lanes("blocks", sum,
                     [&](unsigned at) { return at < 8 ? fold(at * kBlock, (at + 1) * kBlock, 0, std::plus()) : 0; });
    }
    if constexpr (!std::is_integral_v<Element<R>>) {
        PairReduceElem(sum, x, mask);
        expect_lanes("pairs", sum,
                     [&](unsigned at) { return at < kLanes<R> / 2 ? fold(2 * at, 2 * at + 2, 0, std::plus()) : 0; });
    }
}

TEST_P(Registers, Reductions) {
    run([&] {
        check_reductions<RegTensor<float>, RegTensor<float>>();
        check_reductions<RegTensor<half>, RegTensor<half>>();
        check_reductions<RegTensor<int16_t>, RegTensor<int32_t>>();
        check_reductions<Pair<int64_t>, Pair<int64_t>>();

        const auto bytes = any<RegTensor<uint8_t>>();
        const auto values = lanes_of(bytes);
        const auto count = [&](unsigned least, unsigned most) {
            unsigned found = 0;
            for (unsigned lane = 0; lane < 256; ++lane)
                found += bit(mask, lane) && values[lane] >= least && values[lane] <= most;
            return found;
        };
        RegTensor<uint16_t> bins;
        Duplicate(bins, 1);
        Histograms<uint8_t, uint16_t, HistogramsBinType::BIN0, HistogramsType::FREQUENCY>(bins, bytes, mask);
        Histograms<uint8_t, uint16_t, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>(bins, bytes, mask);
        expect_lanes("Histograms", bins, [&](unsigned bin) { return 1 + count(bin, bin) + count(0, 128 + bin); });
    });
}

template <class R>
void Registers::check_shuffles() {
    constexpr unsigned kCount = kLanes<R>;
    R x = any<R>(), y = any<R>();
    const Numbers a = numbers_of(x), b = numbers_of(y);
    Interleave(x, y, x, y);
    expect_lanes("Interleave", x, [&](unsigned lane) { return (lane % 2 == 0 ? a : b)(lane / 2); });
    expect_lanes("Interleave", y, [&](unsigned lane) { return (lane % 2 == 0 ? a : b)((kCount + lane) / 2); });
    DeInterleave(x, y, x, y);
    expect_lanes("DeInterleave", x, a);
    expect_lanes("DeInterleave", y, b);
    if constexpr (R::REG_NUM == 1) {
        R dst;
        Gather(dst, x, y);
        expect_lanes("Gather", dst, [&](unsigned lane) { return a(static_cast<uint64_t>(b(lane)) % kCount); });
        std::vector<unsigned> kept;
        for (unsigned lane = 0; lane < kCount; ++lane) {
            if (is_active<R>(mask, lane)) kept.push_back(lane);
        }
        Squeeze(dst, x, mask);
        expect_lanes("Squeeze", dst, [&](unsigned lane) { return lane < kept.size() ? a(kept[lane]) : 0; });
        Unsqueeze(dst, mask);
        expect_lanes("Unsqueeze", dst,
                     [&](unsigned lane) { return std::ranges::lower_bound(kept, lane) - kept.begin(); });
    }
}

TEST_P(Registers, Shuffles) {
    run([&] {
        check_shuffles<RegTensor<uint8_t>>();
        check_shuffles<RegTensor<uint16_t>>();
        check_shuffles<RegTensor<uint32_t>>();
        check_shuffles<Pair<int64_t>>();

        const auto x = any<RegTensor<int32_t>>();
        const auto a = lanes_of(x);
        RegTensor<uint16_t> packed;
        Pack<uint16_t, int32_t, HighLowPart::HIGHEST>(packed, x);
        expect_lanes("Pack", packed, [&](unsigned lane) { return lane < 64 ? 0 : a[lane - 64] & UINT16_MAX; });
        RegTensor<int64_t> unpacked;
        UnPack<int64_t, int32_t, HighLowPart::HIGHEST>(unpacked, x);
        expect_lanes("UnPack", unpacked, [&](unsigned lane) { return a[32 + lane]; });
        Pair<int64_t> pair;
        UnPack(pair, x);
        expect_lanes("UnPack to a pair", pair, numbers_of(x));
        RegTensor<uint32_t> low;
        Pack(low, pair);
        expect_lanes("Pack of a pair", low, [&](unsigned lane) { return static_cast<uint32_t>(a[lane]); });
    });
}

TEST_P(Registers, Masks) {
    run([&] {
        expect_bits("VL3", CreateMask<half, MaskPattern::VL3>(), [](unsigned at) { return at % 2 == 0 && at < 6; });
        expect_bits("M3", CreateMask<float, MaskPattern::M3>(), [](unsigned at) { return at % 12 == 0; });
        expect_bits("Q", CreateMask<int64_t, MaskPattern::Q>(), [](unsigned at) { return at % 8 == 0 && at < 64; });
        uint32_t count = 70;
        expect_bits("pair", UpdateMask<int64_t, RegTraitNumTwo>(count), [](unsigned at) { return at % 4 == 0; });
        expect_bits("rest", UpdateMask<float>(count), [](unsigned at) { return at % 4 == 0 && at < 24; });
        EXPECT_EQ(count, 0);
        expect_bits("MoveMask", MoveMask<float>(),
                    [](unsigned at) { return at / 4 == 0 || at / 4 == 2 || at / 4 == 63; });

        const auto stored = [&](unsigned at) { return (ub[at / 8] >> at % 8 & 1) != 0; };
        MaskReg x, y, dst, other;
        LoadAlign(x, ub);
        LoadAlign(y, ub + 32);
        expect_bits("load", x, stored);
        LoadAlign<uint8_t, MaskDist::DIST_US>(dst, ub);
        expect_bits("US", dst, [&](unsigned at) { return stored(at / 2); });
        LoadAlign<uint8_t, MaskDist::DIST_DS>(dst, ub);
        expect_bits("DS", dst, [&](unsigned at) { return stored(2 * at); });
        RegTensor<uint16_t> words;
        LoadAlign(words, ub);
        MaskGenWithRegTensor<uint16_t, 3>(dst, words);
        expect_bits("MaskGen", dst, [&](unsigned at) { return stored(3 * 128 + at / 2); });

        And(dst, x, y, mask);
        expect_bits("And", dst, [&](unsigned at) { return bit(x, at) && bit(y, at) && bit(mask, at); });
        MaskOr(dst, x, y, mask);
        expect_bits("Or", dst, [&](unsigned at) { return (bit(x, at) || bit(y, at)) && bit(mask, at); });
        Xor(dst, x, y, mask);
        expect_bits("Xor", dst, [&](unsigned at) { return bit(x, at) != bit(y, at) && bit(mask, at); });
        Not(dst, x, mask);
        expect_bits("Not", dst, [&](unsigned at) { return !bit(x, at) && bit(mask, at); });
        Select(dst, x, y, mask);
        expect_bits("Select", dst, [&](unsigned at) { return bit(bit(mask, at) ? x : y, at); });
        Pack<HighLowPart::HIGHEST>(dst, x);
        expect_bits("Pack", dst, [&](unsigned at) { return at >= 128 && bit(x, 2 * (at - 128)); });
        UnPack(dst, x);
        expect_bits("UnPack", dst, [&](unsigned at) { return at % 2 == 0 && bit(x, at / 2); });
        Interleave<half>(dst, other, x, y);
        expect_bits("Interleave", other,
                    [&](unsigned at) { return bit(at / 2 % 2 == 0 ? x : y, 128 + at / 4 * 2 + at % 2); });
        DeInterleave<half>(dst, other, dst, other);
        expect_bits("DeInterleave", other, [&](unsigned at) { return bit(y, at); });

        StoreAlign<uint8_t, MaskDist::DIST_PACK>(ub, x);
        auto* to = reinterpret_cast<float*>(ub + 16);
        UnalignRegForStore state;
        StoreUnAlign(to, y, state);
        StoreUnAlignPost(to, state, 0);
        EXPECT_EQ(to, reinterpret_cast<float*>(ub + 24));
        expect_numbers("stores", 192, stored,
                       [&](unsigned at) { return at < 128 ? bit(x, 2 * at) : bit(y, 4 * (at - 128)); });
    });
}

// `source` says which byte of UB each byte of the register comes from; a negative one is a zero.
#define CHECK_LOAD(dist, source)                      \
    LoadAlign<uint8_t, LoadDist::dist>(dst, ub + 64); \
    expect_lanes(#dist, dst, [&](int at) { return (source) < 0 ? 0 : ub[64 + (source)]; })

TEST_P(Registers, Loads) {
    run([&] {
        RegTensor<uint8_t> dst, second;
        CHECK_LOAD(DIST_NORM, at);
        CHECK_LOAD(DIST_BRC_B8, 0 * at);
        CHECK_LOAD(DIST_BRC_B16, at % 2);
        CHECK_LOAD(DIST_BRC_B32, at % 4);
        CHECK_LOAD(DIST_US_B8, at / 2);
        CHECK_LOAD(DIST_US_B16, at / 4 * 2 + at % 2);
        CHECK_LOAD(DIST_DS_B8, 2 * at);
        CHECK_LOAD(DIST_DS_B16, at / 2 * 4 + at % 2);
        CHECK_LOAD(DIST_UNPACK_B8, at % 2 < 1 ? at / 2 : -1);
        CHECK_LOAD(DIST_UNPACK_B16, at % 4 < 2 ? at / 4 * 2 + at % 2 : -1);
        CHECK_LOAD(DIST_UNPACK_B32, at % 8 < 4 ? at / 8 * 4 + at % 4 : -1);
        CHECK_LOAD(DIST_UNPACK4_B8, at % 4 < 1 ? at / 4 : -1);
        CHECK_LOAD(DIST_BLK, at % 32);
        CHECK_LOAD(DIST_E2B_B16, at / 32 * 2 + at % 2);
        CHECK_LOAD(DIST_E2B_B32, at / 32 * 4 + at % 4);
        DataCopy<uint8_t, LoadDist::DIST_DINTLV_B16>(dst, second, ub, CreateAddrReg<half>(2, 16, 1, 32));
        expect_lanes("DINTLV", dst, [&](int at) { return ub[128 + at / 2 * 4 + at % 2]; });
        expect_lanes("DINTLV", second, [&](int at) { return ub[130 + at / 2 * 4 + at % 2]; });

        uint8_t* from = ub;
        LoadAlign<uint8_t, DataCopyMode::DATA_BLOCK_COPY, PostLiteral::POST_MODE_UPDATE>(dst, from, 3, 2, mask);
        const auto block_is_active = [&](int block) {
            return static_cast<uint32_t>(mask.bits.words[block / 2] >> block % 2 * 32) != 0;
        };
        expect_lanes("blocks", dst, [&](int at) { return block_is_active(at / 32) ? ub[at / 32 * 96 + at % 32] : 0; });
        EXPECT_EQ(from, ub + 64);
        GatherB(dst, ub, to_register<RegTensor<uint32_t>>({64, 0, 64, 2048}), mask);
        expect_lanes("GatherB", dst, [&](int at) {
            return bit(mask, at) ? ub[std::array{64, 0, 64, 2048, 0, 0, 0, 0}[at / 32] + at % 32] : 0;
        });

        auto* numbers = reinterpret_cast<int64_t*>(ub + 8);
        const int64_t* first = numbers;
        Pair<int64_t> pair;
        UnalignRegForLoad state;
        LoadUnAlignPre(state, numbers);
        for (int step = 0; step < 2; ++step) LoadUnAlign(pair, state, numbers, 5);
        expect_lanes("LoadUnAlign", pair, [&](int lane) { return first[5 + lane]; });
        // An offset in UB serves as a pointer.
        Load(dst, reinterpret_cast<uint8_t*>(3));
        expect_lanes("Load", dst, [&](int at) { return ub[3 + at]; });
    });
}

// `source` says which byte of the registers each byte of UB comes from; a negative one stays as it is.
#define CHECK_STORE(call, source)                                                                              \
    {                                                                                                          \
        const std::vector before(ub, ub + 1024);                                                               \
        call;                                                                                                  \
        expect_numbers(                                                                                        \
            #call, 1024, [&](int at) { return ub[at]; },                                                       \
            [&](int at) { return (source) < 0     ? before[at]                                                 \
                                 : (source) < 256 ? a[source]                                                  \
                                                  : b[(source)-256]; }); \
        std::copy(before.begin(), before.end(), ub);                                                           \
    }

TEST_P(Registers, Stores) {
    run([&] {
        const auto x = any<RegTensor<uint8_t>>(), y = any<RegTensor<uint8_t>>();
        const auto a = lanes_of(x), b = lanes_of(y);
        const auto if_active = [&](int byte, int width) {
            return byte < 256 && bit(mask, byte - byte % width) ? byte : -1;
        };
        CHECK_STORE(StoreAlign(ub, x, mask), if_active(at, 1));
        CHECK_STORE((StoreAlign<uint8_t, StoreDist::DIST_NORM_B32>(ub, x, mask)), if_active(at, 4));
        CHECK_STORE((StoreAlign<uint8_t, StoreDist::DIST_FIRST_ELEMENT_B16>(ub + 2, x, mask)), at < 4 ? at - 2 : -1);
        CHECK_STORE((StoreAlign<uint8_t, StoreDist::DIST_PACK_B16>(ub, x, mask)), if_active(2 * at, 2));
        CHECK_STORE((StoreAlign<uint8_t, StoreDist::DIST_PACK_B32>(ub, x, mask)), if_active(at / 2 * 4 + at % 2, 4));
        CHECK_STORE((StoreAlign<uint8_t, StoreDist::DIST_PACK_B64>(ub, x, mask)), if_active(at / 4 * 8 + at % 4, 8));
        CHECK_STORE((StoreAlign<uint8_t, StoreDist::DIST_PACK4_B32>(ub, x, mask)), if_active(4 * at, 4));
        CHECK_STORE((DataCopy<uint8_t, StoreDist::DIST_INTLV_B8>(ub, x, y, mask)),
                    at < 512 ? at % 2 * 256 + at / 2 : -1);
        CHECK_STORE((StoreAlign<uint8_t, DataCopyMode::DATA_BLOCK_COPY>(ub, x, 2, mask)),
                    at / 32 % 2 == 0 ? if_active(at / 64 * 32 + at % 32, 1) : -1);
        CHECK_STORE(Store(ub + 5, x, 40), at < 45 ? at - 5 : -1);

        UnalignRegForStore state;
        uint8_t* to = ub + 3;
        CHECK_STORE((StoreUnAlign(to, x, state, 50), StoreUnAlign(to, y, state, 7), StoreUnAlignPost(to, state, 0)),
                    at < 53   ? at - 3
                    : at < 60 ? 256 + at - 53
                              : -1);
        const auto append = [&](const RegTensor<uint8_t>& values) {
            RegTensor<uint8_t> kept;
            Squeeze<uint8_t, GatherMaskMode::STORE_REG>(kept, values, CreateMask<half, MaskPattern::VL3>());
            StoreUnAlign(ub, kept, state);
        };
        CHECK_STORE((ClearSpr<AscendC::SpecialPurposeReg::AR>(), append(x), append(y), StoreUnAlignPost(ub, state)),
                    at < 6 ? at / 3 * 256 + at % 3 * 2 : -1);
        EXPECT_EQ(GetSpr<AscendC::SpecialPurposeReg::AR>(), 6);

        const auto pair = any<Pair<int64_t>>();
        auto* numbers = reinterpret_cast<int64_t*>(ub);
        const std::vector before(numbers, numbers + 64);
        StoreAlign(numbers, pair, mask);
        expect_numbers(
            "pair", 64, [&](int lane) { return numbers[lane]; },
            [&](int lane) { return bit(mask, 4 * lane) ? lanes_of(pair)[lane] : before[lane]; });
    });
}

template <class R, class Index>
void Registers::check_indexed() {
    auto* const memory = reinterpret_cast<Element<R>*>(ub);
    Lanes<Index> places;
    std::iota(places.begin(), places.end(), 9);
    std::ranges::shuffle(places, random);
    const Index indices = to_register<Index>(places);
    const std::vector before(memory, memory + 256);
    const R x = any<R>();
    Scatter(memory, x, indices, mask);
    R dst;
    Gather(dst, memory, indices, mask);
    expect_lanes("Gather", dst, [&](unsigned lane) { return is_active<R>(mask, lane) ? memory[places[lane]] : 0; });
    expect_numbers(
        "Scatter", kLanes<R>, [&](unsigned lane) { return memory[places[lane]]; },
        [&](unsigned lane) { return is_active<R>(mask, lane) ? lanes_of(x)[lane] : before[places[lane]]; });
}

TEST_P(Registers, GathersAndScatters) {
    run([&] {
        check_indexed<RegTensor<int16_t>, RegTensor<uint16_t>>();
        check_indexed<RegTensor<int32_t>, RegTensor<uint32_t>>();
        check_indexed<RegTensor<int64_t>, RegTensor<uint32_t>>();
        check_indexed<RegTensor<int64_t>, RegTensor<uint64_t>>();
        check_indexed<RegTensor<int64_t>, Pair<uint64_t>>();
        check_indexed<Pair<int64_t>, RegTensor<uint32_t>>();

        // Bytes lie in the even places of a register.
        RegTensor<uint16_t> indices, words;
        Arange(indices, 1);
        Gather(words, ub, indices, mask);
        expect_lanes("bytes", words, [&](unsigned lane) { return bit(mask, 2 * lane) ? ub[1 + lane] : 0; });
        Scatter(ub + 256, (RegTensor<uint8_t>&)words, indices, CreateMask<uint16_t>());
        expect_lanes("bytes", words, [&](unsigned lane) { return ub[257 + lane]; });
    });
}

// Whatever changes with the contents of unwritten bytes must be marked, and one byte must not spoil everything.
TEST_P(Registers, UnwrittenBytesReachAllThatDependsOnThem) {
    using R = RegTensor<int32_t>;
    using Floats = RegTensor<float>;
    MaskReg made;
    const std::function<void(R & d, const R& x, const R& y)> operations[] = {
        [&](R& d, const R& x, const R& y) { Mul(d, x, y, mask); },
        [&](R& d, const R& x, const R& y) { (Move(d, x), Add<int32_t, MaskMergeMode::MERGING>(d, y, y, mask)); },
        [&](R& d, const R& x, const R& y) { Select(d, y, x, mask); },
        [&](R& d, const R& x, const R& y) {
            (Compare<int32_t, CMPMODE::LT>(made, x, y, mask), Not(made, made, mask), Abs(d, y, made));
        },
        [&](R& d, const R& x, const R& y) { Gather(d, x, y); },
        [&](R& d, const R& x, const R& y) { Gather(d, y, x); },
        [&](R& d, const R& x, const R& y) { (Move(d, y), Add(made, d, x, y, mask), AddC(made, d, y, y, made, mask)); },
        [&](R& d, const R& x, const R&) { Squeeze(d, x, mask); },
        [&](R& d, const R& x, const R&) { ReduceDataBlock(d, x, mask); },
        [&](R& d, const R& x, const R&) { Reduce<ReduceType::MAX>(d, x, mask); },
        [&](R& d, const R& x, const R&) { UnPack(d, (const RegTensor<int16_t>&)x); },
        [&](R& d, const R& x, const R&) { Pack((RegTensor<uint16_t>&)d, x); },
        [&](R& d, const R& x, const R&) {
            Cast<float, half, kSecondPlace>((Floats&)d, (const RegTensor<half>&)x, mask);
        },
        [&](R& d, const R& x, const R&) { Cast<uint8_t, int32_t, kThirdPlace>((RegTensor<uint8_t>&)d, x, mask); },
    };
    run([&] {
        for (unsigned trial = 0; trial < 30 * std::size(operations); ++trial) {
            const unsigned byte = random() % 256;
            const R y = any<R>();
            R x = any<R>(), results[2];
            x.reg[0].trace = {reg::Trace::kDoubtful, 1, {}};
            x.reg[0].trace.unwritten.words[byte / 64] = uint64_t{1} << byte % 64;
            for (R& result : results) {
                x.reg[0].bytes[byte] = ~x.reg[0].bytes[byte];
                operations[trial % std::size(operations)](result, x, y);
            }
            const reg::Trace& trace = results[0].reg[0].trace;
            unsigned marked = 0;
            for (unsigned at = 0; at < 256; ++at) {
                const bool is_marked =
                    trace.stamp >= reg::Trace::kDoubtful && (trace.unwritten.words[at / 64] >> at % 64 & 1) != 0;
                marked += is_marked;
                if (!is_marked && results[0].reg[0].bytes[at] != results[1].reg[0].bytes[at]) {
                    ADD_FAILURE() << "operation " << trial % std::size(operations) << ", byte " << at;
                }
            }
            EXPECT_LE(marked, 8) << "operation " << trial % std::size(operations);
        }
    });
}

INSTANTIATE_TEST_SUITE_P(Targets, Registers, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return std::string(hwy::TargetName(target.param)); });

}  // namespace
}  // namespace ascrig::test
