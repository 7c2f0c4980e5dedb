// What the ranks of one domain that live in this process share: the windows, as GM.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "comm/segment.h"
#include "machine/machine.h"
#include "machine/rank_core.h"

namespace ascrig::comm {

struct Membership {
    std::string name;
    uint32_t ranks;
    uint32_t ranks_per_server = 8;
    std::chrono::seconds patience{60};  // with a rank that launches nothing
};

class Domain {
public:
    // All ranks have entered the segment; or, if they are on several hosts, only `only_rank`. Throws JoinFailure.
    Domain(machine::Machine& machine, Segment& segment, Membership membership, std::optional<uint32_t> only_rank = {});

    machine::Machine& machine() const { return machine_; }
    const Membership& membership() const { return membership_; }
    bool is_here(uint32_t rank) const { return is_here_[rank]; }
    bool is_all_here() const;

    // Null if that rank is on another host.
    std::byte* window(uint32_t rank, WindowKind kind) const { return windows_[rank][static_cast<unsigned>(kind)]; }
    uint64_t window_bytes() const { return window_bytes_; }
    // The windows are freed once every rank of this process has.
    void leave();

    // In order, between two ranks of this process.
    void send_news(uint32_t from, uint32_t to, machine::News news);
    machine::News take_news(uint32_t from, uint32_t to);

private:
    machine::Machine& machine_;
    const Membership membership_;
    const uint64_t window_bytes_;
    std::vector<bool> is_here_;
    std::vector<std::array<std::byte*, kWindowKinds>> windows_;

    std::mutex mutex_;
    uint32_t present_ = 0;
    std::map<std::pair<uint32_t, uint32_t>, std::deque<machine::News>> news_;
};

}  // namespace ascrig::comm
