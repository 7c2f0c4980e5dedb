#include "driver/installation.h"

#include <fmt/core.h>

#include "support/error.h"

namespace ascrig::driver {
namespace {

namespace fs = std::filesystem;

fs::path executable() { return fs::read_symlink("/proc/self/exe"); }

fs::path find(const char* part) {
    const fs::path prefix = executable().parent_path().parent_path();
    std::error_code problem;
    fs::path path = fs::canonical(prefix / part, problem);
    if (problem) {
        throw Error(fmt::format("cannot find {}: link to ascrig or move its whole tree, rather than copy it alone",
                                (prefix / part).string()));
    }
    return path;
}

Installation locate() {
    // In a wheel that is the library itself, and elsewhere a link to it.
    return {executable(), find("include/ascendc").parent_path(), find("lib/ascrig/aliases"),
            find("lib/ascrig/cann/lib64/libascrig.so"), find("lib/ascrig/cann")};
}

}  // namespace

const Installation& installation() {
    static const Installation found = locate();
    return found;
}

bool is_own_command(const fs::path& program) {
    std::error_code ignored;
    if (fs::equivalent(program, executable(), ignored)) return true;
    const fs::path toolkit = executable().parent_path().parent_path() / "lib/ascrig/cann/";
    return fs::canonical(program, ignored).string().starts_with(toolkit.string());
}

fs::path operators_folder() { return find("share/ascrig/ops"); }

}  // namespace ascrig::driver
