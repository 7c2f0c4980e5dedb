#include <algorithm>
#include <bit>

#include "layers/support.h"

namespace ascrig::test {
namespace {

using namespace AscendC;

struct Softmax {
    Values max, sum, exponentials, probabilities;

    Softmax(const Values& x, uint32_t columns) {
        for (auto row = x.begin(); row != x.end(); row += columns) {
            const bool has_nan = std::any_of(row, row + columns, [](double value) { return std::isnan(value); });
            max.push_back(has_nan ? kNan : *std::max_element(row, row + columns));
            sum.push_back(sum_over(columns, [&](size_t at) { return std::exp(row[at] - max.back()); }));
        }
        exponentials = tabulate(x.size(), [&](size_t at) { return std::exp(x[at] - max[at / columns]); });
        probabilities = tabulate(x.size(), [&](size_t at) { return exponentials[at] / sum[at / columns]; });
    }
};

Values repeated(const Values& values, uint32_t times) {
    return tabulate(values.size() * times, [&](size_t at) { return values[at / times]; });
}

Values columns_of(const Values& x, uint32_t columns, uint32_t first, uint32_t count) {
    return tabulate(x.size() / columns * count,
                    [&](size_t at) { return x[at / count * columns + first + at % count]; });
}

template <class T, class Statistic>
void check_softmax(uint32_t rows, uint32_t columns) {
    run_on_both([&](Ub& ub) {
        const uint32_t stride = padded<T>(columns);
        const uint32_t block = padded<Statistic>(1);
        const Values x = ub.random<T>(rows * columns, -6, 6);
        const Softmax wanted(x, columns);
        const auto src = ub.put<T>(x, columns, stride);
        const auto dst = ub.make<T>(rows * stride);
        const auto sum = ub.make<Statistic>(rows * block);
        const auto max = ub.make<Statistic>(rows * block);
        const SoftMaxShapeInfo shape{rows, stride, rows, columns};
        SoftMax<T>(dst, sum, max, src, ub.scratch(), kNoTiling, shape);
        EXPECT_TRUE(are_near(take(dst, rows, columns, stride), wanted.probabilities, kTolerance<T>));
        EXPECT_TRUE(are_near(take(sum, rows * block), repeated(wanted.sum, block), kTolerance<Statistic>));
        EXPECT_TRUE(are_near(take(max, rows * block), repeated(wanted.max, block)));
        take(dst, rows * stride);

        const auto again = ub.make<T>(rows * stride);
        SimpleSoftMax<T>(again, sum, max, src, kNoTiling, shape);
        EXPECT_TRUE(are_near(take(again, rows, columns, stride), wanted.probabilities, kTolerance<T>));
        SoftMax(src, src, kNoTiling, shape);
        EXPECT_TRUE(are_near(take(src, rows, columns, stride), wanted.probabilities, kTolerance<T>));
    });
}

TEST(SoftMax, MatchesDoublesAtOddLengths) {
    for (const uint32_t columns : {1, 7, 64, 333}) {
        check_softmax<float, float>(3, columns);
        check_softmax<half, half>(5, columns);
        check_softmax<half, float>(1, columns);
    }
}

TEST(SoftMax, KeepsEdgeValuesInTheirRows) {
    run_on_both([](Ub& ub) {
        const Values x = {3e38,       -3e38, 3e38, -kInfinity, 0,         1, -kInfinity, -kInfinity,
                          -kInfinity, 1,     kNan, 2,          kInfinity, 1, 2};
        const auto src = ub.put<float>(x, 3, 8);
        SoftMax(src, src, kNoTiling, {5, 8, 5, 3});
        EXPECT_TRUE(are_near(take(src, 5, 3, 8), Softmax(x, 3).probabilities, 1e-6));
    });
}

TEST(SoftMax, ItsRelativesKeepEdgeValuesInTheirRows) {
    run_on_both([](Ub& ub) {
        const Softmax wanted(kEdges, 3);
        const SoftMaxShapeInfo shape{kEdgeRows, 8, kEdgeRows, 3};
        const auto src = ub.put<float>(kEdges, 3, 8);
        const auto sum = ub.put<float>(repeated(wanted.sum, 8));
        const auto max = ub.put<float>(repeated(wanted.max, 8));
        const auto rescale = ub.make<float>(kEdgeRows * 8);
        LocalTensor<float> dst;
        const auto fresh = [&] { return dst = ub.make<float>(kEdgeRows * 8); };
        const auto holds = [&](const Values& y) { return are_near(take(dst, kEdgeRows, 3, 8), y, 1e-6); };
        SimpleSoftMax<float>(fresh(), sum, max, src, kNoTiling, shape);
        EXPECT_TRUE(holds(wanted.probabilities));
        SoftmaxFlash<float>(fresh(), sum, max, src, rescale, sum, max, kNoTiling, false, shape);
        EXPECT_TRUE(holds(wanted.probabilities));
        SoftmaxFlashV2<float>(fresh(), sum, max, src, rescale, sum, max, kNoTiling, shape);
        EXPECT_TRUE(holds(wanted.exponentials));
        LogSoftMax<float>(fresh(), sum, max, src, ub.scratch(), {}, shape);
        EXPECT_TRUE(holds(tabulate(kEdges.size(), [&](size_t at) { return std::log10(wanted.probabilities[at]); })));

        const Values sums = tabulate(
            kEdgeRows, [](size_t row) { return sum_over(3, [&](size_t at) { return kEdges[row * 3 + at] / 4; }); });
        const auto quarters = ub.put<float>(Values(kEdgeRows * 8, 0.25));
        SoftmaxGrad(fresh(), src, quarters, kNoTiling, false, shape);
        EXPECT_TRUE(holds(tabulate(kEdges.size(), [&](size_t at) { return (kEdges[at] - sums[at / 3]) / 4; })));
        SoftmaxGradFront(fresh(), src, quarters, kNoTiling, shape);
        EXPECT_TRUE(holds(repeated(sums, 3)));
    });
}

TEST(SoftMax, TakesTheShapeOfTheTensorOrElseOfTheTiling) {
    run_on_both([](Ub& ub) {
        const Values x = ub.random<float>(32, -2, 2);
        auto src = ub.put<float>(x);
        const auto dst = ub.make<float>(32);
        SoftMax(dst, src, SoftMaxFlashV2TilingFuncImpl(2, 16, 4, 4, 1024));
        EXPECT_TRUE(are_near(take(dst, 32), Softmax(x, 16).probabilities, 1e-6));
        const uint32_t shape[] = {2, 2, 8};
        src.SetShapeInfo(ShapeInfo(3, shape));
        SoftMax(dst, src, SoftMaxFlashV2TilingFuncImpl(2, 16, 4, 4, 1024));
        EXPECT_TRUE(are_near(take(dst, 32), Softmax(x, 8).probabilities, 1e-6));
    });
}

TEST(SoftMax, ReducesAcrossTheFractalsOfNz) {
    run_on_both([](Ub& ub) {
        const auto to_nz = [](const Values& x) {
            return tabulate(x.size(), [&](size_t at) { return x[at / 16 % 16 * 48 + at / 256 * 16 + at % 16]; });
        };
        const Values x = ub.random<float>(16 * 48, -4, 4);
        const Softmax wanted(x, 48);
        const auto src = ub.put<float>(to_nz(x));
        const auto sum = ub.make<float>(128);
        const auto max = ub.make<float>(128);
        SoftMax<float, false, false, true>(src, sum, max, src, kNoTiling, {16, 48, 16, 48});
        EXPECT_TRUE(are_near(take(src, 16 * 48), to_nz(wanted.probabilities), 1e-6));
        EXPECT_TRUE(are_near(take(sum, 16, 1, 8), wanted.sum, 1e-6));

        const auto bits = std::bit_cast<uint32_t>(static_cast<float>(wanted.max[3]));
        EXPECT_TRUE((AdjustSoftMaxRes<float, float, true>(src, max, bits, 9, {16, 48, 16, 48})));
        Values adjusted = wanted.probabilities;
        std::fill_n(adjusted.begin() + 3 * 48, 48, 9);
        EXPECT_TRUE(are_near(take(src, 16 * 48), to_nz(adjusted), 1e-6));
    });
}

TEST(LogSoftMax, TakesTheLogarithmToBaseTen) {
    run_on_both([](Ub& ub) {
        const Values x = ub.random<float>(3 * 13, -20, 20);
        const Values probabilities = Softmax(x, 13).probabilities;
        const auto dst = ub.make<float>(48);
        LogSoftMax(dst, ub.make<float>(24), ub.make<float>(24), ub.put<float>(x, 13, 16), ub.scratch(), {},
                   {3, 16, 3, 13});
        EXPECT_TRUE(are_near(take(dst, 3, 13, 16),
                             tabulate(39, [&](size_t at) { return std::log10(probabilities[at]); }), 1e-5));
    });
}

TEST(AdjustSoftMaxRes, ReplacesTheRowsWhoseMaximumHasTheBits) {
    run_on_both([](Ub& ub) {
        const auto rows = ub.put<half>(Values(48, 0.5));
        const auto max = ub.put<float>({1, -std::numeric_limits<float>::max(), 2});
        EXPECT_FALSE((AdjustSoftMaxRes<half, float, false, 1>(rows, max, 0xFF800000, 0, {3, 16, 3, 16})));
        EXPECT_TRUE((AdjustSoftMaxRes<half, float, false, 1>(rows, max, 0xFF7FFFFF, 7, {3, 16, 3, 16})));
        EXPECT_TRUE(are_near(take(rows, 48), repeated({0.5, 7, 0.5}, 16)));
    });
}

constexpr SoftmaxConfig kDense{false, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};

// Two tiles must add up to the softmax of the whole rows.
template <class T, class Statistic, bool is_second_version, const SoftmaxConfig& config>
void check_flash() {
    run_on_both([](Ub& ub) {
        constexpr bool kIsDense = config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC;
        const Values x = ub.random<T>(5 * 53, -5, 5);
        const Softmax wanted(x, 53);
        const auto head = ub.put<T>(columns_of(x, 53, 0, 32));
        const auto tail = ub.put<T>(columns_of(x, 53, 32, 21), 21, 32);
        const auto sum = ub.make<Statistic>(80);
        const auto max = ub.make<Statistic>(80);
        const auto rescale = ub.make<T>(80);
        if constexpr (is_second_version) {
            SoftmaxFlashV2<T, false, false, false, false, config>(head, sum, max, head, rescale, sum, max, kNoTiling,
                                                                  {5, 32, 5, 32});
            SoftmaxFlashV2<T, true, false, false, false, config>(tail, sum, max, tail, rescale, sum, max, ub.scratch(),
                                                                 kNoTiling, {5, 32, 5, 21});
        } else {
            SoftmaxFlash<T>(head, sum, max, head, rescale, sum, max, kNoTiling, false, {5, 32, 5, 32});
            SoftmaxFlash<T>(tail, sum, max, tail, rescale, sum, max, ub.scratch(), kNoTiling, true, {5, 32, 5, 21});
        }
        const Values& whole = is_second_version ? wanted.exponentials : wanted.probabilities;
        const Values factors = take(rescale, 5, 1, kIsDense ? 1 : padded<T>(1));
        const Values first = take(head, 160);
        EXPECT_TRUE(are_near(tabulate(160, [&](size_t at) { return first[at] * factors[at / 32]; }),
                             columns_of(whole, 53, 0, 32), kTolerance<T>));
        EXPECT_TRUE(are_near(take(tail, 5, 21, 32), columns_of(whole, 53, 32, 21), kTolerance<T>));
        EXPECT_TRUE(are_near(take(sum, 5, 1, kIsDense ? 1 : padded<Statistic>(1)), wanted.sum, kTolerance<T>));
        EXPECT_TRUE(are_near(take(max, 5, 1, kIsDense ? 1 : padded<Statistic>(1)), wanted.max));
    });
}

TEST(SoftmaxFlash, JoinsTiles) {
    check_flash<float, float, false, SOFTMAX_DEFAULT_CFG>();
    check_flash<half, float, false, SOFTMAX_DEFAULT_CFG>();
    check_flash<float, float, true, SOFTMAX_DEFAULT_CFG>();
    check_flash<half, half, true, SOFTMAX_DEFAULT_CFG>();
    check_flash<half, float, true, SOFTMAX_DEFAULT_CFG>();
    check_flash<float, float, true, kDense>();
}

TEST(SoftmaxFlashV2, GivesTheTilesOwnMaximum) {
    run_on_both([](Ub& ub) {
        const auto x = ub.put<float>({1, 2, 3, 7, 5, 6}, 3, 8);
        const auto own = ub.make<float>(2);
        const auto sum = ub.put<float>({1, 1});
        const auto max = ub.put<float>({4, 4});
        SoftmaxFlashV2<float, true, false, false, false, kDense>(x, own, sum, max, x, ub.make<float>(2), sum, max,
                                                                 kNoTiling, {2, 8, 2, 3});
        EXPECT_TRUE(are_near(take(own, 2), {3, 7}));
        EXPECT_TRUE(are_near(take(max, 2), {4, 7}));
    });
}

// The shifts undo a subtraction of alpha times each part's mean, so on such input the result is a plain softmax.
TEST(SoftmaxFlashV3, UndoesTheShiftOfEachPart) {
    run_on_both([](Ub& ub) {
        constexpr double kAlpha = 0.5;
        const Values x = ub.random<half>(8 * 1024, 0, 4);
        const Values shifted = tabulate(x.size(), [&](size_t at) {
            return x[at] - kAlpha * sum_over(64, [&](size_t other) { return x[at / 64 * 64 + other]; }) / 64;
        });
        const Softmax wanted(x, 1024);
        const auto head = ub.put<half>(columns_of(shifted, 1024, 0, 512));
        const auto tail = ub.put<half>(columns_of(shifted, 1024, 512, 512));
        const auto mean = ub.make<float>(64);
        const auto sum = ub.make<float>(64);
        const auto max = ub.make<float>(64);
        const auto rescale = ub.make<half>(128);
        SoftmaxFlashV3<half, float>(head, mean, sum, max, head, rescale, mean, sum, max, kNoTiling,
                                    {8, 512, 8, 512, 1, 8, kAlpha});
        SoftmaxFlashV3<half, float, true>(tail, mean, sum, max, tail, rescale, mean, sum, max, kNoTiling,
                                          {8, 512, 8, 512, 2, 8, kAlpha});
        EXPECT_TRUE(are_near(take(tail, 4096), columns_of(wanted.exponentials, 1024, 512, 512), 5e-3));
        EXPECT_TRUE(are_near(take(sum, 8, 1, 8), wanted.sum, 5e-3));
    });
}

TEST(SoftmaxFlashV3, KeepsEdgeValuesInTheirRows) {
    run_on_both([](Ub& ub) {
        Values x(8 * 512, 1);
        x[512 + 3] = kNan;
        x[3 * 512 + 511] = 65504;
        x[5 * 512] = -65504;
        const auto src = ub.put<half>(x);
        const auto mean = ub.make<float>(64);
        const auto sum = ub.make<float>(64);
        const auto max = ub.make<float>(64);
        SoftmaxFlashV3<half, float>(src, mean, sum, max, src, ub.make<half>(128), mean, sum, max, kNoTiling,
                                    {8, 512, 8, 512, 1, 8, 0});
        EXPECT_TRUE(are_near(take(src, 4096), Softmax(x, 512).exponentials, 1e-3));
    });
}

template <class T>
void check_gradient(uint32_t columns) {
    run_on_both([&](Ub& ub) {
        const uint32_t stride = padded<T>(columns);
        const Values dy = ub.random<T>(3 * columns, -1, 1);
        const Values y = ub.random<T>(3 * columns, 0, 1);
        const Values sums = tabulate(3, [&](size_t row) {
            return sum_over(columns, [&](size_t at) { return dy[row * columns + at] * y[row * columns + at]; });
        });
        const auto gradient = ub.put<T>(dy, columns, stride);
        const auto src = ub.put<T>(y, columns, stride);
        const auto dst = ub.make<T>(3 * stride);
        const SoftMaxShapeInfo shape{3, stride, 3, columns};
        SoftmaxGrad(dst, gradient, src, kNoTiling, false, shape);
        EXPECT_TRUE(are_near(take(dst, 3, columns, stride),
                             tabulate(y.size(), [&](size_t at) { return (dy[at] - sums[at / columns]) * y[at]; }),
                             kTolerance<T>));
        SoftmaxGrad(dst, gradient, src, ub.scratch(), kNoTiling, true, shape);
        SoftmaxGradFront(src, gradient, src, kNoTiling, shape);
        for (const auto& front : {dst, src}) {
            EXPECT_TRUE(are_near(take(front, 3 * padded<T>(1)), repeated(sums, padded<T>(1)), kTolerance<T>));
        }
    });
}

TEST(SoftmaxGrad, MatchesDoubles) {
    check_gradient<float>(1);
    check_gradient<float>(77);
    check_gradient<half>(130);
}

}  // namespace
}  // namespace ascrig::test
