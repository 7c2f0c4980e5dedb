// Lazy loads and casts are shortcuts, so they must change nothing.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "support/kernels.h"
#include "support/rig.h"

namespace ascrig::test {
namespace {

using namespace AscendC;

constexpr uint32_t kUnit = 512;  // elements in the smallest lazy load
constexpr uint32_t kUnits = 8;
constexpr uint64_t kAllocated = 1 << 20;

// Random steps on a few units of UB and GM, so that they overlap in every way.
void shuffle_about(int32_t* memory, unsigned seed, bool lazily) {
    std::mt19937 random(seed);
    const auto gm = global(memory);
    const auto ub = local<int32_t>(0, kUnits * kUnit);
    if (!lazily) ub.GetPhyAddr();
    Duplicate(ub, 7, kUnits * kUnit);
    for (int step = 0; step < 40; ++step) {
        const uint32_t count = random() % 5 == 0 ? 8 : (1 + random() % 2) * kUnit;
        const auto somewhere = [&] { return static_cast<uint32_t>(random() % (2 * kUnits - 4) * kUnit / 2); };
        const uint32_t to = somewhere();
        const uint32_t from = somewhere();
        const uint32_t apart = from + count <= to || to + count <= from ? from : to;
        switch (random() % 14) {
            case 0: Adds(ub[to], ub[apart], step, static_cast<int32_t>(count)); break;
            case 1: Add(ub[to], ub[to], ub[apart], static_cast<int32_t>(count)); break;
            case 2: Adds(ub[to], ub[apart], 1, 17, 3, {}); break;
            case 3: ub.SetValue(to + 1, ub.GetValue(from)); break;
            case 4: gm.SetValue(to + 2, step); break;
            case 5: Brcb(ub[to], ub[to < kUnit ? kUnits * kUnit - 8 : 0], 1, {1, 8}); break;
            // These two read what they have just written.
            case 12: Adds(ub[to], ub[to], 1, 64, 3, {1, 1, 0, 0}); break;
            case 13: Adds(ub[to + 64], ub[to], 1, kUnit / 2); break;
            case 6:
            case 7: DataCopy(gm[to], ub[from], count); break;
            default: DataCopy(ub[to], gm[from], count);
        }
    }
    DataCopy(gm[kUnits * kUnit], ub, kUnits * kUnit);
}

TEST(LazyValues, GiveWhatPlainLoadsGive) {
    for (const bool observe : {false, true}) {
        Rig rig(ascend_910b(), {.observe = observe});
        auto* memory = rig.allocate<int32_t>(kAllocated);
        const auto input = ramp<int32_t>(2 * kUnits * kUnit);
        for (unsigned seed = 0; seed < 150; ++seed) {
            std::vector<int32_t> results[2];
            for (const bool lazily : {false, true}) {
                rig.machine().copy(memory, input.data(), input.size() * sizeof(int32_t));
                rig.launch(rig.stream(), 1, [&] { shuffle_about(memory, seed, lazily); });
                ASSERT_EQ(rig.machine().synchronize(rig.stream()), machine::StreamStatus::done) << rig.outcome().text();
                results[lazily ? 1 : 0].assign(memory, memory + input.size());
            }
            ASSERT_EQ(results[0], results[1]) << "seed " << seed;
        }
    }
}

// Sums and the like by way of float, on random bits, with the steps in any order and their results looked at.
std::vector<uint16_t> compute_through_float(const chip::Chip& chip, unsigned seed, bool lazily) {
    using T = bfloat16_t;
    constexpr uint32_t kCount = 2 * kUnit + 16;
    std::mt19937 random(seed);
    Rig rig(chip, {.check = false});
    auto* memory = rig.allocate<uint16_t>(2 * kAllocated);
    std::generate_n(memory, 4 * kCount, [&] { return random() % 16 == 0 ? 0x7f80 + random() % 0x81 : random(); });
    rig.run([&] {
        const auto gm = global(reinterpret_cast<T*>(memory));
        const auto all = local<T>(0, 9 * kCount);
        const auto narrow = [&](uint32_t index) { return all[index % 3 * kCount]; };
        const auto wide = [&](uint32_t index) { return all[(3 + index % 3 * 2) * kCount].ReinterpretCast<float>(); };
        if (!lazily) all.GetPhyAddr();
        for (uint32_t index = 0; index < 3; ++index) Duplicate(wide(index), 1.0F, kCount);
        DataCopy(all, gm, 3 * kCount);
        for (int round = 0; round < 6; ++round) {
            const auto mostly = [&] { return random() % 8 != 0; };
            for (uint32_t index = 0; index < 2; ++index) {
                if (mostly()) DataCopy(narrow(index), gm[random() % 4 * kCount], kCount);
                if (!mostly()) Duplicate(narrow(index), T(round), kCount);
                if (mostly()) Cast(wide(index), narrow(index), RoundMode::CAST_NONE, kCount);
                if (!mostly()) Duplicate(narrow(index), T(-round), kCount);
            }
            const auto result = wide(random());
            switch (random() % 5) {
                case 0: Add(result, wide(0), wide(1), kCount); break;
                case 1: Sub(result, wide(0), wide(1), kCount); break;
                case 2: Mul(result, wide(0), wide(1), kCount); break;
                case 3: Max(result, wide(0), wide(1), kCount); break;
                default: Min(result, wide(0), wide(1), kCount);
            }
            if (!mostly()) DataCopy(gm[random() % 4 * kCount], narrow(2), kCount);
            Cast(narrow(2), result, mostly() ? RoundMode::CAST_RINT : RoundMode::CAST_FLOOR, kCount);
            DataCopy(gm[(random() % 2 == 0 ? 4 + round : random() % 4) * kCount], narrow(2), kCount);
        }
        DataCopy(gm[10 * kCount], all, 9 * kCount);
    });
    EXPECT_EQ(rig.outcome().text(), "");
    return {memory, memory + 19 * kCount};
}

TEST(LazyValues, GiveWhatCastsAndArithmeticGiveOneByOne) {
    for (unsigned seed = 0; seed < 60; ++seed) {
        const chip::Chip& chip = seed % 2 == 0 ? ascend_910b() : ascend_950();
        ASSERT_TRUE(compute_through_float(chip, seed, true) == compute_through_float(chip, seed, false)) << seed;
    }
}

TEST(LazyValues, AreCarriedOutBeforeAnotherCoreMayOverwriteTheirSource) {
    Rig rig;
    auto* memory = rig.upload(ramp<int32_t>(kAllocated));
    rig.run(2, [&] {
        const auto tile = local<int32_t>(0, kUnit);
        DataCopy(tile, global(memory)[GetBlockIdx() * kUnit], kUnit);
        CrossCoreSetFlag<0, PIPE_MTE2>(0);
        CrossCoreWaitFlag(0);
        DataCopy(global(memory)[(1 - GetBlockIdx()) * kUnit], tile, kUnit);
    });
    EXPECT_EQ(memory[0], kUnit);
    EXPECT_EQ(memory[kUnit], 0);
}

}  // namespace
}  // namespace ascrig::test
