// The SIMD folds of a row against plain loops, bit for bit.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "exec/layers/matrix.h"

namespace ascrig::test {
namespace {

float plain_tree_sum(std::vector<float> values) {
    while (values.size() > 1) {
        std::vector<float> sums;
        for (size_t at = 0; at < values.size(); at += 2)
            sums.push_back(at + 1 < values.size() ? values[at] + values[at + 1] : values[at]);
        values = sums;
    }
    return values.empty() ? 0 : values[0];
}

TEST(RowFolds, GiveThePlainLoopsBitsAtEveryLength) {
    std::mt19937 random(3);
    for (size_t length = 0; length < 20000; length += length < 140 ? 1 : 1 + random() % length / 3) {
        std::vector<float> values(length);
        for (float& value : values)
            value = std::ldexp(static_cast<float>(random() % 2001) - 1000, -static_cast<int>(random() % 20));
        EXPECT_EQ(exec::layers::tree_sum(values), plain_tree_sum(values)) << length;
        if (length == 0) continue;
        EXPECT_EQ(exec::layers::greatest(values), std::ranges::max(values)) << length;
        values[random() % length] = NAN;
        EXPECT_TRUE(std::isnan(exec::layers::greatest(values))) << length;
        const std::vector<float> zeros(length, -0.0F);
        EXPECT_TRUE(std::signbit(exec::layers::tree_sum(zeros))) << length;
    }
}

}  // namespace
}  // namespace ascrig::test
