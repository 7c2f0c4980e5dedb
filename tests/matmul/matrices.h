// Matrices of doubles on the host, and their bytes in the layouts that the documents draw.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "ascrig/element_type.h"

namespace ascrig::test {

struct Matrix {
    Matrix(int64_t row_count, int64_t column_count, double value = 0)
        : rows(row_count), columns(column_count), values(rows * columns, value) {}

    double& at(int64_t row, int64_t column) { return values[row * columns + column]; }
    double at(int64_t row, int64_t column) const { return values[row * columns + column]; }

    int64_t rows;
    int64_t columns;
    std::vector<double> values;
};

// Values that the type holds exactly: within -1 to 1 for wide floats, small integers, and powers of two for scales.
Matrix random_matrix(int64_t rows, int64_t columns, ElementType type, uint64_t seed);
Matrix transposed(const Matrix& matrix);
Matrix product(const Matrix& a, const Matrix& b);

// The index of an element: row after row, or in strips of `strip` columns.
using Placement = std::function<int64_t(int64_t row, int64_t column)>;
Placement by_rows(int64_t pitch);
Placement by_strips(int64_t height, int64_t strip);

std::vector<uint8_t> encode(const Matrix& matrix, ElementType type, const Placement& place);
Matrix decode(const void* bytes, int64_t rows, int64_t columns, ElementType type, const Placement& place);

// Empty if `actual` is `exact` within one rounding to the type and `slack`; otherwise it names the first that is not.
std::string difference(const Matrix& actual, const Matrix& exact, ElementType type, double slack);

}  // namespace ascrig::test
