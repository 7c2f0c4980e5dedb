// Logical positions, and the memories that they stand for.
#pragma once

#include <cstdint>

#include "ascrig/hardware.h"

namespace AscendC {

enum class TPosition : uint8_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX,
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

constexpr Hardware GetPhyType(TPosition position) {
    switch (position) {
        case TPosition::VECIN:
        case TPosition::VECOUT:
        case TPosition::VECCALC: return Hardware::UB;
        case TPosition::A1:
        case TPosition::B1:
        case TPosition::C1:
        case TPosition::TSCM: return Hardware::L1;
        case TPosition::A2: return Hardware::L0A;
        case TPosition::B2: return Hardware::L0B;
        case TPosition::CO1: return Hardware::L0C;
        case TPosition::C2: return Hardware::BIAS;
        case TPosition::C2PIPE2GM:
        case TPosition::C2PIPE2LOCAL: return Hardware::FIXBUF;
        default: return Hardware::GM;
    }
}

namespace detail {

constexpr ascrig::Memory memory_of(Hardware hardware) {
    using ascrig::Memory;
    constexpr Memory kMemories[] = {Memory::gm,  Memory::ub,   Memory::l1,      Memory::l0a, Memory::l0b,
                                    Memory::l0c, Memory::bias, Memory::fixpipe, Memory::none};
    return kMemories[static_cast<unsigned>(hardware)];
}
constexpr ascrig::Memory memory_of(TPosition position) { return memory_of(GetPhyType(position)); }

}  // namespace detail
}  // namespace AscendC
