#include "check/tensor_rules.h"

#include <fmt/core.h>

#include "isa/footprints.h"
#include "isa/register_operations.h"
#include "machine/sites.h"

namespace ascrig::check {

using machine::Draft;
using report::Rule;
using report::Severity;

void TensorRules::flag_lease(const Instruction& instruction, const Operand& operand, const machine::Lease& lease) {
    const bool is_free = lease.freed_at != nullptr;
    const Severity severity = is_free ? Severity::error : Severity::warning;
    if (core_.drafts().repeat(Rule::use_after_free, severity, instruction.site)) return;
    Draft draft(Rule::use_after_free,
                fmt::format("{} {} {} after its FreeTensor", api_name_of(instruction),
                            operand.writes() ? "writes" : "reads", operand.name),
                is_free ? "call FreeTensor after the tensor's last use: it lets the buffer be filled again"
                        : "the buffer has been allocated again since: use the tensor that AllocTensor or DeQue gave",
                {{instruction.site, operand.writes() ? "write" : "read"},
                 {machine::site_of_return_address(lease.freed_at), "freed"}});
    draft.severity = severity;
    core_.add(std::move(draft));
}

void TensorRules::flag_alignment(const Instruction& instruction, const Access& access) {
    if (core_.drafts().repeat(Rule::misaligned, Severity::error, instruction.site)) return;
    const Operand& operand = *access.operand;
    const Address base = address_of(operand.footprint.base);
    core_.add({Rule::misaligned,
               fmt::format("{}: {} starts at {}, which is not a multiple of {} bytes", api_name_of(instruction),
                           operand.name, placements_.describe(access, base), operand.alignment),
               fmt::format("round offsets and buffer sizes up to {} bytes", operand.alignment),
               {{instruction.site, noun_of(access.kind)}, placements_.place_of(access, base)}});
}

void TensorRules::check_offsets(const Instruction& instruction, const Operand& operand) {
    if (instruction.op != Op::gather && instruction.op != Op::gather_blocks && instruction.op != Op::scatter) return;
    const std::span offsets(operand.footprint.offsets, operand.footprint.offset_count);
    const uint64_t unit = operand.footprint.run;
    const auto stray = std::ranges::find_if(offsets, [&](uint32_t offset) { return (offset & (unit - 1)) != 0; });
    if (stray == offsets.end() || core_.drafts().repeat(Rule::misaligned, Severity::error, instruction.site)) return;
    core_.add({Rule::misaligned,
               fmt::format("{}: offset {} into {} is not a multiple of {} bytes", api_name_of(instruction), *stray,
                           operand.name, unit),
               "the offsets count bytes, not elements",
               {{instruction.site, operand.writes() ? "write" : "read"}}});
}

// Leaving the buffer is an error. Inside it, or inside a GM allocation, the device does not care for a tensor's size.
void TensorRules::flag_overrun(const Instruction& instruction, const Access& access) {
    const Operand& operand = *access.operand;
    const TensorRef& tensor = operand.tensor;
    const Address origin = address_of(tensor.origin);
    const Address end = address_of(tensor.address) + tensor.bytes;
    if (tensor.memory == Memory::gm && !tensor.is_sized()) return;
    const auto block_end = [](Address address) { return (address + kBlockBytes - 1) / kBlockBytes * kBlockBytes; };
    const Placements::Placement* buffer = tensor.memory == Memory::gm ? nullptr : placements_.find(tensor, origin);
    const bool leaves_buffer =
        tensor.memory != Memory::gm &&
        (access.hull.begin < origin ||
         access.hull.end > block_end(std::max(end, buffer != nullptr ? buffer->range.end : end)));
    const bool is_copy_padding =
        isa::describe(instruction.op).family == isa::Family::copy && &operand >= instruction.operands + 2;
    if (is_copy_padding && !leaves_buffer) return;
    // The cube moves whole fractals, and the vendor's examples let the last ones spill into memory that nothing uses.
    // They do the same with whole registers.
    const bool is_register = isa::is_register_access(instruction.op);
    const bool spills =
        leaves_buffer && (tensor.memory != Memory::ub || is_register) && tensor.buffer == 0 &&
        access.hull.begin >= origin &&
        !placements_.any_overlaps({std::max(end, buffer != nullptr ? buffer->range.end : end), access.hull.end});
    const Severity severity = leaves_buffer && !spills ? Severity::error : Severity::warning;
    if (core_.drafts().repeat(Rule::tensor_overrun, severity, instruction.site)) return;

    const std::string where = access.hull.begin < origin
                                  ? fmt::format("{} bytes before the start", origin - access.hull.begin)
                                  : fmt::format("{} bytes past the end", access.hull.end - end);
    Draft draft(Rule::tensor_overrun,
                fmt::format("{} {} {} of {}, a tensor of {} bytes", api_name_of(instruction), verb_of(access.kind),
                            where, operand.name, end - origin),
                tensor.memory == Memory::gm ? "it stays in the allocation: check the size given to SetGlobalBuffer"
                : spills && is_register
                    ? "no other tensor lies there yet: store the last elements under a mask from UpdateMask"
                : spills        ? "no other tensor lies there yet: round this one's size up to whole fractals"
                : leaves_buffer ? "the bytes there belong to another buffer, or to none"
                                : "it stays in the buffer that the tensor was cut from",
                {{instruction.site, noun_of(access.kind)}, placements_.place_of(access, origin)});
    draft.severity = severity;
    core_.add(std::move(draft));
}

void TensorRules::check_empty(const Instruction& instruction, const Operand& operand) {
    if (operand.tensor.memory != Memory::gm || instruction.pipe == Pipe::s) return;
    const machine::Allocation* allocation = core_.allocation_of(operand.tensor);
    if (allocation == nullptr || allocation->bytes == 0) return;
    const int64_t offset = address_of(operand.footprint.base) - address_of(allocation->base);
    if (offset >= 0 && offset < static_cast<int64_t>(allocation->bytes)) return;
    if (core_.drafts().repeat(Rule::out_of_bounds, Severity::error, instruction.site)) return;
    core_.add({Rule::out_of_bounds,
               fmt::format("{} moves no bytes, but at offset {}, outside {}", api_name_of(instruction), offset,
                           allocation->description()),
               "the device can fault on the address alone: skip the copy when there is nothing to move",
               {{instruction.site, operand.writes() ? "write" : "read"},
                {allocation->label.empty() ? allocation->site : 0, "allocated"}}});
}

}  // namespace ascrig::check
