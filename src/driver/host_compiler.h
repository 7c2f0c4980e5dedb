// The C++ compiler of this machine, which does the real compiling.
#pragma once

#include <string>

#include "driver/text.h"

namespace ascrig::driver {

struct HostCompiler {
    Words command;         // one word, or with a launcher or flags, several
    std::string identity;  // changes when the compiler is replaced
    bool is_clang = false;
};

// ASCRIG_CXX, else CXX, else the first of g++, clang++ and c++ in PATH. Throws Error, naming what is missing.
HostCompiler find_host_compiler();

}  // namespace ascrig::driver
