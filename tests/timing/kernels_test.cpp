// Kernels against published measurements, and against what their syncs allow.
#include <gmock/gmock.h>

#include <cstdlib>
#include <thread>

#include "basic_api/registers.h"
#include "cost/nddma.h"
#include "support/rig.h"
#include "timed.h"

namespace ascrig::test {
namespace {

using namespace AscendC;

#define EXPECT_WITHIN(actual, expected, share) EXPECT_NEAR(actual, expected, (share) * (expected))

void spin_vector_pipe(uint32_t adds) {
    for (uint32_t step = 0; step < adds; ++step) Adds(local<float>(0, 64), local<float>(0, 64), 1.0F, 64);
}

// Loads a tile, works on it and stores it, with one buffer or two.
void stream_tiles(uint8_t* gm, uint8_t buffers, uint32_t tiles, uint32_t tile_bytes) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, buffers, tile_bytes);
    pipe.InitBuffer(out, buffers, tile_bytes);
    const uint32_t count = tile_bytes / sizeof(float);
    const auto own = global(reinterpret_cast<float*>(gm))[GetBlockIdx() * tiles * count];
    for (uint32_t tile = 0; tile < tiles; ++tile) {
        const auto loaded = in.AllocTensor<float>();
        DataCopy(loaded, own[tile * count], count);
        in.EnQue(loaded);
        auto x = in.DeQue<float>();
        const auto y = out.AllocTensor<float>();
        for (int pass = 0; pass < 4; ++pass) Exp(y, x, static_cast<int32_t>(count));
        out.EnQue(y);
        in.FreeTensor(x);
        auto result = out.DeQue<float>();
        DataCopy(own[tile * count], result, count);
        out.FreeTensor(result);
    }
}

// The rows m093 to m098 of data/device-measurements.tsv.
TEST(Banks, CostWhatWasMeasured) {
    struct Case {
        uint32_t second, result;
        double measured_us;
    };
    for (const Case& row : {Case{0x10100, 0x20000, 47.80},
                            {0x4000, 0x10000, 83.34},
                            {0x10000, 0x14100, 83.34},
                            {0x10100, 0x4000, 47.78},
                            {0x10100, 0x4020, 75.02},
                            {0x10100, 0x10100, 47.80}}) {
        const auto profile = Timed().run(1, [&](uint8_t*) {
            for (int step = 0; step < 100; ++step) {
                Add(local<float>(row.result, 4096), local<float>(0, 4096), local<float>(row.second, 4096), 4096);
            }
        });
        EXPECT_WITHIN(10 * busy_us(profile, Pipe::v), row.measured_us, 0.1);
        EXPECT_EQ(profile.lines.at(0).conflict_us > 0, row.measured_us > 50);
    }
}

TEST(Banks, ServeBlocksOfOneGroupInTurn) {
    const auto time_with = [](uint8_t stride) {
        return busy_us(
            Timed().run(1,
                        [&](uint8_t*) {
                            Abs(local<float>(0x10000, 6400), local<float>(0, 8192), 64, 100, {1, stride, 8, 0});
                        }),
            Pipe::v);
    };
    EXPECT_NEAR((time_with(16) - time_with(1)) * 1850, 700, 1);
}

// Five elements in a cycle, by the vendor's table, whatever their size.
TEST(Vector, GathersByTheElement) {
    const auto cycles_of = [](auto zero) {
        using T = decltype(zero);
        const auto profile = Timed().run(1, [](uint8_t*) {
            poke(local<uint32_t>(0x10000, 5120), std::vector<uint32_t>(5120));
            Gather(local<T>(0x8000, 5120), local<T>(0, 64), local<uint32_t>(0x10000, 5120), 0, 5120);
        });
        return busy_us(profile, Pipe::v) * 1850;
    };
    EXPECT_WITHIN(cycles_of(uint16_t{}), 1024, 0.03);
    EXPECT_WITHIN(cycles_of(uint32_t{}), 1024, 0.03);
}

