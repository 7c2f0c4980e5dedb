#include "exec/matrix/panels.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/matrix/panels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "exec/float16-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascrig::exec::HWY_NAMESPACE {
namespace {

constexpr hn::CappedTag<float, isa::kStripColumns> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
constexpr hn::RebindToUnsigned<decltype(kFloats)> kWords;
constexpr int64_t kLanes = hn::MaxLanes(kFloats);
constexpr int64_t kBlockWords = kBlockBytes / sizeof(uint32_t);

using Floats = hn::Vec<decltype(kFloats)>;
using Words = hn::Vec<decltype(kWords)>;

// A decoder gives the `index`-th element of each 32-bit word.

struct FloatDecoder {
    static constexpr int64_t kPerWord = 1;

    explicit FloatDecoder(const Panel& panel)
        : dropped_bits(panel.modes->dropped_bits), ties_to_even(panel.modes->ties_to_even) {}

    HWY_INLINE Floats operator()(Words words, int /*index*/) const {
        const Floats exact = hn::BitCast(kFloats, words);
        if (dropped_bits == 0) return exact;
        const uint32_t unit = 1U << dropped_bits;
        const Words odd = hn::And(hn::ShiftRightSame(words, dropped_bits), hn::Set(kWords, ties_to_even ? 1 : 0));
        const Words raised = hn::Add(hn::Add(words, odd), hn::Set(kWords, unit / 2 - 1));
        return hn::IfThenElse(hn::Eq(exact, exact), hn::BitCast(kFloats, hn::And(raised, hn::Set(kWords, 0 - unit))),
                              exact);
    }

    int dropped_bits;
    bool ties_to_even;
};

struct HalfDecoder {
    static constexpr int64_t kPerWord = 2;

    explicit HalfDecoder(const Panel& /*panel*/) {}

    HWY_INLINE Floats operator()(Words words, int index) const {
        const hn::Rebind<uint16_t, decltype(kFloats)> halves;
        return from_half(kFloats, hn::TruncateTo(halves, index == 0 ? words : hn::ShiftRight<16>(words)));
    }
};

struct BFloat16Decoder {
    static constexpr int64_t kPerWord = 2;

    explicit BFloat16Decoder(const Panel& /*panel*/) {}

    HWY_INLINE Floats operator()(Words words, int index) const {
        return hn::BitCast(kFloats, hn::ShiftLeft<16>(index == 0 ? words : hn::ShiftRight<16>(words)));
    }
};

template <int kBits>
struct IntegerDecoder {
    static constexpr int64_t kPerWord = 32 / kBits;

    explicit IntegerDecoder(const Panel& /*panel*/) {}

    HWY_INLINE Floats operator()(Words words, int index) const {
        const auto on_top = hn::BitCast(kInts, hn::ShiftLeftSame(words, 32 - kBits * (index + 1)));
        return hn::ConvertTo(kFloats, hn::ShiftRight<32 - kBits>(on_top));
    }
};

template <int kBits>
struct TableDecoder {
    static constexpr int64_t kPerWord = 32 / kBits;

    explicit TableDecoder(const Panel& panel) : values(panel.values) {}

    HWY_INLINE Floats operator()(Words words, int index) const {
        const Words codes = hn::And(hn::ShiftRightSame(words, kBits * index), hn::Set(kWords, (1U << kBits) - 1));
#if HWY_TARGET == HWY_AVX3
        if constexpr (kBits == 4) {
            return hn::TableLookupLanes(hn::LoadU(kFloats, values), hn::IndicesFromVec(kFloats, codes));
        }
#endif
        return hn::GatherIndex(kFloats, values, hn::BitCast(kInts, codes));
    }

