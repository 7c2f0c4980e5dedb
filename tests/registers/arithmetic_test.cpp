// Arithmetic, casts and reductions against plain loops.
#include "fixture.h"

namespace ascrig::test {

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

INSTANTIATE_TEST_SUITE_P(Targets, Registers, testing::ValuesIn(exec::simd_targets()), SimdTest::name);

}  // namespace ascrig::test