TEST(Pipes, OverlapOnlyWithTwoBuffers) {
    const auto one = Timed().run(1, [](uint8_t* gm) { stream_tiles(gm, 1, 64, 16384); });
    const auto two = Timed().run(1, [](uint8_t* gm) { stream_tiles(gm, 2, 64, 16384); });
    EXPECT_WITHIN(one.cores[0].mean_us, busy_us(one, Pipe::mte2) + busy_us(one, Pipe::v), 0.05);
    EXPECT_WITHIN(two.cores[0].mean_us, std::max(busy_us(two, Pipe::mte2), busy_us(two, Pipe::v)), 0.05);
    EXPECT_EQ(one.roofline.requested_bytes, 2 * 64 * 16384);
}

TEST(Pipes, AWaitMayBeIssuedBeforeItsSignal) {
    const auto profile = Timed().run(1, [](uint8_t* gm) {
        WaitFlag<HardEvent::MTE2_V>(0);
        spin_vector_pipe(20);
        DataCopy(local<uint8_t>(1024, 65536), global(gm), 65536);
        SetFlag<HardEvent::MTE2_V>(0);
    });
    EXPECT_WITHIN(profile.cores[0].mean_us, busy_us(profile, Pipe::mte2) + busy_us(profile, Pipe::v), 0.1);
}

TEST(Pipes, TheScalarProgramWaitsForWhatItReads) {
    const auto time_reading = [](uint32_t offset) {
        return Timed()
            .run(1,
                 [&](uint8_t* gm) {
                     spin_vector_pipe(50);
                     local<float>(offset, 8).GetValue(0);
                     DataCopy(local<uint8_t>(1024, 65536), global(gm), 65536);
                 })
            .task_us;
    };
    EXPECT_GT(time_reading(0), time_reading(512) + 0.4);
}

// 364 and 433 TFLOPS, by the vendor's table.
TEST(Cube, ReachesItsPeak) {
    for (const auto& [chip, tflops] : {std::pair(&chip::ascend_910b(), 364.0), {&chip::ascend_950(), 433.0}}) {
        Timed timed(*chip);
        timed.kind = KernelKind::cube;
        const auto profile = timed.run(1, [](uint8_t*) {
            for (int step = 0; step < 100; ++step) {
                Mmad(LocalTensor<float>(TPosition::CO1, 0, 128 * 128), LocalTensor<half>(TPosition::A2, 0, 128 * 64),
                     LocalTensor<half>(TPosition::B2, 0, 128 * 64), MmadParams(128, 128, 64, 0, false, true));
            }
        });
        EXPECT_WITHIN(100 * 2.0 * 128 * 128 * 64 * chip->cube_cores / busy_us(profile, Pipe::m) / 1e6, tflops, 0.01);
        EXPECT_WITHIN(profile.roofline.cube_operations_per_us / 1e6, tflops, 0.01);
    }
}

// The vendor's data_copy example reaches 1.6 TB/s from HBM, and 5.2 from L2.
TEST(Memory, IsSharedAndCached) {
    constexpr uint32_t kTile = 65536, kTiles = 16;
    Timed timed(chip::ascend_950());
    timed.gm_bytes = uint64_t{64} * kTiles * kTile;
    const auto time_of = [&](uint32_t passes, CacheMode mode) {
        return timed
            .run(64,
                 [&](uint8_t* gm) {
                     auto own = global(gm + GetBlockIdx() * kTiles * kTile);
                     own.SetL2CacheHint(mode);
                     for (uint32_t tile = 0; tile < passes * kTiles; ++tile)
                         DataCopy(local<uint8_t>(0, kTile), own[tile % kTiles * kTile], kTile);
                 })
            .task_us;
    };
    const auto bytes = static_cast<double>(timed.gm_bytes);
    const double once = time_of(1, CacheMode::CACHE_MODE_NORMAL);
    EXPECT_WITHIN(once, bytes / 1.6e6, 0.08);
    EXPECT_WITHIN(time_of(2, CacheMode::CACHE_MODE_NORMAL) - once, bytes / 5.2e6, 0.15);
    EXPECT_WITHIN(time_of(2, CacheMode::CACHE_MODE_DISABLE) - once, bytes / 1.6e6, 0.08);
}

