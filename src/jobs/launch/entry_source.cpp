#include "jobs/launch/entry_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "ascrig/kernel_entry.h"
#include "driver/graph_types.h"
#include "driver/installation.h"
#include "jobs/launch/tiling_struct.h"
#include "support/error.h"

namespace ascrig::jobs {
namespace {

using driver::contains;
using driver::join;
using driver::Kernel;
using driver::Outline;
using driver::Tokens;
using driver::Words;

// It goes into generated source, so it may be a name with template arguments and nothing more.
void require_name(const char* option, const std::string& text) {
    const Tokens tokens(text);
    size_t at = tokens[0] == "::" ? 1 : 0;
    while (tokens.is_name(at) && tokens[at + 1] == "::") at += 2;
    const size_t last = tokens[at + 1] == "<" ? tokens.partner(at + 1) : at;
    if (!tokens.is_name(at) || last != tokens.size() - 1 || text.find_first_of("\"'#;\\\n") != text.npos ||
        contains(text, "//") || contains(text, "/*")) {
        throw Error(fmt::format("{}: '{}' is not a name, such as add or add<float,8>", option, text));
    }
}

const Kernel& choose_kernel(const Tokens& tokens, const Outline& outline, const std::string& wanted) {
    std::string name = wanted.substr(0, wanted.find_first_of("< "));
    if (name.starts_with("::")) name.erase(0, 2);
    std::vector<const Kernel*> matches;
    Words known;
    for (const Kernel& kernel : outline.kernels) {
        const auto same = [&](const Kernel* other) { return other->qualified_name == kernel.qualified_name; };
        if (kernel.body.empty() || std::ranges::any_of(matches, same)) continue;
        known.push_back(spell_with_parameters(tokens, kernel));
        if (kernel.qualified_name == name) return kernel;
        if (name.empty() || kernel.qualified_name.ends_with("::" + name)) matches.push_back(&kernel);
    }
    if (matches.size() == 1) return *matches[0];
    if (known.empty()) throw Error("the source defines no kernel: it has no __global__ function");
    const std::string problem = matches.empty() ? "the source has no kernel " + name : "choose a kernel with --kernel";
    throw Error(fmt::format("{}; it has: {}", problem, join(known, ", ")));
}

std::string kernel_expression(const Tokens& tokens, const Kernel& kernel, const std::string& wanted) {
    if (const size_t open = wanted.find('<'); open != wanted.npos) return kernel.qualified_name + wanted.substr(open);
    std::string spelling = spell_with_parameters(tokens, kernel);
    if (kernel.template_parameters.empty() || spelling.ends_with("<>")) return spelling;
    throw Error(fmt::format("{} is a template: give its arguments, as in --kernel '{}'", kernel.name, spelling));
}

struct MissingTilingStruct {
    Words others;
};

struct FoundNames {
    Words names;
};

std::string tiling_type(const Tokens& tokens, const Kernel& kernel, const Bindings& bindings, size_t parameter) {
    if (!bindings.tiling.type.empty()) return bindings.tiling.type;
    if (!bindings.tiling.file.empty()) return "char";
    if (std::string registered = driver::registered_tiling(tokens, kernel.body); !registered.empty()) return registered;
    const std::string& declared = kernel.parameters[parameter].type;
    if (contains(declared, "uint8_t") || contains(declared, "void")) {
        throw Error("the source does not say what its tiling struct is: name it, as in --tiling STRUCT:field=value");
    }
    return fmt::format("AscrigSignature::Struct<{}>", parameter);
}

bool skips_system_workspace(const Tokens& tokens) {
    const std::string own_headers = driver::installation().include / "ascendc";
    for (size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at] == "GetUserWorkspace" && !tokens.line_of(at).file.starts_with(own_headers)) return true;
    }
    return false;
}

