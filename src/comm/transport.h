// How one rank reaches the others: a stream of bytes to each, and a status that all can read. Nothing here blocks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ascrig::comm {

inline constexpr uint32_t kMostRanks = 32;

struct RankStatus {
    enum class State : uint8_t { present, left, faulted, bereft, hung, dead };

    State state = State::present;
    bool shares_standstill = false;
    uint32_t running_launches = 0;
    uint64_t ended_sessions = 0;
    uint64_t beat = 0;  // goes up for as long as the rank stands still
    int64_t standstill_ms = 0;
    char text[1024] = {};  // its waits, or its fault
};

class Transport {
public:
    virtual ~Transport() = default;

    // Both return how many bytes they took, which may be none.
    virtual size_t write(uint32_t peer, std::span<const std::byte> bytes) = 0;
    virtual size_t read(uint32_t peer, std::span<std::byte> room) = 0;

    virtual void announce(const RankStatus& status) = 0;
    // What the peer wrote before it announced this can be read by now.
    virtual RankStatus status_of(uint32_t peer) = 0;
};

}  // namespace ascrig::comm
