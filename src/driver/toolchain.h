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
    Words flags;                // the user's; they come after the defaults, and so override them
    std::string tiling_struct;  // what GET_TILING_DATA yields, if not what the source registers
};

// Says what to add to a source, having seen what it holds. It may throw to refuse the source.
using Extender = std::function<Additions(const Tokens& tokens, const Outline& outline)>;

enum class InputKind { ascend_c, cpp, c, linker_input, unknown };
InputKind kind_of_input(const std::string& path);  // by its extension

// Steps that fail throw CompileError, NotModelled or Error. The compiler's warnings go to stderr.
class Toolchain {
public:
    const HostCompiler& compiler() const { return compiler_; }

    // `extra_flags` are for the preprocessor alone, such as -MD.
    std::string preprocess(const std::string& source, const CompileOptions& options,
                           const Words& extra_flags = {}) const;

    // To C++, still preprocessed.
    static std::string translate(const std::string& preprocessed, const CompileOptions& options,
                                 const Extender& extend = {});

    // `stage` is -c, -S or -fsyntax-only.
    void compile(const std::string& translated, const CompileOptions& options, const std::string& output,
                 const std::string& stage = "-c") const;

    // Objects, libraries and flags, in the linker's order. libascrig is added.
    void link(const Words& arguments, const std::string& output) const;

    // Runs the host's compiler as it is, with ascrig's headers in reach. Returns its standard output.
    std::string run_plain(const Words& arguments) const;

private:
    Words common_flags(const CompileOptions& options) const;
    std::string run(const Words& arguments, std::optional<std::string_view> input = {}) const;

    HostCompiler compiler_ = find_host_compiler();
};

}  // namespace ascrig::driver
