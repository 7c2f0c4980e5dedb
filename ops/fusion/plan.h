// What the host tells the kernel about one loop nest.
#pragma once

#include <cstdint>

namespace fusion {

constexpr int32_t kMaxRank = 9;

struct Plan {
    uint32_t schedule;  // which of the nest's functions runs
    uint32_t cores;
    uint32_t parts;           // cores that share one reduction
    uint32_t piece;           // elements of a gathered axis that are in UB at a time
    uint32_t tile[kMaxRank];  // outermost first
};

// For the host alone.
struct Launch {
    const char* refusal = nullptr;
    uint32_t blocks = 1;
    int64_t workspace_bytes = 0;

    // Returns the offset.
    int64_t reserve(int64_t bytes) {
        constexpr int64_t kLineBytes = 512;
        const int64_t offset = workspace_bytes;
        workspace_bytes += (bytes + kLineBytes - 1) / kLineBytes * kLineBytes;
        return offset;
    }

    void use_cores(uint32_t cores) { blocks = cores > blocks ? cores : blocks; }
};

// The workspace that one core needs to show its part of a reduction to the others.
constexpr uint32_t kExchangeBytes = 16 * 1024;

}  // namespace fusion
