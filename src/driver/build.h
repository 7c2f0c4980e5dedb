// Builds a program or a library from sources, through the cache.
#pragma once

#include <string>

#include "driver/toolchain.h"

namespace ascrig::driver {

struct BuildRequest {
    Words inputs;  // sources, objects and libraries
    CompileOptions compile;
    Words link_flags;  // -L, -l, -shared
    // For the first source. `epilogue_key` holds whatever decides its text or its refusal, the source aside.
    Epilogue epilogue;
    Words epilogue_key;
    std::function<void()> on_built;  // called once the result is there
};

// The path of the result, which is in the cache. Throws CompileError, NotModelled and Error.
std::string build(const BuildRequest& request);

// The path of a file in the cache that holds this text.
std::string cached_file(const std::string& text);

}  // namespace ascrig::driver
