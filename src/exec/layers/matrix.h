// Operands as matrices of floats, which is what the bodies of the library's layers compute on.
//
// The layers are Flow::moves, so the checker runs their bodies a second time, on shadow bits. There an unwritten
// element loads as NaN and a NaN stores as unwritten: the body's own arithmetic says which results depend on it.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <span>

#include "ascrig/instruction.h"
#include "ascrig/rounding.h"

namespace ascrig::exec::layers {

// A layer's `scalar`. The checker clears it for the run on shadow bits.
inline constexpr uint64_t kOnValues = 1;

inline bool is_on_shadow(const Instruction& instruction) { return instruction.scalar != kOnValues; }

struct Size {
    uint64_t rows = 0;
    uint64_t columns = 0;
};

// A matrix is a strided footprint whose last axis is its rows. In NZ format, an axis of fractals comes before that.
// An operand that a call lacks has no rows.
Size size_of(const Operand& operand);

inline std::byte* row_of(const Operand& operand, uint64_t row) {
    return operand.footprint.base + row * operand.footprint.axes[operand.footprint.rank - 1].stride;
}
// The values, even in the run on shadow bits.
inline const std::byte* values_of(const Operand& operand, uint64_t row) {
    return operand.tensor.address + (row_of(operand, row) - operand.footprint.base);
}

// Rows side by side. A new one holds no values.
class Floats {
public:
    explicit Floats(Size size);

    uint64_t rows() const { return size_.rows; }
    uint64_t columns() const { return size_.columns; }
    Size size() const { return size_; }
    bool empty() const { return all().empty(); }

    std::span<float> all() const { return {values_.get(), size_.rows * size_.columns}; }
    std::span<float> row(uint64_t index) const { return all().subspan(index * size_.columns, size_.columns); }
    float& operator[](uint64_t index) const { return values_[index]; }

    void exponentiate();

private:
    Size size_;
    std::unique_ptr<float[]> values_;
};

// What lies outside `valid` is padding, which may be unwritten.
Floats load(const Instruction& instruction, unsigned place, Size valid = {UINT64_MAX, UINT64_MAX});

struct Narrowing {
    Rounding rounding = Rounding::nearest_even;
    bool saturates = false;
};

// Rows that are shorter than the operand's are padded with zeros.
void store(const Instruction& instruction, unsigned place, const Floats& values, Narrowing narrowing = {});
// Fills each row with one value.
void store_spread(const Instruction& instruction, unsigned place, const Floats& values);

// To the nearest values of a narrower type.
void round_to(ElementType type, std::span<float> values);

// Adds neighbours, then neighbouring sums, and so on. Every sum is rounded to `type`.
float tree_sum(std::span<const float> values, ElementType type = ElementType::float32);

// NaN beats every number.
inline float greater_of(float one, float other) { return one > other || std::isnan(one) ? one : other; }
inline float lesser_of(float one, float other) { return one < other || std::isnan(one) ? one : other; }
float greatest(std::span<const float> values);

// Joins neighbouring rows, then neighbouring results, and so on, into the first row.
template <class Join>
void fold_rows(const Floats& matrix, Join join) {
    for (uint64_t step = 1; step < matrix.rows(); step *= 2) {
        for (uint64_t row = 0; row + step < matrix.rows(); row += 2 * step) {
            const std::span<float> into = matrix.row(row);
            const std::span<float> from = matrix.row(row + step);
            for (uint64_t column = 0; column < into.size(); ++column) into[column] = join(into[column], from[column]);
        }
    }
}

// Orders the elements of any real type as numbers, with the two zeros equal. A NaN lies beyond the infinity of its
// sign.
uint64_t rank_of(uint64_t bits, ElementType type);

}  // namespace ascrig::exec::layers
