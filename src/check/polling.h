// Order that cores make by hand: one writes a word of GM, and another reads it until it changes.
//
// A poll that succeeds at once looks just like a racing read. So the first read of a write that nothing orders gets
// the bytes from before that write, as it could on the device. A poll then reads again, and that read is the edge;
// a racing read does not. Either way the verdict is the same in every schedule.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <unordered_set>

#include "check/gm_trails.h"
#include "check/pipe_races.h"

namespace ascrig::check {

class Polling {
public:
    Polling(machine::ObservedCore& core, PipeOrder& order, GmTrails& trails, PipeRaces& races)
        : core_(core), order_(order), trails_(trails), races_(races) {}

    // Any other access is data.
    static bool has_few_runs(const Access& access);

    // Before a write to GM.
    void write(const Instruction& instruction, std::span<const Access> accesses, Tick tick) {
        if (accesses[0].allocation->is_window() && offer_inner_flags(instruction, accesses, tick)) return;
        if (accesses[0].strips[0].run <= FlagWords::kLargestFlagWrite && may_be_flag(instruction, accesses))
            offer_as_flag(instruction, accesses[0], tick);
    }
    // For a line whose writes have just been taken for data: whether it has offered a place in the range before.
    bool has_offered(SiteId site, Range range) { return spent_.find({site}).value.hull.overlaps(range); }
    void note_flush() { has_flushed_ = true; }
    // After a small read. `was_cached` says that a scalar load found its line in the data cache.
    void read(const Instruction& instruction, const Access& access, std::byte* received, bool was_cached);
    // For a copy's read: true, in place of `read`, if that has nothing to do but remember it.
    bool passes_read(const AllocationLog& allocation, Address begin) {
        return !allocation.flags.has_writes() && recent_read(begin).scalar_uses == scalar_uses_;
    }
    // The scalar program has looked at something that a copy may have fetched.
    void note_scalar_use() { ++scalar_uses_; }

    // A flush of a line that the API has not touched: the kernel reaches it through a raw pointer.
    void flush_raw_line(AllocationLog& allocation, Range line);
    // Before any other event: by then the raw read that follows a flush has happened.
    void settle_raw_poll(const Instruction* next) {
        if (raw_poll_) finish_raw_poll(*raw_poll_, next);
    }

private:
    struct Budget {
        SiteId site;
        bool operator==(const Budget&) const = default;
    };
    struct Spent {
        std::unordered_set<Address> words;
        Range hull;  // of the words
        unsigned writes = 0;
        size_t blocks = 0;
        std::optional<bool> is_set_by_hand;
    };
    struct RecentRead {
        Address address = 0;
        uint64_t scalar_uses = 0;
        bool is_poll = false;
    };
    struct RawPoll {
        AllocationLog* allocation;
        Range line;
        bool has_spun;
    };

    RecentRead& recent_read(Address begin) {
        if (!recent_reads_) recent_reads_ = std::make_unique<std::array<RecentRead, 257>>();
        RecentRead& recent = (*recent_reads_)[static_cast<uint64_t>(begin) / 4 % recent_reads_->size()];
        if (recent.address != begin) recent = {begin, scalar_uses_, false};
        return recent;
    }
    void offer_as_flag(const Instruction& instruction, const Access& access, Tick tick);
    // For a write to a window that may hold flags among its data. False if it is to be treated as any other.
    bool offer_inner_flags(const Instruction& instruction, std::span<const Access> accesses, Tick tick);
    FlagWords::Write describe_write(const Instruction& instruction, const Access& access, Tick tick);
    bool is_set_by_hand(const Instruction& instruction, std::span<const Access> accesses);
    bool may_be_flag(const Instruction& instruction, std::span<const Access> accesses);
    void give_old_bytes(const Instruction& instruction, const Access& access, std::byte* received);
    void finish_raw_poll(RawPoll poll, const Instruction* next);

    machine::ObservedCore& core_;
    PipeOrder& order_;
    GmTrails& trails_;
    PipeRaces& races_;
    SiteTable<Budget, Spent> spent_;
    std::unique_ptr<std::array<RecentRead, 257>> recent_reads_;
    uint64_t scalar_uses_ = 0;
    std::optional<RawPoll> raw_poll_;
    bool has_flushed_ = false;
    unsigned vain_waits_ = 0;
};

}  // namespace ascrig::check
