// What the TPipe must know of Matmul's clients.
#pragma once

#include <cstdint>

#include "machine/core.h"

namespace ascrig::api::matmul {

// Where new buffers in L1 lie, which a TPipe would put at `offset`. Those of a client go to the top of its cube core's
// L1, each beside its twin of the other client.
uint64_t lodge_tscm(machine::Core& core, uint64_t offset, uint64_t bytes);

}  // namespace ascrig::api::matmul
