#include "api/layers/scratch.h"

#include <algorithm>

#include "isa/shuffles.h"

namespace ascrig::api::layers::layer_scratch {
namespace {

constexpr uint64_t kFractalSide = 16;
constexpr uint64_t kHistogramBytes = 256 * sizeof(uint16_t);

ScratchNeed anywhere(uint64_t least, uint64_t most = 0) {
    return {round_up(least, kBlockBytes), round_up(std::max(least, most), kBlockBytes)};
}

ScratchNeed without_registers(const Architecture& chip, uint64_t least, uint64_t most = 0) {
    return chip.has_register_api ? ScratchNeed{} : anywhere(least, most);
}

}  // namespace

// Each row is folded into a repeat; or the first step halves the rows.
ScratchNeed pattern_reduction(const Architecture& chip, Size size, uint64_t element, bool joins_rows,
                              bool reuses_source) {
    const uint64_t row_bytes = round_up(size.columns * element, kBlockBytes);
    if (reuses_source || (joins_rows ? size.rows <= 2 : row_bytes <= kRepeatBytes)) return {};
    return without_registers(chip, joins_rows ? product_of({size.rows / 2, row_bytes}) : size.rows * kRepeatBytes);
}

// A sum for each repeat of a row, and the row itself if it is widened first.
ScratchNeed row_sums(const Architecture& chip, uint64_t columns, uint64_t element, uint64_t sum_element) {
    const uint64_t repeats = round_up(columns * sum_element, kRepeatBytes) / kRepeatBytes;
    return without_registers(
        chip, (repeats > 1 ? repeats * sum_element : 0) + (sum_element > element ? columns * sum_element : 0));
}

ScratchNeed xor_sum(const Architecture& chip, uint64_t count, bool reuses_source) {
    return without_registers(chip, reuses_source ? 0 : count * sizeof(int16_t));
}

ScratchNeed softmax(const Architecture& chip, SoftmaxKind kind, Size size, uint64_t element) {
    const uint64_t row_bytes = softmax_row_bytes(kind, size.columns, element);
    return without_registers(chip, row_bytes, product_of({size.rows, row_bytes}));
}

// Merges go back and forth between dst and a second copy of the records.
ScratchNeed full_sort(uint64_t count) {
    return anywhere(count > isa::kSortedRunLength ? count * isa::kRecordBytes : 0);
}

ScratchNeed sort(const SortForm& form, uint64_t count, uint64_t element) {
    if (!form.uses_radix) return anywhere(count * isa::kRecordBytes);
    return anywhere(kHistogramBytes + (form.reuses_source ? 0 : count * element));
}

ScratchNeed top(const SortForm& form, Size size, bool is_small) {
    if (form.uses_radix) return anywhere(kHistogramBytes);
    if (is_small) return anywhere(product_of({size.rows, size.columns, isa::kRecordBytes}));
    return anywhere(size.columns * isa::kRecordBytes + (form.reuses_source ? 0 : full_sort(size.columns).least));
}

ScratchNeed detour(const Architecture& chip, uint64_t count, uint64_t element) {
    return without_registers(chip, std::min<uint64_t>(count * element, kRepeatBytes), count * element);
}

// The products in floats, and before them the input, if it is narrower.
uint64_t norm_unit_bytes(Norm kind, const NormShape& shape, uint64_t element) {
    const uint64_t floats = kind == Norm::batch ? shape.rows * (kBlockBytes / sizeof(float))
                                                : product_of({shape.stride, shape.rows_in_group});
    const uint64_t copies = (element < sizeof(float) ? 1 : 0) + (kind == Norm::of_statistics ? 0 : 1);
    return floats * sizeof(float) * copies;
}

ScratchNeed norm(const Architecture& chip, Norm kind, const NormShape& shape, uint64_t element) {
    const uint64_t unit = norm_unit_bytes(kind, shape, element);
    if (unit == 0) return {};
    return without_registers(chip, unit + kBlockBytes, product_of({unit, shape.rows_at_once}) + kBlockBytes);
}

// The one repeat that Brcb writes on the way from a column to rows. Rows of one block are what it writes, and need
// none.
ScratchNeed broadcast(const Architecture& chip, std::span<const uint32_t> to, std::span<const uint32_t> from,
                      uint64_t element) {
    const bool spreads_column = from.size() == 2 && from[0] > 1 && from[1] != to[1] && to[1] * element != kBlockBytes;
    return without_registers(chip, spreads_column ? kRepeatBytes : 0);
}

// Rows that are not whole blocks are moved as the columns of a tile.
ScratchNeed pad(const Architecture& chip, uint64_t row_bytes) {
    return without_registers(chip, row_bytes % kBlockBytes == 0 ? 0 : kFractalSide * kBlockBytes);
}

// One strip of fractals; and a second, where columns are regrouped between the two transpositions.
ScratchNeed transposition(const Architecture& chip, uint32_t kind, const HeadShape& shape, uint64_t element) {
    const uint64_t strips = kind >= kMatrixOfBlocks ? 0 : kind >= kSplitHeadsToNz ? 2 : 1;
    return without_registers(chip, strips * shape.rows * kFractalSide * element);
}

// One batch, with its channels and planes padded.
ScratchNeed volume(const Architecture& chip, const VolumeShape& shape) {
    const uint64_t plane =
        round_up(product_of({static_cast<uint64_t>(shape.h), static_cast<uint64_t>(shape.w)}), kFractalSide);
    return without_registers(
        chip, product_of({static_cast<uint64_t>(shape.d), round_up(shape.c, kFractalSide), plane, sizeof(uint16_t)}));
}

}  // namespace ascrig::api::layers::layer_scratch
