#include <cmath>

#include "copies/support.h"
#include "isa/poison.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using testing::Each;
using testing::ElementsAre;
using Words = std::vector<int32_t>;
using Local = LocalTensor<int32_t>;
using Global = GlobalTensor<int32_t>;

TEST(DataCopy, RoundsACountDownToWholeBlocksAndWarns) {
    const Words result = loaded<int32_t>(
        ascend_910b(), 12, [](Local ub, Global gm) { DataCopy(ub, gm, 12); }, "count-rounded");
    EXPECT_THAT(result, ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 0, 0, 0, 0));
}

TEST(DataCopy, BurstsSkipTheirGapsInEveryDirection) {
    Dice dice;
    for (int trial = 0; trial < 20; ++trial) {
        const DataCopyParams params(dice(0, 4), dice(0, 3), dice(0, 2), dice(0, 2));
        Words expected(200);
        for (int burst = 0; burst < params.blockCount; ++burst) {
            for (int index = 0; index < 8 * params.blockLen; ++index) {
                expected[burst * 8 * (params.blockLen + params.dstGap) + index] =
                    burst * 8 * (params.blockLen + params.srcGap) + index + 1;
            }
        }
        EXPECT_EQ(loaded<int32_t>(ascend_910b(), 200, [&](Local ub, Global gm) { DataCopy(ub, gm, params); }),
                  expected);
        EXPECT_EQ(stored<int32_t>(ascend_950(), 200, [&](Global gm, Local ub) { DataCopy(gm, ub, params); }), expected);
        EXPECT_EQ(loaded<int32_t>(ascend_910b(), 200,
                                  [&](Local ub, Global gm) {
                                      DataCopy(ub[1024], gm, 200);
                                      DataCopy(ub, ub[1024], params, DataCopyEnhancedParams{});
                                  }),
                  expected);
    }
}

TEST(DataCopy, MovesAStructByItsSize) {
    struct Triple {
        int32_t first, second, third;
    };
    const Words result = loaded<int32_t>(ascend_910b(), 25, [](Local ub, Global gm) {
        DataCopy(ub.ReinterpretCast<Triple>(), gm.ReinterpretCast<Triple>(), 8);
    });
    EXPECT_EQ(result[23], 24);
    EXPECT_EQ(result[24], 0);
}

TEST(DataCopy, ACubeCoreCopiesThroughL1) {
    Rig rig;
    int32_t* source = rig.upload(counting<int32_t>(16));
    int32_t* destination = rig.allocate<int32_t>(16);
    const auto kernel = [&] {
        const Local l1(TPosition::A1, 0, 16);
        DataCopy(l1, global(source), 16);
        DataCopy(global(destination), l1, {1, 2, 0, 0});
    };
    EXPECT_EQ(rig.run(1, kernel, KernelKind::cube).rules(), "");
    EXPECT_EQ(Words(destination, destination + 16), counting<int32_t>(16));
}

TEST(DataCopy, StreamsIntoAHugeTensorAtAnyAlignment) {
    constexpr uint64_t kCount = 1 << 26;
    constexpr uint32_t kRow = 9001;
    Rig rig;
    auto* destination = rig.allocate<uint8_t>(kCount);
    const std::vector<uint8_t> source = counting<uint8_t>(2 * 9024);
    for (const uint32_t offset : {0, 1, 63}) {
        std::vector<uint8_t> expected(3 * kRow);
        std::memset(destination, 0, expected.size());
        std::copy_n(source.begin(), kRow, expected.begin() + offset);
        std::copy_n(source.begin() + 9024, kRow, expected.begin() + offset + kRow + 7);
        const Outcome outcome = rig.run([&] {
            poke(local<uint8_t>(), source);
            DataCopyPad(global(destination)[offset], local<uint8_t>(), {2, kRow, 0, 7, 0});
        });
        EXPECT_EQ(outcome.rules(), "");
        EXPECT_EQ(std::vector<uint8_t>(destination, destination + expected.size()), expected);
    }
}

TEST(DataCopy, StreamsShortRowsIntoAHugeTensor) {
    constexpr uint16_t kRows = 70;
    Rig rig;
    auto* destination = rig.allocate<uint8_t>(1 << 26);
    const std::vector<uint8_t> source = counting<uint8_t>(kRows * 192);
    Dice dice;
    for (int trial = 0; trial < 30; ++trial) {
        // Half are whole lines of the host's cache.
        const uint32_t unit = trial % 2 == 0 ? 64 : 32;
        const uint32_t row = unit * dice(1, 3), gap = unit * dice(0, 2), offset = unit * dice(0, 2);
        std::vector<uint8_t> expected(offset + (kRows + 1) * (row + gap));
        std::memset(destination, 0, expected.size());
        for (size_t index = 0; index < kRows * row; ++index) {
            expected[offset + index / row * (row + gap) + index % row] = source[index];
        }
        const Outcome outcome = rig.run([&] {
            poke(local<uint8_t>(), source);
            DataCopyPad(global(destination)[offset], local<uint8_t>(), {kRows, row, 0, gap, 0});
        });
        EXPECT_EQ(outcome.rules(), "");
        EXPECT_EQ(std::vector<uint8_t>(destination, destination + expected.size()), expected);
    }
}

