// The tables, fills and copies between cores, and what each chip and the checker make of a load.
#include "cube_loads/support.h"
#include "machine/core.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using enum TPosition;
using testing::HasSubstr;

Bytes slice(const Bytes& bytes, size_t first, size_t count) { return {&bytes[first], &bytes[first + count]}; }

Bytes contents_of(Memory memory, size_t first, size_t count) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(machine::current_core().memory(memory).address);
    return {bytes + first, bytes + first + count};
}

TEST(Routes, TablesCountInTheUnitsOfTheirChip) {
    const Bytes source = Dice().bytes();
    for (const chip::Chip* chip : {&ascend_910b(), &ascend_950()}) {
        const size_t unit = chip == &ascend_910b() ? 64 : 32;
        Rig rig(*chip);
        Bytes expected(1024);
        std::copy_n(source.begin(), 2 * unit, expected.begin());
        std::copy_n(&source[2 * unit + 32], 2 * unit, &expected[4 * unit]);
        EXPECT_EQ(expected, loaded(rig, source, C2, Bytes(1024), [] {
                      DataCopy(LocalTensor<float>(C2, 0, 256), in<float>(C1), DataCopyParams(2, 2, 1, 2));
                  }));
        expected = slice(source, 0, 4 * unit);
        expected.resize(1024);
        EXPECT_EQ(expected, loaded(rig, source, C2PIPE2GM, Bytes(1024), [] {
                      DataCopy(LocalTensor<uint64_t>(C2PIPE2GM, 0, 128), in<uint64_t>(C1), DataCopyParams(1, 2, 0, 0));
                  }));
    }
}

TEST(Routes, ANarrowBiasIsWidened) {
    Rig rig(ascend_950());
    const Outcome outcome = run_on_cube(rig, [] {
        const std::vector<float> values = ramp<float>(32, -5.5F);
        const LocalTensor<float> table(C2, 0, 64);
        poke(in<half>(C1), std::vector<half>(values.begin(), values.end()));
        DataCopy(table, in<half>(C1), {1, 2, 0, 0});
        poke(in<bfloat16_t>(C1), std::vector<bfloat16_t>(values.begin(), values.end()));
        DataCopy(table[32], in<bfloat16_t>(C1), {1, 2, 0, 0});
        EXPECT_EQ(peek<float>(table, 32), values);
        EXPECT_EQ(peek<float>(table[32], 32), values);
        DumpTensor(table, 1, 2);
    });
    EXPECT_EQ(outcome.rules(), "") << outcome.text();
    EXPECT_THAT(outcome.output, HasSubstr("position=BIAS, dump_size=2\n[-5.500000, -4.500000]"));
}

TEST(Routes, FillCountsBlocksInL1AndFractalsInL0) {
    Rig rig;
    for (const auto& [target, unit] : {std::pair{B1, 32}, {A2, 512}}) {
        Bytes expected(4096);
        for (const int first : {0, 3 * unit}) std::fill_n(&expected[first], 2 * unit, 0x11);
        EXPECT_EQ(expected, loaded(rig, Bytes(1), target, Bytes(4096), [position = target] {
                      InitConstValue(in<int16_t>(position), {2, 2, 1, 0x1111});
                  }));
    }
}

TEST(Routes, ScalesAndIndicesLieBesideTheirMatrix) {
    const Bytes source = Dice().bytes();
    Rig newer(ascend_950());
    loaded(newer, source, B2, Bytes(1), [&] {
        LoadData(in<fp8_e5m2_t>(B2)[1024], in<fp8_e5m2_t>(B1), in<fp8_e8m0_t>(B1), {0, 0, 2, 4, 2, 2, false, 0},
                 {1, 1, 2, 2, 5, 3});
        EXPECT_EQ(contents_of(Memory::l0b, 1024, 4096), slice(source, 0, 4096));
        EXPECT_EQ(contents_of(Memory::l0b_scales, 64, 64), slice(source, 6 * 32, 64));
        EXPECT_EQ(contents_of(Memory::l0b_scales, 64 + 96, 64), slice(source, 11 * 32, 64));
    });
    Rig older;
    loaded(older, source, B2, Bytes(1), [&] {
        LoadDataWithSparse(in<int8_t>(B2)[512], in<int8_t>(B1), in<uint8_t>(B1)[4096], {1, 2, 0, 0, 0, false, 0});
        EXPECT_EQ(contents_of(Memory::l0b, 512, 1024), slice(source, 512, 1024));
        EXPECT_EQ(contents_of(Memory::sparse_index, 128, 256), slice(source, 4096 + 128, 256));
    });
}

