// The reductions, and the sorts.
#include <algorithm>
#include <numeric>

#include "layers/support.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using Pattern::Reduce::AR;
using Pattern::Reduce::RA;
using Join = double (*)(double, double);

constexpr Join kAdd = [](double one, double other) { return one + other; };
constexpr Join kMultiply = [](double one, double other) { return one * other; };
constexpr Join kGreater = [](double one, double other) { return std::max(one, other); };
constexpr Join kLesser = [](double one, double other) { return std::min(one, other); };

Values folded(const Values& x, uint32_t columns, bool joins_rows, Join join) {
    Values results(joins_rows ? columns : x.size() / columns);
    for (size_t at = 0; at < x.size(); ++at) {
        double& result = results[joins_rows ? at % columns : at / columns];
        result = (joins_rows ? at / columns : at % columns) == 0 ? x[at] : join(result, x[at]);
    }
    return results;
}

template <class T>
using Reduction = void (*)(const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<uint8_t>&, const uint32_t*,
                           bool);

template <class T>
void check_pattern(Ub& ub, Reduction<T> by_row, Reduction<T> by_column, Join join, double least, double most,
                   bool averages = false) {
    const auto scratch = ub.scratch(4096);
    for (const auto& [rows, columns] : {std::pair{1U, 1U}, {2U, 5U}, {7U, 77U}}) {
        const Values x = ub.random<T>(rows * columns, least, most);
        const auto src = ub.put<T>(x, columns, padded<T>(columns));
        const uint32_t shape[] = {rows, columns};
        for (const bool joins_rows : {false, true}) {
            Values wanted = folded(x, columns, joins_rows, join);
            for (double& value : wanted) value /= !averages ? 1 : joins_rows ? rows : columns;
            const auto dst = ub.make<T>(wanted.size());
            (joins_rows ? by_column : by_row)(dst, src, scratch, shape, true);
            EXPECT_TRUE(are_near(take(dst, wanted.size()), wanted, std::is_same_v<T, float> ? 1e-5 : 0))
                << rows << " x " << columns;
        }
    }
}

TEST(PatternReductions, MatchDoubles) {
    run_on_both([](Ub& ub) {
        check_pattern<float>(ub, ReduceSum<float, AR>, ReduceSum<float, RA>, kAdd, -1, 1);
        check_pattern<float>(ub, ReduceMean<float, AR>, ReduceMean<float, RA>, kAdd, -9, 9, true);
        check_pattern<float>(ub, ReduceProd<float, AR>, ReduceProd<float, RA>, kMultiply, 0.5, 1.6);
        check_pattern<half>(ub, ReduceMax<half, AR>, ReduceMax<half, RA>, kGreater, -900, -1);
        check_pattern<float>(ub, ReduceMin<float, AR>, ReduceMin<float, RA>, kLesser, 1, 9);
        check_pattern<uint8_t>(ub, ReduceAny<uint8_t, AR>, ReduceAny<uint8_t, RA>, kGreater, 0, 1.02);
        check_pattern<uint8_t>(ub, ReduceAll<uint8_t, AR>, ReduceAll<uint8_t, RA>, kLesser, 0.98, 2);
    });
    run_on_950([](Ub& ub) {
        check_pattern<int64_t>(ub, ReduceSum<int64_t, AR>, ReduceSum<int64_t, RA>, kAdd, -1e12, 1e12);
        check_pattern<int8_t>(ub, ReduceMax<int8_t, AR>, ReduceMax<int8_t, RA>, kGreater, -128, 20);
        check_pattern<uint32_t>(ub, ReduceMin<uint32_t, AR>, ReduceMin<uint32_t, RA>, kLesser, 2e9, 4e9);
        check_pattern<bfloat16_t>(ub, ReduceMax<bfloat16_t, AR>, ReduceMax<bfloat16_t, RA>, kGreater, -1e30, 1e30);
    });
}

TEST(PatternReductions, LetNanWinAndTakeUnpaddedRowsOnThe950) {
    run_on_950([](Ub& ub) {
        const auto src = ub.put<float>({1, kNan, 3, -kInfinity, 5, kInfinity});
        const auto dst = ub.make<float>(8);
        const uint32_t shape[] = {2, 3};
        ReduceMax<float, AR, true>(dst, src, shape, false);
        EXPECT_TRUE(are_near(take(dst, 2), {kNan, kInfinity}));
        ReduceMin<float, RA>(dst, src, shape, false);
        EXPECT_TRUE(are_near(take(dst, 3), {-kInfinity, kNan, 3}));
    });
}

