// The compiler's own functions, which production kernels mix in with the API. Each takes pointers where the API takes
// tensors, and the mask that was last set. Their namespace keeps a kernel called vadd from being an overload.
#pragma once

#include "basic_api/intrinsics/copies.h"
#include "basic_api/intrinsics/scalar.h"
#include "basic_api/intrinsics/vector.h"