TEST(Routes, DataCopyPadFillsRowsOfL1) {
    Rig rig(ascend_950());
    const Bytes source = Dice().bytes();
    const auto gm = global(rig.upload(source));
    Bytes expected(96, 9);
    std::copy_n(source.begin(), 20, expected.begin());
    std::fill_n(&expected[32], 32, 0);
    std::copy_n(&source[23], 20, &expected[64]);
    EXPECT_EQ(expected, loaded(rig, Bytes(1), A1, Bytes(96), [&] {
                  DataCopyPad(in<uint8_t>(A1), gm, DataCopyExtParams(2, 20, 3, 1, 0), {true, 0, 12, 9});
              }));
}

TEST(Routes, UbAndL1JoinTheCoresOfABlock) {
    Rig rig(ascend_950(), {.observe = true});
    const Bytes source = Dice().bytes();
    const auto gm = global(rig.upload(source));
    uint8_t* result = rig.allocate<uint8_t>(256);
    const auto kernel = [&] {
        const auto ub = in<uint8_t>(VECIN);
        if ASCEND_IS_AIC {
            CrossCoreWaitFlag<2, PIPE_MTE1>(1);
            DataCopyL1ToUB<uint8_t, 1>(ub[1024], in<uint8_t>(A1), 256);
            return CrossCoreSetFlag<2, PIPE_MTE1>(2);
        }
        DataCopy(ub, gm, 256);
        sync<HardEvent::MTE2_MTE3>();
        if (GetSubBlockIdx() == 0) {
            DataCopy(in<uint8_t>(A1), ub, 128);
        } else {
            DataCopyPad(in<uint8_t>(A1)[128], ub, DataCopyExtParams(2, 64, 1, 0, 0), {1, 2, 64, 0, 64, 2, 1, 0});
        }
        CrossCoreSetFlag<2, PIPE_MTE3>(1);
        CrossCoreWaitFlag<2, PIPE_MTE3>(2);
        if (GetSubBlockIdx() == 1) DataCopy(global(result), ub[1024], 256);
    };
    const Outcome outcome = rig.run(1, kernel, KernelKind::mix_1_2);
    EXPECT_EQ(outcome.rules(), "") << outcome.text();
    Bytes expected = slice(source, 0, 128);
    for (const size_t first : {0, 96, 32, 128}) expected.insert(expected.end(), &source[first], &source[first + 32]);
    EXPECT_EQ(Bytes(result, result + 256), expected);
}

TEST(Routes, LoadedQuantisersReachFixpipeAfterADump) {
    Rig rig(ascend_950(), {.observe = true});
    const auto twice = global(rig.upload(std::vector<uint64_t>(16, 0x40000000)));
    bfloat16_t* result = rig.allocate<bfloat16_t>(256);
    const Outcome outcome = run_on_cube(rig, [&] {
        const LocalTensor<uint64_t> quantisers(C2PIPE2GM, 0, 16);
        poke(in<float>(CO1), std::vector<float>(256, 3));
        DataCopy(in<uint64_t>(C1), twice, 16);
        DumpTensor(in<uint64_t>(C1), 0, 1);
        DataCopy(quantisers, LocalTensor<uint64_t>(C1, in<uint64_t>(C1).GetPhyAddr(), 16), 16);
        PipeBarrier<PIPE_FIX>();
        SetFixPipeConfig(quantisers);
        FixpipeParamsArch3510<CO2Layout::ROW_MAJOR> params(16, 16, 16, 16);
        params.quantPre = QuantMode_t::VQF322BF16_PRE;
        Fixpipe(global(result), in<float>(CO1), params);
    });
    EXPECT_EQ(outcome.rules(), "") << outcome.text();
    EXPECT_EQ(std::vector<float>(result, result + 256), std::vector<float>(256, 6));
}

