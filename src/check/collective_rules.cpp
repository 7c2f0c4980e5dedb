#include "check/collective_rules.h"

#include <fmt/core.h>

#include "check/allocation_log.h"

namespace ascrig::check {
namespace {

using machine::Draft;
using report::Rule;

bool is_float(ElementType type) { return (isa::kF16 | isa::kBF16 | isa::kF32).contains(type); }

// A warning, since a copy may move any bits under any type.
void check_type(machine::ObservedCore& core, const Instruction& instruction, const std::vector<Accessor>& writers) {
    const ElementType type = instruction.operands[0].type;
    const auto is_of_other_float = [&](const Accessor& writer) { return writer.type != type && is_float(writer.type); };
    if (!std::ranges::all_of(writers, is_of_other_float)) return;
    Draft draft(Rule::hccl_misuse,
                fmt::format("{} adds up {}, and {} has written its sendBuf as {}", api_name_of(instruction),
                            name_of(type), writers[0].api_name, name_of(writers[0].type)),
                "give the prepare the dataType of its buffer",
                {{instruction.site, "read"}, {writers[0].site, "write"}});
    draft.severity = report::Severity::warning;
    core.add(std::move(draft));
}

}  // namespace

void check_collective_read(machine::ObservedCore& core, const PipeOrder& order, const Instruction& instruction,
                           const Access& access) {
    const bool reduces = instruction.op == Op::all_reduce || instruction.op == Op::reduce_scatter;
    if (!reduces && instruction.op != Op::hccl_wait) return;
    std::vector<Accessor> writers =
        access.allocation->find_writes_between(order.core(), {}, order.known(Pipe::s).others, access.hull);
    std::erase_if(writers, [&](const Accessor& writer) { return writer.core.launch != order.core().launch; });
    if (writers.empty()) return;
    if (reduces) return check_type(core, instruction, writers);
    core.add({Rule::hccl_misuse,
              "Wait comes after the poster's Finalize, which clears the count that it waits for: the device hangs",
              "let every core's last Wait come before Finalize",
              {{instruction.site, "waits"}, {writers[0].site, "finalised"}}});
}

}  // namespace ascrig::check
