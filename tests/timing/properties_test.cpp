// The parts of the model against plain simulations, on seeded random input.
#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <map>
#include <random>

#include "cost/copies.h"
#include "timing/l2_cache.h"
#include "timing/overlap.h"
#include "timing/replay.h"
#include "timing/spans.h"
#include "timing/trace_writer.h"

namespace ascrig::timing {
namespace {

TEST(Replay, GivesTheLongestPath) {
    const chip::Chip& chip = chip::ascend_910b();
    chip::Rates rates = chip::rates_of(chip);
    rates.launch = {};
    rates.sync.between_pipes = rates.cube.latency = rates.cube.load_latency = 0;
    for (unsigned seed = 0; seed < 200; ++seed) {
        std::mt19937 random(seed);
        LaunchTrace launch(1 << 20);
        TraceWriter writer(launch.store);
        const uint32_t line = launch.line_of({});
        std::array<double, kPipeCount> clocks{};  // of the scalar program, and of the pipes
        std::map<machine::SignalSlot, double> signals;
        std::map<machine::SignalSlot, uint32_t> tickets;
        for (int step = 0; step < 1500; ++step) {
            const unsigned pipe = random() % kPipeCount;
            const auto slot = static_cast<machine::SignalSlot>(random() % 12);
            const auto cycles = static_cast<float>(random() % 100);
            if (random() % 3 == 0 && pipe == kScalarPipe) {
                writer.spend(cycles);
                clocks[pipe] += cycles;
            } else if (random() % 3 == 0 && pipe != kScalarPipe) {
                writer.add({.pipe = static_cast<uint8_t>(pipe), .line = line, .cycles = cycles});
                clocks[pipe] = std::max(clocks[pipe], clocks[kScalarPipe]) + cycles;
            } else if (const auto signal = signals.extract(slot)) {
                writer.await(pipe, {slot, tickets[slot]});
                clocks[pipe] = std::max(clocks[pipe], signal.mapped());
            } else {
                writer.signal(pipe, {slot, ++tickets[slot]});
                signals[slot] = clocks[pipe];
            }
        }
        launch.add({CoreKind::vector, 0}, writer.finish(), {});
        ASSERT_NEAR(replay(launch, chip, rates, false).task_us * rates.cycles_per_us, std::ranges::max(clocks), 1e-6)
            << seed;
    }
}

TEST(L2Cache, MissesAsAListOfLinesDoes) {
    constexpr uint64_t kLineBytes = 512, kLines = 2048;
    for (const uint64_t working_lines : {kLines / 2, kLines * 3 / 2, kLines * 4}) {
        std::mt19937 random(working_lines);
        const uint64_t region_bytes[] = {(working_lines + 8) * kLineBytes};
        L2Cache cache(kLines * kLineBytes, region_bytes);
        std::list<std::pair<uint64_t, bool>> recent;  // with whether each is dirty
        std::map<uint64_t, decltype(recent)::iterator> places;
        double missed = 0, evicted = 0, plain_missed = 0, plain_evicted = 0;
        for (int step = 0; step < 10000; ++step) {
            const uint64_t first = random() % working_lines;
            const bool stores = random() % 3 == 0;
            const L2Cache::Outcome outcome =
                cache.access({first * kLineBytes, 0, kLineBytes, {3, 1}, {2 * kLineBytes, 0}}, stores, false);
            missed += outcome.missed_bytes;
            evicted += outcome.evicted_bytes;
            for (const uint64_t line : {first, first + 2, first + 4}) {
                if (!places.contains(line)) {
                    plain_missed += stores ? 0 : kLineBytes;
                    places[line] = recent.insert(recent.end(), {line, false});
                }
                recent.splice(recent.end(), recent, places[line]);
                recent.back().second |= stores;
                if (recent.size() <= kLines) continue;
                plain_evicted += recent.front().second ? kLineBytes : 0;
                places.erase(recent.front().first);
                recent.pop_front();
            }
        }
        EXPECT_NEAR(missed, plain_missed, 0.02 * plain_missed);
        EXPECT_NEAR(evicted, plain_evicted, 0.02 * plain_evicted);
    }
}

TEST(Spans, KeepTheBytesAndCountUnalignedRows) {
    std::mt19937 random(1);
    for (int step = 0; step < 2000; ++step) {
        Footprint footprint{.run = 9 + random() % 700, .layout = Layout::strided, .rank = 2};
        footprint.axes[0] = {1 + random() % 8, static_cast<int64_t>(footprint.run + 1 + random() % 900)};
        footprint.axes[1] = {1 + random() % 8, static_cast<int64_t>(20000 + 64 * (random() % 9))};
        const uint64_t offset = random() % 1024;
        double unaligned = 0;
        for (uint64_t outer = 0; outer < footprint.axes[1].count; ++outer) {
            for (uint64_t inner = 0; inner < footprint.axes[0].count; ++inner) {
                const uint64_t begin = offset + outer * footprint.axes[1].stride + inner * footprint.axes[0].stride;
                unaligned += (begin + footprint.run - 1) / 512 - begin / 512 + 1 > (footprint.run + 511) / 512;
            }
        }
        const Span span = span_of(footprint, offset);
        ASSERT_EQ(span.rows() * span.run, footprint.run * footprint.axes[0].count * footprint.axes[1].count);
        ASSERT_NEAR(count_unaligned_rows(span, 512), unaligned, 1e-9);
    }
}

TEST(Overlap, IsWhatBothCover) {
    for (unsigned seed = 0; seed < 100; ++seed) {
        std::mt19937 random(seed);
        Overlap overlap;
        std::array<unsigned, 330> covered{};
        for (int step = 0; step < 20; ++step) {
            const unsigned start = random() % 300, end = start + 1 + random() % 30, kind = 1 + random() % 2;
            kind == 1 ? overlap.add_communication(start, end) : overlap.add_computation(start, end);
            for (unsigned time = start; time < end; ++time) covered[time] |= kind;
        }
        ASSERT_EQ(overlap.hidden_us(), std::ranges::count(covered, 3U));
        ASSERT_EQ(overlap.communication_us(),
                  overlap.hidden_us() + static_cast<double>(std::ranges::count(covered, 1U)));
    }
}

// The vendor's curves for an AllReduce of 8 MiB among eight ranks, which have two phases.
TEST(Links, FollowTheVendorsCurves) {
    for (const auto& [name, curve_us] : {std::pair("910b", 169.2), {"910_93", 339.2}, {"950", 26.7}}) {
        const chip::Rates rates = chip::rates_of(*chip::find_chip(name));
        EXPECT_NEAR(2 * cost::link_us(1 << 20, 7, rates.link), curve_us, 0.12 * curve_us) << name;
    }
}

}  // namespace
}  // namespace ascrig::timing
