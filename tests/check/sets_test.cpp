// The checker's containers, against plain arrays with an entry for each byte.
#include <gtest/gtest.h>

#include <random>

#include "check/access_set.h"
#include "check/byte_set.h"
#include "isa/footprints.h"

namespace ascrig::check {
namespace {

constexpr Address kBase = 1 << 20;
constexpr int64_t kBytes = 1 << 16;

struct Dice {
    std::mt19937 engine;

    int64_t operator()(int64_t least, int64_t most) { return std::uniform_int_distribution(least, most)(engine); }

    // Sizes come from few values, so that patterns often touch, interleave and repeat.
    Pattern pattern() {
        Dice& roll = *this;
        Strip strip{kBase + kBytes / 2 + 8 * roll(-40, 40), 8 * roll(1, 3) - roll(0, 4) / 4};
        if (roll(0, 1) == 1) strip = {strip.begin, strip.run, roll(2, 5), 32 * roll(1, 4)};
        return {strip, roll(0, 5) == 0 ? roll(17, 40) : roll(1, 4), 8 * roll(-16, 16)};
    }
};

template <class Visit>
void for_each_byte(const Strip& strip, Visit visit) {
    for (int64_t index = 0; index < strip.count; ++index) {
        for (int64_t byte = 0; byte < strip.run; ++byte) visit(strip.begin + index * strip.stride + byte - kBase);
    }
}

TEST(AccessSet, FindsTheLowestByteWithALaterTick) {
    for (unsigned seed = 0; seed < 60; ++seed) {
        Dice roll{std::mt19937(seed)};
        AccessSet set;
        std::vector<Tick> latest(kBytes);
        Tick tick = 1;
        for (int step = 0; step < 60; ++step) {
            AccessSet batch;
            AccessSet& target = seed % 2 == 0 ? set : batch;
            const Pattern loop = roll.pattern();
            const Tick tick_step = roll(0, 3);
            for (int64_t repeat = 0; repeat < loop.repeats; ++repeat, tick += tick_step) {
                target.add(loop.at(repeat), tick);
                for_each_byte(loop.at(repeat), [&](int64_t offset) { latest[offset] = tick; });
            }
            if (!batch.empty()) set.absorb(batch);
            for (int asked = 0; asked < static_cast<int>(seed % 3) * 2 || (step == 59 && asked < 50); ++asked) {
                const Pattern query = roll.pattern();
                const Tick known = tick - std::min<Tick>(tick, roll(0, 1) == 0 ? roll(0, 8) : roll(0, 400));
                Address expected = kNowhere;
                for (int64_t repeat = 0; repeat < query.repeats; ++repeat) {
                    for_each_byte(query.at(repeat), [&](int64_t offset) {
                        if (latest[offset] > known) expected = std::min(expected, kBase + offset);
                    });
                }
                ASSERT_EQ(set.first_after(known, query), expected) << "seed " << seed << ", step " << step;
            }
        }
    }
}

TEST(AccessSet, ALoopTakesNoMoreRoomAsItGoesOn) {
    const auto series_after = [](int64_t tiles, int64_t buffers) {
        AccessSet set;
        for (int64_t tile = 0; tile < tiles; ++tile) set.add({kBase + tile % buffers * 256, 256}, 3 * tile + 1);
        int count = 0;
        set.for_each_series([&](const AccessSet::Series&) { ++count; });
        return count;
    };
    EXPECT_EQ(series_after(100000, 100000), 1);
    EXPECT_LE(series_after(100000, 2), 2);
}

TEST(Strips, CoverExactlyTheBytesOfAStridedFootprint) {
    Dice roll{std::mt19937(1)};
    for (int round = 0; round < 2000; ++round) {
        Instruction instruction(Op::copy, Pipe::mte2);
        TensorRef tensor;
        tensor.address = reinterpret_cast<std::byte*>(kBase + 4096);
        Operand& operand = instruction.add("src", tensor, ElementType::uint8, Role::read, roll(1, 4) * 2);
        for (int64_t rank = roll(1, 4); rank > 0; --rank) {
            isa::add_axes(operand.footprint, {{static_cast<uint64_t>(roll(1, 4)), roll(-6, 12) * 4}});
        }
        std::vector<bool> expected(8192);
        isa::for_each_run(operand.footprint, instruction.lanes, [&](int64_t offset, uint64_t bytes) {
            std::fill_n(expected.begin() + 4096 + offset, bytes, true);
        });
        std::vector<Strip> strips;
        append_strips(operand, instruction.lanes, strips);
        std::vector<bool> actual(8192);
        for (const Strip& strip : strips) for_each_byte(strip, [&](int64_t offset) { actual[offset] = true; });
        ASSERT_EQ(actual, expected) << "round " << round;
    }
}

TEST(ByteSet, KnowsItsSizeAndItsGaps) {
    Dice roll{std::mt19937(2)};
    for (int round = 0; round < 10; ++round) {
        ByteSet set;
        std::vector<char> present(kBytes);
        for (int step = 0; step < 40; ++step) {
            const Address begin = roll(0, kBytes - 1);
            const Address end = std::min(kBytes, begin + roll(1, step % 4 == 0 ? 40000 : 200));
            const auto gap = std::find(present.begin() + begin, present.begin() + end, 0);
            const Range found = set.first_gap({begin, end});
            ASSERT_EQ(found.begin, gap == present.begin() + end ? kNowhere : gap - present.begin());
            if (found.begin != kNowhere) {
                ASSERT_EQ(found.end, std::find(gap, present.begin() + end, 1) - present.begin());
            }
            set.add({begin, end});
            std::fill(present.begin() + begin, present.begin() + end, 1);
            ASSERT_EQ(set.size(), std::ranges::count(present, 1));
        }
    }
}

}  // namespace
}  // namespace ascrig::check
