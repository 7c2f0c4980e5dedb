// The kernel: its operands, its entry, and the order of its nests.
#include <fmt/core.h>

#include <algorithm>

#include "fuse/emit.h"

namespace ascrig::fuse {
namespace {

std::string entry_text(const Compiled& compiled, const OperatorName& name, size_t launch) {
    const Program& program = compiled.program;
    Names parameters;
    std::string binding;
    for (size_t index = 0; index < program.tensors.size(); ++index) {
        const Tensor& tensor = program.tensors[index];
        const size_t place = index - program.parameter_count();
        const bool is_parameter = index < program.parameter_count();
        if (is_parameter) parameters.push_back(fmt::format("GM_ADDR {}_gm", tensor.name));
        binding +=
            fmt::format("    gm.{}_ = fusion::global_at<{}>({});\n", tensor.name, kernel_type(tensor.type),
                        is_parameter ? tensor.name + "_gm" : fmt::format("gm.workspace + data.offsets[{}]", place));
    }
    std::string calls;
    bool syncs = false;
    for (size_t nest = 0; nest < compiled.nests.size(); ++nest) {
        if (compiled.launch_of(nest) != launch) continue;
        if (!calls.empty() && program.nests[nest].level != program.nests[nest - 1].level) {
            calls += "    AscendC::SyncAll();\n";
            syncs = true;
        }
        std::vector<size_t> emitted;
        for (size_t number = 0; number < compiled.nests[nest].schedules.size(); ++number) {
            if (compiled.is_emitted(nest, number)) emitted.push_back(number);
        }
        for (const size_t number : emitted) {
            syncs |= compiled.nests[nest].schedules[number].folding == Folding::across_cores;
            calls +=
                fmt::format("    {}run_nest{}_schedule{}(gm, data.plans[{}], pipe, ub);\n",
                            emitted.size() == 1 ? "" : fmt::format("if (data.plans[{}].schedule == {}) ", nest, number),
                            nest, number, nest);
        }
    }
    const bool has_workspace =
        exchange_offset(compiled, compiled.nests.size()) != 0 || program.tensors.size() > program.parameter_count();
    return fmt::format(R"(
extern "C" __global__ __aicore__ void {0}{1}({2}, {8}GM_ADDR workspace, GM_ADDR tiling) {{
    using namespace {0}_kernel;
    REGISTER_TILING_DEFAULT({3}Tiling);
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_{4});
    GET_TILING_DATA_WITH_STRUCT({3}Tiling, data, tiling);
    Operands gm{{data}};
{5}{6}
    AscendC::TPipe pipe;
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, kUbBytes);
    const fusion::Arena ub(buffer, kUbBytes);
{7}}}
)",
                       name.snake, compiled.settings.fuses ? "" : fmt::format("_{}", launch), join(parameters),
                       name.camel, syncs ? "MIX_AIV_1_0" : "AIV_ONLY",
                       has_workspace ? "    gm.workspace = AscendC::GetUserWorkspace(workspace);\n" : "", binding,
                       calls, has_workspace ? "" : "[[maybe_unused]] ");
}

std::string kernel_text(const Compiled& compiled, const OperatorName& name, const Names& statements) {
    std::string text = fmt::format("// For the {}:\n//\n", compiled.target.chip->soc_name);
    for (const std::string& statement : statements) text += "//     " + statement + "\n";
    std::string functions;
    for (size_t nest = 0; nest < compiled.nests.size(); ++nest) {
        for (size_t number = 0; number < compiled.nests[nest].schedules.size(); ++number) {
            if (!compiled.is_emitted(nest, number)) continue;
            functions += nest_text(compiled, nest, number);
        }
    }
    text += fmt::format("#include \"{}_tiling.h\"\n", name.snake);
    const auto mentions = [&](const char* word) { return functions.find(word) != std::string::npos; };
    if (mentions("gather_")) text += "#include \"fusion/gathers.h\"\n";
    text += "#include \"fusion/moves.h\"\n";
    if (mentions("Reduction<")) text += "#include \"fusion/reductions.h\"\n";
    if (mentions("Elements ")) text += "#include \"fusion/scalars.h\"\n";
    text += fmt::format(
        "\nnamespace {}_kernel {{\n\nusing namespace AscendC;\nusing namespace fusion;\n\n"
        "constexpr uint32_t kUbBytes = {} * 1024;\n\nstruct Operands {{\n    const {}Tiling& tiling;\n"
        "    GM_ADDR workspace = nullptr;\n",
        name.snake, compiled.target.ub_bytes() / 1024, name.camel);
    for (const Tensor& tensor : compiled.program.tensors) {
        text += fmt::format("    GlobalTensor<{}> {}_{{}};  // {}\n", kernel_type(tensor.type), tensor.name,
                            describe(tensor.type, tensor.shape, compiled.program.graph.symbols));
    }
    text += fmt::format("}};\n\n{}}}  // namespace {}_kernel\n", functions, name.snake);
    for (size_t launch = 0; launch < std::max<size_t>(compiled.launch_count(), 1); ++launch)
        text += entry_text(compiled, name, launch);
    return text;
}

}  // namespace

Files emit_kernel(const Compiled& compiled, const OperatorName& name, const Names& statements) {
    return {{fmt::format("op_kernel/{}.cpp", name.snake), kernel_text(compiled, name, statements)},
            {fmt::format("op_kernel/{}_tiling.h", name.snake), tiling_text(compiled, name)},
            {fmt::format("op_host/{}_plan.h", name.snake), plan_text(compiled, name)}};
}

}  // namespace ascrig::fuse