TEST(Reductions, KeepEdgeValuesInTheirRows) {
    run_on_both([](Ub& ub) {
        const auto src = ub.put<float>(kEdges, 3, 8);
        const uint32_t shape[] = {kEdgeRows, 3};
        const Values sums = folded(kEdges, 3, false, kAdd);
        const Values means = tabulate(kEdgeRows, [&](size_t row) { return sums[row] / 3; });
        LocalTensor<float> dst;
        const auto fresh = [&] { return dst = ub.make<float>(8); };
        const auto holds = [&](const Values& wanted) { return are_near(take(dst, wanted.size()), wanted, 1e-6); };
        ReduceSum<float, AR>(fresh(), src, shape, true);
        EXPECT_TRUE(holds(sums));
        ReduceSum<float, RA>(fresh(), src, shape, true);
        EXPECT_TRUE(holds(folded(kEdges, 3, true, kAdd)));
        ReduceMean<float, AR>(fresh(), src, shape, true);
        EXPECT_TRUE(holds(means));
        Sum(fresh(), src, {kEdgeRows, 8, 3});
        EXPECT_TRUE(holds(sums));
        Mean<float>(fresh(), src, {kEdgeRows, 8, 3});
        EXPECT_TRUE(holds(means));
        Values products = folded(kEdges, 3, false, kMultiply);
        products[2] = -kInfinity;  // past the largest float
        ReduceProd<float, AR>(fresh(), src, shape, true);
        EXPECT_TRUE(holds(products));
    });
}

TEST(Sum, MatchesDoubles) {
    run_on_both([](Ub& ub) {
        for (const uint32_t columns : {1, 63, 65, 1001}) {
            const Values x = ub.random<half>(3 * columns, 0, 1);
            const Values sums = folded(x, columns, false, kAdd);
            const uint32_t stride = padded<half>(columns);
            const auto floats = ub.make<float>(3);
            const auto halves = ub.make<half>(3);
            Sum(floats, ub.put<float>(x, columns, stride), ub.scratch(64), {3, stride, columns});
            EXPECT_TRUE(are_near(take(floats, 3), sums, 1e-6));
            Mean<half, float>(halves, ub.put<half>(x, columns, stride), {3, stride, columns});
            EXPECT_TRUE(are_near(take(halves, 3), tabulate(3, [&](size_t row) { return sums[row] / columns; }), 1e-3));
        }
    });
}

TEST(Sum, AddsNeighboursAndRoundsEachSumToHalf) {
    run_on_both([](Ub& ub) {
        const auto src = ub.put<half>({2048, 1, 1, 0, 2048, 0, 1, 1, 60000, 60000, 0, 0}, 4, 16);
        const auto dst = ub.make<half>(3);
        Sum(dst, src, {3, 16, 4});
        EXPECT_TRUE(are_near(take(dst, 3), {2048, 2050, kInfinity}));
        Mean<half, float>(dst, src, {3, 16, 4});
        EXPECT_TRUE(are_near(take(dst, 3), {512.5, 512.5, 30000}));
    });
}

TEST(ReduceXorSum, Saturates) {
    run_on_both([](Ub& ub) {
        const auto first = ub.put<int16_t>({5, -1, 12, 32767, 32767});
        const auto second = ub.put<int16_t>({3, 1, 12, 0, 1});
        const auto dst = ub.make<int16_t>(1);
        ReduceXorSum(dst, first, second, 3);
        EXPECT_EQ(dst.GetValue(0), 6 - 2);
        ReduceXorSum(dst, first, second, ub.scratch(), 5);
        EXPECT_EQ(dst.GetValue(0), 32767);
    });
}

// The places of x[first], x[first + 1] and so on, in sorted order.
Values order_of(const Values& x, size_t first, size_t count, bool descends) {
    Values order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {},
                             [&](double at) { return (descends ? -1 : 1) * x[first + static_cast<size_t>(at)]; });
    return order;
}

Values picked(const Values& x, size_t first, const Values& order) {
    return tabulate(order.size(), [&](size_t at) { return x[first + static_cast<size_t>(order[at])]; });
}

template <class T>
void check_records(int32_t repeats) {
    run_on_both([&](Ub& ub) {
        const uint32_t count = repeats * 32;
        Values x = ub.random<int8_t>(count, -20, 20);
        x[3] = kInfinity;
        x[9] = -kInfinity;
        const auto indices = ub.put<uint32_t>(tabulate(count, [](size_t at) { return at; }));
        const auto records = ub.make<T>(GetSortLen<T>(count));
        const auto scratch = ub.make<T>(GetSortLen<T>(count));
        const auto scores = ub.make<T>(count);
        const auto order = ub.make<uint32_t>(count);
        LocalTensor<T> joined;
        Concat(joined, ub.put<T>(x), scratch, 2 * repeats);
        Sort<T, true>(records, joined, indices, scratch, repeats);
        Extract(scores, order, records, repeats);
        EXPECT_TRUE(are_near(take(order, count), order_of(x, 0, count, true)));
        EXPECT_TRUE(are_near(take(scores, count), picked(x, 0, order_of(x, 0, count, true))));
        if (repeats < 2) return;

        Sort<T, false>(records, joined, indices, scratch, repeats);
        const uint16_t lengths[] = {32, 32, 0, 0};
        uint32_t taken[4] = {};
        MrgSort<T, true>(scratch, {records, records[GetSortOffset<T>(32)], {}, {}}, lengths, taken, 3, 1);
        EXPECT_EQ(taken[1], 32);
        EXPECT_LT(taken[0], 32);
        Extract(scores, order, scratch, 1);
        EXPECT_TRUE(are_near(take(order, 32), [&] {
            Values all = order_of(x, 0, 64, true);
            return Values(all.begin(), all.begin() + 32);
        }()));
    });
}

