#include <algorithm>
#include <cmath>
#include <optional>

#include "shuffles/buffers.h"
#include "support/simd.h"

namespace ascrig::test {
namespace {

using namespace AscendC;

constexpr float kInfinity = INFINITY;
constexpr float kNan = NAN;

template <class T>
using Word = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;

template <class T>
Word<T> bits(T value) {
    return __builtin_bit_cast(Word<T>, value);
}

// Of many magnitudes, so that any other order of additions gives other bits; and with ties.
template <class T>
std::vector<T> numbers(Dice& dice, size_t count) {
    std::vector<T> values(count);
    for (T& value : values) {
        value = dice.between(0, 9) == 0
                    ? 9.0F
                    : std::ldexp(dice.between(0, 1 << 24) / 0x1p23F - 1, 3 - static_cast<int>(dice.between(0, 6)));
    }
    return values;
}

template <class T>
using Lanes = std::vector<std::optional<T>>;

// The documents' figure, top down. `count` is a power of two.
template <class T>
std::optional<T> tree_sum(const Lanes<T>& lanes, size_t first, size_t count) {
    if (first >= lanes.size()) return std::nullopt;
    if (count == 1) return lanes[first];
    const std::optional<T> left = tree_sum(lanes, first, count / 2);
    const std::optional<T> right = tree_sum(lanes, first + count / 2, count / 2);
    if (left && right) return T(static_cast<double>(*left) + static_cast<double>(*right));
    return left ? left : right;
}

template <class T>
T present(const std::optional<T>& value) {
    if (!value) throw std::bad_optional_access();
    return *value;
}

template <class T>
std::optional<size_t> first_extreme(const Lanes<T>& lanes, size_t first, size_t count, ReduceType type) {
    std::optional<size_t> best;
    for (size_t lane = first; lane < std::min(first + count, lanes.size()); ++lane) {
        if (!lanes[lane]) continue;
        const T value = present(lanes[lane]);
        const T so_far = present(lanes[best.value_or(lane)]);
        if (!best || (type == ReduceType::MAX ? value > so_far : value < so_far)) best = lane;
    }
    return best;
}

// A random mask, count and strides, set up as a kernel with isSetMask = false would.
template <class T>
struct Layout {
    static constexpr uint32_t kPerRepeat = 256 / sizeof(T);
    static constexpr uint32_t kPerBlock = 32 / sizeof(T);

    uint32_t repeats;
    uint32_t block_stride;
    uint32_t repeat_stride;
    uint32_t count = 0;  // in counter mode
    uint64_t mask[2] = {~uint64_t{0}, ~uint64_t{0}};

    explicit Layout(Dice& dice)
        : repeats(dice.between(1, 36)),
          block_stride(dice.between(0, 1) == 0 ? 1 : dice.between(0, 3)),
          repeat_stride(dice.between(0, 1) == 0 ? 8 : dice.between(0, 20)) {
        const uint32_t form = dice.between(0, 4);
        if (form == 0) count = repeats * kPerRepeat - dice.between(0, kPerRepeat - 1);
        if (form == 1) mask[0] = dice.bits(), mask[1] = dice.bits();
        if (form == 2) mask[0] = (dice.bits() & 0xffff00000000ff00) | 0x100, mask[1] = 0;
        if (form == 3) mask[0] >>= dice.between(0, 63), mask[1] = 0;
    }

    void set_mask() const {
        count != 0 ? SetMaskCount() : SetMaskNorm();
        SetVectorMask<T>(count != 0 ? 0 : mask[1], count != 0 ? count : mask[0]);
    }

    size_t place(size_t lane) const {
        const size_t index = lane % kPerRepeat;
        return (lane / kPerRepeat * repeat_stride + index / kPerBlock * block_stride) * kPerBlock + index % kPerBlock;
    }

