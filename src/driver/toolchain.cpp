#include "driver/toolchain.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "driver/build_error.h"
#include "driver/diagnosis.h"
#include "driver/installation.h"
#include "support/files.h"

namespace ascrig::driver {
namespace {

namespace fs = std::filesystem;

Words include_flags() {
    const Installation& home = installation();
    Words flags{"-isystem", home.include / "ascendc", "-isystem", home.aliases};
    // Named again, /usr/include would come before the C++ library's headers, which cannot work.
    if (home.include != "/usr/include") append(flags, {"-isystem", home.include});
    return flags;
}

// Cube code is not modelled, so of the macros that tell the two kinds of core apart, the vector core's are set.
Words architecture_flags(const chip::Architecture& architecture) {
    return {fmt::format("-D__NPU_ARCH__={}", architecture.number),
            fmt::format("-D__CCE_AICORE__={}", architecture.aicore_version),
            fmt::format("-D__DAV_C{}__", architecture.aicore_version),
            fmt::format("-D__DAV_C{}_VEC__", architecture.aicore_version),
            "-D__DAV_VEC__",
            "-D__NPU_DEVICE__"};
}

// The vendor compiles a source once for each kind of core. Compiled once, this one would lose its cube code.
void refuse_per_core_macros(const Words& files) {
    for (const std::string& file : files) {
        const std::string text = read_file(file);
        for (const char* macro : {"__DAV_CUBE__", "__DAV_VEC__", "__DAV_C220_CUBE__", "__DAV_C220_VEC__",
                                  "__DAV_C310_CUBE__", "__DAV_C310_VEC__"}) {
            const size_t found = text.find(macro);
            if (found == text.npos) continue;
            const int line = 1 + static_cast<int>(std::count(text.data(), text.data() + found, '\n'));
            throw NotModelled(fmt::format("{} in a kernel that has cube cores", macro), {file, line, {}});
        }
    }
}

void refuse_wide_text(const std::string& source) {
    std::error_code ignored;
    if (!fs::is_regular_file(source, ignored)) return;
    const std::string text = read_file(source);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.find('\0') < 2) {
        throw Error(source + " is in UTF-16 or UTF-32, which compilers do not read: save it as UTF-8");
    }
}

// libbacktrace leaves a relative folder of the line table as it is, which would tie a program to where it was built.
Words absolute_path_flags(bool is_clang) {
    const std::string folder = fs::current_path() / "";
    if (contains(folder, "=")) return {};  // the flag cannot express it
    Words flags{"-fdebug-prefix-map==" + folder, "-fdebug-prefix-map=/=/"};
    if (is_clang) flags.emplace_back("-fdebug-compilation-dir=/");
    return flags;
}

}  // namespace

InputKind kind_of_input(const std::string& path) {
    const std::string extension = fs::path(path).extension();
    if (is_one_of(extension, {".asc", ".ASC", ".cce"})) return InputKind::ascend_c;
    if (is_one_of(extension, {".cpp", ".CPP", ".cc", ".cxx", ".c++", ".C"})) return InputKind::cpp;
    if (extension == ".c") return InputKind::c;
    const bool library =
        is_one_of(extension, {".o", ".a", ".so"}) || contains(fs::path(path).filename().c_str(), ".so.");
    return library ? InputKind::linker_input : InputKind::unknown;
}

// A call site is a return address, so no call may be merged with another or turned into a jump. Where g++ is stricter
// than the vendor's compiler, which is a clang, it is asked not to be.
Words Toolchain::common_flags(const CompileOptions& options) const {
    Words flags{"-std=c++17",
                "-O2",
                "-g1",
                "-fno-strict-aliasing",
                "-ffp-contract=off",
                "-fno-omit-frame-pointer",
                "-fno-optimize-sibling-calls",
                "-Wno-narrowing",
                "-Wno-attributes",
                "-pipe"};
    if (compiler_.is_clang) {
        append(flags, {"-fdebug-default-version=4", "-Qunused-arguments", "-Wno-pass-failed", "-mllvm",
                       "-enable-tail-merge=false", "-mllvm", "-simplifycfg-sink-common=false", "-mllvm",
                       "-simplifycfg-hoist-common=false"});
    } else {
        append(flags, {"-fno-crossjumping", "-fno-tree-tail-merge", "-fno-ipa-icf", "-fpermissive",
                       "-Wno-builtin-declaration-mismatch"});
    }
    append(flags, absolute_path_flags(compiler_.is_clang));
    append(flags, options.flags);
    return flags;
}

