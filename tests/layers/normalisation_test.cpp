// The normalisations and the changes of layout, each with the tiling and the least scratch that the host gives.
#include <algorithm>

#include "layers/support.h"

namespace ascrig::test {
namespace {

using namespace AscendC;

// Elements with the same `group` are normalised together.
struct Standardised {
    Values mean, variance, y;

    Standardised(const Values& x, size_t groups, double epsilon, const std::function<size_t(size_t)>& group)
        : mean(groups), variance(groups) {
        const double length = static_cast<double>(x.size()) / groups;
        for (size_t at = 0; at < x.size(); ++at) mean[group(at)] += x[at] / length;
        for (size_t at = 0; at < x.size(); ++at) variance[group(at)] += std::pow(x[at] - mean[group(at)], 2) / length;
        y = tabulate(x.size(),
                     [&](size_t at) { return (x[at] - mean[group(at)]) / std::sqrt(variance[group(at)] + epsilon); });
    }
};

constexpr double kEpsilon = 1.0 / 1024;
constexpr uint32_t kRows = 6;

// Six rows, with gamma and beta. The first row is constant.
template <class T>
struct Rows {
    Rows(Ub& ub, uint32_t length)
        : columns(length),
          stride(padded<T>(length)),
          x(ub.random<T>(kRows * length, -3, 5)),
          g(ub.random<T>(length, -2, 2)),
          b(ub.random<T>(length, -2, 2)) {
        std::fill_n(x.begin(), columns, 2);
        src = ub.put<T>(x, columns, stride);
        gamma = ub.put<T>(g);
        beta = ub.put<T>(b);
        dst = ub.make<T>(kRows * stride);
    }

    Standardised standardised(const Values& input) const {
        return {input, kRows, kEpsilon, [&](size_t at) { return at / columns; }};
    }
    testing::AssertionResult holds_scaled(const Values& y) const {
        return are_near(take(dst, kRows, columns, stride),
                        tabulate(y.size(), [&](size_t at) { return y[at] * g[at % columns] + b[at % columns]; }),
                        kTolerance<T>);
    }

