#include "exec/layers/reductions.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

#include "exec/conversion/dense.h"
#include "exec/words.h"
#include "isa/type_set.h"

namespace ascrig::exec::layers {
namespace {

using enum AxisReductionDetails::Place;
using Fold = AxisReductionDetails::Fold;

float fold_row(const AxisReductionDetails& details, std::span<const float> row) {
    switch (details.fold) {
        case Fold::sum:
        case Fold::mean: return tree_sum(row, details.sum_type);
        case Fold::product: return std::accumulate(row.begin(), row.end(), 1.0F, std::multiplies());
        case Fold::max: return greatest(row);
        case Fold::min: return std::accumulate(row.begin(), row.end(), row.front(), lesser_of);
    }
    return 0;
}

void fold_columns(Fold fold, const Floats& matrix) {
    switch (fold) {
        case Fold::sum:
        case Fold::mean: return fold_rows(matrix, std::plus());
        case Fold::product: return fold_rows(matrix, std::multiplies());
        case Fold::max: return fold_rows(matrix, [](float one, float other) { return greater_of(one, other); });
        case Fold::min: return fold_rows(matrix, [](float one, float other) { return lesser_of(one, other); });
    }
}

void reduce_integers(const Instruction& instruction, const AxisReductionDetails& details) {
    const Operand& source = instruction.operands[kSrc];
    const Size size = size_of(source);
    const unsigned bits = bits_of(source.type);
    std::vector<uint64_t> results(details.joins_rows ? size.columns : size.rows);
    for (uint64_t row = 0; row < size.rows; ++row) {
        for (uint64_t column = 0; column < size.columns; ++column) {
            const uint64_t value = load_bits(row_of(source, row), column * bits, bits);
            uint64_t& result = results[details.joins_rows ? column : row];
            if (details.fold == Fold::sum) {
                result += value;
            } else if ((details.joins_rows ? row : column) == 0 ||
                       (rank_of(value, source.type) > rank_of(result, source.type)) == (details.fold == Fold::max)) {
                result = value;
            }
        }
    }
    for (uint64_t index = 0; index < results.size(); ++index) {
        store_bits(instruction.operands[kDst].footprint.base, index * bits, bits, results[index]);
    }
}

}  // namespace

void reduce_axis(const Instruction& instruction) {
    const auto& details = instruction.details<AxisReductionDetails>();
    if (isa::kIntegers.contains(instruction.operands[kSrc].type) && !is_on_shadow(instruction)) {
        return reduce_integers(instruction, details);
    }
    const Operand& source = instruction.operands[kSrc];
    const Size size = size_of(source);
    const Floats results({1, details.joins_rows ? size.columns : size.rows});
    const bool has_plain_rows =
        source.type == ElementType::float32 && source.footprint.rank == 1 && !is_on_shadow(instruction);
    if (has_plain_rows && !details.joins_rows) {
        for (uint64_t row = 0; row < size.rows; ++row)
            results[row] = fold_row(details, {reinterpret_cast<const float*>(row_of(source, row)), size.columns});
    } else if (const Floats x = load(instruction, kSrc); details.joins_rows) {
        fold_columns(details.fold, x);
        std::ranges::copy(x.row(0), &results[0]);
    } else {
        for (uint64_t row = 0; row < size.rows; ++row) results[row] = fold_row(details, x.row(row));
    }
    if (details.fold == Fold::mean) {
        for (float& sum : results.all()) sum /= static_cast<float>(details.joins_rows ? size.rows : size.columns);
    }
    store(instruction, kDst, results);
}

void sum_xors(const Instruction& instruction) {
    const Operand* operands = instruction.operands;
    const uint64_t bytes = size_of(operands[1]).columns * sizeof(int16_t);
    int64_t sum = 0;
    for (uint64_t at = 0; at < bytes; at += sizeof(int16_t)) {
        sum +=
            exec::load<int16_t>(operands[1].footprint.base + at) ^ exec::load<int16_t>(operands[2].footprint.base + at);
    }
    exec::store(operands[0].footprint.base, static_cast<int16_t>(std::clamp<int64_t>(sum, INT16_MIN, INT16_MAX)));
}

}  // namespace ascrig::exec::layers