TEST(Memory, CountsUnalignedRows) {
    const auto profile = Timed().run(1, [](uint8_t* gm) {
        DataCopyPad(local<uint8_t>(0, 65536), global(gm), {32, 512, 256, 0, 0}, {});
    });
    EXPECT_EQ(profile.lines.at(0).rows, 32);
    EXPECT_EQ(profile.lines.at(0).unaligned_rows, 16);
}

TEST(Memory, PricesNddmaByItsOwnModel) {
    const auto profile = Timed(chip::ascend_950()).run(1, [](uint8_t* gm) {
        const NdDmaParams<float, 2> loops{{{64, 1}, {1, 48}, {48, 64}, {}, {}}, 0};
        DataCopy<float, 2>(local<float>(0, 48 * 64), global(reinterpret_cast<float*>(gm)), loops);
    });
    const isa::ViewAxis<double> axes[] = {{48, 48, 64, 1, 0}, {64, 64, 1, 48, 1}};
    EXPECT_WITHIN(busy_us(profile, Pipe::mte2) * 1650, cost::mechanism_cost({4, axes, 1}).cycles.value_or(0), 1e-5);
}

TEST(Registers, WaitForTheirSources) {
    const auto cycles_with = [](bool is_chain) {
        return 1650 * busy_us(Timed(chip::ascend_950())
                                  .run(1,
                                       [&](uint8_t*) {
                                           __VEC_SCOPE__ {
                                               Reg::MaskReg mask = Reg::CreateMask<float>();
                                               Reg::RegTensor<float> x, y;
                                               Reg::Duplicate(x, 1.0F);
                                               // More than the log holds.
                                               for (int step = 0; step < 40000; ++step)
                                                   Reg::Adds(is_chain ? x : y, x, 1.0F, mask);
                                           }
                                       }),
                              Pipe::v);
    };
    EXPECT_WITHIN(cycles_with(false), 40000 / 2.0, 0.01);
    EXPECT_WITHIN(cycles_with(true), 40000 * 7.0, 0.01);
}

TEST(Cores, TakeBlocksInTurn) {
    const auto time_of = [](uint32_t blocks) {
        return Timed().run(blocks, [](uint8_t*) { spin_vector_pipe(200); }).cores[0];
    };
    EXPECT_EQ(time_of(49).used, 48);
    EXPECT_WITHIN(time_of(49).longest_us, 2 * time_of(48).longest_us, 0.02);
}

TEST(Cores, WaitForTheSlowestAtABarrier) {
    Timed timed;
    timed.kind = KernelKind::mix_0_1;
    const auto time_of = [&](bool meets) {
        return timed
            .run(2,
                 [&](uint8_t*) {
                     spin_vector_pipe(GetBlockIdx() == 0 ? 1000 : 0);
                     if (meets) SyncAll();
                     spin_vector_pipe(GetBlockIdx() == 0 ? 0 : 1000);
                 })
            .cores[0]
            .longest_us;
    };
    EXPECT_WITHIN(time_of(true), 2 * time_of(false), 0.03);
}

