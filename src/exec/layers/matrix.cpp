#include "exec/layers/matrix.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "exec/elementwise/kernel.h"
#include "exec/layers/row_kernels.h"
#include "exec/library/floats.h"
#include "isa/type_set.h"

namespace ascrig::exec::layers {
namespace {

constexpr uint64_t kLeaves = 256;
constexpr uint64_t kVectorFloats = elementwise::kVectorBytes / sizeof(float);

uint64_t whole_vectors(uint64_t count) { return (count + kVectorFloats - 1) / kVectorFloats * kVectorFloats; }

// Calls visit(byte offset, first element, count) for the stretches of a matrix, in the order of its rows.
template <class Visit>
void for_each_stretch(const Operand& operand, Visit visit) {
    const Size size = size_of(operand);
    if (size.rows == 0) return;
    const Footprint& footprint = operand.footprint;
    const int64_t row_stride = footprint.axes[footprint.rank - 1].stride;
    const Axis pieces = footprint.rank == 2 ? footprint.axes[0] : Axis{1, 0};
    if (pieces.count == 1 && row_stride == static_cast<int64_t>(footprint.run)) {
        return visit(0, 0, size.rows * size.columns);
    }
    const uint64_t count = size.columns / pieces.count;
    for (uint64_t row = 0; row < size.rows; ++row) {
        for (uint64_t piece = 0; piece < pieces.count; ++piece) {
            visit(row * row_stride + piece * pieces.stride, row * size.columns + piece * count, count);
        }
    }
}

void mark_unwritten(const Operand& operand, const Floats& values, Size valid) {
    const unsigned bits = bits_of(operand.type);
    for_each_stretch(operand, [&](int64_t offset, uint64_t first, uint64_t count) {
        for (uint64_t index = first; index < first + count; ++index) {
            const bool matters = index / values.columns() < valid.rows && index % values.columns() < valid.columns;
            if (matters && load_bits(operand.footprint.base + offset, (index - first) * bits, bits) != 0) {
                values[index] = std::numeric_limits<float>::quiet_NaN();
            } else if (!matters || !std::isfinite(values[index])) {
                values[index] = 1;
            }
        }
    });
}

}  // namespace

Size size_of(const Operand& operand) {
    const Footprint& footprint = operand.footprint;
    if (footprint.layout != Layout::strided || footprint.run == 0) return {};
    const uint64_t pieces = footprint.rank == 2 ? footprint.axes[0].count : 1;
    return {footprint.axes[footprint.rank - 1].count, pieces * footprint.run * 8 / bits_of(operand.type)};
}

Floats::Floats(Size size)
    : size_(size), values_(std::make_unique_for_overwrite<float[]>(whole_vectors(size.rows * size.columns))) {}

void Floats::exponentiate() {
    const uint64_t count = whole_vectors(all().size());
    std::fill(values_.get() + all().size(), values_.get() + count, 0.0F);
    auto* const bytes = reinterpret_cast<std::byte*>(values_.get());
    ElementwiseDetails details{};
    details.source_type = ElementType::float32;
    elementwise::simd_kernels()
        .find(Op::exp, ElementType::float32, false)
        .run({bytes, {{bytes, ~size_t{0}}}, count, Op::exp, details});
}

Floats load(const Instruction& instruction, unsigned place, Size valid) {
    const Operand& operand = instruction.operands[place];
    Floats values(size_of(operand));
    for_each_stretch(operand, [&](int64_t offset, uint64_t first, uint64_t count) {
        load_floats(&values[first], operand.tensor.address + offset, operand.type, count);
    });
    if (is_on_shadow(instruction)) mark_unwritten(operand, values, valid);
    return values;
}

void store(const Instruction& instruction, unsigned place, const Floats& values, Narrowing narrowing) {
    const Operand& operand = instruction.operands[place];
    const Size size = size_of(operand);
    if (values.columns() < size.columns) {
        const Floats padded(size);
        std::ranges::fill(padded.all(), 0.0F);
        for (uint64_t row = 0; row < size.rows; ++row) std::ranges::copy(values.row(row), padded.row(row).begin());
        return store(instruction, place, padded, narrowing);
    }
    const unsigned bits = bits_of(operand.type);
    for_each_stretch(operand, [&](int64_t offset, uint64_t first, uint64_t count) {
        std::byte* const to = operand.footprint.base + offset;
        if (is_on_shadow(instruction)) {
            for (uint64_t index = 0; index < count; ++index) {
                store_bits(to, index * bits, bits, std::isnan(values[first + index]) ? ~uint64_t{0} >> (64 - bits) : 0);
            }
        } else if (operand.type == ElementType::float32) {
            store_floats(to, operand.type, &values[first], count);
        } else {
            convert_dense({ElementType::float32, operand.type, narrowing.rounding, narrowing.saturates}, to,
                          reinterpret_cast<const std::byte*>(&values[first]), count);
        }
    });
}

void store_spread(const Instruction& instruction, unsigned place, const Floats& values) {
    const Floats spread(size_of(instruction.operands[place]));
    for (uint64_t row = 0; row < spread.rows(); ++row) std::ranges::fill(spread.row(row), values[row]);
    store(instruction, place, spread);
}

void round_to(ElementType type, std::span<float> values) {
    if (type == ElementType::float32) return;
    constexpr uint64_t kChunk = 512;
    alignas(elementwise::kVectorBytes) std::byte narrow[kChunk * sizeof(uint16_t)];
    for (uint64_t done = 0; done < values.size(); done += kChunk) {
        const uint64_t count = std::min(kChunk, values.size() - done);
        store_floats(narrow, type, &values[done], count);
        load_floats(&values[done], narrow, type, count);
    }
}

float tree_sum(std::span<const float> values, ElementType type) {
    const uint64_t leaves = type == ElementType::float32 ? kMostSummedAtOnce : kLeaves;
    if (values.size() > leaves) {
        const uint64_t head = std::bit_floor(values.size() - 1);
        float sum = tree_sum(values.first(head), type) + tree_sum(values.subspan(head), type);
        round_to(type, {&sum, 1});
        return sum;
    }
    if (type == ElementType::float32 && values.size() > 1) return sum_in_pairs(values);
    float levels[2][kLeaves / 2];
    for (unsigned level = 0; values.size() > 1; level ^= 1) {
        const std::span sums(levels[level], (values.size() + 1) / 2);
        sums.back() = values.back();
        for (uint64_t pair = 0; pair < values.size() / 2; ++pair) sums[pair] = values[2 * pair] + values[2 * pair + 1];
        round_to(type, sums);
        values = sums;
    }
    return values.empty() ? 0 : values.front();
}

float greatest(std::span<const float> values) {
    // Which of two zeros comes first shows only in the plain loop.
    if (const std::optional<float> found = greatest_in_lanes(values); found && *found != 0) return *found;
    float best = -std::numeric_limits<float>::infinity();
    bool has_nan = false;
    for (const float value : values) {
        best = std::max(best, value);
        has_nan |= std::isnan(value);
    }
    return has_nan ? std::numeric_limits<float>::quiet_NaN() : best;
}

uint64_t rank_of(uint64_t bits, ElementType type) {
    using namespace isa;
    const uint64_t sign = uint64_t{1} << (bits_of(type) - 1);
    if ((kI8 | kI16 | kI32 | kI64).contains(type)) return bits ^ sign;
    if (kIntegers.contains(type)) return bits;
    return (bits & sign) != 0 ? sign - (bits ^ sign) : sign + bits;
}

}  // namespace ascrig::exec::layers
