// Mmad, against a scalar loop.
#include <cmath>

#include "cube/support.h"
#include "support/simd.h"

namespace ascrig::test {
namespace {

using namespace AscendC;

// Small values, whose products and sums a float holds exactly.
struct Element {
    uint32_t bits;
    double value;
};

Element random_element(std::mt19937& random, ElementType type) {
    const int small = roll(random, -7, 7);
    switch (type) {
        case ElementType::int4: return {static_cast<uint32_t>(small) & 0xf, 1.0 * small};
        case ElementType::int8: {
            const int value = roll(random, -128, 127);
            return {static_cast<uint8_t>(value), 1.0 * value};
        }
        case ElementType::float16: return {__builtin_bit_cast(uint16_t, half(small / 4.0)), small / 4.0};
        case ElementType::bfloat16: return {__builtin_bit_cast(uint16_t, bfloat16_t(small / 4.0)), small / 4.0};
        case ElementType::float32: return {__builtin_bit_cast(uint32_t, small / 4.0F), small / 4.0};
        default: {
            const uint8_t bits = encode_narrow_float(type, small / 4.0);
            return {bits, decode_narrow_float(type, bits)};
        }
    }
}

void put(std::byte* base, int index, int width, uint32_t bits) {
    if (width >= 8) return static_cast<void>(std::memcpy(base + index * width / 8, &bits, width / 8));
    const int shift = index * width % 8;
    std::byte& byte = base[index * width / 8];
    byte = (byte & ~std::byte(((1 << width) - 1) << shift)) | std::byte(bits << shift);
}

struct Matrix {
    int depth;
    std::vector<double> values;

