#include "driver/toolchain.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "ascrig/launch.h"
#include "driver/build_error.h"
#include "driver/dependencies.h"
#include "driver/diagnosis.h"
#include "driver/graph_types.h"
#include "driver/installation.h"
#include "support/files.h"
#include "support/shortage.h"

namespace ascrig::driver {
namespace {

namespace fs = std::filesystem;

// The preprocessor meets what has no end: a device, a pipe, macros that multiply, headers that include one another.
constexpr uint64_t kMostPreprocessorBytes = uint64_t{2} << 30;
constexpr double kMostPreprocessorSeconds = 300;
constexpr double kMostCompilerSeconds = 1800;
constexpr const char* kMostErrors = "-fmax-errors=100";  // clang stops sooner by itself

Words include_flags() {
    const Installation& home = installation();
    Words flags{"-isystem", home.include / "ascendc", "-isystem", home.aliases};
    // Named again, /usr/include would come before the C++ library's headers, which cannot work.
    if (home.include != "/usr/include") append(flags, {"-isystem", home.include});
    return flags;
}

Words architecture_flags(const chip::Architecture& architecture, Side side) {
    const char* core = side == Side::cube ? "CUBE" : "VEC";
    return {fmt::format("-D__NPU_ARCH__={}", architecture.number),
            fmt::format("-D__CCE_AICORE__={}", architecture.aicore_version),
            fmt::format("-D__DAV_C{}__", architecture.aicore_version),
            fmt::format("-D__DAV_C{}_{}__", architecture.aicore_version, core),
            fmt::format("-D__DAV_{}__", core),
            "-D__CCE__",
            "-D__NPU_DEVICE__"};
}

std::string own_headers() { return installation().include / "ascendc"; }

void refuse_wide_text(const std::string& source) {
    std::error_code ignored;
    if (!fs::is_regular_file(source, ignored)) return;
    const std::string text = read_file(source, kSourceFile);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.find('\0') < 2) {
        throw Error(source + " is in UTF-16 or UTF-32, which compilers do not read: save it as UTF-8");
    }
}

// g++ and clang say so in lines of their own, unlike the source that they quote.
bool tells_of_no_memory(std::string_view messages) {
    return std::ranges::any_of(split_at(messages, "\n"), [](std::string_view line) {
        constexpr std::string_view kSigns[] = {"out of memory", "memory exhausted", "Cannot allocate memory",
                                               "failed to map segment", "Killed signal terminated program"};
        return !line.starts_with(' ') && !contains(line, "#error") &&
               std::ranges::any_of(kSigns, [&](std::string_view sign) { return contains(line, sign); });
    });
}

// libbacktrace leaves a relative folder of the line table as it is, which would tie a program to where it was built.
Words absolute_path_flags(bool is_clang) {
    const std::string folder = fs::current_path() / "";
    if (contains(folder, "=")) return {};  // the flag cannot express it
    Words flags{"-fdebug-prefix-map==" + folder, "-fdebug-prefix-map=/=/"};
    if (is_clang) flags.emplace_back("-fdebug-compilation-dir=/");
    return flags;
}

// It is laxer about other libraries, and a user's flags may choose a linker or need one.
bool suits_gold(const std::string& argument) {
    if (argument.starts_with("-f")) return is_one_of(argument, {"-fPIC", "-fvisibility=hidden", "-ffunction-sections"});
    return !argument.starts_with("-l") && !contains(argument, ".so") && !argument.ends_with(".a");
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

// clang knows <<<>>> only in CUDA.
Words editor_command(const std::string& source, const CompileOptions& options, bool has_built_ins) {
    Words command{"clang++", "-std=c++17", "-Wno-narrowing", "-Wno-attributes", "-Wno-c++20-extensions"};
    append(command, include_flags());
    if (!options.is_host_code) {
        append(command, {"--cuda-host-only", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent"});
        append(command, {"-Xclang", "-fcuda-allow-variadic-functions"});
        append(command, {"-include", installation().include / "ascrig/editor.h"});
        if (has_built_ins) command.emplace_back("-D__ASCRIG_BUILT_INS__");
        append(command, architecture_flags(*options.architecture, Side::vector));
    }
    append(command, options.flags);
    append(command, {"-x", options.is_host_code ? "c++" : "cuda", "-c", source});
    return command;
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
        append(flags, {"-fdebug-default-version=4", "-Qunused-arguments", "-Wno-pass-failed", "-Wno-c++20-extensions",
                       "-mllvm", "-enable-tail-merge=false", "-mllvm", "-simplifycfg-sink-common=false", "-mllvm",
                       "-simplifycfg-hoist-common=false"});
    } else {
        append(flags, {"-fno-crossjumping", "-fno-tree-tail-merge", "-fno-ipa-icf", "-fpermissive",
                       "-Wno-builtin-declaration-mismatch", "-Wno-subobject-linkage"});
    }
    append(flags, absolute_path_flags(compiler_.is_clang));
    append(flags, compiler_.sanitizer_flags);
    append(flags, options.flags);
    return flags;
}

std::string Toolchain::run(const Words& arguments, std::optional<std::string_view> input) const {
    // In English, since the messages are read to see whose fault a failure is.
    Command command{.arguments = compiler_.command, .environment = {"LC_ALL=C"}, .input = input, .capture = true};
    append(command.arguments, arguments);
    const bool preprocesses = std::ranges::count(arguments, "-E") != 0;
    if (preprocesses && !compiler_.is_clang) command.arguments.emplace_back(kMostErrors);
    command.limits_output = true;
    command.most_data_bytes = preprocesses ? kMostPreprocessorBytes : 0;
    command.timeout_seconds = preprocesses ? kMostPreprocessorSeconds : kMostCompilerSeconds;
    Completion completion = run_process(command);
    if (completion.timed_out) {
        throw Error(fmt::format("the {} was still running after {} s", preprocesses ? "preprocessor" : "compiler",
                                command.timeout_seconds));
    }
    if (!completion.succeeded() && tells_of_no_memory(completion.errors)) {
        const std::string own_limit = fmt::format("; its preprocessor may take {} GiB", kMostPreprocessorBytes >> 30);
        throw Error(fmt::format("the compiler ran out of memory{}{}\n{}", note_on_caps(), preprocesses ? own_limit : "",
                                completion.errors));
    }
    if (!completion.succeeded()) explain_failure(compiler_.command[0], completion);
    std::fputs(completion.errors.c_str(), stderr);
    return std::move(completion.output);
}

std::string Toolchain::run_plain(const Words& arguments) const {
    Words all = arguments;
    append(all, include_flags());
    append(all, compiler_.sanitizer_flags);
    return run(all);
}

std::string Toolchain::preprocess(const Unit& unit, const CompileOptions& options, Side side) const {
    const std::string& source = unit.source;
    refuse_wide_text(source);
    Words arguments{"-E", "-D__ASCRIG_DRIVER__", "-include", installation().include / "ascendc/ascrig_prelude.h"};
    if (kind_of_input(source) == InputKind::ascend_c) arguments.emplace_back("-D__ASCRIG_BUILT_INS__");
    append(arguments, architecture_flags(*options.architecture, side));
    append(arguments, graph_type_macros());
    append(arguments, common_flags(options));
    append(arguments, unit.preprocessor_flags);
    append(arguments, {"-x", "c++", source.starts_with('-') || source.starts_with('@') ? "./" + source : source});
    return run_plain(arguments);
}

// A source after the preprocessor.
struct Toolchain::Reading {
    explicit Reading(std::string preprocessed) : text(std::move(preprocessed)) {}
    Reading(const Reading&) = delete;
    Reading& operator=(const Reading&) = delete;

    const std::string text;
    const Tokens tokens{text};
    const Outline outline = outline_of(tokens);
};

void Toolchain::emit(const Reading& reading, const RewriteSettings& settings, const Unit& unit, Words flags) const {
    // With a bracket missing the outline is wrong, and the compiler's message is the one to show.
    const bool has_epilogue = unit.epilogue && reading.tokens.is_balanced();
    const std::string epilogue = has_epilogue ? unit.epilogue(reading.tokens, reading.outline) : "";
    const std::string translated = rewrite(reading.tokens, reading.outline, settings) + epilogue;
    if (unit.stage == "-E") return write_file(unit.output, translated);
    append(flags, {unit.stage, "-x", "c++-cpp-output", "-", "-o", unit.output});
    run(flags, translated);
}

// The list of headers that the unit asks for becomes that of both sides.
std::string Toolchain::preprocess_cube_side(const Unit& unit, const CompileOptions& options) const {
    const Words lists = values_of(unit.preprocessor_flags, "-MF");
    const std::string vector_list = lists.empty() ? "" : read_file(lists.back());
    std::string text = preprocess(unit, options, Side::cube);
    if (!lists.empty()) write_file(lists.back(), vector_list + read_file(lists.back()));
    return text;
}

// One object holds both sides. The cube side shows no symbol, so that functions of one name stay apart, and of its
// constructors only those run that offer its kernels: the host's variables are the vector side's.
void Toolchain::emit_both(const Reading& vector, const Reading& cube, RewriteSettings settings, const Unit& unit,
                          const CompileOptions& options) const {
    if (unit.stage != "-c") {
        if (unit.stage == "-S")
            throw Error("-S cannot serve " + unit.source + ", which is compiled once for each kind of core");
        return emit(vector, settings, unit, common_flags(options));
    }
    const ScratchFolder scratch;
    const std::string vector_object = scratch.file("vector.o");
    const std::string cube_object = scratch.file("cube.o");
    const std::string hidden_object = scratch.file("hidden.o");
    Words flags = common_flags(options);
    flags.emplace_back("-fno-lto");
    emit(vector, settings, {unit.source, vector_object, "-c", {}, unit.epilogue}, flags);
    settings.side = Side::cube;
    if (!compiler_.is_clang) flags.emplace_back("-fno-gnu-unique");
    emit(cube, settings, {unit.source, cube_object, "-c", {}, unit.epilogue}, flags);

    run({"-r", "-nostdlib", "-Wl,--force-group-allocation", cube_object, "-o", hidden_object});
    const Completion hiding = run_process(
        {.arguments = {"objcopy", "--keep-global-symbol=ascrig_no_symbol", "-R", ".init_array*", "-R",
                       fmt::format("!.init_array.*{}", kCubeSidePriority), "-R", ".fini_array*", hidden_object},
         .capture = true});
    if (!hiding.succeeded()) throw Error(fmt::format("objcopy {}: {}", hiding.describe(), hiding.errors));
    run({"-r", "-nostdlib", vector_object, hidden_object, "-o", unit.output});
}

Words Toolchain::translate_and_compile(const Unit& unit, const CompileOptions& options) const {
    const Reading vector(preprocess(unit, options));
    Words own_files = user_files(vector.text);
    RewriteSettings settings{options.architecture->number, options.auto_sync, options.tiling_struct, own_headers()};
    settings.workspace_from_end = options.workspace_from_end;
    if (depends_on_side(vector.tokens, settings.own_headers)) {
        const bool has_kernels = vector.outline.defines_kernels();
        if (has_kernels) settings.side = Side::vector;
        if (!has_kernels || !KindFinder(vector.tokens, vector.outline, settings.own_headers).states_no_cube_cores()) {
            const Reading cube(preprocess_cube_side(unit, options));
            append(own_files, user_files(cube.text));
            refuse_lost_cube_code(vector.tokens, vector.outline, cube.tokens, cube.outline);
            const KindFinder cube_kinds(cube.tokens, cube.outline, settings.own_headers);
            if (KindFinder(vector.tokens, vector.outline, settings.own_headers, &cube_kinds).uses_cube_cores()) {
                settings.source_key = std::hash<std::string>{}(vector.text);
                settings.cube_side = &cube_kinds;
                emit_both(vector, cube, settings, unit, options);
                return own_files;
            }
        }
    }
    emit(vector, settings, unit, common_flags(options));
    return own_files;
}

Words Toolchain::compile(const Unit& unit, const CompileOptions& options) const try {
    return translate_and_compile(unit, options);
} catch (const CompileError& error) {
    if (!options.architecture->has_register_api) refuse_register_api(error.what());
    if (compiler_.is_clang || !needs_clang(error.what())) throw;
    if (const auto clang = compiler_.is_users_choice ? std::nullopt : find_clang()) {
        return Toolchain(*clang).translate_and_compile(unit, options);
    }
    throw CompileError(std::string(error.what()) + "\nascrig: note: g++ is stricter here than the vendor's compiler: " +
                       "install clang++, and set ASCRIG_CXX=clang++");
}

void Toolchain::link(const Words& arguments, const std::string& output) const {
    if (const auto other = linker_instead_of(compiler_)) return Toolchain(*other).link(arguments, output);
    const Installation& home = installation();
    Words all = arguments;
    append(all, compiler_.sanitizer_flags);
    append(all, sanitizer_link_flags());
    append(all, {"-o", output, "-L", home.toolkit / "lib64", "-pthread", "-ldl"});
    // Even a program that calls nothing in libascrig owes a report.
    append(all, {"-Wl,--push-state,--no-as-needed", home.library, "-Wl,--pop-state"});
    append(all, {"-Xlinker", "-rpath", "-Xlinker", home.library.parent_path()});
    // gold takes a third of the time. If it has anything to say, the usual linker says it instead.
    if (compiler_.sanitizer_flags.empty() && std::ranges::all_of(arguments, suits_gold) && find_program("ld.gold")) {
        Command quick{.arguments = compiler_.command, .capture = true};
        append(quick.arguments, all);
        quick.arguments.emplace_back("-fuse-ld=gold");
        const Completion completion = run_process(quick);
        if (completion.succeeded() && completion.errors.empty()) return;
    }
    run(all);
}

}  // namespace ascrig::driver
