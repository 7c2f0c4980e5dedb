#include <fmt/core.h>

#include "commands.h"
#include "driver/installation.h"

namespace ascrig::cli {
namespace {

void set(const char* variable, const std::string& value) {
    fmt::print("export {}={}\n", variable, driver::shell_quote(value));
}

// Evaluated twice, it lists the folder once.
void put_first(const char* variable, const std::string& folder) {
    Words folders{folder};
    const std::string present = driver::environment_variable(variable);
    for (const std::string_view other : driver::split_at(present, ":")) {
        if (other != folder) folders.emplace_back(other);
    }
    set(variable, driver::join(folders, ":"));
}

}  // namespace

void print_environment() {
    const std::filesystem::path& toolkit = driver::installation().toolkit;
    set("ASCEND_HOME_PATH", toolkit);
    set("ASCEND_TOOLKIT_HOME", toolkit);
    set("ASCEND_OPP_PATH", toolkit / "opp");
    put_first("PATH", toolkit / "bin");
    put_first("CMAKE_PREFIX_PATH", toolkit);
    put_first("LD_LIBRARY_PATH", toolkit / "lib64");
}

}  // namespace ascrig::cli
