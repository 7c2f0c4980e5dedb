// Each load against a scalar loop over elements.
#include "cube_loads/support.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using enum TPosition;

constexpr int kRounds = 12;

uint32_t in_units(uint32_t value, uint32_t unit) { return (value + unit - 1) / unit; }

template <class T>
void check_nz(const chip::Chip& chip, bool by_columns) {
    constexpr unsigned kBits = kElementBits<T>;
    constexpr uint32_t kWidth = 256 / kBits;
    Rig rig(chip);
    Dice dice;
    const Bytes source = dice.bytes();
    const Bytes before = dice.bytes();
    const auto gm = global(reinterpret_cast<T*>(rig.upload(source)));
    for (int round = 0; round < kRounds; ++round) {
        const uint32_t count = dice(1, 2), n = dice(1, 37), d = dice(1, 3 * kWidth), row_stride = dice(1, 2);
        const uint32_t line = (by_columns ? n : d) + dice(0, 5), apart = dice(0, 999);
        const uint32_t column_stride = n * row_stride + dice(0, 9), nz_apart = 3 * column_stride * kWidth;
        Bytes expected = before;
        for (uint32_t index = 0; index < count * n; ++index) {
            const uint32_t matrix = index / n, row = index % n;
            for (uint32_t column = 0; column < in_units(d, kWidth) * kWidth; ++column) {
                const uint32_t from = matrix * apart + (by_columns ? column * line + row : row * line + column);
                set_element(
                    expected, kBits,
                    matrix * nz_apart + (column / kWidth * column_stride + row * row_stride) * kWidth + column % kWidth,
                    column < d ? element_at(source, kBits, from) : 0);
            }
        }
        ASSERT_TRUE(expected ==
                    loaded(rig, before, A1, before,
                           [&] {
                               if (by_columns)
                                   return DataCopy(
                                       in<T>(A1), gm,
                                       Dn2NzParams(count, n, d, apart, line, column_stride, row_stride, nz_apart));
                               DataCopy(in<T>(A1), gm,
                                        Nd2NzParams(count, n, d, apart, line, column_stride, row_stride, nz_apart));
                           }))
            << kBits << " bits, " << n << " by " << d;
    }
}

TEST(Layouts, NdAndDnBecomeNz) {
    for (const bool by_columns : {false, true}) {
        const chip::Chip& chip = by_columns ? ascend_950() : ascend_910b();
        check_nz<int8_t>(chip, by_columns);
        check_nz<half>(chip, by_columns);
        check_nz<float>(chip, by_columns);
    }
}

TEST(Layouts, SmallC0PacksRowsOfFour) {
    Rig rig(ascend_950());
    const auto gm = global(rig.upload(ramp<int16_t>(9, 1)));
    const Outcome outcome = run_on_cube(rig, [&] {
        DataCopy<int16_t, true>(in<int16_t>(A1), gm, {1, 3, 3, 0, 3, 0, 0, 0});
        EXPECT_THAT(peek<int16_t>(in<int16_t>(A1), 16),
                    testing::ElementsAre(1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0, 0, 0, 0, 0));
        DataCopy<int16_t, true>(in<int16_t>(A1), gm, Dn2NzParams(1, 3, 3, 0, 3, 0, 0, 0));
        EXPECT_THAT(peek<int16_t>(in<int16_t>(A1), 16),
                    testing::ElementsAre(1, 4, 7, 0, 2, 5, 8, 0, 3, 6, 9, 0, 0, 0, 0, 0));
    });
    EXPECT_EQ(outcome.rules(), "") << outcome.text();
}

TEST(Layouts, ALineOfFractalsStridesDescendsAndTransposes) {
    Rig rig;
    Dice dice;
    const Bytes source = dice.bytes();
    const Bytes before = dice.bytes();
    const auto gm = global(reinterpret_cast<half*>(rig.upload(source)));
    for (int round = 0; round < 2 * kRounds; ++round) {
        const bool from_gm = round % 3 == 0;
        const LoadData2DParams params(dice(18, 30), dice(0, 7), dice(0, 3), 0, dice(0, 4), !from_gm && dice(0, 1),
                                      dice(0, 1));
        Bytes expected = before;
        for (int index = 0; index < params.repeatTimes * 256; ++index) {
            const int step = index / 256, row = index / 16 % 16, column = index % 16;
            const int from = params.startIndex + (params.addrMode != 0 ? -step : step) * params.srcStride;
            set_element(expected, 16, step * (params.dstGap + 1) * 256 + index % 256,
                        element_at(source, 16, from * 256 + (params.ifTranspose ? column * 16 + row : index % 256)));
        }
        ASSERT_TRUE(expected == loaded(rig, source, B2, before,
                                       [&] {
                                           from_gm ? LoadData(in<half>(B2), gm, params)
                                                   : LoadData(in<half>(B2), in<half>(A1), params);
                                       }))
            << round;
    }
}

