// What the checker finds on the cube, and what it lets pass.
#include "cube/support.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using testing::HasSubstr;

constexpr FixpipeConfig kRowsInUb{CO2Layout::ROW_MAJOR, true};

// Its factors are ones, in their first `lines` lines and `depth` steps.
struct Tile {
    Tile(float* output, int lines, int depth) : out(global(output)), side(round_up(lines, 16)) {
        const bool is_nz = machine::current_core().architecture().cube.left_is_nz;
        for (int line = 0; line < lines; ++line) {
            for (int step = 0; step < depth; ++step) {
                raw(b)[nz_index(line, step, side)] = 1;
                raw(a)[is_nz ? nz_index(line, step, side)
                             : line / 16 * 16 * round_up(depth, 16) + nz_index(line % 16, step, 16)] = 1;
            }
        }
    }

    void multiply(uint8_t unit_flag = 0, bool starts = true, uint16_t k = 16) const {
        Mmad(c, a, b, {side, side, k, unit_flag, false, starts});
    }
    void store(uint8_t unit_flag = 0, int offset = 0) const { store(side, side, unit_flag, offset); }
    void store(uint16_t m, uint16_t n, uint8_t unit_flag, int offset, int first_column = 0) const {
        Fixpipe(out[offset], c[first_column * side],
                FixpipeParamsV220{n, m, side, n, false, NoQuant, 0, 1, 0, 0, unit_flag});
    }

    LocalTensor<half> a = whole<half>(Memory::l0a);
    LocalTensor<half> b = whole<half>(Memory::l0b);
    LocalTensor<float> c = whole<float>(Memory::l0c);
    GlobalTensor<float> out;
    uint16_t side;
};

// `first` is the first element of the output.
Outcome check(int lines, int depth, const std::function<void(const Tile&)>& kernel, float* first = nullptr,
              const chip::Chip& chip = ascend_910b(), KernelKind kind = KernelKind::cube) {
    Rig rig(chip, {.observe = true, .threads = 2});
    auto* const output = rig.allocate<float>(16384);
    const Outcome outcome = rig.run(
        1, [&] { kernel(Tile(output, lines, depth)); }, kind);
    if (first != nullptr) *first = *output;
    return outcome;
}

std::string rules_of(const std::function<void(const Tile&)>& kernel) { return check(64, 16, kernel).rules(); }

TEST(UnitFlags, OrderMmadAndFixpipeWithoutEvents) {
    const auto two_tiles = [](uint8_t keeps, uint8_t hands_over) {
        return rules_of([=](const Tile& tile) {
            for (const int offset : {0, 4096}) {
                tile.multiply(keeps);
                tile.multiply(hands_over, false);
                tile.store(64, 32, hands_over, offset);
                tile.store(64, 32, hands_over, offset + 2048, 32);
            }
        });
    };
    EXPECT_EQ(two_tiles(2, 3), "");
    EXPECT_THAT(two_tiles(0, 0), HasSubstr("pipe-race"));
    EXPECT_EQ(two_tiles(2, 2), "deadlock");
}

TEST(UnitFlags, HoldAFixpipeThatIsIssuedFirst) {
    float first = 0;
    const auto kernel = [](const Tile& tile) {
        tile.store(3);
        tile.multiply(2);
        tile.multiply(3, false);
    };
    EXPECT_EQ(check(64, 16, kernel, &first).text(), "");
    EXPECT_EQ(first, 32);
}

TEST(UnitFlags, StaySetWhereNoFixpipeClearsThem) {
    const auto half_stored = [](bool resets, bool goes_on) {
        return rules_of([=](const Tile& tile) {
            tile.multiply(3);
            tile.store(64, 32, 3, 0);
            if (resets) SetFixPipeConfig(tile.c, true);
            if (goes_on) tile.multiply(2);
        });
    };
    EXPECT_EQ(half_stored(false, false), "unmatched-flag");
    EXPECT_EQ(half_stored(false, true), "deadlock");
    EXPECT_EQ(half_stored(true, true), "");
}

TEST(UnitFlags, CoverThePaddingRowsOfAFractal) {
    const auto kernel = [](const Tile& tile) {
        for (const int offset : {0, 64}) {
            Mmad(tile.c, tile.a, tile.b, {3, 16, 16, 3, false, true});
            tile.store(3, 16, 3, offset);
        }
    };
    EXPECT_EQ(check(16, 16, kernel).text(), "");
}

TEST(UnitFlags, DoNotOrderASideThatLacksThem) {
    const auto kernel = [](const Tile& tile) {
        tile.multiply(2);
        sync<HardEvent::M_FIX>();
        tile.store(0);
        tile.multiply(2);
    };
    EXPECT_EQ(rules_of(kernel), "pipe-race");
}

TEST(CubeRaces, OnlyShortProductsNeedABarrier) {
    const auto twice = [](int lines, bool has_barrier) {
        const auto kernel = [=](const Tile& tile) {
            for (const bool starts : {true, false}) {
                tile.multiply(0, starts);
                if (has_barrier) PipeBarrier<PIPE_M>();
            }
        };
        return check(lines, 16, kernel).text();
    };
    const auto unrolled = [](const Tile& tile) {
        tile.multiply();
        tile.multiply(0, false);
    };
    EXPECT_THAT(check(48, 16, unrolled).text(), HasSubstr("warning: Mmad on M writes L0C"));
    EXPECT_THAT(twice(48, false), HasSubstr("error: Mmad on M writes L0C"));
    EXPECT_EQ(twice(48, true), "");
    EXPECT_EQ(twice(64, false), "");
}