std::string entry_source(const Tokens& tokens, const Outline& outline, const std::string& wanted,
                         const Bindings& bindings) {
    const Kernel& kernel = choose_kernel(tokens, outline, wanted);
    const std::string expression = kernel_expression(tokens, kernel, wanted);
    Words parameters;
    std::string names;
    for (const driver::KernelParameter& parameter : kernel.parameters) {
        parameters.push_back(parameter.name);
        names += fmt::format("\"{}\", ", parameter.name);
    }
    const std::vector<Role> roles = assign_roles(kernel.name, parameters, bindings);
    const size_t tiling = std::ranges::find(roles, Role::tiling) - roles.begin();

    // The line markers make the compiler blame a wrong name on the option that gave it.
    std::string text = fmt::format("\n# 1 \"--kernel\"\nconstexpr auto ascrig_kernel = &::{};\n", expression);
    text += "using AscrigSignature = decltype(::ascrig::entry::signature_of(ascrig_kernel));\n";
    text += fmt::format("# 1 \"--tiling\"\nusing AscrigTiling = {};\n",
                        bindings.tiling.given ? tiling_type(tokens, kernel, bindings, tiling) : "char");
    text += "const ::ascrig::entry::Field ascrig_fields[] = {\n";
    for (const Assignment& one : bindings.assignments) {
        if (one.field.empty()) continue;
        const size_t parameter = std::ranges::find(parameters, one.parameter) - parameters.begin();
        const bool is_tiling = one.parameter.empty();
        text += fmt::format(
            "# 1 \"{0}\"\n::ascrig::entry::field_at<std::remove_reference_t<decltype((({1}*)0)->{2})>>("
            "__builtin_offsetof({1}, {2})),\n",
            is_tiling ? "--tiling" : "--arg",
            is_tiling ? "AscrigTiling" : fmt::format("AscrigSignature::Struct<{}>", parameter), one.field);
    }
    text += fmt::format(
        "{{}}}};\n# 1 \"--kernel\"\nconst char* const ascrig_names[] = {{{}nullptr}};\n"
        "static_assert(AscrigSignature::kCount == {}, \"ascrig launch cannot name this kernel's parameters\");\n"
        "extern \"C\" [[gnu::visibility(\"default\")]] const ::ascrig::entry::Entry {} = {{\"{}\", "
        "AscrigSignature::kCount, ascrig_names, AscrigSignature::kParameters, AscrigSignature::call<ascrig_kernel>, "
        "::ascrig::entry::value_of<AscrigTiling>(), ascrig_fields, {}}};\n",
        names, parameters.size(), entry::kSymbol, kernel.name,
        skips_system_workspace(tokens) ? "::AscendC::RESERVED_WORKSPACE" : "0");
    return text;
}

// Whatever the kernel does not reach, a main function for one, is dropped along with the symbols that it needs.
void add_entry_flags(driver::BuildRequest& build) {
    const Words flags{"-include",
                      driver::installation().include / "ascrig/kernel_entry.h",
                      "-fPIC",
                      "-fvisibility=hidden",
                      "-ffunction-sections",
                      "-Wno-invalid-offsetof"};
    build.compile.flags.insert(build.compile.flags.begin(), flags.begin(), flags.end());
    driver::append(build.link_flags, {"-shared", "-Wl,--gc-sections,-z,defs"});
}

}  // namespace

std::string build_entry(driver::BuildRequest build, const std::string& kernel, const Bindings& bindings) {
    if (!kernel.empty()) require_name("--kernel", kernel);
    if (!bindings.tiling.type.empty()) {
        require_name("--tiling", bindings.tiling.type);
        build.compile.tiling_struct = bindings.tiling.type;
    }
    add_entry_flags(build);

    bool may_lack_struct = !build.compile.tiling_struct.empty();
    build.epilogue = [&](const Tokens& tokens, const Outline& outline) {
        std::string entry = entry_source(tokens, outline, kernel, bindings);
        if (may_lack_struct && !declares_type(tokens, bindings.tiling.type)) {
            throw MissingTilingStruct{undeclared_host_structs(tokens, build.inputs[0])};
        }
        return entry;
    };
    build.epilogue_key = bindings.shape();
    build.epilogue_key.push_back(kernel);
    try {
        return driver::build(build);
    } catch (const MissingTilingStruct& missing) {
        may_lack_struct = false;
        const std::string header =
            driver::cached_file(declare_tiling_struct(build.inputs[0], bindings, missing.others));
        build.compile.flags.insert(build.compile.flags.begin(), {"-include", header});
        return driver::build(build);
    }
}

Words parameter_names(driver::BuildRequest build, const std::string& kernel) try {
    if (!kernel.empty()) require_name("--kernel", kernel);
    add_entry_flags(build);
    build.epilogue = [&](const Tokens& tokens, const Outline& outline) -> std::string {
        FoundNames found;
        for (const auto& parameter : choose_kernel(tokens, outline, kernel).parameters)
            found.names.push_back(parameter.name);
        throw FoundNames(found);
    };
    build.epilogue_key = {"parameter names"};
    driver::build(build);
    throw Error(build.inputs[0] + " is not an Ascend C source");
} catch (const FoundNames& found) {
    return found.names;
}

Words type_macros(const std::string& parameter, ElementType element) {
    // An operator's input `input_x` may be the kernel's parameter `inputX`.
    std::string plain;
    std::string parted;
    for (const unsigned char letter : parameter) {
        if (std::isupper(letter) != 0 && !plain.empty() && plain.back() != '_') parted += '_';
        plain += static_cast<char>(std::toupper(letter));
        parted += plain.back();
    }
    const std::string_view graph_type = driver::graph_type_name(element);
    Words macros;
    for (const std::string& name : plain == parted ? Words{plain} : Words{plain, parted}) {
        macros.push_back(fmt::format("-DDTYPE_{}={}", name, name_of(element)));
        if (graph_type.empty()) continue;
        macros.push_back(fmt::format("-DORIG_DTYPE_{}={}", name, graph_type));
    }
    return macros;
}

}  // namespace ascrig::jobs
