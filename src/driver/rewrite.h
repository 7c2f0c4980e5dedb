// Turns preprocessed Ascend C into C++, line for line.
#pragma once

#include <cstdint>
#include <string>

#include "driver/kernels.h"
#include "driver/kinds.h"
#include "driver/sides.h"

namespace ascrig::driver {

struct RewriteSettings {
    uint32_t architecture = 0;
    bool auto_sync = true;
    std::string tiling_struct;  // what GET_TILING_DATA yields; empty: what REGISTER_TILING_DEFAULT names
    std::string own_headers{};  // the folder of ascrig's, if the source may have included any
    Side side = Side::both;
    // For a source that is compiled twice.
    uint64_t source_key = 0;
    const KindFinder* cube_side = nullptr;  // given to the vector side
    // HAVE_WORKSPACE: which parameter, counted from 1, is the whole workspace and becomes the user's part of it.
    unsigned workspace_from_end = 0;
};

// Throws CompileError and NotModelled.
std::string rewrite(const Tokens& tokens, const Outline& outline, const RewriteSettings& settings);

// The struct that REGISTER_TILING_DEFAULT names in a kernel, or else anywhere in its source; empty if none is.
std::string registered_tiling(const Tokens& tokens, TokenRange kernel_body);

}  // namespace ascrig::driver
