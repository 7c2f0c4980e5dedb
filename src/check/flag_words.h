// The small writes to one allocation, any of which may be a flag that another core polls, and what each publishes.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "check/clock.h"
#include "check/strips.h"
#include "machine/spin_detector.h"
#include "machine/task_order.h"

namespace ascrig::check {

inline constexpr int64_t kCacheLineBytes = 64;

constexpr Range line_of(Address address) {
    return {address / kCacheLineBytes * kCacheLineBytes, (address / kCacheLineBytes + 1) * kCacheLineBytes};
}

// A core that reads or writes a flag.
struct Party {
    CoreId core;
    const machine::TaskOrder& order;
};

class FlagWords {
public:
    static constexpr int64_t kLargestFlagWrite = machine::SpinDetector::kLargestPoll;

    struct Write {
        CoreId core;
        uint64_t stream;
        unsigned track;
        Tick tick;
        Tick progress;  // what a core knows once it has polled this write
        SiteId site;
        bool is_atomic;
        std::vector<std::byte> old_bytes;
        // One block of a longer write, which a poll of that block alone vouches for.
        bool is_block = false;
        bool is_polled = false;
    };

    bool has_writes() const { return has_writes_.load(std::memory_order_acquire); }

    // Just before the write lands.
    void add_write(Party writer, Range range, Write write, const Horizon& published);
    // Puts back, in a copy of `range`, what was there before the writes that `known` does not follow.
    void undo_unordered(Party reader, const Horizon& known, Range range, std::byte* copy,
                        const std::function<bool(Range)>& may_undo);
    // What the writes to `range` published. They become flags.
    Horizon acquire(Party reader, Range range);
    // One of them that `known` does not follow.
    std::optional<SiteId> find_unordered(Party reader, const Horizon& known, Range range);

    // Accesses to a flag are no races.
    void mark_flag(Range range);
    bool is_flag(Address address) { return skip_flag(address) != address; }
    Address skip_flag(Address address);  // the first byte from there on that is in none
    std::optional<Write> last_write(Address address);

    // A window's words are remembered from launch to launch.
    void note_poll(Range range, uint64_t launch);
    bool was_polled_only_before(Address address, uint64_t launch);

    // For flags behind raw pointers, which show only as a flush of their cache line.
    void release_line(Party writer, Range line, const Horizon& published);
    Horizon acquire_line(Party reader, Range line);
    bool has_changed_since_release(Range line);

    void clear();

private:
    struct Published {
        uint64_t stream = 0;
        uint64_t launch = 0;
        Horizon horizon;

        bool is_before(Party party) const { return party.order.follows(stream, launch); }
        void add(Party writer, const Horizon& more);
    };
    struct Word {
        Address end;
        Published published;
        std::vector<Write> writes;
    };
    struct Polls {
        Address end;
        uint64_t first_launch;
        std::set<uint64_t> launches;  // since the host last waited for all
    };
    struct Line {
        Published published;
        std::array<std::byte, kCacheLineBytes> bytes{};
    };

    template <class Visit>
    void for_each_word(Party reader, Range range, Visit&& visit);
    void add_flag(Range range);

    std::mutex mutex_;
    std::atomic<bool> has_writes_{false};
    int64_t longest_ = 0;
    std::multimap<Address, Word> words_;
    std::map<Address, Line> lines_;
    std::map<Address, Polls> polls_;
    std::map<Address, Address> flags_;  // disjoint; from their ends to their beginnings
};

}  // namespace ascrig::check
