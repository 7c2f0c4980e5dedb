#include "jobs/project/kernel_build.h"

#include <fmt/format.h>

#include <algorithm>

#include "ascrig/operator_entry.h"
#include "driver/build_error.h"
#include "driver/cache.h"
#include "driver/installation.h"
#include "jobs/job.h"
#include "project/graph_types.h"
#include "support/files.h"

namespace ascrig::jobs {
namespace {

namespace fs = std::filesystem;
using driver::append;
using driver::CompileError;
using driver::Kernel;
using driver::Outline;
using driver::TokenRange;
using driver::Tokens;
using project::KernelOrder;

const Kernel& choose_kernel(const Tokens& tokens, const Outline& outline, const KernelOrder& order) {
    Words others;
    for (const Kernel& kernel : outline.kernels) {
        if (kernel.body.empty()) continue;
        if (kernel.name != order.kernel_name) {
            others.push_back(kernel.name);
        } else if (kernel.parameters.size() == order.parameters.size()) {
            return kernel;
        } else {
            throw CompileError(tokens.line_of(kernel.body.begin),
                               fmt::format("the kernel has {} parameters, and the definition of {} calls for {}: {}",
                                           kernel.parameters.size(), order.type, order.parameters.size(),
                                           fmt::join(order.parameters, ", ")));
        }
    }
    throw CompileError({order.source.file, 1, {}},
                       fmt::format("the kernel of {} must be called {}, and this source defines {}", order.type,
                                   order.kernel_name, others.empty() ? "none" : driver::join(others, ", ")));
}

size_t declared_arguments(const Tokens& tokens) {
    for (size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at] != "kAscrigDeclared" || tokens[at + 2] != "{") continue;
        return std::ranges::count_if(tokens.split({at + 3, tokens.partner(at + 2)}),
                                     [](TokenRange one) { return !one.empty(); });
    }
    return 0;
}

std::string template_argument(const Tokens& tokens, TokenRange parameter, size_t index) {
    const std::string value = fmt::format("::ascrig::key::argument(kAscrigDeclared, kAscrigKey, {})", index);
    if (driver::is_one_of(tokens[parameter.begin], {"typename", "class"})) {
        return fmt::format("::ascrig::project::KernelType<{}>::Type", value);
    }
    size_t name = parameter.begin;
    while (name + 1 < parameter.end && tokens[name + 1] != "=") ++name;
    const std::string type = tokens.spell({parameter.begin, std::max(name, parameter.begin + 1)});
    return type == "auto" ? value : fmt::format("static_cast<{}>({})", type, value);
}

std::string kernel_types() {
    std::string text;
    for (unsigned index = 1; index < kElementTypeCount; ++index) {
        const auto element = static_cast<ElementType>(index);
        const char* type = element == ElementType::complex32   ? "AscendC::Complex<half>"
                           : element == ElementType::complex64 ? "AscendC::Complex<float>"
                                                               : name_of(element);
        text += fmt::format("template <> struct ascrig::project::KernelType<{}> {{ using Type = {}; }}; ",
                            static_cast<int>(project::graph_type_of(element)), type);
    }
    return text;
}

std::string entry_source(const Tokens& tokens, const Outline& outline, const KernelOrder& order,
                         Instantiation instantiation) {
    const Kernel& kernel = choose_kernel(tokens, outline, order);
    if (instantiation == Instantiation::none) return "";
    const report::SourceLine line = tokens.line_of(kernel.body.begin);
    std::string text = "\n# 1 \"/include/ascrig/entry\"\n";  // a path that findings leave out
    std::string callee = "::" + kernel.qualified_name;
    if (!kernel.template_parameters.empty()) {
        const size_t declared = declared_arguments(tokens);
        if (declared > kernel.template_parameters.size()) {
            throw CompileError(
                line, fmt::format("the kernel has {} template parameters, and ASCENDC_TPL_ARGS_DECL declares {}",
                                  kernel.template_parameters.size(), declared));
        }
        Words arguments;
        for (size_t at = 0; at < declared; ++at)
            arguments.push_back(template_argument(tokens, kernel.template_parameters[at], at));
        callee += fmt::format("<{}>", fmt::join(arguments, ", "));
        text += kernel_types() + fmt::format("\nconstexpr unsigned long kAscrigKey = {}UL;\n", order.tiling_key);
        if (declared > 0) {
            text += fmt::format(
                "static_assert(::ascrig::key::selection_of(kAscrigDeclared, kAscrigSelected, kAscrigKey) != nullptr, "
                "\"no ASCENDC_TPL_ARGS_SEL allows the tiling key {} for these types\");\n",
                order.tiling_key);
        }
    }
    Words addresses;
    for (size_t at = 0; at < order.parameters.size(); ++at)
        addresses.push_back(fmt::format("::ascrig::project::Address{{addresses[{}]}}", at));
    return text +
           fmt::format("extern \"C\" [[gnu::visibility(\"default\")]] void {}(void* const* addresses) {{ {}({}); }}\n",
                       project::kKernelSymbol, callee, fmt::join(addresses, ", "));
}

// What the source declares for itself must not be declared for it.
struct OwnDeclarations {
    Words structs;
    bool registers_default;
};

