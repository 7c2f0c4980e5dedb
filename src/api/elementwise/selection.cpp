// Lowers Compare, Select and the compare mask register.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "api/elementwise/call.h"
#include "isa/lanes.h"

namespace ascrig::api {
namespace {

using elementwise::Call;
namespace order = exec::order;

constexpr uint32_t kCompareMaskBytes = 16;
constexpr const char* kCompareMaskName = "the compare mask";

TensorRef compare_mask(Core& core) {
    return core.memory(Memory::results).advanced(machine::result_register::kCompareMask);
}

uint8_t accepted_orders(const Call& call, Comparison comparison) {
    switch (comparison) {
        case Comparison::less: return order::kLess;
        case Comparison::greater: return order::kGreater;
        case Comparison::equal: return order::kEqual;
        case Comparison::less_or_equal: return order::kLess | order::kEqual;
        case Comparison::greater_or_equal: return order::kGreater | order::kEqual;
        case Comparison::not_equal: break;
    }
    // The table of boundary values, which covers only the older chip, has NaN fail this comparison too.
    return order::kLess | order::kGreater | (call.core.architecture().has_register_api ? order::kUnordered : 0);
}

void set_comparison(Call& call, Comparison comparison) {
    require_range(call.core, call.api_name(), "cmpMode", static_cast<int64_t>(comparison), 0,
                  static_cast<int64_t>(Comparison::not_equal));
    const ElementType type = call.details.source_type;
    const bool equality_only = call.core.architecture().has_register_api
                                   ? type == ElementType::float64 && call.instruction.op == Op::compare_scalar
                                   : type == ElementType::int32;
    if (equality_only && comparison != Comparison::equal) {
        call.core.stop(Rule::chip_lacks_type,
                       fmt::format("{} takes {} only with CMPMODE::EQ on the {}", call.api_name(), name_of(type),
                                   call.core.architecture().family));
    }
    call.details.accepted_orders = accepted_orders(call, comparison);
}

void drop_partial_repeat(Call& call) {
    Lanes& lanes = call.instruction.lanes;
    const uint64_t rest = lanes.count % lanes.per_repeat;
    if (rest == 0) return;
    // Of the newer chip's pages, some say that the rest is dropped and some only ask for whole repeats.
    const bool drops = !call.core.architecture().has_register_api;
    if (call.core.is_checked()) {
        call.core.flag(
            Rule::parameter_range, drops ? report::Severity::error : report::Severity::warning,
            fmt::format("{}: count is {}, not a multiple of {} (256 bytes), so the last {} elements {} compared",
                        call.api_name(), lanes.count, lanes.per_repeat, rest, drops ? "are not" : "may not be"),
            fmt::format("round count up to {}", lanes.count - rest + lanes.per_repeat));
    }
    if (drops) lanes.count -= rest;
}

// The bits are packed, whatever strides the call gives for dst.
void add_result_bits(Call& call, const VectorArg* dst) {
    Lanes& lanes = call.instruction.lanes;
    if (dst == nullptr) {
        lanes.count = std::min<uint64_t>(lanes.count, lanes.per_repeat);
        call.instruction
            .add(kCompareMaskName, compare_mask(call.core), ElementType::uint8, Role::write, kCompareMaskBytes)
            .footprint.lane_bits = 1;
        return;
    }
    require_memory(call.core, call.api_name(), "dst", *dst->tensor, Memory::ub);
    const LaneSpec& spec = call.spec();
    const bool counted = spec.form == LaneSpec::Form::count;
    const bool by_repeats = !counted && !call.core.registers.mask.counts;
    if (counted && spec.sets_mask) drop_partial_repeat(call);
    if (by_repeats && !call.core.architecture().has_register_api) {
        // The older chip's comparisons into memory ignore the mask.
        lanes.count = uint64_t{lanes.per_repeat} * spec.repeats;
        lanes.masked = false;
    }
    const uint64_t bits = by_repeats ? isa::repeat_count(lanes) * lanes.per_repeat : lanes.count;
    call.instruction.add("dst", *dst->tensor, dst->type, Role::write, (bits + 7) / 8).footprint.lane_bits = 1;
}

void move_compare_mask(Op op, const char* name, const VectorArg& arg) {
    Core& core = current_core();
    require_memory(core, isa::describe(op).api_name, name, *arg.tensor, Memory::ub);
    Instruction instruction(op, Pipe::v);
    const bool sets = op == Op::set_compare_mask;
    if (sets) instruction.add(kCompareMaskName, compare_mask(core), arg.type, Role::write, kCompareMaskBytes);
    instruction.add(name, *arg.tensor, arg.type, sets ? Role::read : Role::write, kCompareMaskBytes).alignment =
        kCompareMaskBytes;
    if (!sets) instruction.add(kCompareMaskName, compare_mask(core), arg.type, Role::read, kCompareMaskBytes);
    instruction.lanes = {kCompareMaskBytes, kRepeatBytes, false, {}};
    core.issue(instruction);
}

// The register holds an offset in UB, or at least the low 32 bits of what GetPhyAddr gave.
TensorRef tensor_named_by_compare_mask(Core& core) {
    core.finish(Pipe::v);
    uint32_t address = 0;
    std::memcpy(&address, compare_mask(core).address, sizeof address);
    const TensorRef ub = core.memory(Memory::ub);
    const uint32_t offset = address - static_cast<uint32_t>(reinterpret_cast<uintptr_t>(ub.address));
    return ub.advanced(offset < ub.bytes ? offset : address);
}

void add_selector(Call& call, const TensorRef& tensor, bool advances) {
    Instruction& instruction = call.instruction;
    const Lanes& lanes = instruction.lanes;
    const bool in_register = tensor.memory == Memory::results;
    if (!in_register) require_memory(call.core, call.api_name(), "selMask", tensor, Memory::ub);
    Footprint& footprint = instruction
                               .add(in_register ? kCompareMaskName : "selMask", tensor, ElementType::uint8,
                                    Role::control, (lanes.count + 7) / 8)
                               .footprint;
    footprint.lane_bits = 1;
    if (lanes.masked || (!advances && lanes.count > lanes.per_repeat)) {
        footprint.layout = Layout::lanes;
        footprint.block_stride = kBlockBytes;
        footprint.repeat_stride = advances ? lanes.per_repeat / 8 : 0;
    }
}

void add_selected(Call& call, const VectorArg& dst, SelectMode mode) {
    require_range(call.core, call.api_name(), "selMode", static_cast<int64_t>(mode), 0,
                  static_cast<int64_t>(SelectMode::two_tensors));
    if (dst.type != call.details.source_type) {
        elementwise::stop_for_destination_type(call.core, call.api_name(), dst.type, call.details.source_type);
    }
    call.add_vector("dst", dst, Role::write);
}

}  // namespace

void compare(const LaneSpec& lanes, const VectorArg* dst, const VectorArg& src0, const VectorArg& src1,
             Comparison comparison) {
    Call call(current_core(), dst == nullptr ? Op::compare_to_register : Op::compare, lanes, src0.type, src0.type);
    set_comparison(call, comparison);
    add_result_bits(call, dst);
    call.add_sources(src0, src1);
    call.issue();
}

void compare(const LaneSpec& lanes, const VectorArg& dst, const VectorArg& src, const ScalarArg& scalar,
             Comparison comparison) {
    Call call(current_core(), Op::compare_scalar, lanes, src.type, src.type);
    elementwise::require_scalar_form(call.core, scalar);
    set_comparison(call, comparison);
    add_result_bits(call, &dst);
    call.add_sources(src, scalar);
    call.issue();
}

void get_compare_mask(const VectorArg& dst) { move_compare_mask(Op::get_compare_mask, "dst", dst); }

void set_compare_mask(const VectorArg& src) { move_compare_mask(Op::set_compare_mask, "src", src); }

void select_tensors(const LaneSpec& lanes, const VectorArg& dst, const VectorArg* selector, const VectorArg& src0,
                    const VectorArg& src1, SelectMode mode) {
    Call call(current_core(), Op::select, lanes, src0.type, src0.type);
    if (mode == SelectMode::tensor_and_scalar) {
        call.core.flag(Rule::parameter_range,
                       "Select: selMode is VSEL_TENSOR_SCALAR_MODE, but both sources are tensors",
                       "use VSEL_TENSOR_TENSOR_MODE, or name the scalar with a BinaryConfig template argument");
    }
    const bool advances = mode != SelectMode::same_bits_each_repeat;
    add_selected(call, dst, mode);
    call.add_sources(src0, src1);
    if (selector != nullptr) {
        add_selector(call, *selector->tensor, advances);
    } else {
        add_selector(call, advances ? tensor_named_by_compare_mask(call.core) : compare_mask(call.core), advances);
    }
    call.issue();
}

void select_scalar(const LaneSpec& lanes, const VectorArg& dst, const VectorArg& selector, const VectorArg& src,
                   const ScalarArg* scalar, SelectMode mode) {
    Call call(current_core(), Op::select, lanes, src.type, src.type);
    if (mode != SelectMode::tensor_and_scalar && call.core.is_checked()) {
        call.core.flag(Rule::parameter_range, report::Severity::warning,
                       "Select: one source is a scalar, but selMode is not VSEL_TENSOR_SCALAR_MODE",
                       "pass SELMODE::VSEL_TENSOR_SCALAR_MODE, as which this call is run");
    }
    add_selected(call, dst, mode);
    if (scalar != nullptr) {
        elementwise::require_scalar_form(call.core, *scalar);
        call.add_sources(src, *scalar);
    } else {
        const TensorRef mask = compare_mask(call.core);
        call.add_sources(src, ScalarArg{0, &mask, false});
    }
    add_selector(call, *selector.tensor, true);
    call.issue();
}

}  // namespace ascrig::api
