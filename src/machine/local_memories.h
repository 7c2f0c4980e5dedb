// One core's UB, L1 and the rest, in host memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ascrig/hardware.h"
#include "chip/chip.h"

namespace ascrig::machine {

class LocalMemories {
public:
    // Each memory starts at a multiple of this, with guard pages after it: an address's low bits are its offset.
    static constexpr uintptr_t kWindowBytes = uintptr_t{1} << 20;

    explicit LocalMemories(const chip::Architecture& architecture);  // throws std::bad_alloc
    ~LocalMemories();
    LocalMemories(const LocalMemories&) = delete;
    LocalMemories& operator=(const LocalMemories&) = delete;

    std::byte* base(Memory memory) const { return base_ + static_cast<unsigned>(memory) * kWindowBytes; }
    uint32_t size(Memory memory) const { return architecture_.physical_bytes_of(memory); }

    // Whether offsets [begin, end) lie in the memory. Memory is poisoned as it is first reached, so a block pays
    // for what it uses, and never sees what an earlier block left.
    bool reach(Memory memory, int64_t begin, int64_t end) {
        return begin >= 0 && (end <= reached_[static_cast<unsigned>(memory)] || extend(memory, end));
    }

    bool has_reached(Memory memory, const std::byte* address, uint64_t bytes) const {
        const uint64_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(base(memory));
        const auto reached = static_cast<uint64_t>(reached_[static_cast<unsigned>(memory)]);
        return offset < reached && bytes <= reached - offset;
    }

    void reset() { reached_ = {}; }

private:
    bool extend(Memory memory, int64_t end);

    const chip::Architecture& architecture_;
    std::byte* mapping_;
    std::byte* base_;
    std::array<int64_t, kLocalMemoryCount> reached_{};
};

}  // namespace ascrig::machine
