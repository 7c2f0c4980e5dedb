// The cube's unit of storage, and where the stores beside L0A and L0B keep what belongs to one.
#pragma once

#include <cstdint>

#include "ascrig/hardware.h"

namespace ascrig::isa {

// A fractal is 16 rows of one block each. In L0A a row is one m and in L0B one n; both run along k.
inline constexpr int64_t kFractalRows = 16;
inline constexpr int64_t kFractalBytes = kFractalRows * kBlockBytes;

// A matrix at byte x of L0A or L0B has its MX scales at byte x / 16 of Memory::l0a_scales or l0b_scales. They are in
// blocks of 16 rows by 2 scales (64 elements along k), and the blocks of those 16 rows follow one another.
inline constexpr int64_t kBytesPerScaleByte = 16;

// A matrix at byte x of L0B has its 2-bit indices, in the order of its elements, at byte x / 4 of Memory::sparse_index.
inline constexpr int64_t kBytesPerIndexByte = 4;

}  // namespace ascrig::isa
