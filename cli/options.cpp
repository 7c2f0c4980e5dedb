#include "options.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <cmath>

#include "support/parsing.h"

namespace ascrig::cli {

void add_build_options(CLI::App& command, jobs::BuildOptions& build) {
    const auto pass_on = [&](const std::string& name, const char* value, const char* help, jobs::Words& flags,
                             const std::string& flag) {
        add_repeated(command, name, value, help,
                     [&flags, flag](const std::string& text) { flags.push_back(flag + text); });
    };
    pass_on("-D", "NAME[=VALUE]", "Define a macro", build.compiler_flags, "-D");
    pass_on("-U", "NAME", "Undefine a macro", build.compiler_flags, "-U");
    pass_on("-I", "FOLDER", "Look for headers here", build.compiler_flags, "-I");
    pass_on("-O", "LEVEL", "Optimise this much; by default 2", build.compiler_flags, "-O");
    pass_on("--std", "STANDARD", "By default c++17", build.compiler_flags, "-std=");
    pass_on("--include", "HEADER", "Include this before each source", build.compiler_flags, "-include");
    pass_on("-X", "FLAG", "Any other flag for the compiler, as in -X-Wall", build.compiler_flags, "");
    pass_on("-L", "FOLDER", "Look for libraries here", build.linker_flags, "-L");
    pass_on("-l", "NAME", "Link this library", build.linker_flags, "-l");
    add_repeated(command, "--npu-arch", "ARCH", "dav-2201 or dav-3510; by default that of --chip",
                 [&](const std::string& text) { build.npu_arch = text; });
    command.add_flag_callback(
        "-g", [&] { build.compiler_flags.emplace_back("-g"); }, "Keep variables too in the debug information");
    command.add_flag_callback(
        "--gdb", [&] { build.gdb = true; }, "Build without optimisation, and run under gdb");
}

void add_repeated(CLI::App& command, const std::string& name, const std::string& value, const std::string& help,
                  const std::function<void(const std::string&)>& take) {
    const auto take_each = [take](const CLI::results_t& given) {
        for (const std::string& text : given) take(text);
        return true;
    };
    command.add_option(name, CLI::callback_t(take_each), help)->type_name(value)->take_all();
}

uint64_t parse_count(const char* option, const std::string& text, uint64_t least, uint64_t most) {
    const std::optional<uint64_t> value = as_number<uint64_t>(text);
    if (value && *value >= least && *value <= most) return *value;
    throw Error(fmt::format("{}: \"{}\" is not a number from {} to {}", option, text, least, most));
}

double parse_real(const char* option, const std::string& text, const char* example) {
    const double value = as_number<double>(text).value_or(NAN);
    if (value >= 0 && std::isfinite(value)) return value;
    throw Error(fmt::format("{}: \"{}\" is not a number of 0 or more, such as {}", option, text, example));
}

}  // namespace ascrig::cli
