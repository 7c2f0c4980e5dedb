// Lowers the arithmetic, logic and compound APIs.
#include <fmt/core.h>

#include "api/elementwise/call.h"

namespace ascrig::api {
namespace {

using elementwise::Call;
using elementwise::Feed;

Role destination_role(Op op) {
    const bool accumulates =
        op == Op::axpy || op == Op::mul_add_dst || op == Op::fused_mul_add || op == Op::mul_add_relu;
    return accumulates ? Role::update : Role::write;
}

ElementType wider(ElementType first, ElementType second) { return bits_of(first) < bits_of(second) ? second : first; }

bool can_write(Op op, ElementType dst, ElementType src) {
    using enum ElementType;
    if (op == Op::abs) return dst == (src == complex32 ? float16 : src == complex64 ? float32 : src);
    if (dst == src) return true;
    const bool widens = src == float16 && dst == float32;
    if (op == Op::exp_sub) return widens || (src == float32 && dst == float16);
    return widens && (op == Op::axpy || op == Op::mul_add_dst);
}

bool saturates(const Core& core, ElementType type) {
    const machine::ConversionRegisters& modes = core.registers.conversion;
    if (type == ElementType::float16) return modes.float_arithmetic_saturates();
    if (!isa::kIntegers.contains(type)) return false;
    // The older chip has one mode, under which its table of boundary values shows integers saturating too.
    return core.architecture().has_register_api ? modes.integer_arithmetic_saturates()
                                                : modes.float_arithmetic_saturates();
}

void choose_algorithm(Call& call, Algorithm algorithm) {
    require_feature(call.core, call.core.architecture().has_register_api,
                    "a choice of algorithm by the config argument");
    const ElementType type = call.details.source_type;
    if (algorithm >= Algorithm::exact_flushing) {
        require_type(call.core, "the 0-ULP algorithm of Div, Sqrt and Rsqrt", type, isa::kF32);
    }
    call.details.flushes_subnormals = algorithm == Algorithm::flushing || algorithm == Algorithm::exact_flushing ||
                                      (algorithm == Algorithm::gradual_half && type != ElementType::float16);
    call.details.fast_inverse = algorithm == Algorithm::fast_inverse;
}

[[gnu::always_inline]] inline void add_destination(Call& call, const VectorArg& dst, Algorithm algorithm) {
    const Op op = call.instruction.op;
    if (!can_write(op, dst.type, call.details.source_type)) {
        elementwise::stop_for_destination_type(call.core, call.api_name(), dst.type, call.details.source_type);
    }
    call.details.saturates = saturates(call.core, dst.type);
    // Division and the maths functions of the chip with the register API lack subnormal numbers, unless told otherwise.
    call.details.flushes_subnormals = call.core.architecture().has_register_api;
    if (algorithm != Algorithm::intrinsic) choose_algorithm(call, algorithm);
    call.add_vector("dst", dst, destination_role(op));
}

// A chip with 16-bit And and Or alone lets 32-bit tensors into the count form, and counts 16-bit elements.
bool counts_halves(const Core& core, Op op, const LaneSpec& lanes, ElementType type) {
    return (op == Op::bit_and || op == Op::bit_or) && isa::kInt32s.contains(type) &&
           lanes.form == LaneSpec::Form::count && !isa::describe(op).types[core.architecture().index].contains(type);
}

void apply_to_halves(Core& core, Op op, const LaneSpec& lanes, const VectorArg& dst, const VectorArg& src0,
                     const VectorArg& src1) {
    if (core.is_checked()) {
        core.flag(Rule::chip_lacks_type, report::Severity::warning,
                  fmt::format("{} on {}: the {} takes count as a number of 16-bit elements", isa::describe(op).api_name,
                              name_of(dst.type), core.architecture().family),
                  "use ReinterpretCast<uint16_t>() and twice the count, which means the same on every chip");
    }
    constexpr ElementType kHalves = ElementType::uint16;
    apply_binary(op, lanes, {dst.tensor, kHalves}, {src0.tensor, kHalves}, VectorArg{src1.tensor, kHalves});
}

}  // namespace

void apply_unary(Op op, const LaneSpec& lanes, const VectorArg& dst, const VectorArg& src, Algorithm algorithm) {
    Call call(current_core(), op, lanes, src.type, src.type);
    add_destination(call, dst, algorithm);
    call.details.feeds[0] = Feed::lanes;
    call.add_vector("src", src, Role::read);
    call.issue();
}

void apply_binary(Op op, const LaneSpec& lanes, const VectorArg& dst, const VectorArg& src0, const VectorArg& src1,
                  Algorithm algorithm) {
    Core& core = current_core();
    if (counts_halves(core, op, lanes, src0.type)) return apply_to_halves(core, op, lanes, dst, src0, src1);
    Call call(core, op, lanes, src0.type, wider(dst.type, src0.type));
    add_destination(call, dst, algorithm);
    call.add_sources(src0, src1);
    call.issue();
}

void apply_binary(Op op, const LaneSpec& lanes, const VectorArg& dst, const VectorArg& src, const ScalarArg& scalar) {
    Call call(current_core(), op, lanes, src.type, wider(dst.type, src.type));
    elementwise::require_scalar_form(call.core, scalar);
    add_destination(call, dst, Algorithm::intrinsic);
    call.add_sources(src, scalar);
    call.issue();
}

void shift(Op op, const LaneSpec& lanes, const VectorArg& dst, const VectorArg& src, int64_t places, bool rounds) {
    Call call(current_core(), op, lanes, src.type, src.type);
    const bool in_software = call.core.architecture().has_register_api;
    expect_range(call.core, call.api_name(), "scalarValue", places, 0, in_software ? INT64_MAX : bits_of(src.type));
    if (rounds) require_feature(call.core, !in_software && op == Op::shift_right_scalar, "roundEn in this shift");
    call.details.rounds_shift = rounds && (isa::kI16 | isa::kI32).contains(src.type);
    call.add_vector("dst", dst, Role::write);
    call.add_sources(src, ScalarArg{static_cast<uint64_t>(places), nullptr, false});
    call.issue();
}

void multiply_wide(const LaneSpec& lanes, const VectorArg& low, const VectorArg& high, const VectorArg& src0,
                   const VectorArg& src1) {
    Call call(current_core(), Op::mul_wide, lanes, src0.type, src0.type);
    call.add_vector("dst0", low, Role::write);
    call.add_vector("dst1", high, Role::write);
    call.add_sources(src0, src1);
    call.issue();
}

}  // namespace ascrig::api