template <class T>
void check_padded_loads() {
    constexpr uint32_t kPerBlock = 32 / sizeof(T);
    constexpr T kValue = sizeof(T) == 8 ? 0 : 77;
    Dice dice;
    for (int trial = 0; trial < 20; ++trial) {
        const uint16_t rows = dice(1, 4);
        const uint32_t length = dice(1, 70);
        const int64_t source_gap = static_cast<int64_t>(dice(0, length + 5)) - length;
        const uint32_t destination_gap = dice(0, 2);
        const DataCopyPadExtParams<T> padding(true, dice(0, kPerBlock), dice(0, kPerBlock), kValue);
        const uint32_t row =
            (padding.leftPadding + length + padding.rightPadding + kPerBlock - 1) / kPerBlock * kPerBlock;
        std::vector<T> expected(1024);
        for (uint32_t burst = 0; burst < rows; ++burst) {
            T* first = &expected[burst * (row + destination_gap * kPerBlock)];
            std::fill_n(first, row, kValue);
            std::iota(first + padding.leftPadding, first + padding.leftPadding + length,
                      static_cast<T>(1 + burst * (length + source_gap)));
        }
        const DataCopyExtParams params(rows, length * sizeof(T), source_gap * int64_t{sizeof(T)}, destination_gap, 0);
        EXPECT_EQ(loaded<T>(ascend_950(), 1024, [&](auto ub, auto gm) { DataCopyPad(ub, gm, params, padding); }),
                  expected);
    }
}

TEST(DataCopyPad, PadsEachBurstOnBothSides) {
    check_padded_loads<uint8_t>();
    check_padded_loads<int16_t>();
    check_padded_loads<int64_t>();
}

TEST(DataCopyPad, ChoosesItsFillerAsEachChipsDocumentsDo) {
    const auto with_value = [](Local ub, Global gm) { DataCopyPad(ub, gm, {2, 24, 0, 0, 0}, {true, 0, 0, -1}); };
    EXPECT_THAT(loaded<int32_t>(ascend_910b(), 16, with_value),
                ElementsAre(1, 2, 3, 4, 5, 6, 1, 1, 7, 8, 9, 10, 11, 12, 7, 7));
    EXPECT_THAT(loaded<int32_t>(ascend_950(), 8, with_value), ElementsAre(1, 2, 3, 4, 5, 6, -1, -1));
    EXPECT_THAT(loaded<int32_t>(ascend_910b(), 8,
                                [](Local ub, Global gm) {
                                    SetPadValue(9);
                                    DataCopyPad(ub, gm, DataCopyParams{1, 12, 0, 0}, DataCopyPadParams{false, 1, 2, 0});
                                }),
                ElementsAre(9, 1, 2, 3, 9, 9, 9, 9));
}

TEST(DataCopyPad, PoisonsFillerThatHasNoValue) {
    const auto result = loaded<uint8_t>(ascend_910b(), 33, [](auto ub, auto gm) {
        DataCopyPad(ub, gm, {1, 2, 0, 0, 0}, {false, 1, 0, 5});
    });
    for (size_t index = 0; index < 32; ++index) {
        EXPECT_EQ(result[index], index == 1 || index == 2 ? index : static_cast<size_t>(isa::poison_at(index)));
    }
    EXPECT_EQ(result[32], 0);
}

TEST(DataCopyPad, CompactBurstsAbutInsideModeLoops) {
    const Words result = loaded<int32_t>(ascend_950(), 32, [](Local ub, Global gm) {
        SetLoopModePara({2, 1, 400, 64, 0, 0}, DataCopyMVType::OUT_TO_UB);
        DataCopyPad<int32_t, PaddingMode::Compact>(ub, gm, {2, 12, 4, 5, 0}, {true, 3, 3, -1});
        ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
        DataCopy(ub[8], gm[8], 8);
    });
    EXPECT_THAT(result, ElementsAre(1, 2, 3, 5, 6, 7, -1, -1, 9, 10, 11, 12, 13, 14, 15, 16, 101, 102, 103, 105, 106,
                                    107, -1, -1, 0, 0, 0, 0, 0, 0, 0, 0));
}

