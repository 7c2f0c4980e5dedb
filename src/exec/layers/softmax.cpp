#include "exec/layers/softmax.h"

#include <algorithm>
#include <array>
#include <functional>

#include "exec/conversion/dense.h"
#include "exec/library/floats.h"

namespace ascrig::exec::layers {
namespace {

using enum SoftmaxDetails::Place;

void subtract(std::span<float> row, float amount) {
    for (float& value : row) value -= amount;
}

void divide(std::span<float> row, float divisor) {
    for (float& value : row) value /= divisor;
}

// What a flash function carries from tile to tile, one value for each row.
struct Statistics {
    explicit Statistics(uint64_t rows) : sum({rows, 1}), max({rows, 1}), rescale({rows, 1}), extra({rows, 1}) {}

    // `rescale` holds its exponent until now.
    void add_up(const Instruction& instruction, const Floats& exponentials) {
        const auto& details = instruction.details<SoftmaxDetails>();
        const Floats earlier = load(instruction, kInSum, details.valid);
        if (details.updates) rescale.exponentiate();
        for (uint64_t row = 0; row < sum.rows(); ++row) {
            sum[row] = tree_sum(exponentials.row(row).first(details.valid.columns));
            if (!details.updates) continue;
            const float carried = rescale[row] * earlier[row];
            sum[row] += carried;
            if (details.result == SoftmaxDetails::Result::probability) rescale[row] = carried / sum[row];
        }
    }

    void store(const Instruction& instruction) const {
        store_spread(instruction, kSum, sum);
        store_spread(instruction, kMax, max);
        store_spread(instruction, kExpMax, rescale);
        store_spread(instruction, kExtra, extra);
    }