    uint32_t columns, stride;
    Values x, g, b;
    LocalTensor<T> src, gamma, beta, dst;
    uint32_t most = 0, least = 0;
};

constexpr NormalizeConfig kBare{ReducePattern::AR, -1, true, true};

template <class T>
void check_row_norms(uint32_t columns) {
    run_on_both([&](Ub& ub) {
        Rows<T> rows(ub, columns);
        const Standardised wanted = rows.standardised(rows.x);
        const ge::Shape shape({2, 3, rows.stride});
        const ge::Shape original({2, 3, columns});
        const auto mean = ub.make<T>(kRows);
        const auto variance = ub.make<T>(kRows);
        LayerNormTiling layer;
        GetLayerNormMaxMinTmpSize(ge::Shape({2, 3, rows.stride, columns}), sizeof(T), false, rows.most, rows.least);
        GetLayerNormNDTilingInfo(ge::Shape({2, 3, rows.stride, columns}), rows.least, sizeof(T), false, layer);
        LayerNorm(rows.dst, mean, variance, rows.src, rows.gamma, rows.beta, ub.scratch(rows.least), kEpsilon, layer);
        EXPECT_TRUE(rows.holds_scaled(wanted.y));
        EXPECT_TRUE(are_near(take(mean, kRows), wanted.mean, kTolerance<T>));
        EXPECT_TRUE(are_near(take(variance, kRows), wanted.variance, kTolerance<T>));

        const Values residual = ub.random<T>(rows.x.size(), -1, 1);
        const Standardised deep =
            rows.standardised(tabulate(residual.size(), [&](size_t at) { return 1.5 * rows.x[at] + residual[at]; }));
        DeepNormTiling deep_tiling;
        EXPECT_TRUE(GetDeepNormMaxMinTmpSize(shape, sizeof(T), false, false, rows.most, rows.least));
        EXPECT_TRUE(GetDeepNormTilingInfo(shape, original, rows.least, sizeof(T), false, false, deep_tiling));
        DeepNorm(rows.dst, mean, variance, rows.src, ub.put<T>(residual, columns, rows.stride), rows.beta, rows.gamma,
                 ub.scratch(rows.least), 1.5, kEpsilon, deep_tiling);
        EXPECT_TRUE(rows.holds_scaled(deep.y));
        EXPECT_TRUE(are_near(take(variance, kRows), deep.variance, kTolerance<T>));

        const auto float_mean = ub.make<float>(kRows);
        const auto rstd = ub.make<float>(kRows);
        LayerNormSeparateTiling separate;
        GetLayerNormMaxMinTmpSize(ge::Shape({kRows, columns}), sizeof(T), false, true, false, rows.most, rows.least);
        GetLayerNormNDTilingInfo(ge::Shape({kRows, columns}), rows.least, sizeof(T), false, true, separate);
        LayerNorm(rows.dst, float_mean, rstd, rows.src, ub.put<float>(rows.g), ub.put<float>(rows.b), kEpsilon,
                  ub.scratch(rows.least), {kRows, columns, rows.stride}, separate);
        EXPECT_TRUE(rows.holds_scaled(wanted.y));
        EXPECT_TRUE(are_near(
            take(rstd, kRows),
            tabulate(kRows, [&](size_t row) { return 1 / std::sqrt(wanted.variance[row] + kEpsilon); }), 1e-5));

        GetNormalizeMaxMinTmpSize(ge::Shape({kRows, columns}), sizeof(T), sizeof(T), false, true, false, rows.most,
                                  rows.least);
        Normalize<T, T, false, kBare>(rows.dst, rstd, float_mean, ub.put<float>(wanted.variance), rows.src, {}, {},
                                      ub.scratch(rows.least), kEpsilon, {kRows, columns, rows.stride});
        EXPECT_TRUE(are_near(take(rows.dst, kRows, columns, rows.stride), wanted.y, kTolerance<T>));

        RmsNormTiling rms;
        EXPECT_TRUE(GetRmsNormMaxMinTmpSize(shape, sizeof(T), rows.most, rows.least));
        EXPECT_TRUE(GetRmsNormTilingInfo(shape, original, rows.least, sizeof(T), rms));
        RmsNorm(rows.dst, rows.src, rows.gamma, ub.scratch(rows.least), kEpsilon, rms);
        rows.b.assign(columns, 0);
        EXPECT_TRUE(rows.holds_scaled(tabulate(rows.x.size(), [&](size_t at) {
            return rows.x[at] /
                   std::sqrt(wanted.variance[at / columns] + std::pow(wanted.mean[at / columns], 2) + kEpsilon);
        })));
    });
}

TEST(RowNorms, MatchDoubles) {
    check_row_norms<float>(1);
    check_row_norms<float>(75);
    check_row_norms<half>(131);
}

TEST(Norms, KeepEdgeValuesInTheirGroups) {
    run_on_both([](Ub& ub) {
        const Standardised wanted(kEdges, kEdgeRows, kEpsilon, [](size_t at) { return at / 3; });
        const auto src = ub.put<float>(kEdges, 3, 8);
        const auto ones = ub.put<float>(Values(8, 1));
        const auto zeros = ub.put<float>(Values(kEdgeRows * 8, 0));
        const auto mean = ub.make<float>(8);
        const auto variance = ub.make<float>(8);
        const auto scratch = ub.scratch();
        LocalTensor<float> dst;
        const auto fresh = [&] { return dst = ub.make<float>(kEdgeRows * 8); };
        const auto holds = [&](const Values& y) { return are_near(take(dst, kEdgeRows, 3, 8), y, 1e-5); };
        const ge::Shape shape({1, kEdgeRows, 8});
        const ge::Shape original({1, kEdgeRows, 3});

        LayerNormTiling layer;
        GetLayerNormNDTillingInfo(ge::Shape({1, kEdgeRows, 8, 3}), 16384, 4, false, layer);
        LayerNorm(fresh(), mean, variance, src, ones, zeros, scratch, kEpsilon, layer);
        EXPECT_TRUE(holds(wanted.y));
        EXPECT_TRUE(are_near(take(mean, kEdgeRows), wanted.mean, 1e-6));
        EXPECT_TRUE(are_near(take(variance, kEdgeRows), wanted.variance, 1e-6));
        Normalize<float, float, false, kBare>(fresh(), ub.make<float>(8), mean, variance, src, {}, {}, scratch,
                                              kEpsilon, {kEdgeRows, 3, 8});
        EXPECT_TRUE(holds(wanted.y));

        DeepNormTiling deep;
        EXPECT_TRUE(GetDeepNormTilingInfo(shape, original, 16384, 4, false, false, deep));
        DeepNorm(fresh(), mean, variance, src, zeros, zeros, ones, scratch, 1, kEpsilon, deep);
        EXPECT_TRUE(holds(wanted.y));

        GroupNormTiling groups;
        GetGroupNormNDTilingInfo(ge::Shape({1, kEdgeRows, 1, 3}), 16384, 4, false, kEdgeRows, groups);
        GroupNorm(fresh(), mean, variance, src, ones, zeros, scratch, kEpsilon, groups);
        EXPECT_TRUE(holds(wanted.y));

        RmsNormTiling rms;
        EXPECT_TRUE(GetRmsNormTilingInfo(shape, original, 16384, 4, rms));
        RmsNorm(fresh(), src, ones, scratch, kEpsilon, rms);
        EXPECT_TRUE(holds(tabulate(kEdges.size(), [](size_t at) {
            const double squares = sum_over(3, [&](size_t other) { return std::pow(kEdges[at / 3 * 3 + other], 2); });
            return kEdges[at] / std::sqrt(squares / 3 + kEpsilon);
        })));

        // Its groups are columns.
        const auto turned = [](const Values& x) {
            return tabulate(24, [&](size_t at) { return at % 8 < kEdgeRows ? x[at % 8 * 3 + at / 8] : 0; });
        };
        BatchNormTiling batches;
        EXPECT_TRUE(GetBatchNormNDTilingInfo(ge::Shape({8, 1, 8}), ge::Shape({3, 1, 8}), 16384, 4, false, batches));
        BatchNorm(fresh(), mean, variance, ub.put<float>(turned(kEdges)), ones, zeros, scratch, kEpsilon, batches);
        EXPECT_TRUE(are_near(take(dst, 24), turned(wanted.y), 1e-5));
    });
}

TEST(LayerNormGrad, KeepsEdgeGradientsInTheirRowsAndColumns) {
    run_on_both([](Ub& ub) {
        const Values x = ub.random<float>(kEdges.size(), -3, 5);
        const Standardised at_x(x, kEdgeRows, kEpsilon, [](size_t at) { return at / 3; });
        const ge::Shape shape({1, kEdgeRows, 8, 3});
        LayerNormGradTiling tiling;
        LayerNormGradBetaTiling parameter_tiling;
        GetLayerNormGradNDTilingInfo(shape, 16384, 4, false, tiling);
        GetLayerNormGradBetaNDTilingInfo(shape, 16384, 4, false, parameter_tiling);
        const auto gradient = ub.put<float>(kEdges, 3, 8);
        const auto dst = ub.make<float>(kEdgeRows * 8);
        const auto normalised = ub.make<float>(kEdgeRows * 8);
        const auto of_beta = ub.make<float>(8);
        LayerNormGrad(dst, normalised, gradient, ub.put<float>(x, 3, 8), ub.put<float>(at_x.variance),
                      ub.put<float>(at_x.mean), ub.put<float>(Values(3, 1)), ub.scratch(), kEpsilon, tiling);
        LayerNormGradBeta(ub.make<float>(8), of_beta, normalised, gradient, ub.scratch(), parameter_tiling);
        const Values results = take(dst, kEdgeRows, 3, 8);
        for (size_t at = 0; at < results.size(); ++at) {
            const size_t first = at / 3 * 3;
            const double shared = sum_over(
                3, [&](size_t other) { return kEdges[first + other] * (1 + at_x.y[first + other] * at_x.y[at]) / 3; });
            const double wanted = (kEdges[at] - shared) / std::sqrt(at_x.variance[at / 3] + kEpsilon);
            // Whether infinities cancel into NaN depends on the order of the terms.
            EXPECT_TRUE(std::isfinite(wanted) ? are_near({results[at]}, {wanted}, 1e-4) : !std::isfinite(results[at]))
                << at;
        }
        EXPECT_TRUE(are_near(take(of_beta, 3), {kNan, kInfinity, -kInfinity}));
    });
}

TEST(LayerNormGrad, MatchesFiniteDifferences) {
    run_on_both([](Ub& ub) {
        Rows<float> rows(ub, 11);
        const Values dy = ub.random<float>(rows.x.size(), -1, 1);
        const Standardised at_x = rows.standardised(rows.x);
        const auto loss = [&](size_t moved, double step) {
            Values x = rows.x;
            x[moved] += step;
            const Values y = rows.standardised(x).y;
            return sum_over(y.size(), [&](size_t at) { return y[at] * rows.g[at % 11] * dy[at]; });
        };
        const ge::Shape shape({2, 3, 16, 11});
        LayerNormGradTiling tiling;
        LayerNormGradBetaTiling parameter_tiling;
        GetLayerNormGradMaxMinTmpSize(shape, 4, false, rows.most, rows.least);
        GetLayerNormGradNDTilingInfo(shape, rows.least, 4, false, tiling);
        GetLayerNormGradBetaNDTilingInfo(shape, rows.least, 4, false, parameter_tiling);
        const auto gradient = ub.put<float>(dy, 11, 16);
        const auto normalised = ub.make<float>(kRows * 16);
        const auto of_gamma = ub.make<float>(16);
        const auto of_beta = ub.make<float>(16);
        LayerNormGrad(rows.dst, normalised, gradient, rows.src, ub.put<float>(at_x.variance), ub.put<float>(at_x.mean),
                      rows.gamma, ub.scratch(rows.least), kEpsilon, tiling);
        LayerNormGradBeta(of_gamma, of_beta, normalised, gradient, ub.scratch(rows.least), parameter_tiling);
        EXPECT_TRUE(are_near(take(rows.dst, kRows, 11, 16),
                             tabulate(dy.size(), [&](size_t at) { return (loss(at, 1e-6) - loss(at, -1e-6)) / 2e-6; }),
                             1e-4));
        EXPECT_TRUE(are_near(take(of_gamma, 11),
                             tabulate(11,
                                      [&](size_t column) {
                                          return sum_over(kRows, [&](size_t row) {
                                              return dy[row * 11 + column] * at_x.y[row * 11 + column];
                                          });
                                      }),
                             1e-5));
        EXPECT_TRUE(are_near(
            take(of_beta, 11),
            tabulate(11,
                     [&](size_t column) { return sum_over(kRows, [&](size_t row) { return dy[row * 11 + column]; }); }),
            1e-5));
    });
}

TEST(GroupAndBatchNorm, MatchDoubles) {
    run_on_both([](Ub& ub) {
        const Values x = ub.random<float>(2 * 6 * 10, -3, 5);
        const Values g = ub.random<float>(6, -2, 2);
        const Values b = ub.random<float>(6, -2, 2);
        const auto dst = ub.make<float>(2 * 6 * 16);
        const auto mean = ub.make<float>(24);
        const auto variance = ub.make<float>(24);
        uint32_t most = 0;
        uint32_t least = 0;
        GroupNormTiling groups;
        GetGroupNormMaxMinTmpSize(ge::Shape({2, 6, 2, 5}), 4, false, 2, most, least);
        GetGroupNormNDTilingInfo(ge::Shape({2, 6, 2, 5}), least, 4, false, 2, groups);
        GroupNorm(dst, mean, variance, ub.put<float>(x, 10, 16), ub.put<float>(g), ub.put<float>(b), ub.scratch(least),
                  kEpsilon, groups);
        const Standardised grouped(x, 4, kEpsilon, [](size_t at) { return at / 30; });
        EXPECT_TRUE(are_near(take(dst, 12, 10, 16),
                             tabulate(120, [&](size_t at) { return grouped.y[at] * g[at / 10 % 6] + b[at / 10 % 6]; }),
                             1e-5));
        EXPECT_TRUE(are_near(take(mean, 4), grouped.mean, 1e-5));

        BatchNormTiling batches;
        EXPECT_TRUE(GetBatchNormMaxMinTmpSize(ge::Shape({8, 3, 8}), ge::Shape({5, 3, 8}), 4, false, most, least));
        EXPECT_TRUE(GetBatchNormNDTilingInfo(ge::Shape({8, 3, 8}), ge::Shape({5, 3, 8}), least, 4, false, batches));
        BatchNorm(dst, mean, variance, ub.put<float>(x), ub.put<float>(g), ub.put<float>(b), ub.scratch(least),
                  kEpsilon, batches);
        const Standardised batched(x, 24, kEpsilon, [](size_t at) { return at % 24; });
        EXPECT_TRUE(are_near(take(dst, 120),
                             tabulate(120, [&](size_t at) { return batched.y[at] * g[at / 24] + b[at / 24]; }), 1e-5));
        EXPECT_TRUE(are_near(take(variance, 24), batched.variance, 1e-5));
    });
}

constexpr WelfordUpdateConfig kInPlace{true};
constexpr WelfordFinalizeConfig kCorrected{true};

TEST(Welford, GivesTheStatisticsOfTheWholeRow) {
    for (const uint32_t length : {48, 53}) {
        run_on_950([&](Ub& ub) {
            const Values x = ub.random<half>(length, 100, 110);
            const Standardised wanted(x, 1, 0, [](size_t) { return 0; });
            const auto src = ub.put<half>(x, length, 64);
            const auto means = ub.put<float>(Values(16, 0));
            const auto squares = ub.put<float>(Values(16, 0));
            const uint32_t rounds = (length + 15) / 16;
            for (uint32_t round = 0; round < rounds; ++round) {
                WelfordUpdate<half, float, false, kInPlace>(
                    means, squares, means, squares, src[round * 16],
                    {1, 16, std::min(16U, length - round * 16), 1.0F / (round + 1)});
            }
            const uint32_t head = length % 16 == 0 ? 16 : length % 16;
            const WelfordFinalizePara totals{rounds,
                                             16,
                                             rounds,
                                             head,
                                             head == 16 ? 0 : rounds - 1,
                                             16 - head,
                                             1.0F / 16,
                                             1.0F / length,
                                             1.0F / (length - 1)};
            const auto mean = ub.make<float>(1);
            const auto variance = ub.make<float>(1);
            WelfordFinalize(mean, variance, means, squares, totals);
            EXPECT_TRUE(are_near(take(mean, 1), wanted.mean, 1e-6));
            EXPECT_TRUE(are_near(take(variance, 1), wanted.variance, 1e-5));
            const auto counts =
                ub.put<int32_t>(tabulate(16, [&](size_t at) { return at < head ? rounds : rounds - 1; }));
            WelfordFinalize<false, kCorrected>(mean, variance, means, squares, counts, totals);
            EXPECT_TRUE(are_near(take(variance, 1), {wanted.variance[0] * length / (length - 1)}, 1e-5));
        });
    }
}

TEST(Welford, KeepsEdgeValuesInTheirLanes) {
    run_on_both([](Ub& ub) {
        const Standardised wanted(kEdges, kEdgeRows, 0, [](size_t at) { return at / 3; });
        const auto means = ub.put<float>(Values(8, 0));
        const auto squares = ub.put<float>(Values(8, 0));
        for (uint32_t round = 0; round < 3; ++round) {
            const auto src = ub.put<float>(tabulate(kEdgeRows, [&](size_t row) { return kEdges[row * 3 + round]; }));
            WelfordUpdate<float, float, false, kInPlace>(means, squares, means, squares, src, ub.scratch(),
                                                         {1, 8, kEdgeRows, 1.0F / (round + 1)});
        }
        const Values sums = take(squares, kEdgeRows);
        const auto mean = ub.make<float>(1);
        const auto variance = ub.make<float>(1);
        for (uint32_t row = 0; row < kEdgeRows; ++row) {
            WelfordFinalize(mean, variance, ub.put<float>(Values(8, means.GetValue(row))),
                            ub.put<float>(Values(8, sums[row])), ub.scratch(256), {3, 8, 3, 8, 0, 0, 0.125, 1.0F / 24});
            const double result = variance.GetValue(0);
            EXPECT_TRUE(std::isfinite(wanted.variance[row]) ? are_near({result}, {wanted.variance[row]}, 1e-6)
                                                            : !std::isfinite(result))
                << row;
        }
    });
}

TEST(Pad, AddsAndRemovesColumns) {
    run_on_both([](Ub& ub) {
        const Values x = ub.random<half>(16 * 13, -9, 9);
        const auto wide = ub.make<half>(256);
        uint32_t most = 0;
        uint32_t least = 0;
        PadTiling tiling;
        GetPadMaxMinTmpSize(ge::Shape({16, 13}), 2, most, least);
        PadTilingFunc(ge::Shape({16, 13}), ge::Shape({16, 13}), least, 2, tiling);
        Pad(wide, ub.put<half>(x), {1, 2, -321}, ub.scratch(least), tiling);
        EXPECT_TRUE(are_near(take(wide, 256), tabulate(256, [&](size_t at) {
                                 return at % 16 >= 1 && at % 16 <= 13 ? x[at / 16 * 13 + at % 16 - 1] : -321;
                             })));
        PadTilingFunc(ge::Shape({16, 16}), ge::Shape({16, 13}), least, 2, tiling);
        Pad(wide, ub.put<half>(x, 13, 16), {0, 3, 5}, tiling);
        EXPECT_TRUE(are_near(take(wide, 256),
                             tabulate(256, [&](size_t at) { return at % 16 < 13 ? x[at / 16 * 13 + at % 16] : 5; })));

        UnPadTiling narrowing;
        UnPadTilingFunc(ge::Shape({16, 16}), least, 2, narrowing);
        const auto narrow = ub.make<half>(16 * 13);
        UnPad(narrow, ub.put<half>(x, 13, 16), {0, 3}, narrowing);
        EXPECT_TRUE(are_near(take(narrow, 16 * 13), x));
    });
}

// NumPy's x.reshape(shape).transpose(order).ravel().
Values permuted(const Values& x, const std::vector<size_t>& shape, const std::vector<size_t>& order) {
    std::vector<size_t> strides(shape.size(), 1);
    for (size_t axis = shape.size() - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * shape[axis];
    return tabulate(x.size(), [&](size_t at) {
        size_t from = 0;
        for (auto axis = order.rbegin(); axis != order.rend(); at /= shape[*axis], ++axis)
            from += at % shape[*axis] * strides[*axis];
        return x[from];
    });
}

Values to_nz(const Values& x, size_t rows, size_t columns) {
    return permuted(x, {x.size() / rows / columns, rows, columns / 16, 16}, {0, 2, 1, 3});
}

template <class T>
void check_transpose(Ub& ub, uint32_t kind, const std::vector<int64_t>& shape, const Values& from,
                     const Values& wanted) {
    uint32_t most = 0;
    uint32_t least = 0;
    ConfusionTransposeTiling tiling;
    GetTransposeMaxMinTmpSize(ge::Shape(shape), sizeof(T), kind, most, least);
    GetTransposeTilingInfo(ge::Shape(shape), least, sizeof(T), kind, tiling);
    const auto dst = ub.make<T>(wanted.size());
    ConfusionTranspose(dst, ub.put<T>(from), ub.scratch(least), static_cast<TransposeType>(kind), tiling);
    EXPECT_TRUE(are_near(take(dst, wanted.size()), wanted)) << "type " << kind;
}

TEST(Transpose, MatchesNumpysTranspositions) {
    run_on_both([](Ub& ub) {
        const std::vector<int64_t> shape = {2, 3, 16, 32};
        const Values apart = ub.random<int16_t>(3072, -3e4, 3e4);
        const Values inward = permuted(apart, {2, 3, 16, 32}, {0, 2, 1, 3});
        check_transpose<int16_t>(ub, 1, shape, to_nz(apart, 16, 32), inward);
        check_transpose<int16_t>(ub, 2, shape, to_nz(apart, 16, 32), to_nz(inward, 3, 32));
        check_transpose<int16_t>(ub, 3, shape, to_nz(inward, 16, 96), to_nz(apart, 16, 32));
        check_transpose<int16_t>(ub, 4, shape, to_nz(inward, 16, 96), apart);
        check_transpose<int16_t>(ub, 5, shape, to_nz(apart, 16, 32), inward);
        check_transpose<float>(ub, 6, shape, to_nz(apart, 16, 32), to_nz(inward, 16, 96));
        check_transpose<float>(ub, 7, {48, 64}, apart, permuted(apart, {48, 64}, {1, 0}));

        // Heads of 8 columns are padded to 16.
        const Values joined(apart.begin(), apart.begin() + 256);
        const Values heads = permuted(joined, {16, 2, 8}, {1, 0, 2});
        check_transpose<int16_t>(ub, 4, {1, 2, 16, 8}, joined, tabulate(512, [&](size_t at) {
                                     return at % 16 < 8 ? heads[at / 16 * 8 + at % 16] : 0;
                                 }));
    });
    run_on_950([](Ub& ub) {
        const Values x = ub.random<int8_t>(3 * 5 * 7, -128, 127);
        check_transpose<int8_t>(ub, 13, {3, 5, 7}, x, permuted(x, {3, 5, 7}, {0, 2, 1}));
        check_transpose<int16_t>(ub, 14, {3, 5, 7}, x, permuted(x, {3, 5, 7}, {1, 0, 2}));
        check_transpose<float>(ub, 15, {3, 5, 7}, x, permuted(x, {3, 5, 7}, {2, 1, 0}));
        const Values y = ub.random<int8_t>(32 * 6, -128, 127);
        check_transpose<int8_t>(ub, 16, {32, 6}, y, permuted(y, {2, 16, 3, 2}, {2, 0, 1, 3}));
    });
}

template <DataFormat format>
void check_volume(size_t batches, const std::vector<size_t>& order) {
    static constexpr TransDataConfig kThere{DataFormat::NCDHW, format};
    static constexpr TransDataConfig kBack{format, DataFormat::NCDHW};
    run_on_both([&](Ub& ub) {
        const Values x = ub.random<half>(3 * 17 * 2 * 6, -99, 99);
        const Values zero_padded = tabulate(batches * 32 * 12, [&](size_t at) {
            const size_t batch = at / (32 * 12);
            const size_t channel = at / 12 % 32;
            return batch < 3 && channel < 17 ? x[(batch * 17 + channel) * 12 + at % 12] : 0;
        });
        const Layout plain = MakeLayout(MakeShape(3, 17, 2, 2, 3), MakeStride());
        const Layout blocked = MakeLayout(MakeShape(), MakeStride());
        uint32_t most = 0;
        uint32_t least = 0;
        EXPECT_TRUE(GetTransDataMaxMinTmpSize(platform_ascendc::PlatformAscendC(nullptr), ge::Shape({3, 17, 2, 2, 3}),
                                              {}, ge::DT_FLOAT16, kThere, most, least));
        const auto there = ub.make<half>(zero_padded.size());
        const auto back = ub.make<half>(3 * 17 * 2 * 16);
        TransData<kThere>(there, ub.put<half>(x, 6, 16), ub.scratch(least),
                          TransDataParams<decltype(plain), decltype(blocked)>{plain, blocked});
        EXPECT_TRUE(are_near(take(there, zero_padded.size()), permuted(zero_padded, {batches, 2, 16, 2, 6}, order)));
        TransData<kBack>(back, there, TransDataParams<decltype(blocked), decltype(plain)>{blocked, plain});
        EXPECT_TRUE(are_near(take(back, 3 * 17 * 2, 6, 16), x));
    });
}

TEST(TransData, PadsChannelsAndBatchesWithZeros) {
    check_volume<DataFormat::NDC1HWC0>(3, {0, 3, 1, 4, 2});
    check_volume<DataFormat::FRACTAL_Z_3D>(16, {3, 1, 4, 0, 2});
}

}  // namespace
}  // namespace ascrig::test
