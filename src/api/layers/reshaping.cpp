#include "ascrig/api/layers/reshaping.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "api/layers/scratch.h"
#include "exec/layers/reshaping.h"

namespace ascrig::api::layers {
namespace {

using namespace isa;
using exec::layers::PaddingDetails;
using exec::layers::Placement;
using exec::layers::relayout;
using Term = Placement::Term;

constexpr TypeSet kWords = kInt16s | kF16 | kInt32s | kF32;
constexpr TypeSet kHalfWords = kInt16s | kF16 | kBF16;
constexpr uint32_t kSide = 16;  // of a fractal

const Op kPad = define_layer("Pad", kWords, kWords, exec::layers::pad_rows);
const Op kUnPad = define_layer("UnPad", kWords, kWords, exec::layers::pad_rows);
const Op kTransposeBlocks = define_layer("Transpose with a tiling", kWords, kWords, relayout);
const Op kSwapAxes = define_layer("Transpose of ND axes", kNoType, k16And32Bits | kInt8s, relayout);
const Op kInterleave = define_layer("Transpose with TRANSPOSE_ND2NZ_WITH_INTLV", kNoType, kInt8s, relayout);
const Op kTransData = define_layer("TransData", kHalfWords, kHalfWords, relayout);

// A tensor in some format. If it is too large for UB, its strides are never used.
struct Format {
    Placement placement;
    uint64_t elements;
};

uint32_t times(std::initializer_list<uint64_t> factors) { return product_of(factors); }
uint32_t padded(uint64_t length) { return round_up(product_of({length}), kSide); }

Term whole(uint32_t stride) { return {stride}; }
Term in_fractals(uint32_t fractal_stride) { return {1, kSide, fractal_stride}; }

void issue_relayout(LayerCall& call, const Reshaping& tensors, const HeadShape& lengths, const Format& to,
                    const Format& from, ScratchNeed need) {
    if (times({lengths.batches, lengths.heads, lengths.rows, lengths.columns}) == 0) {
        call.core.stop(Rule::parameter_range, fmt::format("{}: the shape has an axis of length 0", call.api_name()),
                       "fill in the tiling or the layout first");
    }
    call.add_vector("dst", tensors.dst, Role::write, to.elements);
    call.add_vector("src", tensors.src, Role::read, from.elements);
    call.expect_apart(0, 1);
    call.instruction.set_details(exec::layers::RelayoutDetails{
        {lengths.batches, lengths.heads, lengths.rows, lengths.columns}, to.placement, from.placement});
    call.add_scratch(tensors.scratch, need);
    call.issue();
}

// The formats of an attention tensor with indices (b, n, s, d).
struct HeadFormats {
    uint32_t b, n, s, d;

    // [B, N, S, D]
    Format apart(bool is_nz) const {
        const uint32_t head = times({s, padded(d)});
        return {{{whole(times({n, head})), whole(head), whole(is_nz ? kSide : padded(d)),
                  is_nz ? in_fractals(times({s, kSide})) : whole(1)}},
                times({b, n, head})};
    }
    // [B, S, N, D]
    Format inward(bool is_nz) const {
        const uint32_t token = times({n, padded(d)});
        return {{{whole(times({s, token})), whole(is_nz ? kSide : padded(d)), whole(token),
                  is_nz ? in_fractals(times({n, kSide})) : whole(1)}},
                times({b, s, token})};
    }
    // [B, S, N * D]
    Format joined(bool is_nz) const {
        const uint32_t row = padded(times({n, d}));
        return {{{whole(times({s, row})), whole(0), whole(is_nz ? kSide : row),
                  is_nz ? in_fractals(times({s, kSide})) : whole(1)},
                 d},
                times({b, s, row})};
    }
    // With no padding, and the last three axes in this order, outermost first.
    Format dense(const std::array<unsigned, 3>& order) const {
        const uint32_t lengths[] = {n, s, d};
        Format format{{}, 1};
        for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
            format.placement.terms[*axis + 1] = whole(format.elements);
            format.elements = times({format.elements, lengths[*axis]});
        }
        return format;
    }
    // [D / 2, S, 2]
    Format pairs() const { return {{{{}, {}, whole(2), {1, 2, times({s, 2})}}}, times({s, round_up(d, 2)})}; }
};

std::pair<Format, Format> formats_of(Core& core, uint32_t transposition, const HeadFormats& formats) {
    const Format plain = formats.dense({0, 1, 2});
    switch (transposition) {
        case kHeadsInwardToNd: return {formats.inward(false), formats.apart(true)};
        case kHeadsInwardToNz: return {formats.inward(true), formats.apart(true)};
        case kSplitHeadsToNz: return {formats.apart(true), formats.joined(true)};
        case kSplitHeadsToNd: return {formats.apart(false), formats.joined(true)};
        case kJoinHeadsToNd: return {formats.joined(false), formats.apart(true)};
        case kJoinHeadsToNz: return {formats.joined(true), formats.apart(true)};
        case kMatrixOfBlocks:
        case kSwapLastTwo: return {formats.dense({0, 2, 1}), plain};
        case kSwapFirstTwo: return {formats.dense({1, 0, 2}), plain};
        case kSwapOuterTwo: return {formats.dense({2, 1, 0}), plain};
        case kInterleaveToNz: return {formats.pairs(), plain};
        default:
            core.stop(Rule::parameter_range,
                      fmt::format("Transpose: transposeType {} does not take a tiling", transposition));
    }
}

void require_tiling(LayerCall& call, uint32_t rows, uint32_t columns) {
    if (rows != 0 && columns != 0) return;
    call.core.stop(Rule::parameter_range,
                   fmt::format("{}: the tiling's shape is {} x {}", call.api_name(), rows, columns),
                   fmt::format("fill it in with {}TilingFunc", call.api_name()));
}

}  // namespace

