// Cube and vector cores in one kernel: what each skips, and the flags between them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/kernels.h"
#include "support/rig.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using testing::HasSubstr;

constexpr uint32_t kCount = 16;

LocalTensor<int32_t> in_l1(TPosition position = TPosition::A1) { return {position, 0, kCount}; }

TEST(MixedKernels, EachCoreSkipsTheOtherKindsWork) {
    Rig rig(ascend_910b(), {.observe = true});
    int32_t* source = rig.upload(ramp<int32_t>(kCount));
    int32_t* results = rig.allocate<int32_t>(uint64_t{2} * kCount);
    const auto kernel = [&] {
        const auto ub = local<int32_t>(0, kCount);
        DataCopy(ub, global(source), kCount);
        SetFlag<HardEvent::MTE2_V>(0);
        if ASCEND_IS_AIV
            WaitFlag<HardEvent::MTE2_V>(0);
        Adds(ub, ub, ASCEND_IS_AIV ? 100 : 900, kCount);
        sync<HardEvent::V_MTE3>();
        DataCopy(global(results), ub, kCount);
        DataCopy(in_l1(), global(source), kCount);
        if ASCEND_IS_AIC
            sync<HardEvent::MTE2_MTE3>();
        SetFlag<HardEvent::MTE1_M>(0);
        if ASCEND_IS_AIC
            WaitFlag<HardEvent::MTE1_M>(0);
        DataCopy(global(results + kCount), in_l1(), kCount);
    };
    EXPECT_EQ(rig.run(1, kernel, KernelKind::mix_1_1).text(), "");
    EXPECT_EQ(std::vector(results, results + kCount), ramp<int32_t>(kCount, 100));
    EXPECT_EQ(std::vector(results + kCount, results + kCount + kCount), ramp<int32_t>(kCount));
}

TEST(MixedKernels, AKernelOfOneKindIsToldHowToGetTheOther) {
    const auto text_of = [](KernelKind kind, const std::function<void(int32_t*)>& kernel) {
        Rig rig;
        int32_t* gm = rig.upload(ramp<int32_t>(kCount));
        return rig
            .run(
                1, [&] { kernel(gm); }, kind)
            .text();
    };
    EXPECT_THAT(text_of(KernelKind::cube, [](int32_t*) { Duplicate(local<int32_t>(0, kCount), 1, kCount); }),
                testing::AllOf(HasSubstr("error: Duplicate needs a vector core"), HasSubstr("__mix__(1, 2)")));
    EXPECT_THAT(text_of(KernelKind::vector, [](int32_t* gm) { DataCopy(in_l1(), global(gm), kCount); }),
                testing::AllOf(HasSubstr("needs a cube core"), HasSubstr("__cube__"), HasSubstr("chip-lacks-api")));
    EXPECT_THAT(text_of(KernelKind::vector, [](int32_t*) { sync<HardEvent::M_FIX>(); }),
                HasSubstr("warning: the event M_FIX needs a cube core"));
}

TEST(MixedKernels, AVectorCoreMayFillTscm) {
    Rig rig;
    int32_t* source = rig.upload(ramp<int32_t>(kCount));
    int32_t* result = rig.allocate<int32_t>(kCount);
    const auto kernel = [&] {
        if ASCEND_IS_AIV
            DataCopy(in_l1(TPosition::TSCM), global(source), kCount);
        SyncAll<false>();
        DataCopy(global(result), in_l1(), kCount);
    };
    EXPECT_EQ(rig.run(1, kernel, KernelKind::mix_1_1).text(), "");
    EXPECT_EQ(std::vector(result, result + kCount), ramp<int32_t>(kCount));
}

