// Builds a program or a library from sources, through the cache.
#pragma once

#include <string>

#include "driver/toolchain.h"

namespace ascrig::driver {

struct BuildRequest {
    Words inputs;  // sources, objects and libraries
    CompileOptions compile;
    Words link_flags;  // -L, -l, -shared
    // For the first source. `extension_key` holds whatever decides the additions or the refusal, the source aside.
    Extender extend;
    Words extension_key;
};

// The path of the result, which is in the cache. Throws CompileError, NotModelled and Error.
std::string build(const BuildRequest& request);

}  // namespace ascrig::driver
