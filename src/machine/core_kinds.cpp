// What a core does with work that is for the other kind of core. The device's compiler drops it, which lets the cores
// of a mixed kernel run through the same code. In a kernel of one kind it would then be done by nobody.
#include <fmt/core.h>

#include "isa/operations.h"
#include "machine/core.h"

namespace ascrig::machine {
namespace {

// Calls `what` only if there is something to report.
template <class Describe>
void report_unless_mixed(Core& core, const Describe& what, bool stops) {
    const BlockShape shape = shape_of(core.kernel().kind);
    if (shape.cube_cores != 0 && shape.vector_cores != 0) return;
    const bool on_cube = core.identity().kind == CoreKind::cube;
    std::string message =
        fmt::format("{} needs a {} core, and this kernel has none", what(), on_cube ? "vector" : "cube");
    std::string hint = fmt::format(
        "declare the kernel {}, or __mix__(1, 2) for both kinds of core; KERNEL_TASK_TYPE_DEFAULT does the same",
        on_cube ? "__vector__" : "__cube__");
    if (stops) core.stop(report::Rule::chip_lacks_api, std::move(message), std::move(hint));
    core.flag(report::Rule::chip_lacks_api, report::Severity::warning, std::move(message), std::move(hint));
}

}  // namespace

void Core::skip_instruction(const Instruction& instruction) {
    report_unless_mixed(
        *this, [&] { return isa::describe(instruction.op).api_name; }, true);
}

void Core::skip_event(Pipe from, Pipe to) {
    report_unless_mixed(
        *this, [&] { return fmt::format("the event {}_{}", name_of(from), name_of(to)); }, false);
}

}  // namespace ascrig::machine