OwnDeclarations own_declarations(const Tokens& tokens, const KernelOrder& order) {
    OwnDeclarations own{{}, !driver::registered_tiling(tokens, {}).empty()};
    for (size_t at = 0; at < tokens.size(); ++at) {
        // Those that are generated have "alignas(8)" between the keyword and the name.
        const bool is_definition =
            driver::is_one_of(tokens[at - 1], {"struct", "class"}) && driver::is_one_of(tokens[at + 1], {"{", ":"});
        if ((is_definition || (tokens[at - 1] == "using" && tokens[at + 1] == "=")) &&
            std::ranges::count(order.structs, tokens[at], &project::KernelStruct::name) != 0) {
            own.structs.emplace_back(tokens[at]);
        }
    }
    return own;
}

std::string tiling_header(const KernelOrder& order, const Words& left_out) {
    std::string text = "#include <cstdint>\n#include <kernel_tiling/kernel_tiling.h>\n";
    for (const auto& [name, source] : order.structs) {
        if (std::ranges::count(left_out, name) == 0) text += source;
    }
    return driver::cached_file(text);
}

// The snapshot's paths are absolute, and keep their shape under a folder of the cache.
void use_snapshot(const project::KernelSource& source, driver::BuildRequest& request) {
    const std::string root = driver::Cache::from_environment().obtain_folder(source.snapshot);
    request.inputs = {root + source.file};
    Words& flags = request.compile.flags;
    for (size_t at = 0; at < flags.size(); ++at) {
        if (flags[at].starts_with("-I/")) flags[at].insert(2, root);
        if (at > 0 && flags[at].starts_with('/') && driver::is_one_of(flags[at - 1], {"-I", "-include", "-isystem"}))
            flags[at].insert(0, root);
    }
}

}  // namespace

driver::BuildRequest kernel_request(const KernelOrder& order) {
    driver::BuildRequest request;
    request.inputs = {order.source.file};
    const chip::Chip* chip = chip::default_chip(order.architecture);
    if (chip == nullptr) throw Error(fmt::format("the architecture dav-{} is not modelled", order.architecture));
    request.compile.architecture = &chip->architecture;
    request.compile.workspace_from_end = 2;
    request.compile.auto_sync = order.source.auto_sync;
    request.compile.flags = order.source.flags;
    if (!order.source.snapshot.empty()) use_snapshot(order.source, request);

    Words flags{"-include",
                driver::installation().include / "ascrig/operator_entry.h",
                "-fPIC",
                "-fvisibility=hidden",
                "-ffunction-sections",
                "-Wno-invalid-offsetof",
                "-D__ASCRIG_PROJECT__",
                "-D__ASCRIG_BUILT_INS__",
                fmt::format("-DTILING_KEY_VAR={}UL", order.tiling_key)};
    // A macro that the user defines is theirs.
    for (const std::string& macro : order.macros) {
        const auto defines = [&](const std::string& flag) {
            return flag.starts_with(macro.substr(0, macro.find('=') + 1));
        };
        if (std::ranges::none_of(request.compile.flags, defines)) flags.push_back(macro);
    }
    request.compile.flags.insert(request.compile.flags.begin(), flags.begin(), flags.end());
    request.link_flags = {"-shared", "-Wl,--gc-sections,-z,defs,-Bsymbolic"};
    return request;
}

std::string build_kernel(const KernelOrder& order, Instantiation instantiation) {
    const auto build = [&](const OwnDeclarations* known) {
        driver::BuildRequest request = kernel_request(order);
        if (!order.structs.empty())
            append(request.compile.flags, {"-include", tiling_header(order, known ? known->structs : Words{})});
        if (known == nullptr || !known->registers_default) request.compile.tiling_struct = order.tiling_struct;
        request.epilogue = [&](const Tokens& tokens, const Outline& outline) {
            if (known == nullptr && !order.structs.empty()) {
                OwnDeclarations own = own_declarations(tokens, order);
                if (own.registers_default || !own.structs.empty()) throw std::move(own);
            }
            return entry_source(tokens, outline, order, instantiation);
        };
        request.epilogue_key = order.parameters;
        append(request.epilogue_key, {order.kernel_name, instantiation == Instantiation::none ? "none" : "entry"});
        return driver::build(request);
    };
    try {
        return build(nullptr);
    } catch (const OwnDeclarations& own) {
        return build(&own);
    }
}

int serve_kernel_order() {
    driver::end_with_parent();
    return conclude([] {
        try {
            const KernelOrder order = project::unpack_order(read_file("/dev/stdin"));
            fmt::print("{}", build_kernel(order));
        } catch (const driver::NotModelled& gap) {
            fmt::print("{}", gap.features());
            throw;
        } catch (const Error& error) {
            const std::vector<std::string_view> lines = driver::split_at(error.what(), "\n");
            const auto first = std::ranges::find_if(lines, [](auto line) { return driver::contains(line, "error: "); });
            fmt::print("{}", first == lines.end() ? error.what() : *first);
            throw;
        }
        return report::Report{};
    });
}

}  // namespace ascrig::jobs