TEST(CubeRaces, QuantisersUsedStraightAfterTheirCopyAreAWarning) {
    const auto kernel = [](const Tile& tile) {
        const auto staged = whole<uint64_t>(Memory::l1);
        const auto table = whole<uint64_t>(Memory::fixpipe);
        poke(staged, std::vector<uint64_t>(16));
        tile.multiply();
        sync<HardEvent::M_FIX>();
        DataCopy(table, staged, DataCopyParams(1, 1, 0, 0));
        SetFixPipeConfig(table);
        DataCopy(tile.out.ReinterpretCast<int8_t>(), tile.c,
                 DataCopyCO12DstParams(16, 16, 16, 16, VQF322B8_PRE, 0, false, false));
    };
    EXPECT_THAT(check(16, 16, kernel).text(),
                testing::StartsWith("ascrig: warning: DataCopy on FIX reads the fixpipe buffer"));
}

TEST(CubeRaces, The910BsCubeCoreHasNoScalarEvents) {
    const auto kernel = [](const Tile& /*tile*/) { sync<HardEvent::S_MTE2>(); };
    EXPECT_EQ(rules_of(kernel), "chip-lacks-api");
    EXPECT_EQ(check(16, 16, kernel, nullptr, ascend_950()).rules(), "");
}

TEST(CubeUnwritten, PaddingIsSilentUntilItIsStored) {
    for (const chip::Chip* chip : kBothChips) {
        const auto stores = [&](uint16_t m, uint16_t n, uint16_t k, bool starts = true) {
            const auto kernel = [=](const Tile& tile) {
                tile.multiply(0, starts, k);
                PipeBarrier<PIPE_M>();
                tile.multiply(0, false, k);
                sync<HardEvent::M_FIX>();
                tile.store(m, n, 0, 0);
            };
            return check(21, 18, kernel, nullptr, *chip).rules();
        };
        EXPECT_EQ(stores(21, 21, 18), "");
        EXPECT_EQ(stores(22, 21, 18), "unwritten");
        EXPECT_EQ(stores(21, 22, 18), "unwritten");
        EXPECT_EQ(stores(1, 1, 19), "unwritten");
        EXPECT_EQ(stores(1, 1, 18, false), "unwritten");
    }
}

TEST(CubeUnwritten, NamesAMissingBias) {
    const auto kernel = [](const Tile& tile) {
        Mmad(tile.c, tile.a, tile.b, whole<float>(Memory::bias), {16, 16, 16, 3, false, false});
        tile.store(3);
    };
    EXPECT_THAT(check(16, 16, kernel).text(), HasSubstr("nothing wrote the bias table offset 0"));
}

// Twice, the cube core puts 16 by 16 results, of which 10 by 10 are real, in the UB of a vector core that stores some.
struct Exchange {
    bool waits_for_result = true;
    bool waits_for_room = true;
    uint16_t stored_rows = 10;

    void operator()(const Tile& tile) const {
        const auto ub = whole<float>(Memory::ub);
        const bool is_cube = api::core_identity().kind == CoreKind::cube;
        for (const int pass : {0, 1}) {
            if (is_cube) {
                tile.multiply(3);
                if (pass == 1 && waits_for_room) CrossCoreWaitFlag<2, PIPE_FIX>(1);
                FixpipeParamsArch3510<> params(16, 16, 16, 16);
                params.unitFlag = 3;
                Fixpipe<float, float, kRowsInUb>(ub, tile.c, params);
                CrossCoreSetFlag<2, PIPE_FIX>(0);
                continue;
            }
            waits_for_result ? CrossCoreWaitFlag<2, PIPE_MTE3>(0) : CrossCoreWaitFlag<2, PIPE_V>(0);
            DataCopyPad(tile.out[pass * 256], ub, DataCopyExtParams{stored_rows, 40, 0, 0, 0});
            if (pass == 0 && waits_for_room) CrossCoreSetFlag<2, PIPE_MTE3>(1);
        }
    }
};

TEST(PeerWrites, NeedAFlagEachWay) {
    const auto run = [](const Exchange& exchange, float* first = nullptr) {
        return check(10, 16, exchange, first, ascend_950(), KernelKind::mix_1_1).text();
    };
    float first = 0;
    EXPECT_EQ(run({}, &first), "");
    EXPECT_EQ(first, 16);
    EXPECT_THAT(run({.waits_for_result = false}), HasSubstr("core-race"));
    EXPECT_THAT(run({.stored_rows = 11}), HasSubstr("stores 40 unwritten bytes to GM, from byte 640"));
}

TEST(PeerWrites, RaceWithWorkThatTheFlagDoesNotFollow) {
    const auto kernel = [](const Tile& tile) {
        const auto ub = whole<float>(Memory::ub);
        if (api::core_identity().kind == CoreKind::vector) {
            Duplicate(ub, 1.0F, 8);
            CrossCoreSetFlag<2, PIPE_MTE3>(1);
            return CrossCoreWaitFlag(0);
        }
        CrossCoreWaitFlag(1);
        tile.multiply();
        sync<HardEvent::M_FIX>();
        Fixpipe<float, float, kRowsInUb>(ub, tile.c, FixpipeParamsArch3510<>(16, 16, 16, 16));
        CrossCoreSetFlag<2, PIPE_FIX>(0);
    };
    EXPECT_EQ(check(16, 16, kernel, nullptr, ascend_950(), KernelKind::mix_1_1).rules(), "core-race");
}

}  // namespace
}  // namespace ascrig::test
