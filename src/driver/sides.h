// The vendor compiles a source once for each kind of core. Here one compilation serves both, unless the source tells
// them apart before it runs: by a macro such as __DAV_CUBE__, or by g_coreType as a constant.
#pragma once

#include <cstdint>
#include <string>

#include "driver/edits.h"
#include "driver/kernels.h"

namespace ascrig::driver {

enum class Side { both, vector, cube };

// `own_headers` is the folder of ascrig's headers, which never do.
bool depends_on_side(const Tokens& tokens, const std::string& own_headers);

// For one side g_coreType becomes a constant. For both, what tests it does so at run time.
void settle_core_type(const Tokens& tokens, const std::string& own_headers, Side side, Edits& edits);

// The first statements of a kernel, on each side. `source_key` tells apart the static kernels of different sources.
std::string offer_cube_side(const Tokens& tokens, const Kernel& kernel, uint64_t source_key);
std::string enter_cube_side(const Tokens& tokens, const Kernel& kernel, uint64_t source_key);

// The cube side is entered only through a kernel that both sides define. Throws NotModelled if that would miss code.
void refuse_lost_cube_code(const Tokens& vector, const Outline& vector_outline, const Tokens& cube,
                           const Outline& cube_outline);

}  // namespace ascrig::driver
