// What a LocalTensor or GlobalTensor hands to the library.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascrig/hardware.h"

namespace ascrig {

struct TensorRef {
    static constexpr int64_t kUnsized = INT64_MAX / 2;
    static constexpr uint8_t kUncached = UINT8_MAX - 1;  // the position of GM whose accesses bypass L2

    std::byte* address = nullptr;  // where the first element is in the host's memory
    std::byte* origin = nullptr;   // the address before any operator[]; in GM it tells which allocation is meant
    int64_t bytes = 0;             // from `address` to the tensor's end; negative once operator[] has passed it
    uint32_t lease = 0;            // which AllocTensor of `buffer` gave it; in GM, the site that left it unsized
    uint16_t buffer = 0;           // the queue buffer that it lies in, counted from 1; 0 if none
    Memory memory = Memory::none;
    uint8_t position = 0;  // the vendor's TPosition

    // Wraps round like the device's address arithmetic; the machine bounds the result when it is used.
    TensorRef advanced(uint64_t offset_bytes) const {
        TensorRef moved = *this;
        moved.address = reinterpret_cast<std::byte*>(reinterpret_cast<uintptr_t>(address) + offset_bytes);
        moved.bytes = static_cast<int64_t>(static_cast<uint64_t>(bytes) - offset_bytes);
        return moved;
    }

    bool is_sized() const { return bytes < kUnsized / 2; }
};

}  // namespace ascrig
