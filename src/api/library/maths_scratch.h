// The scratch of the library's maths.
#pragma once

#include "api/library/call.h"
#include "ascrig/api/maths.h"

namespace ascrig::api {

// Appends the scratch of a call on `data_bytes`, and flags one that is smaller than the host's function says.
void add_factored_scratch(LibraryCall& call, const TensorRef* given, ScratchFactor factor, uint64_t data_bytes);

}  // namespace ascrig::api
