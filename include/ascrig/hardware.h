// The parts of a core that instructions name.
#pragma once

#include <cstdint>

namespace ascrig {

enum class Pipe : uint8_t { s, v, m, mte1, mte2, mte3, fix, all };
inline constexpr unsigned kPipeCount = static_cast<unsigned>(Pipe::all);

enum class Memory : uint8_t {
    ub,
    l1,
    l0a,
    l0b,
    l0c,
    bias,
    fixpipe,
    l0a_scales,    // the MX scales of L0A's matrices, at a sixteenth of their offsets (isa/fractals.h)
    l0b_scales,    // the same for L0B
    sparse_index,  // the indices of L0B's sparse matrices, at a quarter of their offsets
    results,       // the registers in which vector instructions leave results, such as the compare mask
    gm,
    none,  // a tensor that was never given an address
};
inline constexpr unsigned kLocalMemoryCount = static_cast<unsigned>(Memory::gm);

// A server carries out its rank's collectives, as the AI CPU or the CCU does. It runs no code of the user's.
enum class CoreKind : uint8_t { cube, vector, server };

inline constexpr uint32_t kBlockBytes = 32;
inline constexpr uint32_t kBlocksPerRepeat = 8;
inline constexpr uint32_t kRepeatBytes = kBlockBytes * kBlocksPerRepeat;

// As the vendor's documents spell them: "MTE2", "UB".
const char* name_of(Pipe pipe);
const char* name_of(Memory memory);

}  // namespace ascrig
