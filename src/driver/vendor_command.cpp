#include "driver/vendor_command.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "driver/build_error.h"
#include "driver/dependencies.h"
#include "driver/installation.h"
#include "driver/launchers.h"
#include "support/files.h"

namespace ascrig::driver {
namespace {

namespace fs = std::filesystem;

bool takes_value(std::string_view flag) {
    return is_one_of(flag, {"-o",         "-x",        "-I",         "-D",       "-U",       "-L",       "-l",
                            "-MF",        "-MT",       "-MQ",        "-include", "-imacros", "-isystem", "-iquote",
                            "-idirafter", "-isysroot", "-Xlinker",   "-Xclang",  "-mllvm",   "-u",       "-z",
                            "-target",    "--param",   "--npu-arch", "--npu-soc"});
}

bool is_device_flag(std::string_view flag) {
    return flag.starts_with("--cce-") || flag.starts_with("-cce-") || flag.starts_with("--asc-") ||
           flag.starts_with("-Xaicore-") || flag.starts_with("-Xhost-") || is_one_of(flag, {"--sanitizer", "-mllvm"});
}

// Through that folder the headers would not count as ascrig's own. They are on the path already.
bool is_toolkit_include(const std::string& folder) {
    std::error_code ignored;
    return fs::equivalent(folder, installation().toolkit / "include", ignored);
}

InputKind kind_of_language(const std::string& language) {
    if (is_one_of(language, {"asc", "cce"})) return InputKind::ascend_c;
    if (language == "c++") return InputKind::cpp;
    if (language == "c") return InputKind::c;
    if (language == "none") return InputKind::unknown;
    if (language == "aicpu") throw NotModelled("AI CPU kernels");
    throw Error(fmt::format("-x {} is not a language that ascrig compiles", language));
}

class Parser {
public:
    explicit Parser(const Words& arguments) {
        for (size_t at = 0; at < arguments.size(); ++at) {
            std::string flag = arguments[at];
            std::string value;
            if (!flag.starts_with('-')) {
                add_file(flag);
                continue;
            }
            if (takes_value(flag)) {
                if (++at == arguments.size()) throw Error(flag + " needs a value");
                value = arguments[at];
            } else if (const size_t end = flag.starts_with("--") ? flag.find('=') : 2; end < flag.size()) {
                if (flag.starts_with("--") || is_one_of(flag.substr(0, 2), {"-o", "-x", "-I"})) {
                    value = flag.substr(flag[end] == '=' ? end + 1 : end);
                    flag.resize(end);
                }
            }
            if (!add_vendor_flag(flag, value)) add_host_flag(flag, value);
        }
        if (!architecture_.empty()) command_.compile.architecture = &architecture_named(architecture_);
        if (!command_.launch_headers.empty() && defines("HAVE_WORKSPACE")) {
            command_.compile.workspace_from_end = defines("HAVE_TILING") ? 2 : 1;
        }
    }

    const VendorCommand& command() const { return command_; }

private:
    bool defines(const std::string& macro) const {
        return std::ranges::any_of(values_of(command_.compile.flags, "-D"), [&](const std::string& definition) {
            return definition == macro || definition.starts_with(macro + "=");
        });
    }

    void add_file(const std::string& file) {
        if (file.ends_with(".aicpu")) throw NotModelled("AI CPU kernels");
        const InputKind kind = language_ == InputKind::unknown ? kind_of_input(file) : language_;
        command_.items.push_back({file, kind == InputKind::unknown ? InputKind::linker_input : kind});
    }

    bool add_vendor_flag(const std::string& flag, const std::string& value) {
        if (is_one_of(flag, {"--npu-arch", "--cce-aicore-arch"}) || (flag == "--npu-soc" && architecture_.empty())) {
            if (!value.empty()) architecture_ = value;
        } else if (flag == "--cce-auto-sync") {
            command_.compile.auto_sync = !is_one_of(value, {"off", "false"});
        } else if (flag == "--run-mode") {
            if (value == "cpu") command_.compile.flags.emplace_back("-DASCENDC_CPU_DEBUG");
        } else if (flag == "--launchers") {
            command_.launch_headers = value;
        } else if (flag == "--enable-simt") {
            throw NotModelled("SIMT kernels (--enable-simt)");
        } else if (is_one_of(flag, {"-lib", "--cce-build-static-lib"})) {
            command_.stage = "-lib";
        } else if (flag == "-dc") {
            command_.stage = "-c";
        } else {
            return flag == "--npu-soc" || is_device_flag(flag);
        }
        return true;
    }

    void add_host_flag(const std::string& flag, const std::string& value) {
        Words words{flag};
        if (takes_value(flag)) words.push_back(value);
        if (!takes_value(flag) && !value.empty()) words[0] += "=" + value;

        if (flag == "-o") {
            command_.output = value;
        } else if (flag == "-x") {
            language_ = kind_of_language(value);
        } else if (is_one_of(flag, {"-c", "-S", "-E", "-fsyntax-only"})) {
            command_.stage = flag;
        } else if (flag.starts_with("-M")) {
            if (is_one_of(flag, {"-M", "-MM"})) command_.stage = "-E";
            append(command_.dependency_flags, words);
        } else if (flag.starts_with("-l") || flag.starts_with("-L") || flag.starts_with("-Wl,") ||
                   is_one_of(flag, {"-Xlinker", "-u", "-z", "-rdynamic", "-shared", "--shared"})) {
            for (const std::string& word : words) command_.items.push_back({word, InputKind::linker_input});
            if (flag.ends_with("-shared")) command_.compile.flags.emplace_back("-fPIC");
        } else if (flag != "-I" || !is_toolkit_include(value)) {
            append(command_.compile.flags, words);
        }
    }

