// NDDMA and Broadcast, against their defining formulas.
#include "copies/support.h"
#include "isa/transfer.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using testing::ElementsAre;

constexpr NdDmaConfig kNearest{true};
constexpr MultiCopyConfig kPaddedByOne{false, 1, 1};

template <uint8_t kRank>
NdDmaLoopInfo<kRank> random_loops(Dice& dice, bool padded) {
    NdDmaLoopInfo<kRank> loops;
    uint32_t packed = 1;
    for (unsigned axis = 0; axis < kRank; ++axis) {
        loops.loopSize[axis] = dice(1, axis == 0 && kRank < 4 ? 70 : 3);
        const uint64_t choices[] = {0, packed, packed, dice(1, 20)};
        loops.loopSrcStride[axis] = choices[dice(0, 3)];
        packed *= loops.loopSize[axis];
        loops.loopLpSize[axis] = padded ? dice(0, 1) : 0;
        loops.loopRpSize[axis] = padded ? dice(0, 1) : 0;
    }
    const bool transposes = dice(0, 3) == 0;
    uint32_t stride = dice(0, 4) == 0 ? 2 : 1;
    for (unsigned step = 0; step < kRank; ++step) {
        const unsigned axis = transposes ? kRank - 1 - step : step;
        loops.loopDstStride[axis] = stride;
        stride *= loops.loopLpSize[axis] + loops.loopSize[axis] + loops.loopRpSize[axis];
    }
    return loops;
}

template <class T, uint8_t kRank>
void check_nddma() {
    Dice dice;
    for (int trial = 0; trial < 30; ++trial) {
        const NdDmaParams<T, kRank> params{random_loops<kRank>(dice, trial % 3 != 0), sizeof(T) == 8 ? 0 : 99};
        const bool nearest = trial % 3 == 2 && sizeof(T) != 8;
        const auto& loops = params.loopInfo;
        std::vector<T> expected(4096);
        const std::function<void(int, uint64_t, uint64_t, bool)> walk = [&](int axis, uint64_t to, uint64_t from,
                                                                            bool pads) {
            if (axis < 0) {
                expected.at(to) = pads && !nearest ? params.constantValue : static_cast<T>(from + 1);
                return;
            }
            const int left = loops.loopLpSize[axis];
            const int size = loops.loopSize[axis];
            for (int step = 0; step < left + size + loops.loopRpSize[axis]; ++step) {
                const int inside = std::clamp(step - left, 0, size - 1);
                walk(axis - 1, to + step * loops.loopDstStride[axis], from + inside * loops.loopSrcStride[axis],
                     pads || inside != step - left);
            }
        };
        walk(kRank - 1, 0, 0, false);
        const auto load = [&](LocalTensor<T> ub, GlobalTensor<T> gm) {
            NdDmaDci();
            nearest ? DataCopy<T, kRank, kNearest>(ub, gm, params) : DataCopy(ub, gm, params);
        };
        EXPECT_EQ(loaded<T>(ascend_950(), expected.size(), load), expected) << "rank " << +kRank << ", trial " << trial;
    }
}

TEST(Nddma, EqualsItsFormulaAtEveryRank) {
    check_nddma<int64_t, 1>();
    check_nddma<uint8_t, 2>();
    check_nddma<int16_t, 3>();
    check_nddma<int64_t, 4>();
    check_nddma<int32_t, 5>();
}

template <class T>
void check_thinning() {
    Dice dice;
    for (uint32_t trial = 0; trial < 24; ++trial) {
        const uint32_t period = 2 + trial % 3;
        const uint32_t columns = trial < 6 ? 64 * (1 + trial / 3) : dice(1, 200);
        const uint32_t pitch = dice(1, 100);
        const NdDmaParams<T, 2> params{{{period, pitch}, {1, columns + 1}, {columns, 3}, {0, 0}, {0, 0}}, 0};
        std::vector<T> expected(1024);
        for (uint32_t row = 0; row < 3; ++row) {
            for (uint32_t column = 0; column < columns; ++column) {
                expected[row * (columns + 1) + column] = static_cast<T>(row * pitch + column * period + 1);
            }
        }
        const auto load = [&](LocalTensor<T> ub, GlobalTensor<T> gm) {
            NdDmaDci();
            DataCopy(ub, gm, params);
        };
        EXPECT_EQ(loaded<T>(ascend_950(), expected.size(), load), expected) << columns << " by " << period;
    }
}

TEST(Nddma, PacksEverySecondThirdOrFourthElement) {
    check_thinning<uint8_t>();
    check_thinning<int16_t>();
    check_thinning<int32_t>();
}