template <class T>
void check_grids() {
    constexpr unsigned kBits = kElementBits<T>;
    constexpr uint32_t kWidth = 256 / kBits;
    Rig rig(ascend_950());
    Dice dice;
    const Bytes source = dice.bytes();
    const Bytes before = dice.bytes();
    for (int round = 0; round < kRounds / 2; ++round) {
        const LoadData2DParamsV2 params(dice(0, 2), dice(0, 1), kBits == 4 ? 4 : 2 * dice(1, 2), 2 * dice(1, 2),
                                        dice(6, 8), kBits == 4 ? 16 : 8, round % 3 != 0, 0);
        const Fractals from{kBits, 1, static_cast<size_t>(params.srcStride)};
        const Fractals to{kBits, 1, params.dstStride};
        Bytes expected = before;
        for (uint32_t row = 0; row < params.mStep * 16U; ++row) {
            for (uint32_t column = 0; column < params.kStep * kWidth; ++column) {
                set_element(
                    expected, kBits, params.ifTranspose ? to(column, row) : to(row, column),
                    element_at(source, kBits,
                               from(params.mStartPosition * 16 + row, params.kStartPosition * kWidth + column)));
            }
        }
        ASSERT_TRUE(expected == loaded(rig, source, A2, before,
                                       [&] {
                                           round % 2 == 0
                                               ? LoadData(in<T>(A2), in<T>(A1), params)
                                               : LoadData<A2, A1, T>(in<T>(A2), in<T>(A1), Load2DBitModeParam(params));
                                       }))
            << kBits << " bits, round " << round;
    }
}

TEST(Layouts, AGridOfFractalsIsCutOutAndTransposed) {
    check_grids<fp4x2_e2m1_t>();
    check_grids<int8_t>();
    check_grids<half>();
    check_grids<float>();
}

template <class T>
void check_squares(bool is_second_version) {
    constexpr unsigned kBits = kElementBits<T>;
    constexpr uint32_t kSide = std::max(16U, 256 / kBits);
    constexpr uint32_t kFractals = kSide * kSide * kBits / 4096;
    Rig rig(is_second_version ? ascend_950() : ascend_910b());
    Dice dice;
    const Bytes source = dice.bytes();
    const Bytes before = dice.bytes();
    for (const bool is_woven : {false, true}) {
        const uint32_t start = dice(0, 2), repeats = 3, stride = dice(1, 2), source_gap = is_second_version ? 4 : 0;
        const uint32_t gap = is_woven ? 0 : kFractals, fractal_gap = is_woven ? repeats : 0;
        const Fractals from{kBits, source_gap + 1, source_gap + 1};
        const Fractals to{kBits, fractal_gap + 1, fractal_gap + 1};
        Bytes expected = before;
        for (uint32_t index = 0; index < repeats * kSide * kSide; ++index) {
            const uint32_t step = index / kSide / kSide, row = index / kSide % kSide, column = index % kSide;
            const uint32_t first = (start + step * stride) * (is_second_version ? 1 : kFractals);
            set_element(expected, kBits, step * (gap + 1) * 4096 / kBits + to(column, row),
                        element_at(source, kBits, first * 4096 / kBits + from(row, column)));
        }
        ASSERT_TRUE(expected ==
                    loaded(rig, source, B2, before,
                           [&] {
                               if (!is_second_version)
                                   return LoadDataWithTranspose(
                                       in<T>(B2), in<T>(A1),
                                       LoadData2dTransposeParams(start, repeats, stride, gap, fractal_gap));
                               LoadDataWithTranspose(
                                   in<T>(B2), in<T>(A1),
                                   LoadData2dTransposeParamsV2(start, repeats, stride, gap, fractal_gap, source_gap));
                           }))
            << kBits << " bits";
    }
}

TEST(Layouts, SquaresAreTransposed) {
    check_squares<int4b_t>(false);
    check_squares<int8_t>(false);
    check_squares<int8_t>(true);
    check_squares<half>(false);
    check_squares<float>(false);
}

// The expansion that the documents describe, element by element.
template <class T>
struct Convolution {
    static constexpr unsigned kBits = kElementBits<T>;
    static constexpr int kWidth = 256 / kBits;

    int width() const {
        return (p.l1W + p.padList[0] + p.padList[1] - (p.filterW - 1) * p.dilationFilterW - 1) / p.strideW + 1;
    }
    int height() const {
        return (p.l1H + p.padList[2] + p.padList[3] - (p.filterH - 1) * p.dilationFilterH - 1) / p.strideH + 1;
    }
    int taps() const { return p.filterW * p.filterH; }

    uint32_t at(const Bytes& map, int m, int k) const {
        const int plane = std::min(k / (taps() * kWidth), p.channelSize / kWidth);
        const int channels = std::min(kWidth, p.channelSize - plane * kWidth);
        if (m >= width() * height() || k >= taps() * p.channelSize) return 7;
        const int tap = (k - plane * taps() * kWidth) / channels;
        const int x = m % width() * p.strideW + tap % p.filterW * p.dilationFilterW - p.padList[0];
        const int y = m / width() * p.strideH + tap / p.filterW * p.dilationFilterH - p.padList[2];
        if (x < 0 || y < 0 || x >= p.l1W || y >= p.l1H) return 7;
        return element_at(map, kBits, plane * p.l1H * p.l1W * kWidth + (y * p.l1W + x) * channels + k % channels);
    }

