#include "matrices.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <random>

#include "ascrig/float16.h"
#include "ascrig/narrow_types.h"

namespace ascrig::test {
namespace {

uint64_t bits_for(double value, ElementType type) {
    switch (type) {
        case ElementType::float32: return std::bit_cast<uint32_t>(static_cast<float>(value));
        case ElementType::float16: return Float16(value).bits();
        case ElementType::bfloat16: return BFloat16(value).bits();
        case ElementType::int4:
        case ElementType::int8:
        case ElementType::uint8:
        case ElementType::int32: return static_cast<uint64_t>(static_cast<int64_t>(value));
        default: return encode_narrow_float(type, value);
    }
}

double value_of(uint32_t bits, ElementType type) {
    switch (type) {
        case ElementType::float32: return std::bit_cast<float>(bits);
        case ElementType::float16: return static_cast<float>(Float16::from_bits(bits));
        case ElementType::bfloat16: return static_cast<float>(BFloat16::from_bits(bits));
        case ElementType::int8: return static_cast<int8_t>(bits);
        case ElementType::int32: return static_cast<int32_t>(bits);
        default: return decode_narrow_float(type, bits);
    }
}

}  // namespace

Matrix random_matrix(int64_t rows, int64_t columns, ElementType type, uint64_t seed) {
    std::mt19937_64 random(seed);
    const bool is_integer = type == ElementType::int4 || type == ElementType::int8 || type == ElementType::int32;
    Matrix matrix(rows, columns);
    for (double& value : matrix.values) {
        const double unit = static_cast<double>(random() >> 11) * 0x1p-52 - 1;
        if (type == ElementType::float8_e8m0) {
            value = std::exp2(std::round(unit));
        } else {
            value = is_integer ? std::floor(unit * 8) : value_of(bits_for(unit, type), type);
        }
    }
    return matrix;
}

Matrix transposed(const Matrix& matrix) {
    Matrix result(matrix.columns, matrix.rows);
    for (int64_t row = 0; row < matrix.rows; ++row) {
        for (int64_t column = 0; column < matrix.columns; ++column) result.at(column, row) = matrix.at(row, column);
    }
    return result;
}

Matrix product(const Matrix& a, const Matrix& b) {
    Matrix c(a.rows, b.columns);
    for (int64_t row = 0; row < a.rows; ++row) {
        for (int64_t k = 0; k < a.columns; ++k) {
            const double left = a.at(row, k);
            for (int64_t column = 0; column < b.columns; ++column) c.at(row, column) += left * b.at(k, column);
        }
    }
    return c;
}

Placement by_rows(int64_t pitch) {
    return [=](int64_t row, int64_t column) { return row * pitch + column; };
}

Placement by_strips(int64_t height, int64_t strip) {
    return [=](int64_t row, int64_t column) { return (column / strip * height + row) * strip + column % strip; };
}

std::vector<uint8_t> encode(const Matrix& matrix, ElementType type, const Placement& place) {
    const int64_t bits = bits_of(type);
    std::vector<uint8_t> bytes(((place(matrix.rows - 1, matrix.columns - 1) + 1) * bits + 7) / 8);
    for (int64_t row = 0; row < matrix.rows; ++row) {
        for (int64_t column = 0; column < matrix.columns; ++column) {
            const uint64_t value = bits_for(matrix.at(row, column), type);
            const int64_t bit = place(row, column) * bits;
            if (bits < 8) bytes[bit / 8] |= (value & 0xf) << bit % 8;
            std::memcpy(&bytes[bit / 8], &value, bits / 8);
        }
    }
    return bytes;
}

Matrix decode(const void* bytes, int64_t rows, int64_t columns, ElementType type, const Placement& place) {
    const int64_t size = bits_of(type) / 8;
    Matrix matrix(rows, columns);
    for (int64_t row = 0; row < rows; ++row) {
        for (int64_t column = 0; column < columns; ++column) {
            uint32_t bits = 0;
            std::memcpy(&bits, static_cast<const uint8_t*>(bytes) + place(row, column) * size, size);
            matrix.at(row, column) = value_of(bits, type);
        }
    }
    return matrix;
}

std::string difference(const Matrix& actual, const Matrix& exact, ElementType type, double slack) {
    const double rounding = type == ElementType::float16 ? 0x1p-11 : type == ElementType::bfloat16 ? 0x1p-8 : 0x1p-24;
    for (int64_t row = 0; row < exact.rows; ++row) {
        for (int64_t column = 0; column < exact.columns; ++column) {
            const double wanted = exact.at(row, column);
            if (std::abs(actual.at(row, column) - wanted) <= (std::abs(wanted) + slack) * rounding + slack) continue;
            return fmt::format("C[{}, {}] is {}, and should be {}", row, column, actual.at(row, column), wanted);
        }
    }
    return {};
}

}  // namespace ascrig::test
