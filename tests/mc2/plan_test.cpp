#include "mc2/host/plan.h"

#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <random>
#include <sstream>

namespace mc2 {
namespace {

using testing::HasSubstr;

constexpr Collective kGather = Collective::all_gather;
constexpr Collective kScatter = Collective::reduce_scatter;
constexpr Collective kReduce = Collective::all_reduce;

TEST(Mc2Tiling, EqualsTheVendorsOnEveryRow) {
    std::ifstream file(TILING_VECTORS);
    int rows = 0;
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with('#') || line.starts_with("op,")) continue;
        SCOPED_TRACE(line);
        std::ranges::replace(line, ',', ' ');
        std::istringstream fields(line);
        std::string name;
        Problem problem;
        bool is_compute_bound = false;
        Cut expected;
        int64_t tails = 0;
        fields >> name >> problem.ranks >> problem.cube_cores >> problem.m >> problem.k >> problem.n >>
            is_compute_bound >> expected.count >> expected.rows >> tails >> expected.tail_rows;
        ASSERT_TRUE(fields);
        problem.collective = name == "AG" ? kGather : name == "RS" ? kScatter : kReduce;

        const Plan plan = make_plan(problem);
        EXPECT_EQ(plan.estimate.is_compute_bound(), is_compute_bound);
        EXPECT_EQ(plan.cut.count, expected.count);
        EXPECT_EQ(plan.cut.rows, expected.rows);
        EXPECT_EQ(plan.cut.tail_rows, expected.tail_rows);
        EXPECT_EQ(plan.cut.tiles(), expected.count + tails);
        const bool tail_is_first = tails == 1 && name != "AG" && !is_compute_bound;
        EXPECT_EQ(plan.groups.front().rows, tail_is_first ? expected.tail_rows : expected.rows);
        ++rows;
    }
    EXPECT_EQ(rows, 300);
}

// The MC2 tuning case of the vendor's Ascend C guide: 803 us and 1071 us, cut into 512 + 4 x 896.
TEST(Mc2Tiling, GivesThePublishedTimesAndCut) {
    const std::string text = explain(make_plan({kReduce, 8, 4096, 3072, 8192, 20}));
    EXPECT_THAT(text, HasSubstr("matmul 803.1 us, collective 1070.6 us"));
    EXPECT_THAT(text, HasSubstr("tiles: 1 x 512 + 4 x 896 rows\n"));
}

TEST(Mc2Tiling, CoversEveryRowOnceWithBlocksThatFit) {
    std::mt19937 random(5);
    const auto size = [&](double most) {
        return static_cast<int64_t>(std::exp(std::uniform_real_distribution<>(0, std::log(most))(random)));
    };
    for (int trial = 0; trial < 20000; ++trial) {
        Problem problem{Collective(trial % 3), 2 << random() % 5, size(1e5),
                        size(65535),           size(1e5),         20 + trial % 2 * 4};
        const int64_t forced = trial % 5 == 0 ? size(256) : 0;
        const Plan plan = make_plan(problem, {}, {forced, L2Split(random() % 3)});
        int64_t next_row = 0;
        for (const PlannedGroup& group : plan.groups) {
            const Blocks& blocks = group.blocks;
            ASSERT_EQ(group.first_row, next_row);
            ASSERT_TRUE(group.rows > 0 && group.tiles > 0 && group.tiles <= kMostTiles) << explain(plan);
            ASSERT_TRUE(blocks.rows <= kBaseRows && blocks.columns <= kBaseColumns) << explain(plan);
            ASSERT_TRUE(blocks.piece_down > 0 && blocks.piece_across > 0) << explain(plan);
            ASSERT_EQ(blocks.tile_rows * blocks.shards, group.rows * (problem.shards() - plan.own.shards));
            next_row += group.rows * group.tiles;
        }
        ASSERT_EQ(next_row, problem.m) << explain(plan);
        ASSERT_TRUE(forced == 0 ? plan.cut.tiles() <= 16 : plan.cut.tiles() == std::min(forced, problem.m))
            << explain(plan);
    }
}

TEST(Mc2Tiling, SplitsForL2OnlyWhenTheMatricesOutgrowIt) {
    const auto pieces = [](int64_t ranks, int64_t n, L2Split choice) {
        return make_plan({kReduce, ranks, 8192, 8192, n, 24}, {}, {1, choice}).groups[0].blocks;
    };
    // 45 MiB hold 2880 lines of 8192 halves: 23 blocks of 128 rows, and 12 of 256 columns.
    const Blocks large = pieces(8, 8192, L2Split::automatic);
    EXPECT_EQ(large.piece_down, 23);
    EXPECT_EQ(large.piece_across, 12);
    EXPECT_EQ(pieces(2, 8192, L2Split::automatic).pieces(), 1);
    EXPECT_EQ(pieces(8, 1024, L2Split::automatic).pieces(), 1);
    EXPECT_EQ(pieces(8, 8192, L2Split::off).pieces(), 1);
    EXPECT_GT(pieces(2, 1024, L2Split::on).pieces(), 1);
}

TEST(Mc2Tiling, TakesTheOwnShardFirstUnlessItWastesBlocks) {
    EXPECT_TRUE(make_plan({kGather, 8, 512, 5120, 640, 20}).own_shard_is_first());
    EXPECT_FALSE(make_plan({kGather, 8, 16, 12288, 3904, 20}).own_shard_is_first());
}

TEST(Mc2Tiling, ConvertsOnlyRowsThatStraddleCacheLinesAndAreLoadedOften) {
    EXPECT_TRUE(make_plan({kReduce, 2, 1024, 1024, 3904, 24}).converts_x2);
    EXPECT_FALSE(make_plan({kReduce, 2, 1024, 1024, 4096, 24}).converts_x2);
    EXPECT_FALSE(make_plan({kReduce, 2, 16, 1024, 3904, 24}).converts_x2);
    EXPECT_FALSE(make_plan({kReduce, 2, 1024, 1024, 3904, 24}, {.x2_is_transposed = true}).converts_x2);
}

TEST(Mc2Tiling, KeepsARoundWithinTheChipsLimit) {
    const Plan plan = make_plan({kReduce, 8, 40000, 64, 8192, 32, 2, 256 * kMi}, {}, {1});
    EXPECT_THAT(explain(plan), HasSubstr("tiles: 2 x 16384 + 1 x 7232 rows\n"));
    EXPECT_THROW(make_plan({kReduce, 8, 40000, 64, 8192, 32}, {}, {256}), Refusal);
}

}  // namespace
}  // namespace mc2
