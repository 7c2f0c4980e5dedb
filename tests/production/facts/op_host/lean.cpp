// What a tiling may take for granted with this one header.
#include "exe_graph/runtime/tiling_context.h"

using namespace AscendC;

static_assert(std::array<std::set<int>*, 2>().size() == 2);
