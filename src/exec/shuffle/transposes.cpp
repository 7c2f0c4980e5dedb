#include <array>

#include "exec/shuffle/rows.h"
#include "exec/shuffle/shuffle.h"
#include "isa/shuffles.h"

namespace ascrig::exec {
namespace {

constexpr unsigned kListLength = isa::BlockListDetails::kLength;

// Transposes a square of rows, whose addresses source(row) and destination(row) give.
template <class Word, class Destination, class Source>
void transpose_tile(Destination destination, Source source) {
    using Row = typename Rows<Word>::Row;
    constexpr size_t kSide = Rows<Word>::kLength;
    Row rows[kSide];
#pragma GCC unroll 16
    for (size_t row = 0; row < kSide; ++row) rows[row] = load<Row>(source(row));
        // Each perfect shuffle rotates the bits of (row, column) by one.
#pragma GCC unroll 4
    for (size_t width = 1; width < kSide; width *= 2) {
        Row shuffled[kSide];
#pragma GCC unroll 8
        for (size_t row = 0; row < kSide / 2; ++row) {
            shuffled[2 * row] = Rows<Word>::template zip<0>(rows[row], rows[row + kSide / 2]);
            shuffled[2 * row + 1] = Rows<Word>::template zip<1>(rows[row], rows[row + kSide / 2]);
        }
#pragma GCC unroll 16
        for (size_t row = 0; row < kSide; ++row) rows[row] = shuffled[row];
    }
#pragma GCC unroll 16
    for (size_t row = 0; row < kSide; ++row) store(destination(row), rows[row]);
}

template <class Word>
void transpose_matrix(std::byte* out, const std::byte* in, size_t rows, size_t columns) {
    constexpr size_t kSide = Rows<Word>::kLength;
    const auto source = [=](size_t row, size_t column) { return in + (row * columns + column) * sizeof(Word); };
    const auto target = [=](size_t row, size_t column) { return out + (column * rows + row) * sizeof(Word); };
    const size_t tiled_rows = rows / kSide * kSide;
    const size_t tiled_columns = columns / kSide * kSide;
    for (size_t top = 0; top < tiled_rows; top += kSide) {
        for (size_t left = 0; left < tiled_columns; left += kSide) {
            transpose_tile<Word>([=](size_t step) { return target(top, left + step); },
                                 [=](size_t step) { return source(top + step, left); });
        }
    }
    for (size_t row = 0; row < rows; ++row) {
        for (size_t column = row < tiled_rows ? tiled_columns : 0; column < columns; ++column) {
            store(target(row, column), load<Word>(source(row, column)));
        }
    }
}

// Each repeat transposes a matrix whose 16 rows are the listed runs. It reads them all before it writes any.
template <class Word>
void transpose_listed(const Footprint& dst, const Footprint& src) {
    using Run = std::array<std::byte, sizeof(Word) == 1 ? kBlockBytes / 2 : kBlockBytes>;
    for (uint32_t first = 0; first < src.offset_count; first += kListLength) {
        std::array<Run, kListLength> in;
        std::array<Run, kListLength> out;
        for (unsigned row = 0; row < kListLength; ++row) in[row] = load<Run>(src.base + src.offsets[first + row]);
        transpose_matrix<Word>(reinterpret_cast<std::byte*>(&out), reinterpret_cast<const std::byte*>(&in), kListLength,
                               sizeof(Run) / sizeof(Word));
        for (unsigned row = 0; row < kListLength; ++row) store(dst.base + dst.offsets[first + row], out[row]);
    }
}

// `bytes` of each of the two separate streams become twice as many woven ones, or the other way round.
template <class Word>
void weave(std::byte* woven, const std::byte* even, const std::byte* odd, uint64_t bytes) {
    using Row = typename Rows<Word>::Row;
    uint64_t done = 0;
    for (; done + kRowBytes <= bytes; done += kRowBytes) {
        const Row first = load<Row>(even + done);
        const Row second = load<Row>(odd + done);
        store(woven + 2 * done, Rows<Word>::template zip<0>(first, second));
        store(woven + 2 * done + kRowBytes, Rows<Word>::template zip<1>(first, second));
    }
    for (; done < bytes; done += sizeof(Word)) {
        store(woven + 2 * done, std::array{load<Word>(even + done), load<Word>(odd + done)});
    }
}

template <class Word>
void unweave(const std::byte* woven, std::byte* even, std::byte* odd, uint64_t bytes) {
    using Row = typename Rows<Word>::Row;
    uint64_t done = 0;
    for (; done + kRowBytes <= bytes; done += kRowBytes) {
        const Row first = load<Row>(woven + 2 * done);
        const Row second = load<Row>(woven + 2 * done + kRowBytes);
        store(even + done, Rows<Word>::template unzip<0>(first, second));
        store(odd + done, Rows<Word>::template unzip<1>(first, second));
    }
    for (; done < bytes; done += sizeof(Word)) {
        const auto pair = load<std::array<Word, 2>>(woven + 2 * done);
        store(even + done, pair[0]);
        store(odd + done, pair[1]);
    }
}

}  // namespace

void resolve_block_lists(Instruction& instruction, OffsetLists& lists) {
    const auto& details = instruction.details<isa::BlockListDetails>();
    for (unsigned index = 0; index < details.sides.size(); ++index) {
        const isa::BlockListDetails::Side side = details.sides[index];
        lists[index].resize(details.repeats * kListLength);
        uint32_t* next = lists[index].data();
        for (uint32_t repeat = 0; repeat < details.repeats; ++repeat) {
            for (const uint32_t offset : side.offsets) *next++ = offset + repeat * side.repeat_stride;
        }
        set_listed(instruction.operands[index].footprint, lists[index]);
    }
}

void transpose_blocks(const Instruction& instruction) {
    with_word(instruction.operands[0].type, [&]<class Word>(Word) {
        transpose_listed<Word>(instruction.operands[0].footprint, instruction.operands[1].footprint);
    });
}

void transpose_square(const Instruction& instruction) {
    constexpr size_t kSide = kBlockBytes / sizeof(uint16_t);
    // It may work in place.
    const auto in = load<std::array<std::byte, kSide * kBlockBytes>>(instruction.operands[1].footprint.base);
    transpose_matrix<uint16_t>(instruction.operands[0].footprint.base, in.data(), kSide, kSide);
}

void transpose_planes(const Instruction& instruction) {
    const auto details = instruction.details<isa::PlaneDetails>();
    const Footprint& dst = instruction.operands[0].footprint;
    const Footprint& src = instruction.operands[1].footprint;
    with_word(instruction.operands[0].type, [&]<class Word>(Word) {
        for (uint64_t start = 0; start < src.run; start += src.run / details.planes) {
            transpose_matrix<Word>(dst.base + start, src.base + start, details.rows, details.columns);
        }
    });
}

void interleave(const Instruction& instruction) {
    const Operand* operands = instruction.operands;
    const uint64_t half = operands[0].footprint.run / 2;
    with_word(operands[0].type, [&]<class Word>(Word) {
        for (unsigned part = 0; part < 2; ++part) {
            weave<Word>(operands[part].footprint.base, operands[2].footprint.base + part * half,
                        operands[3].footprint.base + part * half, half);
        }
    });
}

void deinterleave(const Instruction& instruction) {
    const Operand* operands = instruction.operands;
    const uint64_t half = operands[2].footprint.run / 2;
    with_word(operands[0].type, [&]<class Word>(Word) {
        for (unsigned part = 0; part + 2 < instruction.operand_count; ++part) {
            unweave<Word>(operands[2 + part].footprint.base, operands[0].footprint.base + part * half,
                          operands[1].footprint.base + part * half, half);
        }
    });
}

}  // namespace ascrig::exec
