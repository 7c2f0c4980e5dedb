// Builds one element-wise instruction, and holds it to the rules that the whole family shares.
#pragma once

#include "api/contracts.h"
#include "api/elementwise/overlap.h"
#include "api/lanes.h"
#include "ascrig/api/elementwise.h"
#include "exec/elementwise/details.h"

namespace ascrig::api::elementwise {

using exec::Feed;

// Operands are added in the order that exec/elementwise/details.h gives.
class Call {
public:
    [[gnu::always_inline]] Call(Core& on_core, Op op, const LaneSpec& spec, ElementType source_type,
                                ElementType widest_type)
        : core(on_core),
          instruction(op, Pipe::v),
          details(instruction.set_details(exec::ElementwiseDetails{})),
          spec_(&spec) {
        details.source_type = source_type;
        require_type(core, op, source_type);
        if (spec.form != LaneSpec::Form::count || !spec.sets_mask) check_form();
        set_lanes(core, instruction, *spec_, bits_of(widest_type));
    }

    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    const char* api_name() const { return isa::describe(instruction.op).api_name; }
    const LaneSpec& spec() const { return *spec_; }

    [[gnu::always_inline]] void add_vector(const char* name, const VectorArg& arg, Role role) {
        add_lane_operand(core, instruction, name, *spec_, arg, role);
    }

    [[gnu::always_inline]] void add_sources(const VectorArg& src0, const VectorArg& src1) {
        details.feeds[0] = details.feeds[1] = Feed::lanes;
        add_vector("src0", src0, Role::read);
        add_vector("src1", src1, Role::read);
    }

    [[gnu::always_inline]] void add_sources(const VectorArg& src, const ScalarArg& scalar) {
        if (scalar.first) add_scalar(0, scalar);
        details.feeds[scalar.first ? 1 : 0] = Feed::lanes;
        add_vector(scalar.first ? "src1" : scalar.element != nullptr ? "src0" : "src", src, Role::read);
        if (!scalar.first) add_scalar(1, scalar);
    }

    [[gnu::always_inline]] void issue() {
        if (core.is_checked()) check_overlap(core, instruction, details);
        core.issue(instruction);
    }

    Core& core;
    Instruction instruction;
    exec::ElementwiseDetails& details;

private:
    void check_form();
    void add_element(unsigned index, const TensorRef& tensor);

    void add_scalar(unsigned index, const ScalarArg& scalar) {
        instruction.scalar = scalar.bits;
        details.feeds[index] = scalar.element == nullptr ? Feed::immediate : Feed::element;
        if (scalar.element != nullptr) add_element(index, *scalar.element);
    }

    // Copying what the caller has just stored field by field stalls the CPU, so only a spec that must change is copied.
    const LaneSpec* spec_;
    LaneSpec adjusted_spec_;
};

// The forms with the scalar first or in a tensor came with the register API.
inline void require_scalar_form(Core& core, const ScalarArg& scalar) {
    if (!scalar.first && scalar.element == nullptr) return;
    require_feature(core, core.architecture().has_register_api,
                    scalar.first ? "a scalar as the first source of a vector API"
                                 : "a tensor's element as the scalar of a vector API");
}

[[noreturn]] void stop_for_destination_type(Core& core, const char* api_name, ElementType dst, ElementType src);

}  // namespace ascrig::api::elementwise
