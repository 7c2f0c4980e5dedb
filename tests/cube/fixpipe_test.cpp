// Fixpipe and DataCopy out of L0C, against the documents' address loops and formulas.
#include <cmath>

#include "cube/support.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using testing::ElementsAre;

constexpr FixpipeConfig kRowsInUb{CO2Layout::ROW_MAJOR, true};
constexpr int kSize = 16384;

// Element i holds i % 251, which every type can.
LocalTensor<float> counting_l0c() {
    const auto c = whole<float>(Memory::l0c);
    for (int index = 0; index < kSize; ++index) raw(c)[index] = static_cast<float>(index % 251);
    return c;
}

uint64_t quantiser(float scale, int offset = 0, bool is_signed = true) {
    return __builtin_bit_cast(uint32_t, scale) | (uint64_t{0x1ff} & offset) << 37 | uint64_t{is_signed} << 46;
}

// `place` gives the indices of an element in the result and in L0C. No other element may change.
template <class T>
void expect_output(const chip::Chip& chip, int matrices, int m, int n, const std::function<void(GlobalTensor<T>)>& call,
                   const std::function<std::pair<int, int>(int, int, int)>& place) {
    Rig rig(chip, {.observe = true});
    std::vector<float> expected(kSize, 255);
    T* const output = rig.upload(std::vector<T>(kSize, T(255)));
    for (int index = 0; index < matrices * m * n; ++index) {
        const auto [to, from] = place(index / n / m, index / n % m, index % n);
        expected.at(to) = static_cast<float>(from % 251);
    }
    EXPECT_EQ(on_cube(rig, [&] { call(global(output)); }).text(), "");
    EXPECT_EQ(std::vector<float>(output, output + kSize), expected) << chip.soc_name << ' ' << m << 'x' << n;
}

TEST(Fixpipe, StoresRowsAndColumnsOfAnySize) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 12; ++trial) {
        const uint16_t m = roll(random, 1, 40), n = roll(random, 1, 50), count = roll(random, 1, 3);
        const uint16_t stride = roll(random, 50, 60);
        const auto source = [&](int matrix, int row, int column) { return matrix * 3072 + nz_index(row, column, 48); };
        const auto rows = [&](int matrix, int row, int column) {
            return std::pair(matrix * 3001 + row * stride + column, source(matrix, row, column));
        };
        const chip::Chip& chip = *kBothChips[trial % 2];
        const uint16_t matrix_stride = &chip == &ascend_950() ? 192 : 12;
        const auto by_fixpipe = [&](auto to) {
            Fixpipe(to, counting_l0c(),
                    FixpipeParamsV220{n, m, 48, stride, false, F322F16, 0, count, matrix_stride, 3001, 0});
        };
        expect_output<half>(chip, count, m, n, by_fixpipe, rows);
        const auto by_copy = [&](auto to) {
            SetFixpipeNz2ndFlag(count, matrix_stride, 3001);
            DataCopy(to, counting_l0c(), DataCopyCO12DstParams(n, m, stride, 48, NoQuant, 0, false, true));
        };
        expect_output<float>(chip, count, m, n, by_copy, rows);
        const auto as_columns = [&](auto to) {
            FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> params(n, m, 48, stride);
            params.params = {count, 192, 3001, 2};
            Fixpipe<float, float, CFG_COLUMN_MAJOR>(to, counting_l0c(), params);
        };
        expect_output<float>(ascend_950(), count, m, n, as_columns, [&](int matrix, int row, int column) {
            return std::pair(matrix * 3001 + column * stride + row, source(matrix, 2 * row, column));
        });
    }
}

TEST(Fixpipe, KeepsSplitsAndMergesChannels) {
    const auto strips = [](int width) {
        return [=](int, int row, int column) {
            return std::pair(nz_index(row, column, 40, width), nz_index(row, column, 64));
        };
    };
    const auto in_blocks = [](auto to) {
        FixpipeParamsV220 params(48, 24, 64, 40);
        params.quantPre = F322BF16;
        Fixpipe<bfloat16_t, float, CFG_NZ>(to, counting_l0c(), params);
    };
    expect_output<bfloat16_t>(ascend_910b(), 1, 24, 48, in_blocks, strips(16));
    const auto split = [](auto to) {
        FixpipeParamsArch3510<CO2Layout::NZ> params(24, 24, 64, 40 * 8);
        params.isChannelSplit = true;
        Fixpipe<float, float, CFG_NZ>(to, counting_l0c(), params);
    };
    expect_output<float>(ascend_950(), 1, 24, 24, split, strips(8));
    const auto merged = [](auto to) {
        Fixpipe<uint8_t, float, CFG_NZ>(
            to, counting_l0c(),
            FixpipeParamsV220{48, 24, 64, 40, false, QF322B8_PRE, quantiser(1, 0, false), 1, 0, 0, 0});
    };
    expect_output<uint8_t>(ascend_910b(), 1, 24, 48, merged, [&](int, int row, int column) {
        return column < 32 ? strips(32)(0, row, column)
                           : std::pair(40 * 32 + row * 16 + column - 32, nz_index(row, column, 64));
    });
}

