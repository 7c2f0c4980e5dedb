#include "driver/host_compiler.h"

#include <fmt/core.h>

#include "driver/dependencies.h"
#include "driver/installation.h"
#include "driver/process.h"
#include "support/error.h"

namespace ascrig::driver {
namespace {

namespace fs = std::filesystem;

#ifdef ASCRIG_SANITIZER_FLAG
constexpr std::string_view kSanitizerFlag = ASCRIG_SANITIZER_FLAG;
constexpr std::string_view kSanitizerLinkFlags = ASCRIG_SANITIZER_LINK_FLAGS;
#else
constexpr std::string_view kSanitizerFlag;
constexpr std::string_view kSanitizerLinkFlags;
#endif
#ifdef __clang__
constexpr bool kIsBuiltByClang = true;
#else
constexpr bool kIsBuiltByClang = false;
#endif

// Asking costs as much as a whole cached run, so a telling name is believed.
bool is_clang(const Words& command) {
    const std::string name = fs::canonical(command[0]).filename();
    if (contains(name, "clang")) return true;
    if (contains(name, "g++")) return false;
    Command version{.arguments = command, .capture = true};
    version.arguments.emplace_back("--version");
    return contains(run_process(version).output, "clang");
}

HostCompiler describe(const Words& command, bool is_users_choice = false) {
    HostCompiler compiler{command, {}, is_clang(command), is_users_choice};
    for (const std::string& word : command) {
        compiler.identity += word + " " + stamp_of(find_program(word).value_or("")) + "\n";
    }
    if (!kSanitizerFlag.empty() && compiler.is_clang == kIsBuiltByClang) {
        compiler.sanitizer_flags = {std::string(kSanitizerFlag), "-O0"};  // which compiles several times as fast
    }
    // It may be called on to stand in.
    if (!is_users_choice) compiler.identity += stamp_of(find_program("clang++").value_or(""));
    return compiler;
}

// A path that may have spaces, or a command such as "ccache g++".
Words command_in(const char* variable, const std::string& value) {
    if (const auto program = find_program(value)) return {*program};
    Words command;
    for (const std::string_view word : split_at(value, " \t")) command.emplace_back(word);
    const auto program = command.empty() ? std::nullopt : find_program(command[0]);
    if (!program) throw Error(fmt::format("cannot find the C++ compiler '{}', which {} names", value, variable));
    command[0] = *program;
    return command;
}

}  // namespace

HostCompiler find_host_compiler() {
    for (const char* variable : {"ASCRIG_CXX", "CXX"}) {
        const std::string value = environment_variable(variable);
        if (value.empty()) continue;
        const Words command = command_in(variable, value);
        // A build may set CXX to bisheng, which is this program.
        if (!is_own_command(command[0])) return describe(command, true);
    }
    if (const auto clang = kIsBuiltByClang && !kSanitizerFlag.empty() ? find_clang() : std::nullopt) return *clang;
    for (const char* name : {"g++", "clang++", "c++"}) {
        if (const auto program = find_program(name)) return describe({*program});
    }
    throw Error("cannot find a C++ compiler: install g++ or clang++, or name one in ASCRIG_CXX");
}

std::optional<HostCompiler> find_clang() {
    const auto program = find_program("clang++");
    return program ? std::optional(describe({*program})) : std::nullopt;
}

Words sanitizer_link_flags() {
    const std::vector<std::string_view> flags = split_at(kSanitizerLinkFlags, " ");
    return {flags.begin(), flags.end()};
}

std::optional<HostCompiler> linker_instead_of(const HostCompiler& compiler) {
    if (kSanitizerFlag.empty() || !compiler.sanitizer_flags.empty()) return std::nullopt;
    return describe(command_in("this sanitized build", kIsBuiltByClang ? "clang++" : "g++"));
}

}  // namespace ascrig::driver