TEST(DataCopyPad, StoresExactlyItsBytes) {
    EXPECT_THAT(stored<int32_t>(ascend_910b(), 8,
                                [](Global gm, Local ub) {
                                    DataCopyPad(gm, ub, {2, 12, 1, 4, 0});
                                }),
                ElementsAre(1, 2, 3, 0, 17, 18, 19, 0));
    EXPECT_THAT(stored<int32_t>(ascend_950(), 12,
                                [](Global gm, Local ub) {
                                    SetLoopModePara({1, 2, 0, 0, 32, 24}, DataCopyMVType::UB_TO_OUT);
                                    DataCopyPad<int32_t, PaddingMode::Compact>(gm, ub, {2, 8, 0, 4, 0});
                                }),
                ElementsAre(1, 2, 0, 3, 4, 0, 9, 10, 0, 11, 12, 0));
}

TEST(Copy, FollowsItsMaskAndStrides) {
    const Words result = loaded<int32_t>(ascend_910b(), 32, [](Local ub, Global gm) {
        DataCopy(ub[1024], gm, 64);
        const uint64_t mask[] = {0x105, 0};
        Copy(ub, ub[1024], mask, 2, {1, 2, 2, 1});
    });
    Words expected(32);
    for (const int repeat : {0, 1}) {
        expected[16 * repeat] = 8 * repeat + 1;
        expected[16 * repeat + 2] = 8 * repeat + 3;
        expected[16 * repeat + 8] = 8 * repeat + 17;
    }
    EXPECT_EQ(result, expected);
}

TEST(Copy, InCounterModeTheMaskCountsEachRepeat) {
    const Words result = loaded<int32_t>(ascend_910b(), 200, [](Local ub, Global gm) {
        DataCopy(ub[1024], gm, 512);
        SetMaskCount();
        SetVectorMask<int32_t, MaskMode::COUNTER>(75);
        Copy<int32_t, false>(ub, ub[1024], MASK_PLACEHOLDER, 2, {1, 2, 10, 1});
    });
    Words expected(200);
    for (const int repeat : {0, 1}) {
        for (int index = 0; index < 75; ++index)
            expected[80 * repeat + index] = 8 * repeat + index / 8 * 16 + index % 8 + 1;
    }
    EXPECT_EQ(result, expected);
}

TEST(Copy, TakesAnyCountOnThe950) {
    EXPECT_THAT(loaded<int32_t>(ascend_950(), 4,
                                [](Local ub, Global gm) {
                                    DataCopy(ub[8], gm, 8);
                                    Copy(ub, ub[8], 3);
                                }),
                ElementsAre(1, 2, 3, 0));
}

TEST(DataCopy, CopiesTheSlicesOfTheDocumentsFigure) {
    const SliceInfo wide[] = {{16, 70, 7, 3, 87}, {0, 2, 1, 1, 3}};
    const SliceInfo packed[] = {{0, 47, 0, 3, 48}, {0, 1, 0, 1, 2}};
    Words gathered;
    Words scattered(261);
    for (const int first : {16, 47, 174 + 16, 174 + 47}) {
        for (int index = first; index < first + 24; ++index) {
            gathered.push_back(index + 1);
            scattered[index] = static_cast<int32_t>(gathered.size());
        }
    }
    EXPECT_EQ(loaded<int32_t>(ascend_910b(), 96, [&](Local ub, Global gm) { DataCopy(ub, gm, packed, wide, 2); }),
              gathered);
    EXPECT_EQ(stored<int32_t>(ascend_910b(), 261, [&](Global gm, Local ub) { DataCopy(gm, ub, wide, packed, 2); }),
              scattered);
}

TEST(DataCopy, CopiesSlicesOfRankEight) {
    std::vector<SliceInfo> whole(8, {0, 1, 0, 1, 2});
    whole[0] = {0, 15, 0, 1, 16};
    EXPECT_EQ(loaded<int32_t>(ascend_910b(), 2048,
                              [&](Local ub, Global gm) { DataCopy(ub, gm, whole.data(), whole.data(), 8); }),
              counting<int32_t>(2048));
}

TEST(DataCopy, ConvertsNdToNzAsInTheDocumentsFigure) {
    std::vector<int16_t> expected(352, -1);
    for (int matrix = 0; matrix < 2; ++matrix) {
        for (int row = 0; row < 2; ++row) {
            for (int column = 0; column < 32; ++column) {
                expected[matrix * 96 + row * 32 + column / 16 * 176 + column % 16] =
                    column < 24 ? matrix * 144 + row * 48 + column + 1 : 0;
            }
        }
    }
    EXPECT_EQ(loaded<int16_t>(ascend_910b(), 352,
                              [](auto ub, auto gm) {
                                  poke(ub, std::vector<int16_t>(352, -1));
                                  DataCopy(ub, gm, Nd2NzParams{2, 2, 24, 144, 48, 11, 2, 96});
                              }),
              expected);
    EXPECT_THAT(loaded<int32_t>(ascend_950(), 8,
                                [](Local ub, Global gm) {
                                    DataCopy<int32_t, true>(ub, gm, {1, 2, 3, 0, 3, 1, 1, 0});
                                }),
                ElementsAre(1, 2, 3, 0, 4, 5, 6, 0));
}