void pad_rows(const Reshaping& tensors, const Padding& padding) {
    const ElementType type = tensors.src.type;
    LayerCall call(kPad, type);
    require_tiling(call, padding.rows, padding.columns);
    const uint64_t stride = round_up(padding.columns, elements_in_block(type));
    // Rows of whole blocks already have room for their padding, on the right.
    const bool is_aligned = stride == padding.columns;
    const uint32_t kept = is_aligned ? padding.valid_columns : padding.columns;
    require_range(call.core, "Pad", "the original width", kept, 1, padding.columns);
    require_range(call.core, "Pad", "leftPad", padding.left, 0, is_aligned ? 0 : stride - kept);
    require_range(call.core, "Pad", "rightPad", padding.right, 0, stride - kept - padding.left);
    call.add_matrix("dstTensor", tensors.dst, Role::write, {padding.rows, stride}, stride);
    call.add_matrix("srcTensor", tensors.src, Role::read, {padding.rows, kept}, padding.columns);
    PaddingDetails details{padding.left, padding.right, 0};
    std::memcpy(&details.value_bits, padding.value, bytes_in(type));
    call.instruction.set_details(details);
    call.add_scratch(tensors.scratch, layer_scratch::pad(call.core.architecture(), padding.columns * bytes_in(type)));
    call.issue();
}

void unpad_rows(const Reshaping& tensors, uint32_t rows, uint32_t columns, uint32_t right) {
    const ElementType type = tensors.src.type;
    LayerCall call(kUnPad, type);
    require_tiling(call, rows, columns);
    call.expect_whole_blocks("the width", columns, type);
    require_range(call.core, "UnPad", "rightPad", right, 0, std::min<uint64_t>(columns, elements_in_block(type)) - 1);
    const Size size{rows, columns - right};
    call.add_matrix("dstTensor", tensors.dst, Role::write, size, size.columns);
    call.add_matrix("srcTensor", tensors.src, Role::read, size, columns);
    call.instruction.set_details(PaddingDetails{});
    call.issue();
}

void transpose_tensor(const Reshaping& tensors, uint32_t transposition, const HeadShape& shape) {
    const ElementType type = tensors.src.type;
    LayerCall call(transposition == kInterleaveToNz ? kInterleave
                   : transposition >= kSwapLastTwo  ? kSwapAxes
                                                    : kTransposeBlocks,
                   type);
    const auto [to, from] =
        formats_of(call.core, transposition, {shape.batches, shape.heads, shape.rows, shape.columns});
    if (transposition >= kMatrixOfBlocks)
        require_range(call.core, call.api_name(), "the number of batches", shape.batches, 0, 1);
    if (transposition == kInterleaveToNz)
        require_range(call.core, call.api_name(), "the number of matrices", shape.heads, 0, 1);
    if (transposition < kMatrixOfBlocks) call.expect_multiple("S", shape.rows, kSide);
    if (transposition == kMatrixOfBlocks) {
        call.expect_multiple("the height", shape.rows, kSide);
        call.expect_whole_blocks("the width", shape.columns, type);
    }
    issue_relayout(call, tensors, shape, to, from,
                   layer_scratch::transposition(call.core.architecture(), transposition, shape, bytes_in(type)));
}

void convert_volume(const Reshaping& tensors, const VolumeShape& shape, bool is_fractal, bool starts_plain) {
    LayerCall call(kTransData, tensors.src.type);
    for (const int64_t length : {shape.n, shape.c, shape.d, shape.h, shape.w}) {
        require_range(call.core, call.api_name(), "an axis of the NCDHW shape", length, 1, INT32_MAX);
    }
    const auto n = static_cast<uint32_t>(shape.n);
    const auto c = static_cast<uint32_t>(shape.c);
    const auto d = static_cast<uint32_t>(shape.d);
    const uint32_t plane = product_of({static_cast<uint64_t>(shape.h * shape.w)});
    const uint32_t channel = times({d, padded(plane)});
    const Format plain{{{whole(times({c, channel})), whole(channel), whole(padded(plane)), whole(1)}},
                       times({n, c, channel})};
    // A point of a plane holds 16 channels: of one batch, or in FRACTAL_Z_3D of all.
    const uint32_t point = is_fractal ? times({padded(n), kSide}) : kSide;
    const uint32_t depth = times({padded(c) / kSide, plane, point});
    const Format blocked{{{whole(is_fractal ? kSide : times({d, depth})), in_fractals(times({plane, point})),
                           whole(depth), whole(point)}},
                         times({is_fractal ? 1 : n, d, depth})};
    issue_relayout(call, tensors, {n, c, d, plane}, starts_plain ? blocked : plain, starts_plain ? plain : blocked,
                   layer_scratch::volume(call.core.architecture(), shape));
}

}  // namespace ascrig::api::layers