TEST(Sort, OrdersRecordsStably) {
    check_records<float>(1);
    check_records<float>(5);
    check_records<half>(3);
}

constexpr SortConfig kDescending{SortType::RADIX_SORT, true};
constexpr SortConfig kMerging{SortType::MERGE_SORT, true};

template <class T>
void check_radix(double least, double most) {
    run_on_950([&](Ub& ub) {
        const Values x = ub.random<T>(301, least, most);
        const Values labels = ub.random<int64_t>(301, -1e15, 1e15);
        const auto src = ub.put<T>(x);
        const auto dst = ub.make<T>(301);
        const auto order = ub.make<uint32_t>(301);
        const auto carried = ub.make<int64_t>(301);
        Sort<T>(dst, src, 301);
        EXPECT_TRUE(are_near(take(dst, 301), picked(x, 0, order_of(x, 0, 301, false))));
        Sort<T, false, kDescending>(dst, order, src, ub.scratch(), 301);
        EXPECT_TRUE(are_near(take(order, 301), order_of(x, 0, 301, true)));
        Sort<T, int64_t>(dst, carried, src, ub.put<int64_t>(labels), 301);
        EXPECT_TRUE(are_near(take(carried, 301), picked(labels, 0, order_of(x, 0, 301, false))));
    });
}

TEST(Sort, OrdersEveryKindOfNumberOnThe950) {
    check_radix<int8_t>(-128, 127);
    check_radix<uint64_t>(0, 1.8e19);
    check_radix<bfloat16_t>(-3, 3);
    run_on_950([](Ub& ub) {
        const Values x = ub.random<float>(64, -1e30, 1e30);
        const auto dst = ub.make<float>(128);
        Sort<float, false, kMerging>(dst, ub.put<float>(x), 64);
        EXPECT_TRUE(are_near(take(dst, 64), picked(x, 0, order_of(x, 0, 64, true))));
    });
}

template <class T, TopKMode mode, const TopKConfig& config>
void check_top(Ub& ub, int32_t columns, int32_t kept, bool is_largest) {
    const int32_t inner = (columns + 31) / 32 * 32;
    const bool is_small = mode == TopKMode::TOPK_NSMALL;
    const Values x = ub.random<int8_t>(3 * columns, -30, 30);
    const auto values = ub.make<T>(3 * padded<T>(kept));
    const auto order = ub.make<int32_t>(3 * padded<int32_t>(kept));
    TopK<T, false, false, false, mode, config>(values, order, ub.put<T>(x, columns, inner), {}, {}, ub.scratch(), kept,
                                               {}, {3, inner, columns}, is_largest);
    for (int32_t row = 0; row < 3; ++row) {
        Values wanted = order_of(x, row * columns, columns, is_largest && config.order != TopKOrder::SMALLEST);
        wanted.resize(kept);
        EXPECT_TRUE(are_near(take(order[row * (is_small ? kept : padded<int32_t>(kept))], kept), wanted));
        EXPECT_TRUE(
            are_near(take(values[row * (is_small ? kept : padded<T>(kept))], kept), picked(x, row * columns, wanted)));
    }
}

constexpr TopKConfig kSmallestByRadix{TopKAlgo::RADIX_SELECT, TopKOrder::SMALLEST};

TEST(TopK, KeepsTheFirstOfEqualValues) {
    run_on_both([](Ub& ub) {
        check_top<float, TopKMode::TOPK_NORMAL, defaultTopKConfig>(ub, 333, 11, true);
        check_top<half, TopKMode::TOPK_NORMAL, defaultTopKConfig>(ub, 33, 33, false);
        check_top<float, TopKMode::TOPK_NSMALL, defaultTopKConfig>(ub, 17, 3, true);
    });
    run_on_950([](Ub& ub) { check_top<int16_t, TopKMode::TOPK_NORMAL, kSmallestByRadix>(ub, 99, 5, true); });
}

TEST(TopK, PutsNanFirstAndMarksFinishedRows) {
    run_on_both([](Ub& ub) {
        const auto values = ub.make<float>(16);
        const auto order = ub.make<int32_t>(16);
        const auto src = ub.put<float>({2, kNan, -kInfinity, 4, 5, 6}, 3, 32);
        TopK<float, true, true>(values, order, src, ub.put<int32_t>({70, 71, 72}), ub.put<bool>({0, 1}), 2, {},
                                {2, 32, 3}, false);
        EXPECT_TRUE(are_near(take(values, 2, 2, 8), {kNan, -kInfinity, 4, 5}));
        EXPECT_TRUE(are_near(take(order, 2, 2, 8), {71, 72, 3, 3}));
    });
}

}  // namespace
}  // namespace ascrig::test
