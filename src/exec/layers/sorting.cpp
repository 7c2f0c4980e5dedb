#include "exec/layers/sorting.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "exec/conversion/dense.h"
#include "exec/library/floats.h"
#include "isa/shuffles.h"
#include "isa/type_set.h"

namespace ascrig::exec::layers {
namespace {

using enum SortDetails::Place;

constexpr uint64_t kUnwritten = ~uint64_t{0};
constexpr unsigned kIndexBits = 32;

struct Entry {
    uint64_t key;
    uint64_t score;
    uint64_t index;
};

bool is_nan(const std::byte* element, ElementType type) {
    if (isa::kIntegers.contains(type)) return false;
    float value = 0;
    load_floats(&value, element, type, 1);
    return std::isnan(value);
}

// `element` lies in the operand's footprint. The order is that of the values, in the run on shadow bits too.
Entry entry_of(const Operand& operand, const std::byte* element, uint64_t index, const SortDetails& details) {
    const unsigned bits = bits_of(operand.type);
    const std::byte* value = operand.tensor.address + (element - operand.footprint.base);
    const uint64_t rank = rank_of(load_bits(value, 0, bits), operand.type);
    const bool leads = details.puts_nan_first && is_nan(value, operand.type);
    return {leads ? 0 : details.descends ? ~rank : rank, load_bits(element, 0, bits), index};
}

// One unwritten score could have gone anywhere.
void sort(const Instruction& instruction, std::span<Entry> entries) {
    if (is_on_shadow(instruction) && std::ranges::any_of(entries, &Entry::score)) {
        return void(std::ranges::fill(entries, Entry{0, kUnwritten, kUnwritten}));
    }
    std::ranges::stable_sort(entries, {}, &Entry::key);
}

void store_records(const Operand& records, std::span<const Entry> entries) {
    for (uint64_t place = 0; place < entries.size(); ++place) {
        const uint64_t record = static_cast<uint32_t>(entries[place].score) | entries[place].index << kIndexBits;
        std::memcpy(row_of(records, place), &record, sizeof record);
    }
}

constexpr SortDetails kRecordOrder{0, true, false};

}  // namespace

void sort_rows(const Instruction& instruction) {
    const auto& details = instruction.details<SortDetails>();
    const Operand& source = instruction.operands[kSrc];
    const Operand& indices = instruction.operands[kIndices];
    const Operand& finished = instruction.operands[kFinished];
    const Size size = size_of(source);
    const uint64_t index_rows = size_of(indices).rows;
    const unsigned bits = bits_of(source.type);
    const unsigned index_bits = bits_of(instruction.operands[kDstIndices].type);
    const auto own_index = [&](uint64_t index) { return is_on_shadow(instruction) ? 0 : index; };

    // All is read before anything is written, since kernels sort in place.
    std::vector<Entry> entries;
    entries.reserve(size.rows * size.columns);
    for (uint64_t row = 0; row < size.rows; ++row) {
        const bool is_finished = size_of(finished).rows != 0 && values_of(finished, 0)[row] != std::byte{0};
        for (uint64_t column = 0; column < size.columns; ++column) {
            const uint64_t index = is_finished ? own_index(details.valid_columns)
                                   : index_rows == 0
                                       ? own_index(column)
                                       : load_bits(row_of(indices, row % index_rows), column * index_bits, index_bits);
            entries.push_back(entry_of(source, row_of(source, row) + column * bits / 8, index, details));
        }
        sort(instruction, std::span(entries).subspan(row * size.columns, details.valid_columns));
    }
    for (const auto& [place, field] : {std::pair{kDst, &Entry::score}, std::pair{kDstIndices, &Entry::index}}) {
        const Operand& result = instruction.operands[place];
        const Size kept = size_of(result);
        const unsigned width = bits_of(result.type);
        for (uint64_t row = 0; row < kept.rows; ++row) {
            for (uint64_t column = 0; column < kept.columns; ++column) {
                store_bits(row_of(result, row), column * width, width, entries[row * size.columns + column].*field);
            }
        }
    }
}

void sort_into_records(const Instruction& instruction) {
    const Operand& scores = instruction.operands[1];
    std::vector<Entry> entries(size_of(scores).rows);
    for (uint64_t place = 0; place < entries.size(); ++place) {
        const uint64_t index = load_bits(row_of(instruction.operands[2], place), 0, kIndexBits);
        entries[place] = entry_of(scores, row_of(scores, place), index, kRecordOrder);
    }
    for (uint64_t first = 0; first < entries.size(); first += isa::kSortedRunLength) {
        sort(instruction, std::span(entries).subspan(first, isa::kSortedRunLength));
    }
    store_records(instruction.operands[0], entries);
}

void sort_records(const Instruction& instruction) {
    const Operand& records = instruction.operands[0];
    std::vector<Entry> entries(size_of(records).rows);
    for (uint64_t place = 0; place < entries.size(); ++place) {
        const std::byte* record = row_of(records, place);
        entries[place] = entry_of(records, record, load_bits(record, kIndexBits, kIndexBits), kRecordOrder);
    }
    sort(instruction, entries);
    store_records(records, entries);
}

void split_records(const Instruction& instruction) {
    const Operand& scores = instruction.operands[0];
    const Operand& records = instruction.operands[2];
    std::vector<uint64_t> copies(size_of(records).rows);
    std::memcpy(copies.data(), records.footprint.base, copies.size() * isa::kRecordBytes);
    for (uint64_t place = 0; place < copies.size(); ++place) {
        store_bits(row_of(scores, place), 0, bits_of(scores.type), copies[place]);
    }
    for (uint64_t place = 0; place < copies.size(); ++place) {
        store_bits(row_of(instruction.operands[1], place), 0, kIndexBits, copies[place] >> kIndexBits);
    }
}

}  // namespace ascrig::exec::layers