    double& at(int line, int step) { return values[line * depth + step]; }
};

// `index` places an element. The padding keeps its poison.
Matrix random_matrix(std::mt19937& random, const TensorRef& tensor, ElementType type, int lines, int depth,
                     const std::function<int(int, int)>& index) {
    Matrix matrix{depth, std::vector<double>(lines * depth)};
    for (int line = 0; line < lines; ++line) {
        for (int step = 0; step < depth; ++step) {
            const Element element = random_element(random, type);
            put(tensor.address, index(line, step), bits_of(type), element.bits);
            matrix.at(line, step) = element.value;
        }
    }
    return matrix;
}

void scale_randomly(std::mt19937& random, Matrix& matrix, int lines, Memory store, int offset) {
    uint8_t* const scales = raw(whole<uint8_t>(store)) + offset;
    for (int line = 0; line < lines; ++line) {
        for (int group = 0; group < matrix.depth / 32; ++group) {
            const int exponent = roll(random, -1, 1);
            scales[(line / 16 * (matrix.depth / 64) + group / 2) * 32 + line % 16 * 2 + group % 2] = 127 + exponent;
            for (int step = 0; step < 32; ++step) matrix.at(line, group * 32 + step) *= std::exp2(exponent);
        }
    }
}

// Two of each four steps are stored, and the rest are zero.
Matrix spread_randomly(std::mt19937& random, Matrix stored, int lines, int offset) {
    std::byte* const indices = whole<uint8_t>(Memory::sparse_index).ref().address + offset;
    Matrix spread{2 * stored.depth, std::vector<double>(2 * stored.values.size())};
    for (int line = 0; line < lines; ++line) {
        for (int step = 0; step < stored.depth; ++step) {
            const int index = roll(random, 0, 2);
            put(indices, nz_index(line, step, round_up(lines, 16), 32), 2, index);
            spread.at(line, step / 2 * 4 + step % 2 + index) += stored.at(line, step);
        }
    }
    return spread;
}

struct Product {
    const chip::Chip* chip;
    Op op;
    ElementType left;
    ElementType right;
};

void check_product(const Product& product, const api::MmadSpec& spec, std::mt19937& random) {
    constexpr int kOffset = 2048;
    const int m = spec.m, n = spec.n, k = spec.k;
    const int per_block = 256 / bits_of(product.left);
    const bool is_950 = product.chip == &ascend_950();
    const bool is_gemv = m == 1 && product.op != Op::mmad_sparse && (spec.allows_gemv || !is_950);
    const bool is_integer = product.left == ElementType::int4 || product.left == ElementType::int8;
    const TensorRef a = whole<uint8_t>(Memory::l0a).ref().advanced(kOffset);
    const TensorRef b = whole<uint8_t>(Memory::l0b).ref().advanced(kOffset);
    const auto c = whole<float>(Memory::l0c);
    const auto bias = whole<float>(Memory::bias);
    Matrix left = random_matrix(random, a, product.left, m, k, [&](int row, int step) {
        if (is_gemv) return step;
        if (is_950) return nz_index(row, step, round_up(m, 16), per_block);
        return row / 16 * 16 * round_up(round_up(k, per_block), spec.pads_k_to_16 ? 16 : 1) +
               nz_index(row % 16, step, 16, per_block);
    });
    Matrix right =
        random_matrix(random, b, product.right, n, product.op == Op::mmad_sparse ? k / 2 : k,
                      [&](int column, int step) { return nz_index(column, step, round_up(n, 16), per_block); });
    if (product.op == Op::mmad_sparse) right = spread_randomly(random, right, n, kOffset / 4);
    if (product.op == Op::mmad_mx) {
        scale_randomly(random, left, m, Memory::l0a_scales, kOffset / 16);
        scale_randomly(random, right, n, Memory::l0b_scales, kOffset / 16);
    }
    const auto as_sum = [&](int value) { return is_integer ? __builtin_bit_cast(float, value) : 1.0F * value; };
    for (int column = 0; column < n; ++column) raw(bias)[column] = as_sum(column);
    std::fill_n(raw(c), round_up(m, 16) * round_up(n, 16), as_sum(1000));

    const ElementType sum_type = is_integer ? ElementType::int32 : ElementType::float32;
    api::mmad(product.op, {&c.ref(), sum_type}, {&a, product.left}, {&b, product.right}, nullptr, spec);
    int wrong = 0;
    for (int row = 0; row < m; ++row) {
        for (int column = 0; column < n; ++column) {
            double sum = spec.addend == api::Addend::zero ? 0 : spec.addend == api::Addend::bias ? column : 1000;
            const double* const steps[] = {&left.at(row, 0), &right.at(column, 0)};
            for (int step = 0; step < k; ++step) sum += steps[0][step] * steps[1][step];
            const float actual = raw(c)[nz_index(row, column, round_up(m, 16))];
            wrong += sum != (is_integer ? static_cast<double>(__builtin_bit_cast(int32_t, actual)) : actual) ? 1 : 0;
        }
    }
    EXPECT_EQ(wrong, 0) << product.chip->soc_name << ' ' << name_of(product.left) << ' ' << m << 'x' << k << 'x' << n;
}

void check_all_types(int trials) {
    using enum ElementType;
    const chip::Chip* const b = &ascend_910b();
    const chip::Chip* const c = &ascend_950();
    const Product products[] = {{b, Op::mmad, float16, float16},
                                {b, Op::mmad, bfloat16, bfloat16},
                                {b, Op::mmad, float32, float32},
                                {b, Op::mmad, int8, int8},
                                {b, Op::mmad, int4, int4},
                                {b, Op::mmad_sparse, int8, int8},
                                {c, Op::mmad, float16, float16},
                                {c, Op::mmad, float32, float32},
                                {c, Op::mmad, int8, int8},
                                {c, Op::mmad, hifloat8, hifloat8},
                                {c, Op::mmad, float8_e4m3, float8_e5m2},
                                {c, Op::mmad_mx, float8_e5m2, float8_e4m3},
                                {c, Op::mmad_mx, float4x2_e2m1, float4x2_e1m2}};
    std::mt19937 random(trials);
    for (const Product& product : products) {
        Rig rig(*product.chip);
        const int unit = product.op == Op::mmad_mx ? 64 : product.op == Op::mmad_sparse ? 4 : 1;
        for (int trial = 0; trial < trials; ++trial) {
            // A row, then more rows and more steps than are packed at once.
            const int m = trial < 2 ? 1 : trial == 2 ? 290 : roll(random, 2, 48);
            const int k = round_up(trial == 2 ? 33 : roll(random, trial == 3 ? 260 : 1, 300), unit);
            const api::MmadSpec spec{static_cast<uint32_t>(m),
                                     static_cast<uint32_t>(roll(random, 1, 48)),
                                     static_cast<uint32_t>(k),
                                     static_cast<api::Addend>(roll(random, 0, 2)),
                                     0,
                                     trial != 1,
                                     product.left == float32 && trial % 2 == 0};
            EXPECT_EQ(on_cube(rig, [&] { check_product(product, spec, random); }).text(), "");
        }
    }
}

TEST(Mmad, MultipliesEveryTypeInEachChipsLayout) { check_all_types(10); }

TEST(Mmad, GivesTheSameResultsOnEverySimdTarget) {
    on_each_simd_target([] { check_all_types(4); });
}

// The product of two numbers, as a GEMV.
template <class Sum, class T>
Sum product_of(T left, T right, bool accumulates = false) {
    const auto a = whole<T>(Memory::l0a);
    const auto b = whole<T>(Memory::l0b);
    const auto c = whole<Sum>(Memory::l0c);
    *raw(a) = left;
    *raw(b) = right;
    Mmad(c, a, b, {1, 1, 1, 0, false, !accumulates});
    return *raw(c);
}

TEST(Mmad, RoundsFloatsToHf32) {
    for (const chip::Chip* chip : kBothChips) {
        const float unit = chip == &ascend_950() ? 0x1p-10F : 0x1p-11F;
        const Outcome outcome = on_cube(*chip, [&] {
            EXPECT_EQ(product_of<float>(1 + unit / 2, 1.0F), 1 + unit / 2);
            SetHF32Mode(HF32Mode::ENABLE);
            EXPECT_EQ(product_of<float>(1 + unit / 2, 1.0F), 1);
            EXPECT_EQ(product_of<float>(1.0F, 1 + 1.5F * unit), 1 + 2 * unit);
            SetHF32TransMode(HF32TransMode::NEAREST_ZERO);
            EXPECT_EQ(product_of<float>(-1 - 1.5F * unit, 1.0F), -1 - unit);
            EXPECT_EQ(product_of<float>(1 + 1.75F * unit, 1.0F), 1 + 2 * unit);
            EXPECT_TRUE(std::isnan(product_of<float>(NAN, 1.0F)));
        });
        EXPECT_EQ(outcome.text(), "");
    }
}

TEST(Mmad, FollowsTheTableOfBoundaryValues) {
    const Outcome outcome = on_cube(ascend_910b(), [] {
        EXPECT_EQ(product_of<float>(half(INFINITY), half(-2)), -INFINITY);
        EXPECT_TRUE(std::isnan(product_of<float>(half(INFINITY), half(2), true)));
        EXPECT_TRUE(std::isnan(product_of<float>(half(INFINITY), half(0))));
        EXPECT_EQ(product_of<float>(1e30F, 1e30F), INFINITY);
        AscendCUtils::SetOverflow(0);
        EXPECT_EQ(product_of<float>(1e30F, -1e30F), -std::numeric_limits<float>::max());
        EXPECT_EQ(product_of<float>(NAN, 1.0F), 0);
        *raw(whole<int32_t>(Memory::l0c)) = INT32_MAX - 5;
        EXPECT_EQ(product_of<int32_t>(int8_t{100}, int8_t{100}, true), INT32_MAX);
    });
    EXPECT_EQ(outcome.text(), "");
}

TEST(Mmad, SumsTheLongestIntegerProductExactly) {
    const Outcome outcome = on_cube(ascend_910b(), [] {
        const auto a = whole<int8_t>(Memory::l0a);
        const auto b = whole<int8_t>(Memory::l0b);
        const auto c = whole<int32_t>(Memory::l0c);
        std::fill_n(raw(a), a.GetSize(), 127);
        std::fill_n(raw(b), b.GetSize(), -127);
        Mmad(c, a, b, {16, 16, 4095, 0, false, true});
        EXPECT_THAT(peek<int32_t>(c, 256), testing::Each(-127 * 127 * 4095));
        Mmad(c, a, b, {16, 16, 0, 0, false, true});
        EXPECT_EQ(*raw(c), -127 * 127 * 4095);
    });
    EXPECT_EQ(outcome.text(), "");
}

TEST(Mmad, RefusesWhatTheChipCannotDo) {
    const auto rules_of = [](const chip::Chip& chip, auto sum, auto left, auto right, MmadParams params,
                             Memory memory = Memory::l0a) {
        return on_cube(chip,
                       [&] {
                           Mmad(whole<decltype(sum)>(Memory::l0c), whole<decltype(left)>(memory),
                                whole<decltype(right)>(Memory::l0b), params);
                       })
            .rules();
    };
    const MmadParams small{16, 16, 64, 0, false, true};
    EXPECT_EQ(rules_of(ascend_950(), 0, int4b_t(), int4b_t(), small), "chip-lacks-type");
    EXPECT_EQ(rules_of(ascend_910b(), 0.0F, half(), bfloat16_t(), small), "chip-lacks-type");
    EXPECT_EQ(rules_of(ascend_910b(), half(), half(), half(), small), "chip-lacks-type");
    EXPECT_EQ(rules_of(ascend_910b(), 0.0F, half(), half(), small, Memory::l1), "wrong-memory");
    EXPECT_EQ(rules_of(ascend_910b(), 0.0F, half(), half(), {16, 16, 4096, 0, false, true}), "parameter-range");
    EXPECT_EQ(rules_of(ascend_910b(), 0.0F, half(), half(), {16, 16, 16, 1, false, true}), "parameter-range");
    EXPECT_EQ(rules_of(ascend_910b(), 0.0F, half(), half(), {256, 256, 16, 3, false, true}), "out-of-bounds");
}

}  // namespace
}  // namespace ascrig::test