// One row. With several quantisers, each column has its own.
template <class T, class Sum>
std::vector<float> converted(const chip::Chip& chip, QuantMode_t mode, const std::vector<Sum>& sums,
                             const std::vector<uint64_t>& quantisers, bool relu = false, bool saturates = false) {
    Rig rig(chip);
    T* const output = rig.allocate<T>(sums.size());
    const Outcome outcome = on_cube(rig, [&] {
        const auto c = whole<Sum>(Memory::l0c);
        const auto table = whole<uint64_t>(Memory::l1);
        poke(c, sums);
        poke(table, quantisers);
        if (saturates) AscendCUtils::SetOverflow(0);
        Fixpipe(global(output), c, table,
                FixpipeParamsV220(sums.size(), 1, 16, 16, relu, mode, quantisers[0], 1, 0, 0, 0));
    });
    EXPECT_EQ(outcome.text(), "");
    return {output, output + sums.size()};
}

TEST(Fixpipe, Quantises) {
    const chip::Chip& b = ascend_910b();
    const chip::Chip& c = ascend_950();
    const uint64_t shifts_by_4 = uint64_t{0x13} << 32;
    EXPECT_THAT((converted<int8_t, float>(b, QF322B8_PRE, {5, 7, -5, 1000, -1000, NAN}, {quantiser(0.5F, -3)})),
                ElementsAre(-1, 1, -5, 127, -128, -3));
    EXPECT_THAT((converted<uint8_t, int32_t>(b, REQ8, {-9, 9, 1000}, {quantiser(2, 100, false)}, true)),
                ElementsAre(100, 118, 255));
    EXPECT_THAT((converted<int8_t, int32_t>(b, VREQ8, {100, 100}, {quantiser(1) | shifts_by_4, quantiser(-1, 1)})),
                ElementsAre(6, -99));
    EXPECT_THAT((converted<int8_t, int32_t>(c, REQ8, {100}, {quantiser(1) | shifts_by_4})), ElementsAre(100));
    EXPECT_THAT((converted<half, int32_t>(b, DEQF16, {2049, -3, 1 << 20}, {quantiser(1)})),
                ElementsAre(2048, -3, 65504));
    EXPECT_THAT((converted<float, float>(c, QF322F32_PRE, {1}, {quantiser(1 + 0x1p-10F + 0x1p-11F)})),
                ElementsAre(1 + 0x1p-10F));
    EXPECT_THAT((converted<bfloat16_t, int32_t>(c, VQS322BF16_PRE, {257, 3}, {quantiser(1), quantiser(4)})),
                ElementsAre(256, 12));
    EXPECT_THAT((converted<fp8_e4m3fn_t, float>(c, QF322FP8_PRE, {17, 1000}, {quantiser(1)}, false, true)),
                ElementsAre(16, 448));
    EXPECT_THAT((converted<hifloat8_t, float>(c, QF322HIF8_PRE, {8.5F}, {quantiser(1)})), ElementsAre(9));
    EXPECT_THAT((converted<half, float>(b, F322F16, {1e6F, -2}, {0}, true)), ElementsAre(INFINITY, 0));
    EXPECT_THAT((converted<half, float>(b, F322F16, {1e6F, NAN}, {0}, false, true)), ElementsAre(65504, 0));
}

TEST(Fixpipe, DataCopyTakesItsQuantisersFromRegisters) {
    Rig rig;
    auto* const output = rig.allocate<int8_t>(64);
    const Outcome outcome = on_cube(rig, [&] {
        const auto table = whole<uint64_t>(Memory::fixpipe)[16];
        poke(table, std::vector{quantiser(1, 7), quantiser(9)});
        SetFixpipeNz2ndFlag(1, 0, 0);
        SetFixpipePreQuantFlag(quantiser(-3));
        SetFixPipeConfig(table);
        DataCopy(global(output), counting_l0c(), DataCopyCO12DstParams(2, 1, 2, 16, QF322B8_PRE, 0, false, true));
        DataCopy(global(output)[2], counting_l0c(), DataCopyCO12DstParams(2, 1, 2, 16, VQF322B8_PRE, 0, false, true));
    });
    EXPECT_EQ(outcome.text(), "");
    EXPECT_THAT(std::vector(output, output + 4), ElementsAre(0, -3, 7, 9));
}

TEST(Fixpipe, AddsAtomicallyFromEveryCore) {
    Rig rig(ascend_910b(), {.observe = true, .threads = 2});
    float* const output = rig.upload(std::vector<float>(6, 1));
    const auto kernel = [&] {
        SetAtomicAdd<float>();
        Fixpipe(global(output), counting_l0c(), FixpipeParamsV220(3, 2, 16, 3));
        DisableDmaAtomic();
    };
    EXPECT_EQ(rig.run(10, kernel, KernelKind::cube).text(), "");
    EXPECT_THAT(std::vector(output, output + 6), ElementsAre(1, 11, 21, 161, 171, 181));
}