    VendorCommand command_;
    std::string architecture_;
    InputKind language_ = InputKind::unknown;
};

// The preprocessor is not told where the object goes, so it cannot work out these defaults.
Words dependency_flags_for(const VendorCommand& command, const std::string& object) {
    Words flags = command.dependency_flags;
    const auto has = [&](std::string_view flag) {
        return std::ranges::any_of(flags, [&](const std::string& given) { return given.starts_with(flag); });
    };
    if (command.stage == "-E" || !(has("-MD") || has("-MMD"))) return flags;
    if (!has("-MF")) append(flags, {"-MF", fs::path(object).replace_extension(".d")});
    if (!has("-MT") && !has("-MQ")) append(flags, {"-MQ", object});
    return flags;
}

void compile_item(const Toolchain& toolchain, const VendorCommand& command, const VendorCommand::Item& item,
                  const std::string& stage, const std::string& output) {
    Words flags = dependency_flags_for(command, output);
    if (item.kind != InputKind::ascend_c) {
        append(flags, command.compile.flags);
        append(flags, {stage, "-x", item.kind == InputKind::c ? "c" : "c++", item.word, "-o", output});
        flags.insert(flags.begin(), "-g1");
        std::fputs(toolchain.run_plain(flags).c_str(), stdout);
        return;
    }
    flags.emplace_back("-D__ASCRIG_BUILT_INS__");
    if (stage != "-E" || output != "-") {
        const Epilogue epilogue = command.launch_headers.empty() ? Epilogue{} : launchers(command.launch_headers);
        toolchain.compile({item.word, output, stage, flags, epilogue}, command.compile);
        return;
    }
    const ScratchFolder scratch;
    toolchain.compile({item.word, scratch.file("text"), stage, flags}, command.compile);
    std::fputs(read_file(scratch.file("text")).c_str(), stdout);
}

std::string default_output(const std::string& stage, const std::string& source) {
    if (stage == "-E") return "-";
    return fs::path(source).filename().replace_extension(stage == "-S" ? ".s" : ".o");
}

void archive(const Words& members, const std::string& output) {
    Command ar{.arguments = {"ar", "rcs", output}};
    for (const std::string& member : members) {
        if (member.ends_with(".o")) ar.arguments.push_back(member);
    }
    fs::remove(output);
    if (const Completion done = run_process(ar); !done.succeeded()) throw Error("ar " + done.describe());
}

}  // namespace

const chip::Architecture& architecture_named(const std::string& name) {
    if (const chip::Chip* chip = chip::find_chip(name)) return chip->architecture;
    for (const chip::Chip& chip : chip::all_chips()) {
        if (name.starts_with(fmt::format("dav-c{}", chip.architecture.aicore_version))) return chip.architecture;
    }
    if (name.starts_with("dav-") || name.starts_with("Ascend")) {
        throw NotModelled(fmt::format("the chip {}; `ascrig chips` lists those that it does", name));
    }
    throw Error(fmt::format("there is no chip or architecture '{}': see `ascrig chips`", name));
}

VendorCommand parse_vendor_command(const Words& arguments) { return Parser(arguments).command(); }

void run_vendor_command(const VendorCommand& command) {
    const Toolchain toolchain;
    if (command.items.empty()) {
        // A question, such as --version.
        std::fputs(toolchain.run_plain(command.compile.flags).c_str(), stdout);
        return;
    }
    const bool combines = command.stage.empty() || command.stage == "-lib";
    const auto is_source = [](const VendorCommand::Item& item) { return item.kind != InputKind::linker_input; };
    if (!combines && !command.output.empty() && std::ranges::count_if(command.items, is_source) > 1) {
        throw Error(fmt::format("-o with {} takes one source", command.stage));
    }
    const ScratchFolder scratch;
    Words parts;
    for (const VendorCommand::Item& item : command.items) {
        if (!is_source(item)) {
            parts.push_back(item.word);
        } else if (combines) {
            parts.push_back(scratch.file(fmt::format("{}-{}", parts.size(), default_output("-c", item.word))));
            compile_item(toolchain, command, item, "-c", parts.back());
        } else {
            const std::string output =
                command.output.empty() ? default_output(command.stage, item.word) : command.output;
            compile_item(toolchain, command, item, command.stage, output);
        }
    }
    const std::string output = command.output.empty() ? "a.out" : command.output;
    if (command.stage == "-lib") archive(parts, output);
    if (!command.stage.empty()) return;
    append(parts, command.compile.flags);
    toolchain.link(parts, output);
}

}  // namespace ascrig::driver
