// The host side of the broadcast operators. The traps are faults found in published tilings and kernels; those that
// need a running kernel are in test_traps.py.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "broadcast/host/plan.h"
#include "broadcast/kernel/tile.h"

namespace broadcast {
namespace {

using testing::HasSubstr;

constexpr Platform k910b{48, 196608, false, false, 4096};
constexpr Platform k950{64, 253952, true, true, 4096};
constexpr Workload kFloat{4, 4};
constexpr Workload kHalf{2, 2};
constexpr Workload kBfloat16{2, 4};

Plan plan_950(const Shape& x, const Shape& y, const Workload& workload = kFloat, const Options& options = {}) {
    return make_plan(x, y, workload, k950, options);
}

std::string refusal(const Shape& x, const Shape& y, Path path = Path::automatic, const Platform& platform = k950) {
    try {
        make_plan(x, y, kFloat, platform, {path});
    } catch (const Refusal& refused) {
        return refused.what();
    }
    return "accepted";
}

uint64_t product(const Shape& shape) {
    uint64_t count = 1;
    for (const uint64_t size : shape) count *= size;
    return count;
}

// Where NumPy finds an input's element for the output's element number `index`.
uint64_t source_of(uint64_t index, const Shape& input, const Shape& output) {
    uint64_t offset = 0;
    for (uint64_t back = 1, stride = 1; back <= input.size(); ++back) {
        const uint64_t size = input[input.size() - back];
        offset += index % output[output.size() - back] % size * stride;
        index /= output[output.size() - back];
        stride *= size;
    }
    return offset;
}

// What the kernel's InitBuffer calls add up to.
uint64_t ub_bytes(const Tiling& tiling, const Workload& workload, const Platform& platform) {
    uint64_t buffers = 2 + tiling.needs_staging;
    for (const Load load : {tiling.x.load, tiling.y.load}) {
        buffers += load == Load::scalar ? 1 : load == Load::spread ? 3 : 2;
    }
    const uint64_t wide =
        workload.temporaries + (workload.compute_bytes > workload.element_bytes ? 3 - workload.in_place : 0);
    const bool scratch =
        !platform.broadcasts_any_rank && (tiling.x.load == Load::spread || tiling.y.load == Load::spread);
    return tiling.capacity * (buffers * workload.element_bytes + wide * workload.compute_bytes) +
           (scratch ? kBroadcastScratchBytes : 0);
}

void expect_every_core_has_work(const Tiling& tiling, const Platform& platform) {
    EXPECT_LE(tiling.cores, platform.cores);
    EXPECT_LT((tiling.cores - 1) * tiling.tiles_per_core, tiling.tiles);
    EXPECT_GE(tiling.cores * tiling.tiles_per_core, tiling.tiles);
}

void expect_tiles_partition_the_output(const Plan& plan, const Shape& x, const Shape& y) {
    uint64_t next = 0;
    for (uint64_t number = 0; number < plan.tiling.tiles; ++number) {
        const Tile tile = locate(plan.tiling, number);
        ASSERT_GT(tile.z.rows, 0U);
        ASSERT_EQ(tile.z.offset, next);
        ASSERT_EQ(tile.x.offset, source_of(next, x, plan.output));
        ASSERT_EQ(tile.y.offset, source_of(next, y, plan.output));
        next += elements_of(plan.tiling, tile.z.rows);
    }
    EXPECT_EQ(next, product(plan.output));
}

TEST(Tiling, HoldsItsInvariantsOnRandomShapes) {
    std::mt19937_64 random(5);
    const auto below = [&](uint64_t limit) { return random() % limit; };
    for (int trial = 0; trial < 3000 && !HasFailure(); ++trial) {
        Shape x, y;
        for (uint64_t rank = below(9), room = 400000; rank > 0; --rank) {
            const uint64_t size = 1 + below(std::min<uint64_t>(room, below(4) == 0 ? 30000 : 7));
            const uint64_t kind = below(3);
            x.push_back(kind == 1 ? 1 : size);
            y.push_back(kind == 2 ? 1 : size);
            room /= size;
        }
        const Platform& platform = below(2) == 0 ? k910b : k950;
        Workload workload = std::array{kFloat, kHalf, kBfloat16}[below(3)];
        workload.temporaries = below(3);
        workload.in_place = below(2) == 0;
        Options options{static_cast<Path>(below(5)), below(4) == 0};
        if (refusal(x, y, options.path, platform) != "accepted") options.path = Path::automatic;

        const Plan plan = make_plan(x, y, workload, platform, options);
        if (plan.tiling.tiles > 3000) continue;
        SCOPED_TRACE(to_string(x) + " and " + to_string(y) + "\n" + explain(plan));
        const Tiling& tiling = plan.tiling;
        expect_every_core_has_work(tiling, platform);
        expect_tiles_partition_the_output(plan, x, y);
        EXPECT_LE(ub_bytes(tiling, workload, platform), platform.ub_bytes);
        EXPECT_LE(tiling.rows * tiling.ub_stride[tiling.split_axis], tiling.capacity);
        EXPECT_EQ(tiling.capacity * workload.element_bytes % 32, 0U);
        EXPECT_EQ(product(plan.merged.x), product(x));
        EXPECT_EQ(product(plan.merged.y), product(y));
        EXPECT_TRUE(platform.has_nddma || (tiling.x.load != Load::nddma && tiling.y.load != Load::nddma));
    }
}

TEST(Tiling, MergesAxesThatBroadcastAlike) {
    const MergedShapes merged = merge_axes({8, 4, 16}, {1, 1, 16});
    EXPECT_EQ(merged.x, (Shape{32, 16}));
    EXPECT_EQ(merged.y, (Shape{1, 16}));
    EXPECT_EQ(merge_axes({2, 1, 3, 1, 5}, {2, 1, 3, 4, 1}).z, (Shape{6, 4, 5}));
    EXPECT_EQ(merge_axes({}, {1, 1}).z, Shape{1});
    EXPECT_EQ(merge_axes(Shape(30, 2), {}).z, Shape{1 << 30});
}

TEST(Tiling, ChoosesThePathByTheLibrarysRules) {
    const struct {
        Shape x, y;
        Workload workload;
        Path path;
    } cases[] = {
        {{300, 5}, {300, 5}, kFloat, Path::one_dim},    {{}, {300, 5}, kHalf, Path::one_dim},
        {{4096, 4096}, {1, 4096}, kFloat, Path::ub},    {{64, 1024}, {1024}, kFloat, Path::ub},
        {{64, 1023}, {1023}, kFloat, Path::nddma},      {{8192, 4096}, {8192, 1}, kFloat, Path::nddma},
        {{8192, 4096}, {8192, 1}, kBfloat16, Path::ub}, {{64, 48}, {48}, kHalf, Path::ub},
        {{64, 50}, {50}, kHalf, Path::nddma},           {{8, 100000}, {1, 100000}, kFloat, Path::data_copy_pad},
    };
    for (const auto& [x, y, workload, path] : cases) {
        EXPECT_EQ(plan_950(x, y, workload).choice.path, path) << to_string(x) << to_string(y);
    }
    EXPECT_EQ(make_plan({64, 1023}, {1023}, kFloat, k910b).choice.path, Path::ub);
}

TEST(Tiling, RefusesWithTheReason) {
    EXPECT_THAT(refusal({4, 8}, {8}, Path::one_dim), HasSubstr("as large as the output, or one value"));
    EXPECT_THAT(refusal({4, 8}, {4, 1}, Path::data_copy_pad), HasSubstr("the last axis is broadcast"));
    EXPECT_THAT(refusal({4, 8}, {8}, Path::nddma, k910b), HasSubstr("no NDDMA"));
    EXPECT_THAT(refusal(Shape(9, 2), {2, 1, 2, 1, 2, 1, 2, 1, 2}), HasSubstr("rank 9 after merging"));
    EXPECT_THAT(refusal({1ULL << 31, 1}, {1ULL << 30}), HasSubstr("overflows"));
    EXPECT_THAT(refusal({0, 3}, {2, 3}), HasSubstr("do not broadcast"));
    EXPECT_THROW(plan_950({8}, {8}, {4, 4, 10000}), Refusal);
}

TEST(Tiling, PrefersMoreCoresOnRequest) {
    const Tiling large = plan_950({2000, 100}, {100}).tiling;
    const Tiling small = plan_950({2000, 100}, {100}, kFloat, {Path::automatic, true}).tiling;
    EXPECT_EQ(large.cores, 20U);
    EXPECT_GE(small.cores, 60U);
    EXPECT_EQ(small.tiles_per_core, 1U);
}

TEST(Trap, No01SixtyFiveTilesOnSixtyFourCores) {
    const uint64_t capacity = plan_950({1 << 30}, {1 << 30}).tiling.capacity;
    const Tiling tiling = plan_950({65 * capacity}, {65 * capacity}).tiling;
    EXPECT_EQ(tiling.tiles, 65U);
    EXPECT_EQ(tiling.cores, 33U);
    for (uint64_t tiles = 65; tiles < 4000; ++tiles) {
        expect_every_core_has_work(plan_950({tiles * capacity - 1}, {}).tiling, k950);
    }
}

TEST(Trap, No02SmallTensorsGetOneTile) { EXPECT_EQ(plan_950({64, 100}, {100}).tiling.tiles, 1U); }

TEST(Trap, No06BuffersAreSizedByTheWidestType) {
    const Tiling tiling = plan_950({1 << 24}, {1 << 24}, kBfloat16).tiling;
    EXPECT_LE(tiling.capacity * (6 * 2 + 3 * 4), k950.ub_bytes);
    EXPECT_EQ(tiling.capacity * 2 % 256, 0U);
}

TEST(Trap, No07ATailDoesNotStandInForAFullTileAtItsOffset) {
    const Tiling tiling = plan_950({200, 25, 768}, {200, 1, 768}).tiling;
    const Window full = locate(tiling, 0).y;
    const Window tail = locate(tiling, tiling.pieces - 1).y;
    EXPECT_EQ(full.offset, tail.offset);
    EXPECT_TRUE(full.covers(tail));
    EXPECT_FALSE(tail.covers(full));
    EXPECT_FALSE(Window{}.covers(full));
}

TEST(Trap, No13OffsetsAndTileCountsAreNotNarrowed) {
    const Shape x{(1ULL << 33) + 1, 1, 20000};
    const Shape y{3, 20000};
    const Plan plan = plan_950(x, y);
    const Tile last = locate(plan.tiling, plan.tiling.tiles - 1);
    EXPECT_GT(plan.tiling.tiles, 1ULL << 34);
    EXPECT_EQ(last.z.offset + last.z.rows, product(plan.output));
    EXPECT_EQ(last.x.offset + last.x.rows, product(x));
    expect_every_core_has_work(plan.tiling, k950);
}

TEST(Trap, No14AUnitAxisDoesNotJoinUnlikeNeighbours) {
    const MergedShapes merged = merge_axes({1, 1, 8}, {4, 1, 8});
    EXPECT_EQ(merged.x, (Shape{1, 8}));
    EXPECT_EQ(merged.z, (Shape{4, 8}));
}

}  // namespace
}  // namespace broadcast