TEST(Nddma, TheConfigsPaddingOverridesTheLoops) {
    EXPECT_THAT(loaded<int32_t>(ascend_950(), 6,
                                [](auto ub, auto gm) {
                                    const MultiCopyParams<int32_t, 1> params{{{2}, {1}, {2}, {5}, {5}}, -1};
                                    DataCopy<int32_t, 1, kPaddedByOne>(ub[1], gm, params);
                                }),
                ElementsAre(0, -1, 1, 3, -1, 0));
}

TEST(Nddma, AnEmptyLoopWritesNoPadding) {
    EXPECT_THAT(
        loaded<int32_t>(ascend_950(), 2,
                        [](auto ub, auto gm) {
                            DataCopy<int32_t, 2, kNearest>(ub, gm, {{{1, 1}, {1, 4}, {2, 0}, {1, 1}, {1, 1}}, 7});
                        }),
        ElementsAre(0, 0));
}

template <class T, class Call>
void check_broadcast(const chip::Chip& chip, const std::vector<uint32_t>& to, const std::vector<uint32_t>& from,
                     const Call& call) {
    std::vector<T> expected(std::accumulate(to.begin(), to.end(), size_t{1}, std::multiplies()) + 1);
    for (size_t index = 0; index + 1 < expected.size(); ++index) {
        size_t source = 0;
        for (size_t axis = to.size(), rest = index, stride = 1; axis-- > 0; rest /= to[axis], stride *= from[axis]) {
            source += rest % to[axis] % from[axis] * stride;
        }
        expected[index] = static_cast<T>(source + 1);
    }
    const auto load = [&](LocalTensor<T> ub, GlobalTensor<T> gm) {
        DataCopy(local<T>(65536), gm, 4096);
        call(ub, local<T>(65536), to.data(), from.data());
    };
    EXPECT_EQ(loaded<T>(chip, expected.size(), load), expected)
        << testing::PrintToString(from) << testing::PrintToString(to);
}

TEST(Broadcast, SpreadsRowsColumnsAndScalars) {
    for (const uint32_t width : {1, 3, 8, 31, 32, 33, 100}) {
        check_broadcast<float>(ascend_910b(), {5, width}, {5, 1},
                               [](auto... args) { Broadcast<float, 2, 1>(args..., local<uint8_t>(32768)); });
        check_broadcast<uint8_t>(ascend_910b(), {5, width}, {5, 1},
                                 [](auto... args) { BroadCast<uint8_t, 2, 1>(args...); });
        check_broadcast<float>(ascend_910b(), {width}, {1},
                               [](auto... args) { BroadCast<float, 1, 0>(args..., local<uint8_t>(32768)); });
        check_broadcast<float>(ascend_910b(), {3, 8 * width}, {1, 8 * width},
                               [](auto... args) { Broadcast<float, 2, 0>(args...); });
        check_broadcast<int16_t>(ascend_950(), {3, width}, {1, width},
                                 [](auto... args) { Broadcast<int16_t, 2, 0>(args...); });
    }
}

TEST(Broadcast, EqualsNumPysRuleUpToRankNine) {
    Dice dice;
    for (uint32_t trial = 0; trial < 90; ++trial) {
        const uint32_t rank = trial % 9 + 1;
        std::vector<uint32_t> to(rank);
        std::vector<uint32_t> from(rank);
        for (uint32_t axis = 0; axis < rank; ++axis) {
            to[axis] = trial == 8 ? 2 : dice(trial < 80 ? 1 : 0, rank > 5 ? 2 : 5);
            from[axis] = (trial == 8 ? axis % 2 : dice(0, 1)) == 0 ? 1 : to[axis];
        }
        check_broadcast<int64_t>(ascend_950(), to, from, [&](auto dst, auto src, auto dst_shape, auto src_shape) {
            BroadcastTiling tiling;
            GetBroadcastTilingInfo<int64_t>(rank, dst_shape, src_shape, false, tiling);
            Broadcast(dst, src, dst_shape, src_shape, &tiling);
        });
    }
}

TEST(Transfer, MergesWhatIsContiguousOnBothSides) {
    const isa::Transfer rows = isa::merged(isa::Transfer(4, {{16, 4, 4}, {1, 7, 9}, {4, 64, 0}, {8, 256, 0}}));
    EXPECT_EQ(rows.run, 64);
    ASSERT_EQ(rows.rank, 1);
    EXPECT_EQ(rows.axes[0].count, 32);
    EXPECT_EQ(isa::merged(isa::Transfer(4, {{16, 4, 4}, {2, 64, 68}, {3, 128, 0}})).rank, 2);
    EXPECT_EQ(isa::merged(isa::Transfer(4, {{16, 4, 8}, {0, 64, 0}})).run, 0);
}

}  // namespace
}  // namespace ascrig::test
