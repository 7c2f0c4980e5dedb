// Calls of the vector pipe, and of the high-level library.
#include "ascrig/api/broadcast.h"
#include "ascrig/api/conversion.h"
#include "ascrig/api/elementwise.h"
#include "ascrig/api/fills.h"
#include "ascrig/api/layers/reductions.h"
#include "ascrig/api/layers/softmax.h"
#include "ascrig/api/maths.h"
#include "ascrig/api/reductions.h"
#include "ascrig/api/shuffles.h"
#include "draws.h"

namespace ascrig::fuzz {
namespace {

using namespace api;

// The operands of a call with one element type. The count forms have no strides.
struct Operands {
    explicit Operands(Draws& d, ElementType usual = ElementType::float16)
        : type(d.type(usual)), lanes(d.lanes()), dst(d.vector(type)), src0(d.vector(type)), src1(d.vector(type)) {
        if (lanes.form != LaneSpec::Form::count) return;
        for (VectorArg* operand : {&dst, &src0, &src1}) *operand = {operand->tensor, type};
    }

    // For the signatures in which repeatTime is a uint8_t.
    LaneSpec few_repeats() const {
        LaneSpec narrowed = lanes;
        narrowed.repeats = static_cast<uint8_t>(lanes.repeats);
        return narrowed;
    }