std::string Toolchain::run(const Words& arguments, std::optional<std::string_view> input) const {
    // In English, since the messages are read to see whose fault a failure is.
    Command command{.arguments = compiler_.command, .environment = {"LC_ALL=C"}, .input = input, .capture = true};
    append(command.arguments, arguments);
    Completion completion = run_process(command);
    if (!completion.succeeded()) explain_failure(compiler_.command[0], completion);
    std::fputs(completion.errors.c_str(), stderr);
    return std::move(completion.output);
}

std::string Toolchain::run_plain(const Words& arguments) const {
    Words all = arguments;
    append(all, include_flags());
    return run(all);
}

std::string Toolchain::preprocess(const Unit& unit, const CompileOptions& options) const {
    const std::string& source = unit.source;
    refuse_wide_text(source);
    Words arguments{"-E", "-D__ASCRIG_DRIVER__", "-include", installation().include / "ascendc/ascrig_prelude.h"};
    if (kind_of_input(source) == InputKind::ascend_c) arguments.emplace_back("-D__ASCRIG_BUILT_INS__");
    append(arguments, architecture_flags(*options.architecture));
    append(arguments, common_flags(options));
    append(arguments, unit.preprocessor_flags);
    append(arguments, {"-x", "c++", source.starts_with('-') || source.starts_with('@') ? "./" + source : source});
    return run_plain(arguments);
}

Words Toolchain::translate_and_compile(const Unit& unit, const CompileOptions& options) const {
    const std::string preprocessed = preprocess(unit, options);
    const Tokens tokens(preprocessed);
    const Outline outline = outline_of(tokens);
    Words own_files = user_files(preprocessed);
    if (uses_cube_cores(tokens, outline)) refuse_per_core_macros(own_files);
    // With a bracket missing the outline is wrong, and the compiler's message is the one to show.
    const std::string epilogue = unit.epilogue && tokens.is_balanced() ? unit.epilogue(tokens, outline) : "";
    const std::string translated =
        rewrite(tokens, outline, {options.architecture->number, options.auto_sync, options.tiling_struct}) + epilogue;
    if (unit.stage == "-E") {
        write_file(unit.output, translated);
    } else {
        Words arguments = common_flags(options);
        append(arguments, {unit.stage, "-x", "c++-cpp-output", "-", "-o", unit.output});
        run(arguments, translated);
    }
    return own_files;
}

Words Toolchain::compile(const Unit& unit, const CompileOptions& options) const try {
    return translate_and_compile(unit, options);
} catch (const CompileError& error) {
    if (compiler_.is_clang || !needs_clang(error.what())) throw;
    if (const auto clang = compiler_.is_users_choice ? std::nullopt : find_clang()) {
        return Toolchain(*clang).translate_and_compile(unit, options);
    }
    throw CompileError(std::string(error.what()) + "\nascrig: note: g++ is stricter here than the vendor's compiler: " +
                       "install clang++, and set ASCRIG_CXX=clang++");
}

void Toolchain::link(const Words& arguments, const std::string& output) const {
    const Installation& home = installation();
    Words all = arguments;
    append(all, {"-o", output, "-L", home.toolkit / "lib64", "-pthread", "-ldl"});
    // Even a program that calls nothing in libascrig owes a report.
    append(all, {"-Wl,--push-state,--no-as-needed", home.library, "-Wl,--pop-state"});
    append(all, {"-Xlinker", "-rpath", "-Xlinker", home.library.parent_path()});
    run(all);
}

}  // namespace ascrig::driver
