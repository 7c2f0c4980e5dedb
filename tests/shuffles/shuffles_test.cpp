#include <algorithm>
#include <array>

#include "shuffles/buffers.h"

namespace ascrig::test {
namespace {

using namespace AscendC;

constexpr size_t kWindow = 4096;  // elements of dst that a test compares, those that must stay as they are included

// Calls check(dice, Word{}) several times for each width that both chips have, and on the 950 for those that follow.
template <class... Only950, class Check>
void for_widths(int trials, Check check) {
    Dice dice;
    run_clean_on_both([&] {
        for (int trial = 0; trial < trials; ++trial) check(dice, uint16_t{}), check(dice, uint32_t{});
    });
    run_clean(ascend_950(), [&] {
        for (int trial = 0; trial < trials; ++trial) (check(dice, Only950{}), ...);
    });
}

// Where a lane of a strided operand is, in elements.
template <class T>
size_t place(size_t lane, size_t block_stride, size_t repeat_stride) {
    constexpr size_t kPerBlock = 32 / sizeof(T);
    const size_t block = lane / kPerBlock;
    return (block / 8 * repeat_stride + block % 8 * block_stride) * kPerBlock + lane % kPerBlock;
}

TEST(Fills, DuplicateFillsExactlyItsCount) {
    for_widths<uint8_t, uint64_t>(12, []<class T>(Dice& dice, T) {
        std::vector<T> expected = dice.words<T>(kWindow);
        const auto dst = slot(1, expected);
        const uint32_t count = dice.between(0, dice.between(0, 1) == 0 ? 40 : kWindow);
        const T value = dice.between(0, 3) == 0 ? 0 : dice.bits();
        Duplicate(dst, value, count);
        std::fill_n(expected.begin(), count, value);
        EXPECT_EQ(peek<T>(dst, kWindow), expected);
    });
}

TEST(Fills, MasksAndStridesPlaceDuplicateAndCreateVecIndex) {
    for_widths(6, []<class Word>(Dice& dice, Word) {
        using T = std::make_signed_t<Word>;
        constexpr uint32_t kPerRepeat = 256 / sizeof(T);
        uint64_t mask[2] = {dice.bits(), dice.bits()};
        const uint32_t repeats = dice.between(0, 5);
        const uint32_t block_stride = dice.between(1, 3);
        const uint32_t repeat_stride = dice.between(0, 30);
        std::vector<T> filled(kWindow, 1);
        std::vector<T> counted(kWindow, 1);
        Duplicate(slot(1, filled), T{-7}, mask, repeats, block_stride, repeat_stride);
        CreateVecIndex(slot(2, counted), T{-7}, mask, repeats, block_stride, repeat_stride);
        for (uint32_t lane = 0; lane < repeats * kPerRepeat; ++lane) {
            if (!has_bit(mask, lane % kPerRepeat)) continue;
            filled[place<T>(lane, block_stride, repeat_stride)] = -7;
            counted[place<T>(lane, block_stride, repeat_stride)] = static_cast<T>(lane - 7);
        }
        EXPECT_EQ(peek<T>(slot<T>(1), kWindow), filled);
        EXPECT_EQ(peek<T>(slot<T>(2), kWindow), counted);
    });
}

TEST(Fills, FloatsCountUpAndATensorsElementSpreadsInPlace) {
    run_clean(ascend_950(), [] {
        const auto halves = slot<half>(0);
        CreateVecIndex(halves, half(2046), 6);
        EXPECT_EQ(peek<half>(halves, 6), (std::vector<half>{2046, 2047, 2048, 2048, 2050, 2052}));
        SetCtrlSpr<48, 48>(0);
        CreateVecIndex(halves, half(65504), 64);
        EXPECT_EQ(peek<half>(halves, 64).back(), 65504);
        const auto floats = slot<float>(1);
        CreateVecIndex(floats, -0.5F, 100);
        Duplicate(floats, floats[3], 4);
        EXPECT_EQ(peek<float>(floats, 5), (std::vector<float>{2.5, 2.5, 2.5, 2.5, 3.5}));
    });
}

TEST(Gathers, BrcbAndGatherbWriteBlocks) {
    for_widths<uint8_t, uint64_t>(4, []<class T>(Dice& dice, T) {
        constexpr uint32_t kPerBlock = 32 / sizeof(T);
        const std::vector<T> source = dice.words<T>(kWindow);
        const auto repeats = static_cast<uint8_t>(dice.between(0, 4));
        const auto block_stride = static_cast<uint8_t>(dice.between(1, 2));
        const auto repeat_stride = static_cast<uint8_t>(dice.between(0, 2) * 8);
        std::vector<uint32_t> offsets(32);
        for (uint32_t& offset : offsets) offset = 32 * dice.between(0, 100);
        std::vector<T> spread(kWindow, 1);
        std::vector<T> gathered(kWindow, 1);
        Brcb(slot(1, spread), slot(0, source), repeats, {block_stride, repeat_stride});
        Gatherb(slot(2, gathered), slot<T>(0), slot(3, offsets), repeats, {block_stride, repeat_stride});
        for (uint32_t lane = 0; lane < repeats * 8 * kPerBlock; ++lane) {
            const size_t at = place<T>(lane, block_stride, repeat_stride);
            spread[at] = source[lane / kPerBlock];
            gathered[at] = source[offsets[lane / kPerBlock] / sizeof(T) + lane % kPerBlock];
        }
        EXPECT_EQ(peek<T>(slot<T>(1), kWindow), spread);
        EXPECT_EQ(peek<T>(slot<T>(2), kWindow), gathered);
    });
}

TEST(Gathers, GatherAndScatterFollowByteOffsets) {
    for_widths<uint8_t, uint64_t>(6, []<class T>(Dice& dice, T) {
        constexpr uint32_t kPerRepeat = 256 / sizeof(T);
        const bool counted = sizeof(T) == 1 || dice.between(0, 1) == 0;
        const uint32_t count = counted ? dice.between(0, 700) : 3 * kPerRepeat;
        const uint32_t stride = counted ? 8 : dice.between(8, 12);
        const uint32_t base = dice.between(0, 9);
        const uint64_t mask[2] = {dice.bits(), dice.bits()};
        const auto is_active = [&](uint32_t lane) { return counted || has_bit(mask, lane % kPerRepeat); };
        const std::vector<T> source = dice.words<T>(kWindow);
        std::vector<uint32_t> offsets(count + 1);
        std::vector<T> gathered(kWindow, 1);
        std::vector<T> scattered(kWindow, 1);
        const auto dst = slot(1, gathered);
        const auto back = slot(2, scattered);
        for (uint32_t lane = 0; lane < count; ++lane) {
            const uint32_t index = lane * 37 % 1009;
            offsets[lane] = is_active(lane) ? index * sizeof(T) : UINT32_MAX;
            if (is_active(lane)) gathered[place<T>(lane, 1, stride)] = scattered[base + index] = source[base + index];
        }
        counted ? Gather(dst, slot(0, source), slot(3, offsets), base * sizeof(T), count)
                : Gather(dst, slot(0, source), slot(3, offsets), base * sizeof(T), mask, 3, stride);
        EXPECT_EQ(peek<T>(dst, kWindow), gathered);
        if (sizeof(T) == 2 || sizeof(T) == 4) return;
        counted ? Scatter(back, dst, slot<uint32_t>(3), base * sizeof(T), count)
                : Scatter(back, dst, slot<uint32_t>(3), base * sizeof(T), mask, 3, stride);
        EXPECT_EQ(peek<T>(back, kWindow), scattered);
    });
}

TEST(Gathers, InPlaceARepeatReadsBeforeItWrites) {
    constexpr uint32_t kCount = 150;
    std::vector<float> values(kCount), swapped(kCount);
    std::vector<uint32_t> offsets(kCount);
    for (uint32_t lane = 0; lane < kCount; ++lane) {
        values[lane] = swapped[lane ^ 1] = static_cast<float>(lane);
        offsets[lane] = (lane ^ 1) * sizeof(float);
    }
    const Outcome outcome = Rig().run([&] {
        const auto tensor = slot(0, values);
        Gather(tensor, tensor, slot(1, offsets), 0, kCount);
        EXPECT_EQ(peek<float>(tensor, kCount), swapped);
    });
    EXPECT_EQ(outcome.rules(), "operand-overlap");
}

TEST(Gathers, AStrayOffsetIsFoundWhereverItStands) {
    for (uint32_t stray = 0; stray < 40; stray += 3) {
        std::vector<uint32_t> offsets(40);
        offsets[stray] = 0x80000000;
        const Outcome outcome = Rig().run([&] { Gather(slot<float>(1), slot<float>(0), slot(2, offsets), 0, 40); });
        EXPECT_EQ(outcome.rules(), "out-of-bounds") << stray;
    }
}

TEST(Gathers, GatherMaskKeepsWhatItsPatternSelects) {
    for_widths<uint8_t>(40, []<class T>(Dice& dice, T) {
        constexpr uint8_t kPatternBits[] = {0, 0x55, 0xaa, 0x11, 0x22, 0x44, 0x88, 0xff};
        constexpr uint32_t kPerBlock = 32 / sizeof(T);
        const uint8_t pattern = dice.between(0, 1) * dice.between(1, 7);  // 0 stands for a tensor
        const bool counts = dice.between(0, 1) == 0;
        const uint32_t mask = counts ? dice.between(1, 300) : 0;
        const GatherMaskParams params(dice.between(0, 2), dice.between(0, 4), dice.between(0, 12), dice.between(0, 2));
        const std::vector<T> source = dice.words<T>(kWindow);
        const std::vector<uint8_t> bits = dice.words<uint8_t>(512);
        std::vector<T> expected;
        for (uint32_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
            for (uint32_t index = 0; index < (counts ? mask : 8 * kPerBlock); ++index) {
                const uint8_t byte =
                    pattern != 0 ? kPatternBits[pattern] : bits[repeat * params.src1RepeatStride * 32 + index / 8];
                const uint32_t block = repeat * params.src0RepeatStride + index / kPerBlock * params.src0BlockStride;
                if ((byte >> (index % 8) & 1) != 0) expected.push_back(source[block * kPerBlock + index % kPerBlock]);
            }
        }
        const auto dst = slot(1, std::vector<T>(kWindow, 1));
        uint64_t kept = 0;
        pattern != 0 ? GatherMask(dst, slot(0, source), pattern, counts, mask, params, kept)
                     : GatherMask(dst, slot(0, source), slot(2, bits).ReinterpretCast<T>(), counts, mask, params, kept);
        EXPECT_EQ(kept, expected.size());
        expected.resize(kWindow, 1);
        EXPECT_EQ(peek<T>(dst, kWindow), expected) << int{pattern};
    });
}

TEST(Gathers, GatherMaskWorksInPlaceAndEndsCounterMode) {
    run_clean_on_both([] {
        const auto data = slot(0, counting<int32_t>(256));
        uint64_t kept = 0;
        SetMaskCount();
        GatherMask(data, data, 2, false, 0, {1, 4, 8, 0}, kept);
        Duplicate(data, -1, 1, 2, 1, 8);
        std::vector<int32_t> expected(128);
        for (int32_t index = 0; index < 128; ++index) expected[index] = index % 64 == 0 ? -1 : 2 * index + 1;
        EXPECT_EQ(peek<int32_t>(data, kept), expected);
    });
}

template <class T>
std::vector<T> transposed(const std::vector<T>& planes, size_t rows, size_t columns) {
    std::vector<T> result(planes.size());
    for (size_t index = 0; index < planes.size(); ++index) {
        const size_t within = index % (rows * columns);
        result[index - within + within % columns * rows + within / columns] = planes[index];
    }
    return result;
}

TEST(Transposes, SquareInPlaceAndImagesBothWays) {
    for_widths<uint8_t>(5, []<class T>(Dice& dice, T) {
        const auto square = slot(0, counting<uint16_t>(256));
        Transpose(square, square);
        EXPECT_EQ(peek<uint16_t>(square, 256), transposed(counting<uint16_t>(256), 16, 16));

        TransposeParamsExt params(dice.between(0, 2), dice.between(1, 27), dice.between(1, 3), 32,
                                  TransposeType::TRANSPOSE_NCHW2NHWC);
        const size_t pixels = params.hSize * params.wSize;
        const std::vector<T> images = dice.words<T>(params.nSize * params.cSize * pixels);
        const auto scratch = slot<uint8_t>(3, 2 * kSlotBytes);
        Transpose(slot<T>(1), slot(0, images), scratch, params);
        EXPECT_EQ(peek<T>(slot<T>(1), images.size()), transposed(images, params.cSize, pixels));
        params.transposeType = TransposeType::TRANSPOSE_NHWC2NCHW;
        Transpose(slot<T>(2), slot<T>(1), scratch, params);
        EXPECT_EQ(peek<T>(slot<T>(2), images.size()), images);
    });
}

TEST(Transposes, TransDataTo5HDTakesItsListsInEveryForm) {
    for_widths<uint8_t>(12, []<class T>(Dice& dice, T) {
        constexpr uint32_t kPerBlock = 32 / sizeof(T);
        constexpr uint32_t kRun = sizeof(T) == 1 ? 16 : kPerBlock;
        const TransDataTo5HDParams params(dice.between(0, 1) == 0, dice.between(0, 1) == 0, dice.between(0, 3),
                                          16 * dice.between(0, 2), dice.between(0, 2));
        const std::vector<T> source = dice.words<T>(kWindow);
        std::vector<T> expected(kWindow, 1);
        const auto src = slot(0, source);
        const auto dst = slot(1, expected);
        LocalTensor<T> tensors[2][16];
        std::vector<uint64_t> addresses[2];
        const auto src_start = [](uint32_t row) { return (15 - row) * 5 * kPerBlock; };
        const auto dst_start = [](uint32_t row) { return (row * 3 + 1) % 16 * kPerBlock; };
        for (uint32_t row = 0; row < 16; ++row) {
            tensors[0][row] = dst[dst_start(row)];
            tensors[1][row] = src[src_start(row)];
            addresses[0].push_back(tensors[0][row].GetPhyAddr());
            addresses[1].push_back(static_cast<uint32_t>(tensors[1][row].GetPhyAddr()));
        }
        for (uint32_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
            const uint32_t step = params.repeatTimes == 1 ? kPerBlock : repeat * kPerBlock;
            const uint32_t from = step * params.srcRepStride + (params.srcHighHalf ? kPerBlock - kRun : 0);
            const uint32_t to = step * params.dstRepStride + (params.dstHighHalf ? kPerBlock - kRun : 0);
            for (uint32_t index = 0; index < 16 * kRun; ++index) {
                expected[dst_start(index / kRun) + to + index % kRun] =
                    source[src_start(index % 16) + from + index / 16];
            }
        }
        switch (dice.between(0, 2)) {
            case 0: TransDataTo5HD(tensors[0], tensors[1], params); break;
            case 1: TransDataTo5HD<T>(addresses[0].data(), addresses[1].data(), params); break;
            default: TransDataTo5HD<T>(slot(2, addresses[0]), slot(3, addresses[1]), params);
        }
        EXPECT_EQ(peek<T>(dst, kWindow), expected);
    });
}

TEST(Transposes, InterleaveAndDeInterleave) {
    const auto check = []<class T>(T, uint32_t count) {
        const std::vector<T> both = Dice().words<T>(2 * count);
        const std::vector<T> woven = transposed(both, 2, count);
        const auto joined = [=](uint32_t first, uint32_t length) {
            std::vector<T> values = peek<T>(slot<T>(first), length);
            for (const T value : peek<T>(slot<T>(first + 1), length)) values.push_back(value);
            return values;
        };
        Interleave(slot<T>(2), slot<T>(3), slot(0, both), slot(1, std::vector<T>(both.begin() + count, both.end())),
                   count);
        EXPECT_EQ(joined(2, count), woven);
        DeInterleave(slot<T>(4), slot<T>(5), slot<T>(2), slot<T>(3), count);
        EXPECT_EQ(joined(4, count), both);
        DeInterleave(slot<T>(2), slot<T>(3), slot(0, woven), 2 * count);
        EXPECT_EQ(joined(2, count), both);
    };
    run_clean(ascend_950(), [&] {
        for (const uint32_t count : {2, 70, 512}) {
            check(uint8_t{}, count), check(uint16_t{}, count), check(uint32_t{}, count), check(uint64_t{}, count);
        }
    });
}

template <class T>
void check_sorts() {
    constexpr uint32_t kPerRun = 32 * 8 / sizeof(T);
    Dice dice;
    std::vector<T> scores(256);
    for (T& score : scores) score = static_cast<int>(dice.between(0, 40)) - 20;
    const auto ranked = [&](uint32_t first, uint32_t count) {
        std::vector<uint32_t> order = counting<uint32_t>(count, first);
        std::ranges::stable_sort(order, [&](uint32_t left, uint32_t right) { return scores[left] > scores[right]; });
        return order;
    };
    const auto indices = [&](const LocalTensor<T>& records, uint32_t count) {
        std::vector<uint32_t> found;
        for (const auto& record : peek<std::array<uint32_t, 2>>(records, count)) {
            EXPECT_EQ(record[0], AscendC::detail::scalar_bits(scores.at(record[1] % 256)));
            found.push_back(record[1]);
        }
        return found;
    };
    const auto runs = slot<T>(2);
    Sort32(runs, slot(0, scores), slot(1, counting<uint32_t>(256)), 8);
    EXPECT_EQ(indices(runs[kPerRun], 32), ranked(32, 32));

    const uint16_t lengths[] = {32, 32, 32, 32};
    const auto merged = slot<T>(3);
    MrgSort(merged, {runs, runs[kPerRun], runs[2 * kPerRun], runs[3 * kPerRun]}, {lengths, false, 15, 2});
    EXPECT_EQ(indices(merged[4 * kPerRun], 128), ranked(128, 128));

    MrgSort(merged, {runs, runs[kPerRun], runs[2 * kPerRun], {}}, {lengths, true, 7, 1});
    std::vector<uint32_t> expected;
    std::array<uint16_t, 4> taken{};
    for (const uint32_t index : ranked(0, 96)) {
        expected.push_back(index);
        if (++taken[index / 32] == 32) break;
    }
    std::array<uint16_t, 4> counts{};
    GetMrgSortResult(counts[0], counts[1], counts[2], counts[3]);
    EXPECT_EQ(counts, taken);
    EXPECT_EQ(indices(merged, expected.size()), expected);
}

TEST(Sorts, AreStableAndDescending) {
    run_clean_on_both([] { check_sorts<float>(), check_sorts<half>(); });
}

TEST(Shuffles, FaultsAreNamed) {
    const chip::Chip& a2 = ascend_910b();
    const chip::Chip& a5 = ascend_950();
    static constexpr auto kData = [](uint32_t index) { return slot<uint32_t>(index); };
    static constexpr auto kOffsets = [](uint32_t last) { return slot<uint32_t>(2, {0, 0, 0, 0, 0, 0, 0, last}); };
    static uint64_t kept = 0;
    static constexpr uint16_t kLengths[] = {8, 8, 8, 8};
    expect_faults({
        {a2, "chip-lacks-type", "does not take uint8_t", [] { Duplicate(slot<uint8_t>(0), 1, 8); }},
        {a5, "chip-lacks-type", "with a mask", [] { Duplicate(slot<uint8_t>(0), 1, 8, 1, 1, 8); }},
        {a2, "chip-lacks-api", "Duplicate", [] { Duplicate(kData(1), kData(0), 8); }},
        {a2, "operand-overlap", "Brcb: dst overlaps src",
         [] {
             Brcb(kData(0), kData(0)[8], 1, {1, 8});
         }},
        {a2, "", "",
         [] {
             Brcb(kData(0), kData(0)[8], 1, {2, 16});
         }},
        {a2, "parameter-range", "dstBlkStride is 0",
         [] {
             Brcb(kData(1), kData(0), 1, {0, 8});
         }},
        {a2, "out-of-bounds", "Gather", [] { Gather(kData(1), kData(0), kOffsets(0xfffffffc), 0, 8); }},
        {a2, "out-of-bounds", "Gatherb", [] { Gatherb(kData(1), kData(0), kOffsets(192 * 1024), 1, {}); }},
        {a5, "out-of-bounds", "Scatter", [] { Scatter(kData(1), kData(0), kOffsets(1 << 20), 0, 8); }},
        {a2, "chip-lacks-api", "Scatter", [] { Scatter(kData(1), kData(0), kOffsets(4), 0, 8); }},
        {a2, "operand-overlap", "in place", [] { Gather(kData(0), kData(0), kOffsets(4), 0, 8); }},
        {a2, "parameter-range", "src1Pattern is 8",
         [] {
             GatherMask(kData(1), kData(0), 8, false, 0, {1, 1, 8, 0}, kept);
         }},
        {a2, "chip-lacks-type", "src1Pattern",
         [] {
             GatherMask(kData(1), kData(0), slot<uint8_t>(2), false, 0, {1, 1, 8, 0}, kept);
         }},
        {a2, "out-of-bounds", "GatherMask",
         [] {
             GatherMask(kData(5), kData(0), 7, false, 0, {1, 200, 0, 0}, kept);
         }},
        {a2, "scratch-size", "needs 2560",
         [] {
             Transpose(kData(1), kData(0), slot<uint8_t>(2, 2559), {1, 3, 2, 4, TransposeType::TRANSPOSE_NCHW2NHWC});
         }},
        {a2, "parameter-range", "multiple of 8",
         [] {
             Transpose(kData(1), kData(0), slot<uint8_t>(2), {1, 3, 3, 3, TransposeType::TRANSPOSE_NHWC2NCHW});
         }},
        {a2, "out-of-bounds", "TransDataTo5HD",
         [] {
             uint64_t list[16] = {0, ~uint64_t{0} << 20};
             TransDataTo5HD<half>(list, list, {});
         }},
        {a5, "parameter-range", "must be even", [] { DeInterleave(kData(1), kData(2), kData(0), 7); }},
        {a5, "operand-overlap", "dst1 overlaps src0", [] { Interleave(kData(2), kData(0), kData(0), kData(1), 8); }},
        {a2, "parameter-range", "only one repeat",
         [] {
             MrgSort(slot<float>(4), {slot<float>(0), slot<float>(1), {}, {}}, {kLengths, false, 3, 2});
         }},
    });
}

}  // namespace
}  // namespace ascrig::test