    ElementType type;
    LaneSpec lanes;
    VectorArg dst;
    VectorArg src0;
    VectorArg src1;
};

VectorArg retyped(VectorArg operand, ElementType type) {
    operand.type = type;
    return operand;
}

ScalarArg scalar_of(Draws& d, ElementType type) { return {d.bits(type), d.flag() ? &d.local() : nullptr, d.flag()}; }

void set_vector_modes(Draws& d) {
    switch (d.byte() % 6) {
        case 0: return set_mask_counts(d.flag(true));
        case 1: return void(InOrder{set_mask_bits, d.number(0), d.number(100)});
        case 2: return void(InOrder{set_mask_length, d.i32(8), d.type()});
        case 3: return set_dequantisation_factor(d.u16(0x3C00));
        case 4: return void(InOrder{set_quantiser, 1.0F, static_cast<int16_t>(d.u16(0)), d.flag()});
        default: return void(InOrder{set_saturation, d.flag(), d.flag()});
    }
}

void call_unary(Draws& d) {
    const Op op =
        d.one_of({Op::abs, Op::neg, Op::relu, Op::exp, Op::ln, Op::sqrt, Op::rsqrt, Op::reciprocal, Op::bit_not});
    const Operands o(d);
    apply_unary(op, o.lanes, o.dst, o.src0);
}

void call_binary(Draws& d) {
    const Op op =
        d.one_of({Op::add, Op::sub, Op::mul, Op::div, Op::max, Op::min, Op::prelu, Op::bit_and, Op::bit_or,
                  Op::mul_add_dst, Op::fused_mul_add, Op::mul_add_relu, Op::add_relu, Op::sub_relu, Op::abs_sub});
    const Operands o(d);
    apply_binary(op, o.lanes, retyped(o.dst, op == Op::mul_add_dst ? d.type(o.type) : o.type), o.src0, o.src1);
}

void call_with_scalar(Draws& d) {
    const Op op = d.one_of({Op::add_scalar, Op::sub_scalar, Op::mul_scalar, Op::div_scalar, Op::max_scalar,
                            Op::min_scalar, Op::leaky_relu, Op::bit_and_scalar, Op::bit_or_scalar});
    const Operands o(d);
    apply_binary(op, o.lanes, o.dst, o.src0, scalar_of(d, o.type));
}

void call_shift(Draws& d) {
    const Operands o(d, ElementType::int16);
    InOrder{shift,   d.one_of({Op::shift_left_scalar, Op::shift_right_scalar}),
            o.lanes, o.dst,
            o.src0,  static_cast<int64_t>(d.bits(o.type)),
            d.flag()};
}

void call_compare(Draws& d) {
    const Operands o(d);
    const Comparison comparison = d.up_to(Comparison::not_equal);
    const VectorArg bits{o.dst.tensor, ElementType::uint8};
    if (d.flag()) return compare(o.lanes, bits, o.src0, scalar_of(d, o.type), comparison);
    compare(o.lanes, d.flag() ? nullptr : &bits, o.src0, o.src1, comparison);
}

void call_select(Draws& d) {
    const Operands o(d);
    const SelectMode mode = d.up_to(SelectMode::two_tensors);
    const VectorArg selector{&d.local(), d.type(ElementType::uint8)};
    if (!d.flag()) return select_tensors(o.lanes, o.dst, d.flag() ? nullptr : &selector, o.src0, o.src1, mode);
    const ScalarArg scalar = scalar_of(d, o.type);
    select_scalar(o.lanes, o.dst, selector, o.src0, d.flag() ? nullptr : &scalar, mode);
}

void call_cast(Draws& d) {
    const Operands o(d);
    const VectorArg dst = retyped(o.dst, d.type(ElementType::float32));
    switch (d.byte() % 4) {
        case 2: return void(InOrder{cast_dequantise, dst, o.src0, d.flag(), d.flag(), o.lanes});
        case 3:
            return combine_and_cast(d.one_of({Op::add_relu_cast, Op::sub_relu_cast, Op::mul_cast}), dst, o.src0, o.src1,
                                    o.lanes);
        default: return cast(dst, o.src0, d.up_to(Rounding::hybrid), o.lanes);
    }
}

void call_fill(Draws& d) {
    const Operands o(d);
    switch (d.byte() % 4) {
        case 0: return duplicate(o.dst, d.bits(o.type), o.lanes);
        case 1: return fill_indices(o.dst, d.bits(o.type), o.lanes);
        case 2: return copy_lanes(o.dst, o.src0, o.few_repeats());
        default: InOrder{fill_blocks, VectorArg{o.dst.tensor, o.type, d.u16(1), d.u16(8)}, *o.src0.tensor, d.u8(1)};
    }
}

void call_reduction(Draws& d) {
    const Operands o(d);
    const Fold fold = d.up_to(Fold::min);
    const bool counts = o.lanes.form == LaneSpec::Form::count;
    if (counts || d.flag()) {
        return reduce_all({fold, fold != Fold::sum && d.flag(), o.type, o.dst.tensor, o.src0.tensor, o.src1.tensor,
                           counts ? 8 : d.i32(8)},
                          o.lanes);
    }
    const FoldGroup group = d.up_to(FoldGroup::repeat);
    reduce_groups({group == FoldGroup::pair ? Fold::sum : fold, group,
                   group == FoldGroup::repeat ? d.up_to(ExtremeLayout::index) : ExtremeLayout::value, o.dst.tensor,
                   d.type(o.type), o.src0.tensor, o.type, d.i32(1), d.i32(1), d.i32(8)},
                  o.lanes);
}

void call_gather(Draws& d) {
    const Operands o(d);
    const TensorRef& offsets = *o.src1.tensor;
    switch (d.byte() % 3) {
        case 0:
            return gather({o.dst.tensor, o.type, 1, o.dst.repeat_stride}, *o.src0.tensor, offsets, d.u32(0), o.lanes);
        case 1: return gather_blocks(o.dst, *o.src0.tensor, offsets, d.u8(1));
        default: scatter(*o.dst.tensor, {o.src0.tensor, o.type, 1, o.src0.repeat_stride}, offsets, d.u32(0), o.lanes);
    }
}

void call_gather_mask(Draws& d) {
    const TensorRef& dst = d.local();
    const Selection selection{{&d.local(), d.type(), d.u8(1), d.u16(8)}, d.u16(1), d.flag(), d.u32(0)};
    if (d.flag()) return void(gather_by_bits(dst, selection, {&d.local(), d.type(ElementType::uint16), 1, d.u8(0)}));
    gather_by_pattern(dst, selection, d.u8(1));
}

void call_rearrangement(Draws& d) {
    const ElementType type = d.type();
    const TensorRef& dst = d.local();
    const TensorRef& src = d.local();
    switch (d.byte() % 6) {
        case 0: return transpose_square(dst, src, type);
        case 1:
            return void(InOrder{
                transpose_images, dst, src, d.local(), type,
                ImageLayout{d.up_to(ImageLayout::Change::unsupported), d.u16(1), d.u16(16), d.u16(4), d.u16(4)}});
        case 2: return void(InOrder{sort_runs, dst, src, d.local(), type, d.i32(1)});
        case 3: return void(InOrder{interleave, dst, d.local(), src, d.local(), type, d.i32(64)});
        case 4:
            return void(InOrder{deinterleave, dst, d.local(), src, d.flag() ? nullptr : &d.local(), type, d.i32(64)});
        default:
            const uint16_t lengths[] = {d.u16(8), d.u16(8), d.u16(8), d.u16(8)};
            merge_runs(dst, type, {{&src, &d.local(), &d.local(), &d.local()}, lengths, d.u16(15), d.u16(1), d.flag()});
    }
}

void call_broadcast(Draws& d) {
    const CopyEnds ends = d.ends(Memory::ub, Memory::ub);
    const uint32_t to[] = {d.u32(4), d.u32(16), d.u32(2)};
    const uint32_t from[] = {d.u32(1), d.u32(to[1]), d.u32(to[2])};
    if (!d.flag()) {
        return void(InOrder{broadcast_axis, ends, d.one_of({2U, 1U}), d.one_of({0U, 1U}), to, from,
                            d.flag() ? &d.local() : nullptr});
    }
    const bool is_padded = d.flag();
    const BroadcastShapes shapes = make_broadcast_shapes(-1, d.one_of({3U, 2U, 1U, 0U}), to, from, is_padded);
    broadcast_shapes(ends, &shapes, -1, to, from, is_padded);
}

void call_maths(Draws& d) {
    using enum Maths;
    const ElementType type = d.type();
    const auto operand = [&] { return MathsArg{&d.local(), type, false, 0}; };
    const MathsArg dst = operand();
    const MathsArg src = operand();
    const uint32_t count = d.u32(128);
    const MathsScratch scratch{d.flag() ? &d.local() : nullptr, d.flag()};
    if (!d.flag()) {
        return apply_maths(d.one_of({Tanh, Erf, Sin, Lgamma, Digamma, Round, Frac, Gelu, Sign, Log2, BitwiseNot}),
                           {dst}, {src}, count, scratch);
    }
    const MathsArg other = operand();
    apply_maths(d.one_of({Power, Fmod, Hypot, Xor, ReGlu, BitwiseAnd}), {dst}, {src, other}, count, scratch);
}

void call_layer(Draws& d) {
    using namespace layers;
    const ElementType type = d.type(ElementType::float32);
    const TypedTensor dst{&d.local(), type};
    const TypedTensor src{&d.local(), type};
    const ScratchTensor scratch = d.flag() ? &d.local() : nullptr;
    const uint32_t shape[] = {d.u32(4), d.u32(32)};
    switch (d.byte() % 4) {
        case 0:
            return softmax({d.one_of({SoftmaxKind::plain, SoftmaxKind::logarithmic}), d.flag(), d.flag()},
                           {shape[0], shape[1], d.u32(shape[0]), d.u32(shape[1]), d.u32(1)},
                           {dst, src, scratch, {&d.local(), type}, {&d.local(), type}});
        case 1:
            return reduce_by_pattern(
                {d.up_to(PatternFold::all), d.flag(), d.flag(), d.flag(), dst, src, scratch, shape});
        case 2: return sum_rows({d.flag(), type, dst, src, scratch, shape[0], shape[1], d.u32(shape[1])});
        default:
            sum_cumulatively({dst.ref, d.flag() ? nullptr : &d.local(), src.ref, scratch, type, shape[0], shape[1],
                              d.flag(), d.flag()});
    }
}

}  // namespace

std::span<const Call> vector_calls() {
    static constexpr Call kCalls[] = {set_vector_modes,   call_unary,     call_binary, call_with_scalar,
                                      call_shift,         call_compare,   call_select, call_cast,
                                      call_fill,          call_reduction, call_gather, call_gather_mask,
                                      call_rearrangement, call_broadcast, call_maths,  call_layer};
    return kCalls;
}

}  // namespace ascrig::fuzz
