// Turns preprocessed Ascend C into C++, line for line.
#pragma once

#include <cstdint>
#include <string>

#include "driver/kernels.h"

namespace ascrig::driver {

struct RewriteSettings {
    uint32_t architecture = 0;
    bool auto_sync = true;
    std::string tiling_struct;  // what GET_TILING_DATA yields; empty: what REGISTER_TILING_DEFAULT names
};

// Throws CompileError and NotModelled.
std::string rewrite(const Tokens& tokens, const Outline& outline, const RewriteSettings& settings);

// Whether any kernel of the source asks for a cube core.
bool uses_cube_cores(const Tokens& tokens, const Outline& outline);

// The struct that REGISTER_TILING_DEFAULT names in a kernel, or else anywhere in its source; empty if none is.
std::string registered_tiling(const Tokens& tokens, TokenRange kernel_body);

}  // namespace ascrig::driver
