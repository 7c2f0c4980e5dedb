// Compiles and links Ascend C with the host's compiler: preprocess, rewrite, compile.
#pragma once

#include <functional>
#include <string>

#include "chip/chip.h"
#include "driver/host_compiler.h"
#include "driver/process.h"
#include "driver/rewrite.h"
#include "driver/text.h"

namespace ascrig::driver {

struct CompileOptions {
    const chip::Architecture* architecture = &chip::ascend_910b().architecture;
    bool auto_sync = true;
    Words flags;                      // the user's; they come after the defaults, and so override them
    std::string tiling_struct;        // what GET_TILING_DATA yields, if not what the source registers
    bool is_host_code = false;        // plain C++, which sees no macro of the device
    unsigned workspace_from_end = 0;  // as in RewriteSettings
};

// Returns C++ to put after a source, having seen what it holds. It may throw to refuse the source.
using Epilogue = std::function<std::string(const Tokens& tokens, const Outline& outline)>;

enum class InputKind { ascend_c, cpp, c, linker_input, unknown };
InputKind kind_of_input(const std::string& path);  // by its extension

struct Unit {
    std::string source;
    std::string output{};
    std::string stage = "-c";    // or -S, -fsyntax-only, or -E for the rewritten source
    Words preprocessor_flags{};  // such as -MD
    Epilogue epilogue{};
};

// The command line with which clangd reads an Ascend C source, or with `is_host_code` a plain one, as it was written.
Words editor_command(const std::string& source, const CompileOptions& options, bool has_built_ins);

// Steps that fail throw CompileError, NotModelled or Error. The compiler's warnings go to stderr.
class Toolchain {
public:
    explicit Toolchain(HostCompiler compiler = find_host_compiler()) : compiler_(std::move(compiler)) {}

    const HostCompiler& compiler() const { return compiler_; }

    std::string preprocess(const Unit& unit, const CompileOptions& options, Side side = Side::vector) const;

    // Returns the user's own files that went into the output.
    Words compile(const Unit& unit, const CompileOptions& options) const;

    // Objects, libraries and flags, in the linker's order. libascrig is added.
    void link(const Words& arguments, const std::string& output) const;

    // Runs the host's compiler as it is, with ascrig's headers in reach. Returns its standard output.
    std::string run_plain(const Words& arguments) const;

private:
    struct Reading;

    std::string preprocess_cube_side(const Unit& unit, const CompileOptions& options) const;
    void emit(const Reading& reading, const RewriteSettings& settings, const Unit& unit, Words flags) const;
    void emit_both(const Reading& vector, const Reading& cube, RewriteSettings settings, const Unit& unit,
                   const CompileOptions& options) const;
    Words translate_and_compile(const Unit& unit, const CompileOptions& options) const;
    Words common_flags(const CompileOptions& options) const;
    std::string run(const Words& arguments, std::optional<std::string_view> input = {}) const;

    HostCompiler compiler_;
};

}  // namespace ascrig::driver
