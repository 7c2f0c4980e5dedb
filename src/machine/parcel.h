// What one core of a block writes into another's memory. The instruction writes the same offsets of its own core's
// unused copy of that memory; the bytes then travel, and arrive when their core next hears from any other. So no
// memory is shared between threads, and it does not matter which core starts or ends first.
#pragma once

#include <any>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ascrig/hardware.h"

namespace ascrig::machine {

struct Parcel {
    struct Run {
        uint32_t offset;
        uint32_t bytes;

        bool operator==(const Run&) const = default;
    };

    Memory memory;
    std::vector<Run> runs;
    std::vector<std::byte> contents;  // of one run after another
    std::vector<std::any> notes;      // from each of the sender's observers to the same one of the receiver's
};

}  // namespace ascrig::machine
