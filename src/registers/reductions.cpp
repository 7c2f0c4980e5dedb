// Sums, extremes and histograms of a register's active elements.
#include <cmath>
#include <limits>
#include <numeric>

#include "ascrig/float16.h"
#include "registers/operations.h"

namespace ascrig::reg {
namespace {

// The elements of one register or of a pair, side by side.
struct Elements {
    const std::byte* bytes;
    unsigned count;
    Bits active;  // a bit for each
};

template <class T>
inline constexpr bool kIsFloat = std::is_same_v<T, float> || std::is_same_v<T, Float16>;

// Integers of 16 bits are summed in 32.
template <class T>
using Sum =
    std::conditional_t<kIsFloat<T> || (sizeof(T) > 2), T, std::conditional_t<std::is_signed_v<T>, int32_t, uint32_t>>;

template <class T>
T added(T a, T b) {
    if constexpr (std::is_same_v<T, Float16>) {
        const float sum = static_cast<float>(a) + static_cast<float>(b);
        if (!unit().modes.conversion.float_arithmetic_saturates()) return T(sum);
        return T(std::isnan(sum) ? 0.0F : std::clamp(sum, -65504.0F, 65504.0F));
    } else if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) + static_cast<std::make_unsigned_t<T>>(b));
    } else {
        return a + b;
    }
}

// Neighbours are added, level by level.
template <class T>
void sum_groups(std::byte* result, const Elements& elements, unsigned groups) {
    Sum<T> terms[kBytes / 2];
    for (unsigned lane = 0; lane < elements.count; ++lane) {
        terms[lane] = has(elements.active, lane) ? element<T>(elements.bytes, lane) : T(0);
    }
    for (unsigned left = elements.count / 2; left >= groups; left /= 2) {
        for (unsigned lane = 0; lane < left; ++lane) terms[lane] = added(terms[2 * lane], terms[2 * lane + 1]);
    }
    std::memcpy(result, terms, groups * sizeof terms[0]);
}

// Larger for the element that wins: any NaN does, and +0 is above -0.
template <class T>
uint64_t rank_of(T value, Fold fold) {
    uint64_t rank = 0;
    if constexpr (kIsFloat<T>) {
        if (std::isnan(static_cast<float>(value))) return UINT64_MAX;
        const auto bits = std::bit_cast<int32_t>(static_cast<float>(value));
        rank = (uint64_t{1} << 32) + (bits ^ (bits >> 31 & INT32_MAX));
    } else {
        rank = static_cast<uint64_t>(value) ^ (std::is_signed_v<T> ? uint64_t{1} << 63 : 0);
    }
    return fold == Fold::max ? rank : ~rank;
}

template <class T>
T loser(Fold fold) {
    if constexpr (kIsFloat<T>) {
        return T(fold == Fold::max ? -INFINITY : INFINITY);
    } else {
        return fold == Fold::max ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
    }
}

// The extreme of a whole register is followed by its index.
template <class T>
void pick_in_groups(std::byte* result, const Elements& elements, unsigned groups, Fold fold) {
    const unsigned size = elements.count / groups;
    for (unsigned group = 0; group < groups; ++group) {
        T best = loser<T>(fold);
        uint64_t best_rank = rank_of(best, fold);
        uint64_t index = 0;
        for (unsigned lane = group * size; lane < (group + 1) * size; ++lane) {
            const T value = element<T>(elements.bytes, lane);
            if (const uint64_t rank = rank_of(value, fold); rank > best_rank && has(elements.active, lane)) {
                best = value;
                best_rank = rank;
                index = lane;
            }
        }
        set_element(result, group, best);
        if (groups == 1) std::memcpy(result + sizeof(T), &index, sizeof(T));
    }
}

// Returns the bytes of one group's result.
template <class T>
unsigned fold_groups(std::byte* result, const Elements& elements, unsigned groups, Fold fold) {
    if (fold == Fold::sum) {
        sum_groups<T>(result, elements, groups);
        return sizeof(Sum<T>);
    }
    pick_in_groups<T>(result, elements, groups, fold);
    return groups == 1 ? 2 * sizeof(T) : sizeof(T);
}

auto folder_of(ElementType type) {
    switch (type) {
        case ElementType::int16: return fold_groups<int16_t>;
        case ElementType::uint16: return fold_groups<uint16_t>;
        case ElementType::int32: return fold_groups<int32_t>;
        case ElementType::uint32: return fold_groups<uint32_t>;
        case ElementType::int64: return fold_groups<int64_t>;
        case ElementType::uint64: return fold_groups<uint64_t>;
        case ElementType::float16: return fold_groups<Float16>;
        default: return fold_groups<float>;
    }
}

void histogram(Form form, Register& dst, const Register& src, const Mask& mask) {
    constexpr unsigned kBins = kBytes / sizeof(uint16_t);
    const Selection selection(mask, 1);
    const Lineage counted = Lineage(src).within(selection.bytes) | selection.lineage;
    const Lineage before(dst);
    uint16_t counts[2 * kBins] = {};
    for (unsigned lane = 0; lane < kBytes; ++lane) counts[element<uint8_t>(src.bytes, lane)] += has(mask.bits, lane);
    if ((form.variant & kAccumulates) != 0) std::partial_sum(std::begin(counts), std::end(counts), counts);
    const uint16_t* own = counts + (form.variant & 1) * kBins;
    for (unsigned bin = 0; bin < kBins; ++bin) {
        set_element<uint16_t>(dst.bytes, bin, element<uint16_t>(dst.bytes, bin) + own[bin]);
    }
    (counted.spread_over(kEveryByte) | before).give(dst.trace);
}

}  // namespace

void compute_reduction(Form form, Register* dst, const Register* src, const Mask& mask) {
    if (form.operation == Operation::histogram) return histogram(form, *dst, *src, mask);
    const unsigned width = width_of(form.type) / (form.is_pair ? 2 : 1);
    const Selection selection(mask, width);
    Lineage lineage = Lineage(*src).within(selection.bytes) | selection.lineage;
    Elements elements{src->bytes, kBytes / width, from_leaders(mask.bits, width)};
    alignas(64) std::byte joined[2][kBytes];
    if (form.is_pair) {
        lineage = lineage | Lineage(src[1]).within(selection.bytes);
        const Halves halves(src, true, width);
        for (const bool high : {false, true}) std::memcpy(joined[high], halves.of[high].bytes, kBytes);
        elements.bytes = joined[0];
    }
    const unsigned groups = form.operation == Operation::reduce          ? 1
                            : form.operation == Operation::reduce_blocks ? kBlocksPerRepeat
                                                                         : elements.count / 2;
    Halves results;
    assign(results.of[0], kZeros);
    const unsigned bytes = folder_of(form.type)(results.of[0].bytes, elements, groups, static_cast<Fold>(form.variant));
    Bits unwritten{};
    for_each_stretch(lineage.unwritten, [&](unsigned begin, unsigned end) {
        const unsigned first = begin * groups / kBytes;
        const unsigned last = (end - 1) * groups / kBytes;
        unwritten = unwritten | (first_bytes((last + 1) * bytes) & ~first_bytes(first * bytes));
    });
    lineage.with(unwritten).give(results.of[0].trace);
    if (!form.result_is_pair) return assign(*dst, results.of[0]);
    assign(results.of[1], kZeros);
    results.split(dst, true, width_of(form.result) / 2);
}

}  // namespace ascrig::reg
