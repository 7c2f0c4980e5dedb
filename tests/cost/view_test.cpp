// The effective view, and formulas in place of numbers.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "cost/nddma.h"

namespace ascrig::cost {
namespace {

using Axis = isa::ViewAxis<double>;
using Move = std::pair<double, double>;

// A descriptor with many axes that continue one another, innermost first.
std::vector<Axis> random_axes(std::mt19937& random, size_t most) {
    std::vector<Axis> axes;
    double source = 1;
    double destination = 1;
    for (int id = 0, rank = 1 + static_cast<int>(random() % most); id < rank; ++id) {
        const double size = 1 + random() % 5;
        if (random() % 3 == 0) source = random() % 70;
        if (random() % 4 == 0) destination += random() % 3;
        axes.push_back({size, size, source, destination, id, random() % 5 == 0});
        source *= size;
        destination *= size;
    }
    return axes;
}

std::vector<Move> moves_of(std::span<const Axis> axes) {
    std::vector<Move> moves{{0, 0}};
    for (const Axis& axis : axes) {
        const std::vector<Move> inner = std::exchange(moves, {});
        for (int step = 0; step < axis.actual_size; ++step) {
            for (const auto& [from, to] : inner)
                moves.emplace_back(from + step * axis.source_stride, to + step * axis.destination_stride);
        }
    }
    return moves;
}

TEST(EffectiveView, MovesTheSameElementsInTheSameOrder) {
    std::mt19937 random(7);
    size_t merged = 0;
    for (int trial = 0; trial < 500; ++trial) {
        std::vector<Axis> raw = random_axes(random, 6);
        for (Axis& axis : raw) {
            if (axis.is_tile_inner) axis.actual_size = 1 + random() % static_cast<int>(axis.size);
        }
        std::vector<Axis> view = raw;
        view.resize(isa::make_effective_view<double>(view));
        ASSERT_EQ(moves_of(view), moves_of(raw));
        merged += raw.size() - view.size();
    }
    EXPECT_GT(merged, 300U);
}

TEST(EffectiveView, KeepsAStillAxisOnlyBeforeAGap) {
    const auto rank_of = [](std::vector<Axis> axes) { return isa::make_effective_view<double>(axes); };
    EXPECT_EQ(rank_of({{4, 4, 0, 0}, {8, 8, 3, 1}}), 1U);
    EXPECT_EQ(rank_of({{4, 4, 0, 0}, {8, 8, 3, 2}}), 2U);
    EXPECT_EQ(rank_of({{8, 8, 1, 1}, {4, 4, 0, 0}, {2, 2, 8, 8}}), 1U);
}

TEST(Mechanism, CountsTheLinesThatAPlainLoopFinds) {
    std::mt19937 random(8);
    for (int trial = 0; trial < 300; ++trial) {
        const double rows = 1 + random() % 40;
        const double columns = 1 + random() % 90;
        const double pitch = random() % 2 == 0 ? rows + random() % 3 : 32 * (2 + random() % 9);
        const std::vector<Axis> axes{{columns, columns, pitch, 1, 0}, {rows, rows, 1, columns, 1}};
        std::set<int64_t> lines;
        for (const Move& move : moves_of(axes)) lines.insert(static_cast<int64_t>(move.first) / 32);
        if (pitch - rows >= 32 || pitch - rows < 3) {
            EXPECT_EQ(work_of({4, axes, 16}).lines, lines.size()) << rows << " x " << columns << " at " << pitch;
        }
    }
}

TEST(Formulas, GiveWhatNumbersGiveOnceTheirNamesHaveValues) {
    std::mt19937 random(9);
    for (int trial = 0; trial < 200; ++trial) {
        const std::vector<Axis> axes = random_axes(random, 4);
        Formula::Values values{{"cores", 1 + random() % 5}};
        std::vector<isa::ViewAxis<Formula>> named;
        for (const Axis& axis : axes) {
            const std::string name = "n" + std::to_string(axis.id);
            values[name] = axis.size;
            const Formula size = random() % 2 == 0 ? Formula::symbol(name) : axis.size;
            named.push_back({size, size, axis.source_stride, axis.destination_stride, axis.id});
        }
        const uint32_t bytes = 1U << random() % 4;
        const NddmaCost<double> plain = vendor_cost<double>({bytes, axes, values["cores"]}, NddmaModel::base);
        if (plain.fallback != Fallback::none) continue;
        const NddmaCost<Formula> symbolic =
            vendor_cost<Formula>({bytes, named, Formula::symbol("cores")}, NddmaModel::base);
        EXPECT_NEAR(symbolic.cycles.value_or(0).evaluate(values), plain.cycles.value_or(-1), 1e-6);
    }
}

}  // namespace
}  // namespace ascrig::cost
