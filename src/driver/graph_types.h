// DT_FLOAT16 and its like. To a kernel they are macros, which it compares with ORIG_DTYPE_<NAME> in #if. To host code,
// which may be in the same source, they are enumerators.
#pragma once

#include <string_view>

#include "ascrig/element_type.h"
#include "driver/edits.h"
#include "driver/text.h"

namespace ascrig::driver {

// Empty for a type that has none.
std::string_view graph_type_name(ElementType element);

// -D flags, which spell each number in a way that nobody would.
Words graph_type_macros();

// Turns those numbers back into names wherever the source declares, or means, something of that name.
void restore_graph_type_names(const Tokens& tokens, Edits& edits);

}  // namespace ascrig::driver