TEST(Fixpipe, WritesNzIntoThe910BsL1WhateverItsConfig) {
    const Outcome outcome = on_cube(ascend_910b(), [] {
        const auto l1 = whole<half>(Memory::l1);
        Fixpipe(l1, counting_l0c(), FixpipeParamsV220{32, 16, 16, 20, false, F322F16, 0, 1, 0, 0, 0});
        EXPECT_EQ(static_cast<float>(raw(l1)[nz_index(2, 17, 20)]), nz_index(2, 17, 16) % 251);
    });
    EXPECT_EQ(outcome.text(), "");
}

TEST(Fixpipe, MayOverwriteItsOwnQuantisers) {
    const Outcome outcome = on_cube(ascend_910b(), [] {
        const auto table = whole<uint64_t>(Memory::l1);
        const auto l1 = whole<int8_t>(Memory::l1);
        poke(table, std::vector(16, quantiser(2)));
        Fixpipe(l1, counting_l0c(), table, FixpipeParamsV220{16, 2, 16, 1, false, VQF322B8_PRE, 0, 1, 0, 0, 0});
        EXPECT_EQ(raw(l1)[17], 34);
    });
    EXPECT_EQ(outcome.text(), "");
}

TEST(Fixpipe, ReachesTheUbOfOneVectorCoreOrBoth) {
    for (const uint8_t mode : {0, 1, 2}) {
        Rig rig(ascend_950(), {.observe = true, .threads = 2});
        const auto kernel = [&] {
            const auto ub = whole<float>(Memory::ub);
            if (api::core_identity().kind == CoreKind::cube) {
                FixpipeParamsArch3510<> params(32, 6, 16, 32);
                params.dualDstCtl = mode;
                params.subBlockId = 1;
                Fixpipe<float, float, kRowsInUb>(ub, counting_l0c(), params);
                return CrossCoreSetFlag<2, PIPE_FIX>(0);
            }
            CrossCoreWaitFlag(0);
            const int part = static_cast<int>(GetSubBlockIdx());
            EXPECT_EQ(std::isnan(*raw(ub)), mode == 0 && part == 0);
            if (mode == 0 && part == 0) return;
            EXPECT_EQ(ub.GetValue(2 * 32 + 5),
                      nz_index(mode == 1 ? 2 + 3 * part : 2, mode == 2 ? 5 + 16 * part : 5, 16) % 251);
        };
        EXPECT_EQ(rig.run(40, kernel, KernelKind::mix_1_2).text(), "");
    }
}

TEST(Fixpipe, RefusesWhatTheChipCannotDo) {
    const auto text_of = [](const chip::Chip& chip, Memory memory, const FixpipeParamsV220& params) {
        Rig rig(chip);
        half* const output = rig.allocate<half>(kSize);
        return on_cube(rig,
                       [&] {
                           if (memory == Memory::gm) return Fixpipe(global(output), counting_l0c(), params);
                           Fixpipe(whole<half>(memory), counting_l0c(), params);
                       })
            .text();
    };
    const auto with = [](QuantMode_t mode, uint32_t stride = 16, uint16_t n = 16) {
        return FixpipeParamsV220{n, 16, 16, stride, false, mode, 0, 1, 0, 0, 0};
    };
    using testing::HasSubstr;
    EXPECT_THAT(text_of(ascend_910b(), Memory::gm, with(NoQuant)), HasSubstr("set it to F322F16"));
    EXPECT_THAT(text_of(ascend_910b(), Memory::gm, with(QF322F16_PRE)), HasSubstr("chip-lacks-api"));
    EXPECT_THAT(text_of(ascend_910b(), Memory::ub, with(F322F16)), HasSubstr("chip-lacks-api"));
    EXPECT_THAT(text_of(ascend_950(), Memory::ub, with(F322F16)), HasSubstr("__mix__(1, 2)"));
    EXPECT_THAT(text_of(ascend_950(), Memory::gm, with(VQF322F16_PRE)), HasSubstr("cbufWorkspace"));
    EXPECT_THAT(text_of(ascend_910b(), Memory::l0a, with(F322F16)), HasSubstr("wrong-memory"));
    EXPECT_THAT(text_of(ascend_910b(), Memory::gm, with(F322F16, 8)), HasSubstr("operand-overlap"));
    EXPECT_THAT(text_of(ascend_910b(), Memory::gm, with(F322F16, 4096)), HasSubstr("out-of-bounds"));
    EXPECT_EQ(text_of(ascend_910b(), Memory::gm, with(F322F16, 0, 0)), "");
}

}  // namespace
}  // namespace ascrig::test
