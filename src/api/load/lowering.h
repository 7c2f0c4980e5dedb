// What the cube's loads share, and their ways in from the forms of DataCopy that UB has too.
#pragma once

#include <cstdint>

#include "api/copy/lowering.h"
#include "ascrig/api/loads.h"

namespace ascrig::api {

inline bool is_l0_input(Memory memory) { return memory == Memory::l0a || memory == Memory::l0b; }

// For the loads whose only ways are from L1 to L0A and L0B.
void require_l1_to_l0(Core& core, const char* api_name, const CopyEnds& ends);

// Of the L1 that a copy writes: a vector core has none of its own.
Peer owner_of_l1(const Core& core, const TensorRef& destination, const TensorRef& source);

void load_rows_into_l1(Core& core, const CopyEnds& ends, const Matrices& matrices, bool small_c0);

inline bool is_table(Memory memory) { return memory == Memory::bias || memory == Memory::fixpipe; }
void load_table(Core& core, const CopyEnds& ends, uint64_t bytes);
void load_table(Core& core, const CopyEnds& ends, const Bursts& bursts);

}  // namespace ascrig::api