TEST(DataCopy, ConvertsNzToNdAsInTheDocumentsFigure) {
    Words expected(512);
    for (int matrix = 0; matrix < 2; ++matrix) {
        for (int row = 0; row < 4; ++row) {
            for (int column = 0; column < 32; ++column) {
                expected[matrix * 40 + row * 144 + column] =
                    matrix * 256 + column / 16 * 64 + row * 16 + column % 16 + 1;
            }
        }
    }
    EXPECT_EQ(stored<int32_t>(ascend_910b(), 512,
                              [](Global gm, Local ub) {
                                  DataCopy(gm, ub, Nz2NdParamsFull{2, 4, 32, 1, 4, 144, 40});
                              }),
              expected);
}

TEST(Atomics, CoresOnSeveralThreadsLoseNoUpdate) {
    constexpr uint32_t kCount = 3000;
    Rig rig(ascend_910b(), {.threads = 4});
    int32_t* sums = rig.upload(Words(kCount + 1));
    const Outcome outcome = rig.run(16, [&] {
        poke(local<int32_t>(), Words(kCount, 1));
        SetAtomicAdd<int32_t>();
        for (int round = 0; round < 200; ++round) DataCopy(global(sums)[1], local<int32_t>(), kCount);
    });
    EXPECT_EQ(outcome.rules(), "");
    EXPECT_EQ(sums[0], 0);
    EXPECT_THAT(Words(sums + 1, sums + 1 + kCount), Each(3200));
}

template <class T>
std::vector<float> combined(void (*set_mode)(), const std::vector<T>& old, const std::vector<T>& incoming) {
    Rig rig;
    T* target = rig.upload(old);
    const Outcome outcome = rig.run([&] {
        poke(local<T>(), incoming);
        set_mode();
        DataCopyPad(global(target), local<T>(), DataCopyParams(1, old.size() * sizeof(T), 0, 0));
    });
    EXPECT_EQ(outcome.rules(), "");
    return {target, target + old.size()};
}

TEST(Atomics, CombineAsTheDocumentsTablesSay) {
    using testing::IsNan;
    const std::vector<half> old = {65504, 1, NAN, 2, -0.0};
    const std::vector<half> incoming = {65504, -3, 1, NAN, 0.0};
    EXPECT_THAT(combined(SetAtomicAdd<half>, old, incoming), ElementsAre(INFINITY, -2, IsNan(), IsNan(), 0));
    const std::vector<float> greatest = combined(SetAtomicMax<half>, old, incoming);
    const std::vector<float> least = combined(SetAtomicMin<half>, old, incoming);
    EXPECT_THAT(greatest, ElementsAre(65504, 1, IsNan(), IsNan(), 0));
    EXPECT_THAT(least, ElementsAre(65504, -3, IsNan(), IsNan(), 0));
    EXPECT_FALSE(std::signbit(greatest[4]));
    EXPECT_TRUE(std::signbit(least[4]));
    const auto saturating_add = [] {
        SetCtrlSpr<48, 48>(0);
        SetAtomicAdd<half>();
    };
    EXPECT_THAT(combined(saturating_add, old, incoming), ElementsAre(65504, -2, 0, 0, 0));
    EXPECT_THAT(combined<int8_t>(SetAtomicMax<int8_t>, {-5, 3}, {2, -7}), ElementsAre(2, 3));
    EXPECT_THAT(combined<bfloat16_t>(SetAtomicAdd<bfloat16_t>, {256, 1.5}, {1, 1}), ElementsAre(256, 2.5));
    EXPECT_THAT(combined<float>(
                    [] {
                        SetAtomicAdd<float>();
                        SetAtomicNone();
                    },
                    {1}, {2}),
                ElementsAre(2));
}

TEST(Fill, SetsExactlyItsElements) {
    EXPECT_THAT(stored<int16_t>(ascend_910b(), 6,
                                [](auto gm, auto /*ub*/) {
                                    Fill(gm, 5, int16_t{300});
                                    InitGlobalMemory(gm, 2, int16_t{-1});
                                    InitOutput<int16_t>(gm[3], 1);
                                }),
                ElementsAre(-1, -1, 300, 0, 300, 0));
}

}  // namespace
}  // namespace ascrig::test