    Lanes<T> lanes(const std::vector<T>& source) const {
        Lanes<T> lanes(count != 0 ? count : repeats * kPerRepeat);
        for (size_t lane = 0; lane < lanes.size(); ++lane) {
            if (has_bit(mask, lane % kPerRepeat)) lanes[lane] = source[place(lane)];
        }
        return lanes;
    }
};

template <class T>
void check_groups(Dice& dice, const std::vector<T>& source, bool fills_idle_groups) {
    constexpr uint32_t kPerRepeat = Layout<T>::kPerRepeat;
    const Layout<T> layout(dice);
    const Lanes<T> lanes = layout.lanes(source);
    const auto group = static_cast<api::FoldGroup>(dice.between(0, 2));
    const bool by_repeat = group == api::FoldGroup::repeat;
    const auto type = static_cast<ReduceType>(group == api::FoldGroup::pair ? 0 : dice.between(0, 2));
    const auto order = static_cast<ReduceOrder>(by_repeat && type != ReduceType::SUM ? dice.between(0, 3) : 2);
    const uint32_t width = by_repeat ? kPerRepeat : group == api::FoldGroup::block ? kPerRepeat / 8 : 2;
    const uint32_t dst_stride = dice.between(0, 2);

    std::vector<Word<T>> expected(36 * kPerRepeat, 77);
    const LocalTensor<T> dst = slot(1, expected).template ReinterpretCast<T>();
    for (size_t first = 0; first < lanes.size(); first += width) {
        std::optional<T> value = tree_sum(lanes, first, width);
        const std::optional<size_t> best = first_extreme(lanes, first, width, type);
        if (type != ReduceType::SUM && best) value = lanes[*best];
        if (!value && !fills_idle_groups) continue;
        const Word<T> word = bits(value.value_or(type == ReduceType::SUM   ? 0
                                                 : type == ReduceType::MAX ? -kInfinity
                                                                           : kInfinity));
        const auto index = static_cast<Word<T>>(best.value_or(0) % kPerRepeat);
        std::vector<Word<T>> result{word};
        if (order == ReduceOrder::ORDER_VALUE_INDEX) result = {word, index};
        if (order == ReduceOrder::ORDER_INDEX_VALUE) result = {index, word};
        if (order == ReduceOrder::ORDER_ONLY_INDEX) result = {index}, result.resize(4 / sizeof(T));
        const size_t at = (first / kPerRepeat * dst_stride * kPerRepeat + first % kPerRepeat) / width;
        std::ranges::copy(result, &expected[at * result.size()]);
    }

    layout.set_mask();
    AscendC::detail::reduce_groups(type, group, dst, slot<T>(0),
                                   api::LaneSpec::masked(MASK_PLACEHOLDER, layout.repeats, false), dst_stride,
                                   layout.block_stride, layout.repeat_stride, order);
    EXPECT_EQ(peek<Word<T>>(dst, expected.size()), expected) << "groups of " << width << ", type " << int(type);
}

template <class T>
T documented_sum(const Lanes<T>& lanes, bool counted, bool is_950) {
    constexpr uint32_t kPerRepeat = Layout<T>::kPerRepeat;
    if (counted && is_950 && lanes.size() <= 4 * kPerRepeat) {
        Lanes<T> stacked(kPerRepeat);
        for (size_t lane = 0; lane < lanes.size(); ++lane) {
            stacked[lane % kPerRepeat] = tree_sum<T>({stacked[lane % kPerRepeat], lanes[lane]}, 0, 2);
        }
        return present(tree_sum(stacked, 0, kPerRepeat));
    }
    if (!counted || is_950) return present(tree_sum(lanes, 0, 1 << 20));
    std::optional<T> total;
    for (size_t first = 0; first < lanes.size(); first += kPerRepeat) {
        total = tree_sum<T>({total, tree_sum(lanes, first, kPerRepeat)}, 0, 2);
    }
    return present(total);
}

template <class T>
void check_whole(Dice& dice, const std::vector<T>& source, bool is_950) {
    Layout<T> layout(dice);
    layout.block_stride = 1;
    if (dice.between(0, 1) == 0) layout.repeats = dice.between(1, 5);
    const bool counted = layout.count != 0;
    if (counted) layout.count = layout.count % (layout.repeats * layout.kPerRepeat) + 1, layout.repeat_stride = 8;
    const Lanes<T> lanes = layout.lanes(source);
    const LocalTensor<T> src = slot<T>(0);
    const LocalTensor<T> dst = slot<T>(1);
    const LocalTensor<T> scratch = slot<T>(2);
    SetMaskNorm();
    if (counted) {
        ReduceMax(dst, src, scratch, layout.count, true);
        ReduceMin(dst[2], src, scratch, layout.count, true);
        ReduceSum(dst[4], src, scratch, layout.count);
        EXPECT_EQ(bits(GetAccVal<T>()), peek<Word<T>>(dst, 5)[4]);
    } else {
        ReduceMax(dst, src, scratch, layout.mask, layout.repeats, layout.repeat_stride, true);
        ReduceMin(dst[2], src, scratch, layout.mask, layout.repeats, layout.repeat_stride, true);
        ReduceSum(dst[4], src, scratch, layout.mask, layout.repeats, layout.repeat_stride);
    }
    std::vector<Word<T>> expected;
    for (const ReduceType type : {ReduceType::MAX, ReduceType::MIN}) {
        const size_t best = present(first_extreme(lanes, 0, lanes.size(), type));
        expected.insert(expected.end(), {bits(present(lanes[best])), static_cast<Word<T>>(layout.place(best))});
    }
    expected.push_back(bits(documented_sum(lanes, counted, is_950)));
    EXPECT_EQ(peek<Word<T>>(dst, 5), expected) << lanes.size() << " lanes, counted " << counted;
}

template <class T>
void check_random_calls(Dice& dice, bool is_950) {
    const std::vector<T> source = numbers<T>(dice, kSlotBytes / sizeof(T));
    slot(0, source);
    for (int trial = 0; trial < 60; ++trial) check_groups(dice, source, is_950);
    for (int trial = 0; trial < 30; ++trial) check_whole(dice, source, is_950);
}

TEST(Reductions, MatchPlainLoopsBitForBitOnEveryInstructionSet) {
    Dice dice;
    on_each_simd_target([&] {
        for (const bool is_950 : {false, true}) {
            run_clean(is_950 ? ascend_950() : ascend_910b(), [&] {
                check_random_calls<float>(dice, is_950);
                check_random_calls<half>(dice, is_950);
            });
        }
    });
}

TEST(Reductions, EverySpellingTakesItsOwnOrderOfParameters) {
    run_clean_on_both([] {
        const auto src = slot(0, counting<float>(512));
        const auto dst = slot<float>(1);
        const auto expect = [&](uint32_t index, float value) {
            EXPECT_EQ(peek<float>(dst, 128)[index], value);
            Duplicate(dst, 0.0F, 128);
        };
        uint64_t mask[2] = {0b1111, 0};
        // The second repeat of each starts at 128, and has four lanes.
        ReducePairElem<ReduceType::SUM>(dst, src, 4, 2, 2, 1, 16), expect(65, 261);
        PairReduceSum(dst, src, 2, mask, 2, 1, 16), expect(65, 261);
        ReduceDataBlock<ReduceType::MAX, float>(dst, src, mask, 2, 3, 1, 16), expect(24, 131);
        BlockReduceSum<float>(dst, src, 2, 4, 3, 1, 16), expect(24, 518);
        BlockReduceMax(dst, src, 2, mask, 3, 1, 16), expect(24, 131);
        BlockReduceMin(dst, src, 2, 4, 3, 1, 16), expect(24, 128);
        ReduceRepeat<ReduceType::SUM>(dst, src, 4, 2, 3, 1, 16), expect(3, 518);
        WholeReduceSum<float>(dst, src, mask, 2, 3, 1, 16), expect(3, 518);
        RepeatReduceSum(dst, src, 2, 4, 99, 1, 3, 16), expect(3, 518);
        WholeReduceMax(dst, src, 4, 2, 3, 1, 16), expect(6, 131);
        WholeReduceMin(dst, src, 4, 2, 3, 1, 16, ReduceOrder::ORDER_ONLY_VALUE), expect(3, 128);
        SetVectorMask<float>(2);
        WholeReduceSum<float, false>(dst, src, MASK_PLACEHOLDER, 2, 1, 1, 16), expect(1, 257);
    });
}

// From the vendor's table of boundary values. The special numbers lead 256 ones.
TEST(Reductions, HalfFollowsTheTableOfBoundaryValues) {
    struct Row {
        std::vector<half> special;
        bool saturates;
        float repeat_max, repeat_sum, max, min, sum;
    };
    const Row rows[] = {
        {{kNan}, false, kNan, kNan, kNan, kNan, kNan},
        {{-kInfinity}, false, 1, -kInfinity, 1, -kInfinity, -kInfinity},
        {{kInfinity, -kInfinity}, false, kInfinity, kNan, kInfinity, -kInfinity, kNan},
        {{kNan}, true, 0, 126, 1, 0, 254},
        {{kInfinity}, true, 65504, 65504, 65504, 1, 65504},
        {{-kInfinity}, true, 1, -65376, 1, -65504, -65248},
        {{kInfinity, -kInfinity, kNan}, true, 0, 124, 1, 0, 252},
    };
    run_clean(ascend_910b(), [&] {
        for (const Row& row : rows) {
            SetSaturationFlag<SaturationMode::FLOAT>(row.saturates);
            const auto src = slot(0, std::vector<half>(256, 1));
            poke(src, row.special);
            const auto dst = slot<half>(1);
            WholeReduceMax(dst, src, 128, 1, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
            WholeReduceSum(dst[1], src, 128, 1, 1, 1, 8);
            ReduceMax(dst[2], src, slot<half>(2), 256);
            ReduceMin(dst[3], src, slot<half>(2), 256);
            ReduceSum(dst[4], src, slot<half>(2), 256);
            BlockReduceMax(dst[8], src, 1, 16, 1, 1, 8);
            BlockReduceMin(dst[16], src, 1, 16, 1, 1, 8);
            const std::pair<int, float> expected[] = {{0, row.repeat_max}, {1, row.repeat_sum}, {2, row.max},
                                                      {3, row.min},        {4, row.sum},        {8, row.repeat_max},
                                                      {16, row.min}};
            for (const auto& [index, value] : expected) {
                const float actual = peek<half>(dst, 17)[index];
                EXPECT_TRUE(actual == value || (std::isnan(actual) && std::isnan(value)))
                    << index << ": " << actual << ", not " << value;
            }
        }
    });
}

TEST(Reductions, InactiveLanesNeverWinAndNeverChangeASign) {
    run_clean_on_both([] {
        const auto dst = slot<float>(1);
        const uint64_t mask[2] = {0b110000, 0};
        WholeReduceMax(dst, slot(0, std::vector<float>(64, -kInfinity)), mask, 1, 1, 1, 8);
        WholeReduceSum(dst[2], slot(0, std::vector<float>(64, -0.0F)), mask, 1, 1, 1, 8);
        WholeReduceSum(dst, slot<float>(0), 0, 1, 1, 1, 8);
        ReduceMax(dst, slot<float>(0), slot<float>(2), 0);
        EXPECT_EQ(peek<uint32_t>(dst, 3), (std::vector<uint32_t>{bits(-kInfinity), 4, bits(-0.0F)}));
    });
}

TEST(Reductions, TheRegisterHoldsTheExtremeOfAllRepeats) {
    run_clean(ascend_910b(), [] {
        std::vector<half> values(40 * 128, 1);
        values[2500] = values[4000] = -3;
        WholeReduceMin(slot<half>(1), slot(0, values), 128, 40, 1, 1, 8);
        half value;
        half index;
        GetReduceMaxMinCount(value, index);
        EXPECT_EQ(value, -3);
        EXPECT_EQ(index.bits(), 2500);
    });
}

TEST(Reductions, IntegersOnThe950) {
    run_clean(ascend_950(), [] {
        WholeReduceSum(slot<int32_t>(1), slot(0, std::vector<int16_t>(128, -30000)), 100, 1, 1, 1, 8);
        EXPECT_EQ(peek<int32_t>(slot<int32_t>(1), 1)[0], -3000000);
        WholeReduceMax(slot<uint16_t>(1), slot<uint16_t>(0, {5, 65535, 65535, 0}), 4, 1, 1, 1, 8);
        EXPECT_EQ(peek<uint16_t>(slot<uint16_t>(1), 2), (std::vector<uint16_t>{65535, 1}));

        const auto src = slot(0, counting<int64_t>(1000, -600));
        const auto dst = slot<int64_t>(1);
        ReduceMax(dst, src, src, 500, true);
        ReduceMin(dst[2], src[4], src, 900, true);
        ReduceSum(dst[4], src, src, 1000);
        EXPECT_EQ(peek<int64_t>(dst, 5), (std::vector<int64_t>{-101, 499, -596, 0, -100500}));
    });
}

TEST(Reductions, OnlyAChipThatNeedsScratchOverwritesIt) {
    for (const bool is_950 : {false, true}) {
        run_clean(is_950 ? ascend_950() : ascend_910b(), [=] {
            const auto src = slot(0, counting<float>(640));
            ReduceMax(slot<float>(1), src, src, 640);
            EXPECT_EQ(peek<float>(slot<float>(1), 1)[0], 639);
            EXPECT_EQ(peek<float>(src, 640) == counting<float>(640), is_950);
        });
    }
}

// The sizes are those of the documents' worked examples.
TEST(Reductions, ScratchNeedsExactlyTheDocumentedSize) {
    const auto rules = [](uint32_t size, int repeats, bool with_index) {
        return Rig()
            .run([=] {
                ReduceMax(slot<half>(4), slot<half>(0, 65536), slot<half>(5, size), 128, repeats, 8, with_index);
            })
            .rules();
    };
    for (const auto& [size, repeats, with_index] :
         {std::tuple{176, 65, true}, {544, 255, true}, {1056, 511, true}, {32, 4, true}, {1024, 511, false}}) {
        EXPECT_EQ(rules(size, repeats, with_index), "") << size;
        EXPECT_EQ(rules(size - 1, repeats, with_index), "scratch-size") << size;
    }
    run_clean(ascend_910b(), [] { ReduceSum(slot<float>(1), slot<float>(0), LocalTensor<float>(), 4096); });
}

TEST(Reductions, FaultsAreNamed) {
    const chip::Chip& a2 = ascend_910b();
    expect_faults({
        {ascend_950(), "scratch-size", "has 32 bytes, and the 950 needs 256",
         [] { ReduceSum(slot<float>(1), slot<float>(0), slot<float>(2, 8), 4096); }},
        {a2, "chip-lacks-type", "ReduceMax does not take int32_t",
         [] { ReduceMax(slot<int32_t>(1), slot<int32_t>(0), slot<int32_t>(2), 8); }},
        {ascend_950(), "chip-lacks-type", "with a mask",
         [] { ReduceSum(slot<int64_t>(1), slot<int64_t>(0), slot<int64_t>(2), 8, 1, 8); }},
        {a2, "chip-lacks-type", "dst is float", [] { WholeReduceSum(slot<float>(1), slot<half>(0), 8, 1, 1, 1, 8); }},
        {a2, "parameter-range", "repeatTime is 256",
         [] { WholeReduceSum(slot<float>(1), slot<float>(0), 8, 256, 1, 1, 1); }},
        {a2, "parameter-range", "srcRepStride is -8",
         [] { WholeReduceSum(slot<float>(1), slot<float>(0), 8, 2, 1, 1, -8); }},
        {a2, "operand-overlap", "where repeat 1",
         [] { WholeReduceSum(slot<float>(0)[64], slot<float>(0), 64, 2, 1, 1, 8); }},
        {a2, "out-of-bounds", "dst", [] { BlockReduceSum(slot<float>(1), slot<float>(0), 9, 64, 65535, 1, 8); }},
        {ascend_950(), "chip-lacks-api", "GetReduceMaxMinCount",
         [] {
             float value = 0;
             GetReduceMaxMinCount(value, value);
         }},
    });
}

}  // namespace
}  // namespace ascrig::test