LoadData3DParamsV2<half> window(uint16_t channels, uint8_t filter) {
    const uint8_t pads[PAD_SIZE] = {};
    return {pads, 4, 4, channels, 16, 16, 0, 0, 1, 1, filter, filter, 1, 1, false, false, 0};
}

TEST(Findings, NameTheFault) {
    using Gm = const GlobalTensor<half>&;
    struct Case {
        const chip::Chip& chip;
        const char* rules;
        const char* text;
        void (*kernel)(Gm);
    };
    const chip::Chip& older = ascend_910b();
    const chip::Chip& newer = ascend_950();
    const Case cases[] = {
        {older, "chip-lacks-api", "LoadData2DParamsV2",
         [](Gm) { LoadData(in<half>(A2), in<half>(A1), LoadData2DParamsV2()); }},
        {older, "chip-lacks-api", "DN to NZ", [](Gm gm) { DataCopy(in<half>(A1), gm, Dn2NzParams()); }},
        {older, "chip-lacks-api", "DataCopyL1ToUB", [](Gm) { DataCopyL1ToUB(in<half>(VECIN), in<half>(A1), 16); }},
        {older, "chip-lacks-api", "ParamsV1",
         [](Gm) { LoadData(in<half>(A2), in<half>(A1), LoadData3DParamsV1<half>()); }},
        {newer, "chip-lacks-api", "from GM to L0A", [](Gm gm) { LoadData(in<half>(A2), gm, LoadData2DParams()); }},
        {newer, "chip-lacks-api", "Fill of L0A",
         [](Gm) {
             Fill(in<half>(A2), {1, 1, 0, 0});
         }},
        {newer, "chip-lacks-api", "SetLoadDataBoundary", [](Gm) { SetLoadDataBoundary(1024); }},
        {older, "chip-lacks-type", "use LoadDataWithTranspose",
         [](Gm) {
             LoadData(in<float>(A2), in<float>(A1), {0, 1, 1, 0, 0, true, 0});
         }},
        {older, "chip-lacks-type", "bias table as half",
         [](Gm) { DataCopy(LocalTensor<half>(C2, 0, 32), in<half>(C1), 32); }},
        {older, "wrong-memory", "must be in L0A or L0B",
         [](Gm) { LoadData(in<half>(CO1), in<half>(A1), LoadData2DParams()); }},
        {older, "parameter-range", "srcDValue is 65536",
         [](Gm gm) { DataCopy(in<half>(A1), gm, Nd2NzParams(1, 2, 16, 0, 65536, 16, 1, 0)); }},
        {older, "operand-overlap", "dst overlaps itself",
         [](Gm gm) { DataCopy(in<half>(A1), gm, Nd2NzParams(1, 16, 32, 0, 32, 8, 1, 0)); }},
        {newer, "parameter-range", "mStep is 3",
         [](Gm) { LoadData(in<int8_t>(A2), in<int8_t>(A1), LoadData2DParamsV2(0, 0, 3, 1, 3, 2, true, 0)); }},
        {older, "parameter-range", "channelSize is 19",
         [](Gm) { LoadData(in<half>(A2), in<half>(A1), window(19, 1)); }},
        {older, "parameter-range", "filter's width is 5",
         [](Gm) { LoadData(in<half>(A2), in<half>(A1), window(16, 5)); }},
        {older, "parameter-range", "SetFmatrix",
         [](Gm) { LoadData(in<half>(A2), in<half>(A1), LoadData3DParamsV2Pro()); }},
        {older, "misaligned", "512 bytes",
         [](Gm) {
             LoadData(in<half>(A2)[16], in<half>(A1), {0, 1, 1, 0, 0, false, 0});
         }},
        {older, "out-of-bounds", "of L0B",
         [](Gm) {
             LoadData(in<half>(B2), in<half>(A1), {0, 129, 0, 0, 0, false, 0});
         }},
        {older, "out-of-bounds", "of L1",
         [](Gm) { LoadData(in<half>(A2), LocalTensor<half>(A1, 524288 - 256, 128), window(16, 2)); }},
        {older, "pipe-race", "MTE2_MTE1",
         [](Gm gm) {
             DataCopy(in<half>(A1), gm, Nd2NzParams(1, 16, 16, 0, 16, 16, 1, 0));
             LoadData(in<half>(A2), in<half>(A1), window(16, 2));
         }},
        // The filter never reaches the half of the map that is being written.
        {older, "", "",
         [](Gm gm) {
             DataCopy(in<half>(A1)[256], gm, 256);
             LoadData(in<half>(A2), in<half>(A1), window(32, 2));
         }},
        // Rows that ND to NZ skipped stay unwritten.
        {older, "unwritten", "192 unwritten bytes",
         [](Gm gm) {
             DataCopy(in<half>(A1), gm, Nd2NzParams(1, 10, 9, 0, 9, 16, 1, 0));
             sync<HardEvent::MTE2_MTE3>();
             DataCopy(gm, in<half>(A1), 256);
         }},
    };
    for (const Case& test : cases) {
        Rig rig(test.chip, {.observe = true});
        const auto gm = global(rig.upload(std::vector<half>(1024, 1)));
        const Outcome outcome = run_on_cube(rig, [&] { test.kernel(gm); });
        EXPECT_EQ(outcome.rules(), test.rules) << test.text << outcome.text();
        EXPECT_THAT(outcome.text(), HasSubstr(test.text));
    }
}