    const float* values;
};

// The vectors hold one block of each of kLanes lines, one after another; afterwards the i-th holds each line's word i.
HWY_INLINE void gather_words([[maybe_unused]] Words (&words)[kBlockWords]) {
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 3
    for (int round = 0; round < 3; ++round) {
        Words parted[kBlockWords];
#pragma GCC unroll 4
        for (int pair = 0; pair < kBlockWords / 2; ++pair) {
            parted[pair] = hn::ConcatEven(kWords, words[2 * pair + 1], words[2 * pair]);
            parted[pair + kBlockWords / 2] = hn::ConcatOdd(kWords, words[2 * pair + 1], words[2 * pair]);
        }
#pragma GCC unroll 8
        for (int index = 0; index < kBlockWords; ++index) words[index] = parted[index];
    }
#endif
}

// A vector that is wider than what is left of the panel spills into the next step, so that is stored later.
template <class Decoder, bool kScales = false>
void pack(const Panel& panel, float* packed) {
    constexpr int64_t kLinesPerVector = std::max<int64_t>(kLanes / kBlockWords, 1);
    const Decoder decode(panel);
    const isa::Factor factor = *panel.factor;
    const int64_t width = panel.width;
    const int64_t last_line = std::max<int64_t>(factor.lines - kLinesPerVector, 0);
    for (int64_t lane = (width - 1) / kLanes * kLanes; lane >= 0; lane -= kLanes) {
        int64_t offsets[kBlockWords];
        for (int64_t index = 0; index < kBlockWords; ++index) {
            const int64_t line = panel.first_line + lane + index * kLanes / kBlockWords;
            offsets[index] = factor.offset_of(std::min(line, last_line)) + index * kLanes % kBlockWords * 4;
        }
        const std::byte* from = panel.base;
        float* to = packed + lane;
        for (int64_t block = 0, blocks = panel.blocks; block < blocks; ++block, from += factor.depth_stride) {
            Words words[kBlockWords];
#pragma GCC unroll 8
            for (int index = 0; index < kBlockWords; ++index) {
                words[index] = hn::LoadU(kWords, reinterpret_cast<const uint32_t*>(from + offsets[index]));
            }
            gather_words(words);
#pragma GCC unroll 8
            for (int word = 0; word < kBlockWords; ++word) {
                for (int index = 0; index < Decoder::kPerWord; ++index, to += width) {
                    Floats values = decode(words[word], index);
                    if constexpr (kScales) {
                        const int64_t group = (block * kBlockWords + word) * Decoder::kPerWord / isa::kElementsPerScale;
                        const float* scales = panel.scales + group * MicroKernel::kMostLines + lane;
                        values = hn::Mul(values, hn::LoadU(kFloats, scales));
                    }
                    hn::StoreU(values, kFloats, to);
                }
            }
        }
    }
}

HWY_INLINE void add_to(float* sums, Floats values) {
    hn::StoreU(hn::Add(hn::LoadU(kFloats, sums), values), kFloats, sums);
}

// It saturates.
HWY_INLINE void add_to(int32_t* sums, Floats values) {
    const auto addend = hn::ConvertTo(kInts, values);
    const auto zero = hn::Zero(kInts);
    const auto least = hn::Sub(hn::Set(kInts, INT32_MIN), hn::Min(addend, zero));
    const auto most = hn::Sub(hn::Set(kInts, INT32_MAX), hn::Max(addend, zero));
    hn::StoreU(hn::Add(hn::Min(hn::Max(hn::LoadU(kInts, sums), least), most), addend), kInts, sums);
}

template <class Sum>
void accumulate(const Tile& tile) {
    const int64_t rows = tile.rows;
    const int64_t row_stride = tile.row_stride;
    for (int64_t strip = 0; strip < tile.strips; ++strip) {
        auto* sums = reinterpret_cast<Sum*>(tile.accumulators + strip * tile.strip_stride);
        const float* values = tile.values + strip * isa::kStripColumns;
        for (int64_t row = 0; row < rows; ++row, sums += isa::kStripColumns, values += row_stride) {
            for (int64_t lane = 0; lane < isa::kStripColumns; lane += kLanes) {
                add_to(sums + lane, hn::Load(kFloats, values + lane));
            }
        }
    }
}

auto packer_for(ElementType type) {
    switch (type) {
        case ElementType::float32: return pack<FloatDecoder>;
        case ElementType::float16: return pack<HalfDecoder>;
        case ElementType::bfloat16: return pack<BFloat16Decoder>;
        case ElementType::int8: return pack<IntegerDecoder<8>>;
        case ElementType::int4: return pack<IntegerDecoder<4>>;
        default: return bits_of(type) == 4 ? &pack<TableDecoder<4>, true> : &pack<TableDecoder<8>, true>;
    }
}

PanelKernels panel_kernels_for(ElementType type) {
    const bool is_integer = type == ElementType::int8 || type == ElementType::int4;
    return {packer_for(type), is_integer ? accumulate<int32_t> : accumulate<float>, micro_kernel_for(HWY_TARGET)};
}

}  // namespace
}  // namespace ascrig::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascrig::exec {

HWY_EXPORT(panel_kernels_for);

PanelKernels panel_kernels(ElementType factor_type) { return HWY_DYNAMIC_DISPATCH(panel_kernels_for)(factor_type); }

}  // namespace ascrig::exec
#endif
