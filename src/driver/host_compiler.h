// The C++ compiler of this machine, which does the real compiling.
#pragma once

#include <optional>
#include <string>

#include "driver/text.h"

namespace ascrig::driver {

struct HostCompiler {
    Words command;         // one word, or with a launcher or flags, several
    std::string identity;  // changes when the compiler is replaced
    bool is_clang = false;
    bool is_users_choice = false;
};

// ASCRIG_CXX, else CXX, else the first of g++, clang++ and c++ in PATH. Throws Error, naming what is missing.
HostCompiler find_host_compiler();

std::optional<HostCompiler> find_clang();

}  // namespace ascrig::driver