    LoadData3DParamsV2<T> p;
};

template <class T>
Convolution<T> random_convolution(Dice& dice, bool is_plain) {
    constexpr uint32_t kWidth = Convolution<T>::kWidth;
    Convolution<T> result;
    auto& p = result.p;
    p.l1H = dice(5, 9);
    p.l1W = dice(5, 9);
    p.channelSize = dice(2, 3) * kWidth + (is_plain ? 0 : dice(0, 1) * 4);
    if (!is_plain) {
        for (uint8_t& side : p.padList) side = dice(0, 2);
        for (uint8_t* field : {&p.strideW, &p.strideH, &p.dilationFilterW, &p.dilationFilterH}) *field = dice(1, 2);
        p.filterW = dice(1, 3);
        p.filterH = dice(1, 3);
    }
    p.mStartPt = dice(0, 9);
    p.mExtension = 32;
    p.kExtension = 2 * kWidth;
    p.kStartPt = (in_units(result.taps() * p.channelSize, kWidth) - 2) / dice(1, 3) * kWidth;
    p.enTranspose = dice(0, 1) != 0;
    p.padValue = 7;
    return result;
}

template <class T>
void check_images(const chip::Chip& chip) {
    constexpr unsigned kBits = kElementBits<T>;
    constexpr int kWidth = 256 / kBits;
    const bool is_950 = chip.architecture.number == 3510;
    Rig rig(chip);
    Dice dice;
    const Bytes map = dice.bytes();
    const Bytes before = dice.bytes();
    for (int round = 0; round < 2 * kRounds; ++round) {
        const Convolution<T> convolution = random_convolution<T>(dice, round % 3 == 0);
        const auto& p = convolution.p;
        const TPosition target = dice(0, 2) == 0 ? B2 : A2;
        const bool transposes = p.enTranspose || target == B2;
        LoadDataRepeatParam repeats(dice(1, 3), round % 4 == 1 ? 2 : 1, dice(0, 1));
        const int ms = p.mExtension * (repeats.repeatMode == 0 ? repeats.repeatTime : 1);
        const int ks = p.kExtension * (repeats.repeatMode == 1 ? repeats.repeatTime : 1);
        Fractals to{kBits, 1, static_cast<size_t>(transposes ? ks : ms) / 16};
        if (is_950) repeats.dstStride = ++to.column_step;
        if (!is_950 && target == A2) to = {kBits, static_cast<size_t>(transposes ? ms : ks) / kWidth, 1};
        Bytes expected = before;
        for (int index = 0; index < ms * ks; ++index) {
            const int m = index / ks, k = index % ks;
            set_element(
                expected, kBits, transposes ? to(k, m) : to(m, k),
                convolution.at(map, p.mStartPt + m / p.mExtension * repeats.repeatStride * 16 + m % p.mExtension,
                               p.kStartPt + k / p.kExtension * repeats.repeatStride * kWidth + k % p.kExtension));
        }
        ASSERT_TRUE(expected == loaded(rig, map, target, before,
                                       [&] {
                                           SetLoadDataRepeat(repeats);
                                           if (!is_950 || round % 2 == 0) return LoadData(in<T>(target), in<T>(A1), p);
                                           SetFmatrix(SetFMatrixBitModeParams(p), FmatrixMode::FMATRIX_LEFT);
                                           SetLoadDataPaddingValue(p.padValue);
                                           LoadData<A2, A1, T>(in<T>(target), in<T>(A1), Load3DBitModeParam(p));
                                       }))
            << kBits << " bits, round " << round;
    }
}

TEST(Layouts, FeatureMapsAreExpanded) {
    check_images<int8_t>(ascend_950());
    for (const chip::Chip* chip : {&ascend_910b(), &ascend_950()}) {
        check_images<int16_t>(*chip);
        check_images<int32_t>(*chip);
    }
}

TEST(Layouts, AFeatureMapWrapsAtTheBoundary) {
    Rig rig;
    const Bytes map = Dice().bytes();
    Bytes expected;
    for (const int fractal : {1, 0, 1, 0})
        expected.insert(expected.end(), &map[fractal * 512], &map[fractal * 512 + 512]);
    EXPECT_TRUE(expected == loaded(rig, map, A2, Bytes(2048), [] {
                    const uint8_t pads[PAD_SIZE] = {};
                    SetFmatrix(16, 1, pads, FmatrixMode::FMATRIX_LEFT);
                    SetLoadDataBoundary(1024);
                    LoadData3DParamsV2Pro params;
                    params.channelSize = 64;
                    params.extConfig = 16 << 16 | 64;
                    LoadData(in<half>(A2), in<half>(A1)[256], params);
                }));
}

}  // namespace
}  // namespace ascrig::test
