#include "ascrig/api/maths.h"

#include <cmath>
#include <vector>

#include "api/library/call.h"
#include "exec/library/floats.h"

namespace ascrig::api {
namespace {

void compute_tanh(const Instruction& instruction) {
    const Operand& dst = instruction.operands[0];
    const Operand& src = instruction.operands[1];
    std::vector<float> values(instruction.lanes.count);
    exec::load_floats(values.data(), src.footprint.base, src.type, values.size());
    for (float& value : values) value = std::tanh(value);
    exec::store_floats(dst.footprint.base, dst.type, values.data(), values.size());
}

const Op kTanh =
    isa::define_library_function("Tanh", isa::Flow::lanes, isa::kF16 | isa::kF32, isa::kF16 | isa::kF32, compute_tanh);

}  // namespace

void tanh(const TensorRef& dst, const TensorRef& src, ElementType type, uint32_t count, const TensorRef* scratch) {
    LibraryCall call(kTanh, type);
    call.set_lane_count(count);
    call.add_lanes("dstTensor", dst, type, Role::write);
    call.add_lanes("srcTensor", src, type, Role::read);
    call.expect_disjoint(0, 1, true);
    if (!call.core.architecture().has_register_api) call.add_scratch(scratch, {kRepeatBytes, count * sizeof(float)});
    call.issue();
}

}  // namespace ascrig::api