// The host's threads decide how often the first core polls.
TEST(Cores, APollIsOneWaitForItsWrite) {
    const auto time_of = [](unsigned threads, int pause_ms, bool by_copy) {
        Timed timed;
        timed.threads = threads;
        return timed
            .run(2,
                 [&](uint8_t* gm) {
                     const auto flag = global(reinterpret_cast<int32_t*>(gm));
                     const auto word = local<int32_t>(1024, 8);
                     if (GetBlockIdx() == 1) {
                         spin_vector_pipe(1000);
                         Duplicate(word, 1, 8);
                         sync<HardEvent::V_MTE3>();
                         std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
                         return DataCopy(flag, word, 8);
                     }
                     for (int32_t seen = 0; seen == 0;) {
                         if (by_copy) {
                             DataCopy(word, flag, 8);
                             sync<HardEvent::MTE2_S>();
                             seen = word.GetValue(0);
                         } else {
                             DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(flag);
                             seen = flag.GetValue(0);
                         }
                     }
                     spin_vector_pipe(1000);
                 })
            .task_us;
    };
    for (const bool by_copy : {false, true}) {
        const double alone = time_of(1, 0, by_copy);
        EXPECT_WITHIN(alone, 2 * 1000 * 24 / 1850.0 + 1.5, 0.04);
        EXPECT_EQ(time_of(2, 0, by_copy), alone);
        EXPECT_EQ(time_of(2, 10, by_copy), alone);
    }
}

TEST(Times, DependOnNeitherThreadsNorCheckingNorWhereTheTraceLies) {
    Timed timed;
    const auto kernel = [](uint8_t* gm) { stream_tiles(gm, 2, 400, 256); };
    const report::KernelProfile plain = timed.run(8, kernel);
    timed.threads = 3;
    timed.checks = true;
    timed.settings.trace_memory_bytes = 1;
    const report::KernelProfile other = timed.run(8, kernel);
    EXPECT_EQ(other.task_us, plain.task_us);
    EXPECT_EQ(other.cores[0].busy_us, plain.cores[0].busy_us);
}

TEST(Times, AreLeftOutIfTheTraceCannotBeKept) {
    Timed timed;
    timed.settings.trace_memory_bytes = 0;
    setenv("TMPDIR", "/no/such/folder", 1);
    testing::internal::CaptureStderr();
    const report::Report report = timed.report_of(1, [](uint8_t*) { spin_vector_pipe(1); });
    EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("has no modelled time"));
    unsetenv("TMPDIR");
    EXPECT_FALSE(report.launches.at(0).task_us);
}

TEST(Times, AreLeftOutForALaunchThatFaults) {
    const auto report = Timed().report_of(1, [](uint8_t*) { WaitFlag<HardEvent::MTE2_V>(0); });
    EXPECT_FALSE(report.launches.at(0).task_us);
}

TEST(Times, ShareOutAmongTheConstants) {
    Timed timed;
    timed.gm_bytes = 48 << 20;
    timed.settings.wants_shares = true;
    const auto profile = timed.run(48, [](uint8_t* gm) {
        for (uint32_t tile = 0; tile < 16; ++tile)
            DataCopy(local<uint8_t>(0, 65536), global(gm)[(GetBlockIdx() * 16 + tile) * 65536], 65536);
    });
    EXPECT_WITHIN(profile.shares_us.at("hbm_read_ns_per_kib"),
                  48 * 1024 * timed.settings.rates.fitted.hbm_read_ns_per_kib / 1000, 0.01);
    EXPECT_EQ(profile.shares_us.at("hbm_write_ns_per_kib"), 0);
}

TEST(Timeline, IsBoundedAndLosesNoTime) {
    Timed timed;
    timed.settings.wants_timeline = true;
    const auto profile = timed.run(1, [](uint8_t*) { spin_vector_pipe(3 * report::kMostSlices); });
    const std::vector<report::Slice>& slices = profile.timeline.at(0).slices;
    EXPECT_LE(slices.size(), report::kMostSlices);
    EXPECT_EQ(slices[100].instructions, 1);
    double busy = 0, instructions = 0, end = 0;
    for (const report::Slice& slice : slices) {
        ASSERT_GE(slice.start_us, end - 1e-5);
        end = slice.start_us + slice.duration_us;
        busy += slice.busy_us;
        instructions += slice.instructions;
    }
    EXPECT_EQ(instructions, 3 * report::kMostSlices);
    EXPECT_WITHIN(busy, busy_us(profile, Pipe::v), 1e-4);
}

}  // namespace
}  // namespace ascrig::test