TEST(Findings, TheVendorsIdiomsOnlyWarn) {
    using report::Severity;
    const auto severity_of = [](const chip::Chip& chip, const std::function<void()>& kernel) {
        Rig rig(chip, {.observe = true});
        const Outcome outcome = run_on_cube(rig, kernel);
        EXPECT_EQ(outcome.findings.size(), 1) << outcome.text();
        return outcome.findings.at(0).severity;
    };
    const auto spill = [] { LoadData(LocalTensor<half>(A2, 0, 256), in<half>(A1), {0, 2, 1, 0, 0, false, 0}); };
    EXPECT_EQ(severity_of(ascend_910b(), spill), Severity::warning);
    const auto spill_into_neighbour = [&] {
        const LocalTensor<half> neighbour(A2, 512, 256);
        spill();
    };
    EXPECT_EQ(severity_of(ascend_910b(), spill_into_neighbour), Severity::error);

    const auto fill_and_load = [] {
        Fill(in<half>(A1), {1, 16, 0, 0});
        LoadData(in<half>(A2), in<half>(A1), {0, 1, 1, 0, 0, false, 0});
    };
    EXPECT_EQ(severity_of(ascend_950(), fill_and_load), Severity::warning);
    EXPECT_EQ(severity_of(ascend_910b(), fill_and_load), Severity::error);

    Rig padding(ascend_950(), {.observe = true});
    const auto rows = global(padding.upload(std::vector<half>(16, 1)));
    const Outcome padded = run_on_cube(padding, [&] {
        Fill(in<half>(A1), {1, 16, 0, 0});
        DataCopy(in<half>(A1), rows, 16);
    });
    ASSERT_EQ(padded.rules(), "pipe-race");
    EXPECT_EQ(padded.findings[0].severity, Severity::warning);

    const auto overlapping_loads = [] {
        for (const int first : {0, 256}) LoadData(in<half>(A2)[first], in<half>(A1), {0, 2, 1, 0, 0, true, 0});
    };
    EXPECT_EQ(severity_of(ascend_950(), overlapping_loads), Severity::warning);

    for (const bool is_read : {false, true}) {
        Rig rig(ascend_910b(), {.observe = true});
        const auto gm = global(rig.upload(std::vector<half>(256, 1)));
        const Outcome outcome = run_on_cube(rig, [&] {
            if (is_read) LoadData(in<half>(A2), in<half>(A1), {0, 1, 1, 0, 0, false, 0});
            PipeBarrier<PIPE_ALL>();
            for (int round = 0; round < 2; ++round) DataCopy(in<half>(A1), gm, 256);
        });
        ASSERT_EQ(outcome.rules(), "pipe-race");
        EXPECT_EQ(outcome.findings[0].severity, is_read ? Severity::error : Severity::warning);
    }
}

}  // namespace
}  // namespace ascrig::test