// The first vector core of each block stores a tile, and `reader` loads it: the cube core, or the second vector core.
std::string rules_of_exchange(const chip::Chip& chip, bool cube_reads, const std::function<void()>& meet) {
    std::string rules;
    for (const unsigned threads : {1, 4}) {
        Rig rig(chip, {.observe = true, .threads = threads});
        int32_t* tiles = rig.upload(ramp<int32_t>(size_t{2} * kCount));
        const auto kernel = [&] {
            const auto tile = global(tiles + get_block_idx() * kCount);
            const auto ub = local<int32_t>(0, kCount);
            if (ASCEND_IS_AIV && GetSubBlockIdx() == 0) {
                Duplicate(ub, -1, kCount);
                sync<HardEvent::V_MTE3>();
                DataCopy(tile, ub, kCount);
            }
            meet();
            if (cube_reads) DataCopy(in_l1(), tile, kCount);
            if (!cube_reads && GetSubBlockIdx() == 1) DataCopy(ub, tile, kCount);
        };
        const std::string found = rig.run(2, kernel, KernelKind::mix_1_2).rules();
        EXPECT_TRUE(threads == 1 || found == rules) << found;
        rules = found;
    }
    return rules;
}

template <uint8_t kMode, pipe_t kPipe = PIPE_MTE3>
void signal_cube(uint16_t cubes_id) {
    if ASCEND_IS_AIV
        return CrossCoreSetFlag<kMode, kPipe>(3);
    CrossCoreWaitFlag<kMode, PIPE_MTE2>(cubes_id);
}

template <pipe_t kPipe>
void pair_up() {
    if ASCEND_IS_AIC
        return;
    CrossCoreSetFlag<1, kPipe>(3);
    CrossCoreWaitFlag<1, PIPE_MTE2>(3);
}

TEST(MixedKernels, Mode1OrdersTheTwoVectorCoresAndMode2TheCubeToo) {
    for (const chip::Chip* chip : {&ascend_910b(), &ascend_950()}) {
        EXPECT_EQ(rules_of_exchange(*chip, false, pair_up<PIPE_MTE3>), "");
        EXPECT_EQ(rules_of_exchange(*chip, false, pair_up<PIPE_V>), "core-race");
        EXPECT_EQ(rules_of_exchange(*chip, true, pair_up<PIPE_MTE3>), "core-race");
        EXPECT_EQ(rules_of_exchange(*chip, true, [] { signal_cube<2>(3); }), "");
        EXPECT_EQ(rules_of_exchange(*chip, true, [] { signal_cube<2, PIPE_V>(3); }), "core-race");
        EXPECT_EQ(rules_of_exchange(*chip, false, [] { signal_cube<2>(3); }), "core-race");
        EXPECT_EQ(rules_of_exchange(*chip, true, [] { signal_cube<2>(4); }), "deadlock");
        EXPECT_EQ(rules_of_exchange(*chip, true,
                                    [] {
                                        if (GetSubBlockIdx() == 0) signal_cube<2>(3);
                                    }),
                  "deadlock");
    }
}

TEST(MixedKernels, Mode4JoinsTheCubeToOneVectorCoreOnThe950) {
    EXPECT_EQ(rules_of_exchange(ascend_950(), true,
                                [] {
                                    if (GetSubBlockIdx() == 0) signal_cube<4>(3);
                                }),
              "");
    EXPECT_EQ(rules_of_exchange(ascend_950(), true, [] { signal_cube<4>(16 + 3); }), "core-race,unmatched-flag");
    EXPECT_EQ(rules_of_exchange(ascend_950(), true,
                                [] {
                                    if (GetSubBlockIdx() == 0) signal_cube<4>(16 + 3);
                                }),
              "deadlock");
    EXPECT_THAT(rules_of_exchange(ascend_910b(), true, [] { signal_cube<4>(3); }), HasSubstr("chip-lacks-api"));
}

TEST(MixedKernels, ACounterHoldsFifteenSignalsOfASenderThatIsNotHeldBack) {
    for (const int signals : {15, 16}) {
        const auto repeated = [=](void (*signal)(uint16_t)) {
            return [=] {
                for (int index = 0; index < signals; ++index) signal(3);
            };
        };
        const std::string expected = signals == 15 ? "" : "flag-overflow";
        EXPECT_EQ(rules_of_exchange(ascend_910b(), true, repeated(signal_cube<2>)), expected);
        EXPECT_EQ(rules_of_exchange(ascend_950(), true, repeated([](uint16_t id) {
                                        if (GetSubBlockIdx() == 0) signal_cube<4>(id);
                                    })),
                  expected);
    }
}

}  // namespace
}  // namespace ascrig::test
