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
    Words sanitizer_flags{};  // those of libascrig, if it is sanitized and this kind of compiler built it
};

// ASCRIG_CXX, else CXX, else the first of g++, clang++ and c++ in PATH. Throws Error, naming what is missing.
HostCompiler find_host_compiler();

std::optional<HostCompiler> find_clang();

// None, unless libascrig is sanitized.
Words sanitizer_link_flags();

// The compiler that must link in this one's place, if libascrig needs the other's sanitizer library.
std::optional<HostCompiler> linker_instead_of(const HostCompiler& compiler);

}  // namespace ascrig::driver
