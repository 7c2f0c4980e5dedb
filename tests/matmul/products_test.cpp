// Results against a float64 reference, under the checker: seeded shapes, and a table of the features.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "scenario.h"

namespace ascrig::test {
namespace {

using enum ElementType;
using enum mm::Format;

struct Types {
    ElementType a;
    ElementType b;
    ElementType bias;
    ElementType c;
};

// The last of the first nine is the 910B's alone, and those after them are the 950's.
constexpr Types kTypes[] = {
    {float16, float16, float32, float32},
    {float16, float16, float16, float16},
    {float16, float16, float32, bfloat16},
    {bfloat16, bfloat16, float32, float32},
    {bfloat16, bfloat16, float32, bfloat16},
    {float32, float32, float32, float32},
    {float32, float32, float16, float16},
    {int8, int8, int32, int32},
    {int4, int4, int32, int32},
    {bfloat16, bfloat16, bfloat16, bfloat16},
    {float8_e4m3, float8_e5m2, float32, float32},
    {hifloat8, hifloat8, float16, float16},
};
constexpr unsigned kInt4Row = 8;

Scenario seeded(unsigned seed) {
    constexpr int kLongest = 2000;
    constexpr double kMostWork = 4e7;
    std::mt19937 random(seed);
    const auto coin = [&] { return random() % 2 == 0; };
    const auto size = [&] { return static_cast<int32_t>(std::lround(std::pow(kLongest, random() % 1001 / 1000.0))); };
    mm::Shape shape{};
    do {
        shape = {seed % 20 == 0 ? kLongest : size(), seed % 20 == 1 ? kLongest : size(),
                 seed % 20 == 2 ? kLongest : size()};
    } while (1.0 * shape.m * shape.n * shape.k > kMostWork);

    const unsigned row = seed / 2 % std::size(kTypes);
    const Types& types = kTypes[row];
    Scenario scenario{
        .on_950 = row == kInt4Row ? false : row > kInt4Row || coin(), .shape = shape, .base = {-1, -1, -1}};
    scenario.a = {types.a, row != kInt4Row && coin()};
    scenario.b = {types.b, coin()};
    scenario.c = {types.c};
    if (row == kInt4Row) scenario.shape = {shape.m, shape.n + shape.n % 2, shape.k + shape.k % 2};
    if (coin()) scenario.bias = Side{types.bias};
    scenario.is_mdl = coin();
    scenario.has_clients = random() % 3 == 0;
    scenario.goes_by_blocks = random() % 3 == 0;
    scenario.cores = 1 << random() % 4;
    return scenario;
}

class SeededShapes : public testing::TestWithParam<unsigned> {};

TEST_P(SeededShapes, MatchTheReferenceAndAreClean) {
    for (unsigned seed = GetParam() * 100; seed < (GetParam() + 1) * 100; ++seed) {
        const Scenario scenario = seeded(seed);
        const mm::Shape& shape = scenario.shape;
        ASSERT_EQ(faults_of(scenario), "") << "seed " << seed << ": " << shape.m << " x " << shape.n << " x " << shape.k
                                           << " of " << name_of(scenario.a.type);
    }
}

INSTANTIATE_TEST_SUITE_P(Matmul, SeededShapes, testing::Range(0U, 5U));

constexpr mm::Shape kAligned{96, 128, 192};
constexpr Side kFloat{float32};

const Scenario kOnBothChips[] = {
    {.name = "NZ inputs", .shape = kAligned, .a = {float16, false, nz}, .b = {float16, false, nz}},
    {.name = "transposed NZ",
     .shape = kAligned,
     .a = {int8, true, nz},
     .b = {int8, true, nz},
     .c = {int32},
     .is_mdl = true},
    {.name = "floats in NZ", .shape = kAligned, .a = {float32, true, nz}, .b = {float32, false, nz}},
    {.name = "an odd number of narrow fractals",
     .base = {48, 48, 64},
     .a = {int8, true},
     .b = {int8},
     .c = {int32},
     .is_mdl = true},
    {.name = "NZ output", .shape = {80, 100, 70}, .c = {float16, false, nz}, .bias = kFloat},
    {.name = "split channels",
     .c = {float32, false, nz},
     .amend = [](mm::Description& it) { it.splits_channels = true; }},
    {.name = "aligned rows",
     .shape = {50, 99, 70},
     .b = {float16, true},
     .c = {float32, false, nd_align},
     .bias = kFloat},
    {.name = "a vector", .shape = {1, 100, 300}, .base = {-1, -1, -1}, .a = {float16, false, vector}},
    {.name = "one dequantiser",
     .a = {int8},
     .b = {int8},
     .c = {float16},
     .bias = Side{int32},
     .quantisers = Quantisers::one},
    {.name = "requantised columns", .a = {int8}, .b = {int8}, .c = {int8}, .quantisers = Quantisers::each_column},
    {.name = "quantised halves", .c = {int8}, .quantisers = Quantisers::each_column, .has_clients = true, .cores = 4},
    {.name = "upper triangle",
     .shape = {100, 200, 40},
     .amend = [](mm::Description& it) { it.policy = mm::Policy::upper_triangle; }},
    {.name = "lower triangle",
     .shape = {100, 200, 40},
     .goes_by_blocks = true,
     .amend = [](mm::Description& it) { it.policy = mm::Policy::lower_triangle; }},
    {.name = "inputs in L1",
     .shape = kAligned,
     .a = {float16, false, nz, Memory::l1},
     .b = {float16, true, nz, Memory::l1}},
    {.name = "a client's TSCM",
     .shape = kAligned,
     .a = {float16, true, nz, Memory::l1},
     .has_clients = true,
     .goes_by_blocks = true},
    {.name = "inputs in UB",
     .shape = {50, 70, 90},
     .a = {float16, false, nd, Memory::ub},
     .b = {float16, true, nd, Memory::ub},
     .bias = Side{float32, false, nd, Memory::ub},
     .has_clients = true},
    {.name = "all of C in UB", .c = {float32, false, nd, Memory::ub}, .has_clients = true},
    {.name = "blocks of C in UB", .c = {float16, false, nz, Memory::ub}, .has_clients = true, .goes_by_blocks = true},
    {.name = "rows longer than one copy",
     .shape = {3, 5, 66000},
     .base = {-1, -1, -1},
     .a = {int8},
     .b = {int8, true},
     .c = {int32},
     .amend = [](mm::Description& it) { it.has_long_rows = true; }},
};

const Scenario kOnOneChip[] = {
    {.name = "sparse",
     .shape = {50, 96, 256},
     .a = {int8},
     .b = {int8, true},
     .c = {int32},
     .bias = Side{int32},
     .is_sparse = true,
     .is_mdl = true},
    {.name = "column-major",
     .on_950 = true,
     .a = {float16, false, column_major},
     .b = {float16, false, column_major},
     .c = {float32, false, column_major}},
    {.name = "ReLU", .on_950 = true, .amend = [](mm::Description& it) { it.applies_relu = true; }},
    {.name = "MX",
     .on_950 = true,
     .a = {float8_e4m3},
     .b = {float8_e5m2},
     .bias = kFloat,
     .scales = Side{},
     .is_mdl = true},
    {.name = "MX with k outermost",
     .on_950 = true,
     .a = {float8_e5m2, true},
     .b = {float8_e5m2, true},
     .scales = Side{float8_e8m0, true}},
    {.name = "MX of 4 bits",
     .on_950 = true,
     .shape = {64, 150, 330},
     .base = {64, 64, 128},
     .a = {float4x2_e2m1},
     .b = {float4x2_e2m1},
     .c = {bfloat16},
     .scales = Side{},
     .is_mdl = true},
    {.name = "MX from UB and TSCM",
     .on_950 = true,
     .shape = kAligned,
     .a = {float8_e4m3, false, nz, Memory::ub},
     .b = {float8_e4m3, false, nz, Memory::ub},
     .scales = Side{float8_e8m0, false, nz, Memory::l1},
     .has_clients = true},
};

TEST(MatmulFeatures, MatchTheReferenceAndAreClean) {
    for (Scenario scenario : kOnBothChips) {
        EXPECT_EQ(faults_of(scenario), "") << scenario.name << " on the 910B";
        scenario.on_950 = true;
        EXPECT_EQ(faults_of(scenario), "") << scenario.name << " on the 950";
    }
    for (const Scenario& scenario : kOnOneChip) EXPECT_EQ(faults_of(scenario), "") << scenario.name;
}

}  // namespace
}  // namespace ascrig::test
