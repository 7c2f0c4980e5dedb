// The segment's file: a header, a ring for each ordered pair of ranks, and each rank's windows.
#pragma once

#include <atomic>

#include "comm/segment.h"

namespace ascrig::comm {

// A multiple of every page size.
inline constexpr uint64_t kSegmentAlignment = 64 << 10;

struct Segment::Header {
    struct Seat {
        int32_t process = 0;  // 0 while it is free
        SharedLock window_lock;
        RankStatus status;
    };

    RootInfo::Token token{};
    SharedLock lock;  // of all that follows
    Terms terms{};
    uint32_t first_rank = 0;
    char refusal[512] = {};
    std::array<Seat, kMostRanks> seats;
};

struct Segment::Ring {
    static constexpr uint64_t kBytes = 4 * kSegmentAlignment - 128;

    alignas(64) std::atomic<uint64_t> written;
    alignas(64) std::atomic<uint64_t> read;
    alignas(64) std::byte bytes[kBytes];
};

}  // namespace ascrig::comm
