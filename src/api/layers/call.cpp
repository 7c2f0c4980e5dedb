#include "api/layers/call.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/footprints.h"

namespace ascrig::api::layers {

uint64_t product_of(std::initializer_list<uint64_t> factors) {
    constexpr uint64_t kTooMany = uint64_t{1} << 31;
    uint64_t product = 1;
    for (const uint64_t factor : factors) product = std::min(product * std::min(factor, kTooMany), kTooMany);
    return product;
}

LayerCall::LayerCall(Op op, ElementType type) : LibraryCall(op, type) { instruction.scalar = exec::layers::kOnValues; }

Operand& LayerCall::add_matrix(const char* name, TypedTensor tensor, Role role, Size size, uint64_t stride) {
    if (tensor.ref == nullptr) return add(name, instruction.operands[0].tensor, ElementType::uint8, role, 0);
    Operand& operand = add(name, *tensor.ref, tensor.type, role, size.rows == 0 ? 0 : size.columns);
    isa::add_axes(operand.footprint, {{size.rows, static_cast<int64_t>(stride * bits_of(tensor.type) / 8)}});
    return operand;
}

void LayerCall::require_type_of(const char* name, TypedTensor tensor, isa::TypeSet supported) {
    if (tensor.ref == nullptr || supported.contains(tensor.type)) return;
    core.stop(Rule::chip_lacks_type,
              fmt::format("{}: {} cannot be {} in this call on the {}", api_name(), name, name_of(tensor.type),
                          core.architecture().family),
              "it takes " + supported.names());
}

void LayerCall::expect_multiple(const char* name, uint64_t value, uint64_t unit) {
    if (value % unit == 0) return;
    core.flag(Rule::parameter_range,
              fmt::format("{}: {} is {}, and must be a multiple of {}", api_name(), name, value, unit));
}

void LayerCall::expect_whole_blocks(const char* name, uint64_t count, ElementType type) {
    if (count % elements_in_block(type) == 0) return;
    core.flag(Rule::misaligned,
              fmt::format("{}: {} is {}, and rows of {} must be whole 32-byte blocks", api_name(), name, count,
                          name_of(type)),
              "pad the rows, as DataCopyPad does");
}

void LayerCall::expect_apart(unsigned first, unsigned second) {
    const Operand& one = instruction.operands[first];
    const Operand& other = instruction.operands[second];
    if (one.footprint.run == 0 || other.footprint.run == 0) return;
    if (one.footprint.base != other.footprint.base) return expect_disjoint(first, second);
    if (!core.is_checked()) return;
    core.flag(Rule::operand_overlap, report::Severity::warning,
              fmt::format("{}: {} is also {}, which the documents do not allow", api_name(), one.name, other.name),
              fmt::format("give {} a buffer of its own", one.name));
}

}  // namespace ascrig::api::layers
