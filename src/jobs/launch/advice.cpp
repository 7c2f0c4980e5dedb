#include "jobs/launch/advice.h"

#include <fmt/core.h>

#include <algorithm>

#include "jobs/launch/bindings.h"
#include "jobs/launch/tiling_struct.h"
#include "tensor/tensor_type.h"

namespace ascrig::jobs {
namespace {

using driver::contains;
using driver::Kernel;
using driver::KernelParameter;
using driver::shell_quote;

bool is_tensor(const KernelParameter& parameter) {
    return contains(parameter.type, "*") && !names_tiling(parameter.name) && !names_workspace(parameter.name);
}

// Untyped pointers are given as uint8_t*, so that type says nothing.
std::string_view element_of(const KernelParameter& parameter) {
    for (const std::string_view word : driver::split_at(parameter.type, " *")) {
        const auto type = tensor::find_element_type(word);
        if (type && *type != ElementType::uint8) return tensor::short_name(*type);
    }
    return "f32";
}

// A signature does not say which way data flows: go by the names, or else take the last tensor for the output.
bool looks_like_output(const Kernel& kernel, const KernelParameter& parameter) {
    const auto named_so = [](const KernelParameter& one) {
        return is_tensor(one) && (one.name.starts_with("out") || one.name.starts_with("dst"));
    };
    if (std::ranges::any_of(kernel.parameters, named_so)) return named_so(parameter);
    return std::none_of(&parameter + 1, kernel.parameters.data() + kernel.parameters.size(), is_tensor);
}

std::string tiling_pattern(const std::string& file, const driver::Tokens& tokens, const Kernel& kernel,
                           const KernelParameter& parameter) {
    const bool by_value = !contains(parameter.type, "*");
    const std::string declared = parameter.type.substr(parameter.type.starts_with("const ") ? 6 : 0);
    const std::string type = by_value ? declared : driver::registered_tiling(tokens, kernel.body);
    const std::vector<TilingStruct> structs = host_tiling_structs(file);
    if (!type.empty() || structs.size() != 1) return (type.empty() ? "STRUCT" : type) + ":FIELD=VALUE,...";
    Words fields;
    for (const TilingStruct::Member& member : structs[0].members) {
        fields.push_back(member.name + (member.extent.empty() ? "=VALUE" : "=[VALUES]"));
    }
    return structs[0].name + ":" + driver::join(fields, ",");
}

std::string binding_for(const std::string& file, const driver::Tokens& tokens, const Kernel& kernel,
                        const KernelParameter& parameter) {
    const std::string& name = parameter.name;
    if (name.empty()) return "";
    if (names_workspace(name)) return " --workspace BYTES";
    if (names_tiling(name)) return " --tiling " + shell_quote(tiling_pattern(file, tokens, kernel, parameter));
    if (!is_tensor(parameter)) return fmt::format(" --arg {}=VALUE", name);
    if (!looks_like_output(kernel, parameter)) return fmt::format(" --in {0}={0}.npy", name);
    return fmt::format(" --out '{0}={0}.npy:{1}[SHAPE]'", name, element_of(parameter));
}

}  // namespace

std::string launch_commands(const std::string& file, const driver::Tokens& tokens, const driver::Outline& outline,
                            const BuildOptions& build, const runtime::Options& options) {
    std::string commands;
    for (const Kernel& kernel : outline.kernels) {
        if (kernel.body.empty()) continue;
        commands += fmt::format("\n  ascrig launch {} --kernel {} --blocks 8", shell_quote(file),
                                shell_quote(spell_with_parameters(tokens, kernel)));
        for (const KernelParameter& parameter : kernel.parameters)
            commands += binding_for(file, tokens, kernel, parameter);
        if (!options.chip.empty()) commands += " --chip " + shell_quote(options.chip);
        if (!build.npu_arch.empty()) commands += " --npu-arch " + shell_quote(build.npu_arch);
        for (const std::string& flag : build.compiler_flags) {
            if (flag.starts_with("-D") || flag.starts_with("-I")) commands += " " + shell_quote(flag);
        }
    }
    return commands;
}

}  // namespace ascrig::jobs
