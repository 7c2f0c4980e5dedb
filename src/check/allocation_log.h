// What the checker knows of one GM allocation, shared by all cores, launches and the host.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "check/access.h"
#include "check/access_set.h"
#include "check/byte_set.h"
#include "check/flag_words.h"
#include "machine/global_memory.h"
#include "machine/task_order.h"

namespace ascrig::check {

// Who made some accesses, from which line. A call of the host's has no kernel.
struct Accessor {
    SiteId site;
    CoreId core;
    AccessKind kind;
    uint8_t track;
    uint64_t stream;
    const char* kernel;
    const char* api_name;
    SiteId launched_at = 0;
    uint64_t fingerprint = 0;  // of the addresses of its stores, and of samples of their values
    Op op{};
    ElementType type = ElementType::opaque;

    bool is_core() const { return kernel != nullptr; }
};

// Two accessors that are not ordered, and a byte that they share.
struct Conflict {
    Accessor first;
    Accessor second;
    Address address;
};

class AllocationLog {
public:
    explicit AllocationLog(const machine::Allocation& allocation);

    std::string describe(Address address) const;  // "byte 64 of input x (256 bytes)"
    machine::Draft::Place place() const { return {site_, "allocated"}; }
    Range range() const { return range_; }
    bool is_window() const { return is_window_; }

    // Compares accesses with all that are here, then keeps them. `known` is what their maker knew of other cores.
    // An access must be here before anything that it happens before.
    void publish(const Accessor& accessor, const machine::TaskOrder& order, const Horizon& known, AccessSet& accesses);
    // Other cores' writes to `range` that `now` follows and `before` does not, the lowest core's first.
    std::vector<Accessor> find_writes_between(const CoreId& reader, const Horizon& before, const Horizon& now,
                                              Range range);

    // Those within a launch, or with 0 those between tasks.
    std::vector<Conflict> take_conflicts(uint64_t launch);
    bool has_conflicts();
    void forget_accesses();

    bool is_all_written() const { return all_written_.load(std::memory_order_relaxed); }
    // The stretches of `range` that no published access has written.
    std::vector<Range> unwritten_parts(Range range);
    void mark_written(Range range);
    // An atomic leaves unwritten bytes so, though they are no longer zeros.
    void mark_accumulated(Range range);
    bool is_accumulated(Address address);

    FlagWords flags;
    std::atomic<bool> stands_in{false};  // its start, the system workspace, has served for a direct path

private:
    struct Record {
        Accessor accessor;
        AccessSet accesses;
    };
    // Records in chunks that each have a hull: a launch may have tens of thousands of cores.
    struct Shelf {
        std::vector<std::unique_ptr<Record>> records;
        std::vector<Range> chunk_hulls;
        std::map<std::tuple<CoreId, SiteId, AccessKind, uint8_t>, size_t> index;

        // Every byte of every record, once records have been found to interleave.
        std::optional<ByteSet> covered;

        template <class Visit>
        void for_each_near(Range range, Visit&& visit);
        void add(const Accessor& accessor, AccessSet& accesses, Address base);
    };
    struct TaskRecords {
        uint64_t serial;
        Shelf readers;
        Shelf writers;
    };

    void compare(const Accessor& accessor, const Horizon& known, const AccessSet& accesses, Shelf& shelf);
    Address first_outside_flags(AccessSet& theirs, Tick seen, const std::vector<Pattern>& patterns);
    void forget_a_stream_before(const machine::TaskOrder& order);
    void note_written();

    const Range range_;
    const std::string description_;
    const SiteId site_;
    const bool is_window_;
    const bool has_unseen_users_;  // which may order anything

    std::mutex mutex_;
    std::map<uint64_t, std::deque<TaskRecords>> streams_;
    std::map<uint64_t, std::vector<Conflict>> conflicts_;
    ByteSet written_;
    ByteSet accumulated_;
    std::atomic<bool> all_written_{false};
};

}  // namespace ascrig::check
