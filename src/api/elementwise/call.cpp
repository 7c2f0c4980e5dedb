#include "api/elementwise/call.h"

#include <fmt/core.h>

namespace ascrig::api::elementwise {
namespace {

constexpr isa::TypeSet kCountFormOnly = isa::kInt8s | isa::kInt64s | isa::kF64 | isa::kC32 | isa::kC64;

}  // namespace

void Call::check_form() {
    const LaneSpec& given = *spec_;
    if (given.form == LaneSpec::Form::count) {
        // Where the count forms are built on the register API, they ignore isSetMask.
        adjusted_spec_ = LaneSpec::first(given.count, core.architecture().has_register_api);
        spec_ = &adjusted_spec_;
        return;
    }
    if (kCountFormOnly.contains(details.source_type)) {
        core.stop(
            Rule::chip_lacks_type,
            fmt::format("{} does not take {} with a mask and repeatTime", api_name(), name_of(details.source_type)),
            "use the form that takes a count");
    }
    if (given.repeats >= 0 && given.repeats <= UINT8_MAX) return;
    if (!core.registers.mask.counts) expect_range(core, api_name(), "repeatTime", given.repeats, 0, UINT8_MAX);
    adjusted_spec_ = given;
    adjusted_spec_.repeats &= UINT8_MAX;
    spec_ = &adjusted_spec_;
}

void Call::add_element(unsigned index, const TensorRef& tensor) {
    const char* const name = index == 0 ? "src0" : "src1";
    if (tensor.memory != Memory::results) require_memory(core, api_name(), name, tensor, Memory::ub);
    const unsigned bits = bits_of(details.source_type);
    Operand& operand = instruction.add(name, tensor, details.source_type, Role::read, bits / 8);
    operand.footprint.lane_bits = bits;
    operand.alignment = 1;
}

void stop_for_destination_type(Core& core, const char* api_name, ElementType dst, ElementType src) {
    core.stop(Rule::chip_lacks_type,
              fmt::format("{} cannot write {} from sources of {}", api_name, name_of(dst), name_of(src)),
              "convert with Cast");
}

}  // namespace ascrig::api::elementwise
