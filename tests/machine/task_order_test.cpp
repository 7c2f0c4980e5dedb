// EndedTasks, against a plain table of each stream's latest task.
#include "machine/task_order.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace ascrig::test {
namespace {

TEST(EndedTasks, HoldTheLatestThatEitherSideKnows) {
    constexpr uint64_t kStreams = 5;
    std::mt19937 random(7);
    for (int trial = 0; trial < 500; ++trial) {
        machine::EndedTasks known;
        std::array<uint64_t, kStreams> expected{};
        for (int step = 0; step < 4; ++step) {
            const uint64_t all = random() % 12, odd_one = random() % kStreams, own = random() % 12;
            const bool is_single = random() % 3 == 0;
            is_single ? known.add(odd_one, own) : known.add({all, {{odd_one, own}}});
            for (uint64_t stream = 0; stream < kStreams; ++stream) {
                expected[stream] = std::max(expected[stream], stream == odd_one ? own : is_single ? 0 : all);
                EXPECT_TRUE(known.includes(stream, expected[stream]));
                EXPECT_FALSE(known.includes(stream, expected[stream] + 1));
            }
        }
    }
}

}  // namespace
}  // namespace ascrig::test