    Floats sum;
    Floats max;
    Floats rescale;  // of the earlier tiles' results
    Floats extra;
};

// The parts are not slices: each has one of the first eight repeats, and one block of every later repeat.
std::array<float, kMeanParts> part_means(std::span<const float> row) {
    constexpr uint64_t kRepeat = kRepeatBytes / sizeof(float);
    std::array<double, kMeanParts> sums{};
    for (uint64_t column = 0; column < row.size(); ++column) {
        sums[column < kMeanParts * kRepeat ? column / kRepeat : column % kRepeat / (kRepeat / kMeanParts)] +=
            row[column];
    }
    std::array<float, kMeanParts> means;
    std::ranges::transform(sums, means.begin(), [&](double sum) { return sum * kMeanParts / row.size(); });
    return means;
}

}  // namespace

void softmax(const Instruction& instruction) {
    const auto& details = instruction.details<SoftmaxDetails>();
    Floats x = load(instruction, kSrc, details.valid);
    const Floats earlier_max = load(instruction, kInMax, details.valid);
    Statistics statistics(x.rows());
    for (uint64_t row = 0; row < x.rows(); ++row) {
        float max = statistics.extra[row] = greatest(x.row(row).first(details.valid.columns));
        if (details.updates) {
            max = greater_of(max, earlier_max[row]);
            statistics.rescale[row] = earlier_max[row] - max;
        }
        statistics.max[row] = max;
        subtract(x.row(row), max);
    }
    x.exponentiate();
    statistics.add_up(instruction, x);
    if (details.result != SoftmaxDetails::Result::exponential) {
        for (uint64_t row = 0; row < x.rows(); ++row) divide(x.row(row), statistics.sum[row]);
    }
    if (details.result == SoftmaxDetails::Result::logarithm) {
        for (float& value : x.all()) value = std::log10(value);
    }
    store(instruction, kDst, x);
    statistics.store(instruction);
}

void softmax_of_statistics(const Instruction& instruction) {
    const Size valid = instruction.details<SoftmaxDetails>().valid;
    Floats x = load(instruction, kSrc, valid);
    const Floats sum = load(instruction, kInSum, valid);
    const Floats max = load(instruction, kInMax, valid);
    for (uint64_t row = 0; row < x.rows(); ++row) subtract(x.row(row), max[row]);
    x.exponentiate();
    for (uint64_t row = 0; row < x.rows(); ++row) divide(x.row(row), sum[row]);
    store(instruction, kDst, x);
}

void softmax_with_shift(const Instruction& instruction) {
    const auto& details = instruction.details<SoftmaxDetails>();
    Floats x = load(instruction, kSrc);
    const Floats earlier_max = load(instruction, kInMax);
    const Floats earlier_mean = load(instruction, kInMean);
    const float gain = details.alpha / (1 - details.alpha);
    const uint64_t part_length = x.columns() / kMeanParts;
    Statistics statistics(x.rows());
    for (uint64_t row = 0; row < x.rows(); ++row) {
        const std::array means = part_means(x.row(row));
        const float tile_mean = tree_sum(means) / kMeanParts;
        for (uint64_t part = 0; part < kMeanParts; ++part) {
            subtract(x.row(row).subspan(part * part_length, part_length), (tile_mean - means[part]) * gain);
        }
        const auto tiles = static_cast<float>(details.tile_count);
        const float mean = details.updates ? (tile_mean + earlier_mean[row] * (tiles - 1)) / tiles : tile_mean;
        const float shift = (tile_mean - mean) * gain;
        float max = shift + greatest(x.row(row));
        if (details.updates) {
            const float earlier_shift = (earlier_mean[row] - mean) * gain;
            max = greater_of(max, earlier_shift + earlier_max[row]);
            statistics.rescale[row] = earlier_max[row] - max + earlier_shift;
        }
        statistics.max[row] = max;
        statistics.extra[row] = mean;
        subtract(x.row(row), max - shift);
    }
    x.exponentiate();
    statistics.add_up(instruction, x);
    store(instruction, kDst, x);
    statistics.store(instruction);
}

void softmax_gradient(const Instruction& instruction) {
    using Details = SoftmaxGradientDetails;
    const auto& details = instruction.details<Details>();
    const Floats gradient = load(instruction, Details::kGradient, details.valid);
    const Floats y = load(instruction, Details::kSrc, details.valid);
    const Floats products({1, details.valid.columns});
    const Floats sums({y.rows(), 1});
    for (uint64_t row = 0; row < y.rows(); ++row) {
        const std::span<float> values = y.row(row);
        std::ranges::transform(values.first(products.columns()), gradient.row(row), &products[0], std::multiplies());
        sums[row] = tree_sum(products.all());
        if (details.stops_at_sum) continue;
        subtract(gradient.row(row), sums[row]);
        std::ranges::transform(values, gradient.row(row), values.begin(), std::multiplies());
    }
    details.stops_at_sum ? store_spread(instruction, Details::kDst, sums) : store(instruction, Details::kDst, y);
}

bool is_wanted(const RowReplacementDetails& details, const std::byte* element, ElementType type) {
    return load_bits(element, 0, bits_of(type)) == (details.wanted_bits & ~uint32_t{0} >> (32 - bits_of(type)));
}

void replace_rows(const Instruction& instruction) {
    using Details = RowReplacementDetails;
    const auto& details = instruction.details<Details>();
    const Operand& maxima = instruction.operands[Details::kMax];
    const Operand& rows = instruction.operands[Details::kRows];
    const Footprint& footprint = rows.footprint;
    const Axis pieces = footprint.rank == 2 ? footprint.axes[0] : Axis{1, 0};
    const Floats fill({1, size_of(rows).columns / pieces.count});
    std::ranges::fill(fill.all(), is_on_shadow(instruction) ? 0 : details.replacement);
    for (uint64_t row = 0; row < size_of(maxima).rows; ++row) {
        if (!is_wanted(details, values_of(maxima, row), maxima.type)) continue;
        for (uint64_t piece = 0; piece < pieces.count; ++piece) {
            store_floats(row_of(rows, row) + piece * pieces.stride, rows.type, &fill[0], fill.columns());
        }
    }
}

}  // namespace ascrig::exec::layers
