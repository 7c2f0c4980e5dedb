// Where a matrix's elements are, in GM, UB or L1.
#pragma once

#include <cstdint>

#include "ascrig/element_type.h"
#include "ascrig/tensor_ref.h"
#include "isa/fractals.h"
#include "support/rounding.h"

namespace ascrig::api::matmul {

constexpr int64_t bytes_of(int64_t elements, ElementType type) { return parts_of(elements * bits_of(type), 8); }
constexpr int64_t elements_per_block(ElementType type) { return kBlockBytes * 8 / bits_of(type); }

struct Extent {
    int64_t rows;
    int64_t columns;
};

// Rows and columns are those of the matrix as it is stored: a row runs along the inner axis.
struct View {
    TensorRef tensor;
    ElementType type = ElementType::opaque;
    int64_t pitch = 0;  // ND: the elements from one row to the next. NZ: the rows of a strip
    int64_t strip = 0;  // NZ: the columns of a strip. 0 for ND

    bool is_nz() const { return strip != 0; }
    int64_t stride_bytes() const { return bytes_of(is_nz() ? pitch * strip : pitch, type); }

    View advanced(int64_t elements) const {
        return {tensor.advanced(elements * bits_of(type) / 8), type, pitch, strip};
    }
    View from(int64_t row, int64_t column) const {
        return advanced(is_nz() ? (column / strip * pitch + row) * strip + column % strip : row * pitch + column);
    }
    View in(const TensorRef& other) const { return {other, type, pitch, strip}; }
};

// A view by the axes of the product. A line is a row of A, or a column of B or of the bias.
struct Panel {
    View view;
    bool k_is_inner = false;
    int64_t k_per_element = 1;  // more for what accompanies a factor, and for a sparse one

    Extent extent(int64_t lines, int64_t k) const {
        const int64_t depth = parts_of(k, k_per_element);
        return k_is_inner ? Extent{lines, depth} : Extent{depth, lines};
    }
    Panel from(int64_t line, int64_t k) const {
        const Extent corner = extent(line, k);
        return {view.from(corner.rows, corner.columns), k_is_inner, k_per_element};
    }
    bool is_in(Memory memory) const { return view.tensor.memory == memory; }
};

}  // namespace ascrig::api::matmul
