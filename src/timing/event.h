// What a core has done, priced but not yet placed in its trace.
#pragma once

#include <cstddef>
#include <cstdint>

#include "machine/signals.h"
#include "timing/launch_trace.h"
#include "timing/record.h"

namespace ascrig::timing {

struct Event {
    enum class Kind : uint8_t { instruction, scalar_access, signal, await, barrier, flag };

    Kind kind;
    Record record;  // its pipe and line hold for every kind that has them
    Tally tally{};
    machine::Signal signal{};
    // What an instruction writes in UB, or what a scalar access touches. A flush of the scalar cache touches no byte.
    const std::byte* begin = nullptr;
    const std::byte* end = nullptr;
    bool is_in_gm = false;
};

}  // namespace ascrig::timing
