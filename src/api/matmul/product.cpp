#include "api/matmul/product.h"

#include <algorithm>

namespace ascrig::api::matmul {
namespace {

using isa::kFractalRows;

const Source& source_of(const Object& object, Input input) { return object.sources[static_cast<unsigned>(input)]; }

TensorRef tensor_of(const Object& object, Input input) {
    const Source& source = source_of(object, input);
    return source.kind == Source::Kind::tensor ? source.tensor
                                               : TensorRef{.memory = (*object.description)[input].memory};
}

struct Size {
    int64_t lines;
    int64_t k;
};

// GM holds a whole matrix, and a local memory only this core's part of it.
struct Sizes {
    Size whole;
    Size single;
    bool l1_has_whole_shape;

    Size in(Memory memory) const {
        return memory == Memory::gm || (memory == Memory::l1 && l1_has_whole_shape) ? whole : single;
    }
};

// Gives the panel the pitch of a matrix that has those sizes, in strips of `strip` columns if that is not 0.
Panel laid_out(Panel panel, const Sizes& sizes, int64_t strip, int64_t row_multiple) {
    View& view = panel.view;
    const Size size = sizes.in(view.tensor.memory);
    const Extent extent = panel.extent(size.lines, size.k);
    view.strip = strip;
    view.pitch = strip != 0 ? padded_to(extent.rows, row_multiple)
                            : padded_to(extent.columns, panel.is_in(Memory::ub) ? elements_per_block(view.type) : 1);
    return panel;
}

bool has_k_inner(const Object& object, Input input, bool is_left) {
    const bool is_column_major = (*object.description)[input].format == Format::column_major;
    return is_left == (source_of(object, input).is_transposed == is_column_major);
}

Panel scales_of(const Object& object, Input input, bool is_left, const Sizes& sizes) {
    const bool is_nz = (*object.description)[input].format == Format::nz;
    const Panel panel{{tensor_of(object, input), ElementType::uint16},
                      !is_nz && has_k_inner(object, input, is_left),
                      kDepthPerScalePair};
    return laid_out(panel, sizes, is_nz ? kFractalRows : 0, 1);
}

Panel indices_of(const Object& object, const Sizes& sizes) {
    const Panel panel{{tensor_of(object, Input::sparse_index), ElementType::uint8}, true, kDepthPerIndexByte};
    return laid_out(panel, sizes, kBlockBytes / isa::kBytesPerIndexByte, kFractalRows);
}

Factor factor_of(const Object& object, Input input, const Sizes& sizes) {
    const Description& description = *object.description;
    const MatrixType& type = description[input];
    const Source& source = source_of(object, input);
    const bool is_left = input == Input::a;
    const bool is_sparse = !is_left && description.is_sparse;
    const Panel data{{tensor_of(object, input), type.type}, has_k_inner(object, input, is_left), is_sparse ? 2 : 1};
    const bool is_nz = type.format == Format::nz || data.is_in(Memory::l1);

    Factor factor;
    factor.data = laid_out(data, sizes, is_nz ? elements_per_block(type.type) : 0, kFractalRows);
    if (is_sparse) factor.companion = indices_of(object, sizes);
    if (description.policy == Policy::scaled) {
        factor.companion = scales_of(object, is_left ? Input::scale_a : Input::scale_b, is_left, sizes);
    }
    if (source.kind == Source::Kind::scalar) {
        factor.scalar = source.scalar;
        factor.data.view.tensor = {};
    }
    factor.loader = is_left ? description.load_a : description.load_b;
    factor.staging = is_left ? object.tiling.a : object.tiling.b;
    factor.base = is_left ? object.tiling.base.m : object.tiling.base.n;
    factor.lines = sizes.single.lines;
    return factor;
}

std::optional<View> row_of(const Object& object, Input input) {
    const Source& source = source_of(object, input);
    if (source.kind != Source::Kind::tensor) return std::nullopt;
    return View{source.tensor, (*object.description)[input].type, object.tiling.single.n};
}

int64_t k_slices(const Product& product) {
    return product.description->outputs_partial_sums ? parts_of(product.k, product.base_k) : 1;
}

}  // namespace

Product product_of(const Object& object, bool l1_has_whole_shape) {
    const Tiling& tiling = object.tiling;
    const Shape& single = tiling.single;
    const auto whole = [](int32_t size, int32_t otherwise) { return size > 0 ? size : otherwise; };
    const Sizes left{
        {whole(tiling.whole.m, single.m), whole(tiling.whole.ka, single.k)}, {single.m, single.k}, l1_has_whole_shape};
    const Sizes right{
        {whole(tiling.whole.n, single.n), whole(tiling.whole.kb, single.k)}, {single.n, single.k}, l1_has_whole_shape};
    const Source& quantiser = source_of(object, Input::quantisers);
    return {
        .description = object.description,
        .owner = object.id,
        .serial = object.progress.product,
        .a = factor_of(object, Input::a, left),
        .b = factor_of(object, Input::b, right),
        .k = single.k,
        .base_k = tiling.base.k,
        .l0c_buffers = tiling.l0c_buffers,
        .steps_along_n = tiling.order == 1,
        .bias = row_of(object, Input::bias),
        .quantisers = row_of(object, Input::quantisers),
        .quantiser = quantiser.kind == Source::Kind::scalar ? std::optional(quantiser.scalar) : std::nullopt,
        .uses_hf32 = object.uses_hf32,
        .hf32_ties_away = object.hf32_ties_away,
        .user = object.user,
    };
}

ElementType Product::sum_type() const {
    const ElementType type = a.data.view.type;
    return type == ElementType::int8 || type == ElementType::int4 ? ElementType::int32 : ElementType::float32;
}

int64_t Product::stored_columns(const Block& block) const {
    const MatrixType& c = description->c;
    if (c.format == Format::nd_align)
        return std::min(padded_to(block.columns, elements_per_block(c.type)), padded_to(block.columns, b.base));
    if (c.format != Format::nz) return block.columns;
    return padded_to(block.columns, description->splits_channels ? elements_per_block(c.type) : kFractalRows);
}

int64_t Product::block_count() const { return parts_of(a.lines, a.base) * parts_of(b.lines, b.base) * k_slices(*this); }

Block Product::block(int64_t index, bool by_steps) const {
    const int64_t slices = k_slices(*this);
    const int64_t slice = index % slices;
    index /= slices;
    // The slow axis goes in groups, and each group takes all of its places before the fast axis moves on.
    const Factor& fast = steps_along_n ? b : a;
    const Factor& slow = steps_along_n ? a : b;
    const int64_t step = by_steps ? slow.staging.step : 1;
    const int64_t per_group = step * parts_of(fast.lines, fast.base);
    const int64_t first = index / per_group * step;
    const int64_t width = std::min(step, parts_of(slow.lines, slow.base) - first);
    const int64_t fast_index = index % per_group / width;
    const int64_t slow_index = first + index % per_group % width;

    const int64_t row = (steps_along_n ? slow_index : fast_index) * a.base;
    const int64_t column = (steps_along_n ? fast_index : slow_index) * b.base;
    return {row,
            column,
            std::min(a.base, a.lines - row),
            std::min(b.base, b.lines - column),
            slice * base_k,
            slices == 1 ? k : std::min(k, (slice + 1) * base_k)};
}

int64_t Product::next_block(int64_t index, bool by_steps) const {
    const Policy policy = description->policy;
    if (policy != Policy::upper_triangle && policy != Policy::lower_triangle) return index;
    for (const int64_t count = block_count(); index < count; ++index) {
        const Block candidate = block(index, by_steps);
        const int64_t above_diagonal = candidate.column / b.base - candidate.row / a.base;
        if (policy == Policy::upper_triangle ? above_diagonal >= 0 : above_diagonal <= 0) break;
    }
    return index;
}

}  // namespace ascrig::api::matmul
