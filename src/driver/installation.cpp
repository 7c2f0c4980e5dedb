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
    return {executable(), find("include/ascendc").parent_path(), find("lib/ascrig/aliases"), find("lib/libascrig.so"),
            find("lib/ascrig/cann")};
}

}  // namespace

const Installation& installation() {
    static const Installation found = locate();
    return found;
}

fs::path operators_folder() { return find("share/ascrig/ops"); }

}  // namespace ascrig::driver
