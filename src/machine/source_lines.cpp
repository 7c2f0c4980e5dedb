#include "machine/source_lines.h"

#include <backtrace.h>
#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string_view>

namespace ascrig::machine {
namespace {

void ignore_error(void* /*data*/, const char* /*message*/, int /*number*/) {}

// libbacktrace reads the list of loaded objects once, so it needs a new state after each dlopen.
backtrace_state* debug_information() {
    static backtrace_state* state = nullptr;
    static unsigned long long loads_seen = 0;
    unsigned long long loads = 0;
    dl_iterate_phdr(
        [](dl_phdr_info* info, size_t, void* count) {
            *static_cast<unsigned long long*>(count) = info->dlpi_adds;
            return 1;
        },
        &loads);
    if (state == nullptr || loads != loads_seen) state = backtrace_create_state(nullptr, 0, ignore_error, nullptr);
    loads_seen = loads;
    return state;
}

bool is_library_code(uintptr_t address) {
    Dl_info frame{};
    Dl_info own{};
    if (dladdr(reinterpret_cast<void*>(address), &frame) == 0) return true;
    dladdr(reinterpret_cast<void*>(&ignore_error), &own);
    const std::string name = std::filesystem::path(frame.dli_fname).filename();
    // A sanitizer's library wraps `backtrace` and `malloc`, and g++'s comes with its source lines.
    constexpr std::string_view kLibraries[] = {"libc.so",    "libstdc++.so", "libasan.so",
                                               "libtsan.so", "liblsan.so",   "libclang_rt."};
    return frame.dli_fbase == own.dli_fbase || name == "ascrig" ||
           std::ranges::any_of(kLibraries, [&](std::string_view library) { return name.starts_with(library); });
}

bool is_library_header(std::string_view file) {
    constexpr std::string_view kFolders[] = {"/include/ascendc/", "/include/ascrig/", "/include/c++/"};
    return file.starts_with("/usr/include/") || std::ranges::any_of(kFolders, [&](std::string_view folder) {
               return file.find(folder) != std::string_view::npos;
           });
}

// "Kernel::Process" from "void Kernel<float>::Process(int)"; nothing for a lambda.
std::string plain_name(const char* symbol) {
    if (symbol == nullptr) return {};
    const std::unique_ptr<char, decltype(&std::free)> demangled(
        std::string_view(symbol).starts_with("_Z") ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr,
        std::free);
    std::string name;
    int depth = 0;
    for (const char letter : std::string_view(demangled ? demangled.get() : symbol)) {
        if (letter == '<' || letter == '(') ++depth;
        if (depth == 0) name += letter;
        if (letter == '>' || letter == ')') --depth;
    }
    if (name.find("operator") != std::string::npos) return {};
    if (name.ends_with(" const")) name.erase(name.rfind(' '));
    name.erase(0, name.rfind(' ') + 1);
    return name.starts_with("::") ? name.substr(2) : name;
}

const char* symbol_at(uintptr_t address) {
    const char* found = nullptr;
    const auto keep = [](void* name, uintptr_t, const char* symbol, uintptr_t, uintptr_t) {
        *static_cast<const char**>(name) = symbol;
    };
    backtrace_syminfo(debug_information(), address, keep, ignore_error, static_cast<void*>(&found));
    return found;
}

int add_line(void* lines, uintptr_t address, const char* file, int line, const char* function) {
    if (file == nullptr || line == 0) return 0;
    const std::string path = std::filesystem::path(file).lexically_normal();
    if (is_library_header(path)) return 0;
    // With lines alone, clang describes only the functions that others were inlined into.
    if (function == nullptr) function = symbol_at(address);
    static_cast<std::vector<report::SourceLine>*>(lines)->push_back({path, line, plain_name(function)});
    return 0;
}

}  // namespace

std::vector<report::SourceLine> user_lines(std::span<const uintptr_t> return_addresses) {
    std::vector<report::SourceLine> lines;
    backtrace_state* state = debug_information();
    for (const uintptr_t address : return_addresses) {
        if (state != nullptr && !is_library_code(address)) {
            backtrace_pcinfo(state, address - 1, add_line, ignore_error, &lines);
        }
    }
    // A launch's own wrappers all stand on the line of the launch, and a recursion repeats one line.
    const auto repeats = [](const report::SourceLine& one, const report::SourceLine& next) {
        return one.line == next.line && one.file == next.file;
    };
    lines.erase(std::unique(lines.begin(), lines.end(), repeats), lines.end());
    return lines;
}

}  // namespace ascrig::machine
