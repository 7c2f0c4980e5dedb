// What each function of functions.def gives for plain numbers.
#pragma once

#include "fuse/graph.h"

namespace ascrig::fuse {

bool is_defined_on_reals(Function function);
bool is_defined_on_integers(Function function);
double apply_to_reals(Function function, double a, double b);
int64_t apply_to_integers(Function function, ElementType type, int64_t a, int64_t b);

}  // namespace ascrig::fuse
