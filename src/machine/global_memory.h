// GM: lazily mapped host memory, with a wide unmapped margin round each allocation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "ascrig/instruction.h"
#include "machine/draft.h"
#include "support/shared_lock.h"

namespace ascrig::machine {

// GM that the ranks of a communication domain share: a stretch of a file that each of their processes maps.
struct Window {
    int descriptor;
    uint64_t offset;
    std::shared_ptr<SharedLock> lock;  // held while a core accesses the window
    bool has_unseen_users;             // in other processes
    bool follows_buffer_size;          // HCCL_BUFFSIZE
    uint32_t rank;                     // whose HBM it is
};

// It holds its addresses, margins included, for a while after it is freed, so that late uses can be named.
class Allocation : public std::enable_shared_from_this<Allocation> {
public:
    Allocation() = default;
    ~Allocation();
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;

    // "input x (4096 bytes)", "a GM allocation of 4096 bytes"
    std::string description() const;

    std::byte* base = nullptr;
    uint64_t bytes = 0;
    uint64_t serial = 0;
    unsigned device = 0;
    std::string label;
    SiteId site = 0;
    std::byte* reserved_begin = nullptr;
    std::byte* reserved_end = nullptr;
    std::optional<Window> window;
};

// An allocation as it stood at some moment.
struct Region {
    std::shared_ptr<const Allocation> allocation;
    std::shared_ptr<void> pages;  // keeps it mapped; null once it is freed
    SiteId freed_at = 0;

    bool is_live() const { return pages != nullptr; }
    bool holds(const std::byte* begin, const std::byte* end) const {
        return is_live() && begin >= allocation->base && end <= allocation->base + allocation->bytes && begin <= end;
    }

    // Why an access, described as "DataCopy reads", of [begin, end) is not held.
    Draft explain_miss(const std::string& access, uintptr_t begin, uintptr_t end, Draft::Place place) const;
};

// Regions by address. A copy costs nothing and never changes with the original. A launch keeps the one from its
// submission: it needs no lock, and a later free cannot hurt it.
class RegionTable {
public:
    // The region whose reserved addresses hold `address`, or null. It lives until this table changes.
    const Region* find(const void* address) const;
    void put(const Region& region);            // in place of any for the same allocation
    void erase(const Allocation& allocation);  // which must be there

private:
    struct Node;
    std::shared_ptr<const Node> root_;
};

class GlobalMemory {
public:
    explicit GlobalMemory(uint64_t device_bytes) : device_bytes_(device_bytes) {}

    // Empty if there is no room. A window is whole pages, and takes none of the device's.
    Region allocate(unsigned device, uint64_t bytes, std::string label, SiteId site, std::optional<Window> window = {});
    Region release(const void* base, SiteId site);  // as it was before; empty unless `base` is a live allocation's
    Region find(const void* address) const;
    RegionTable snapshot() const;
    uint64_t allocated_bytes(unsigned device) const;

private:
    const uint64_t device_bytes_;
    mutable std::mutex mutex_;
    RegionTable regions_;
    std::deque<const Allocation*> quarantine_;
    std::map<unsigned, uint64_t> allocated_;
    uint64_t serial_ = 0;
};

}  // namespace ascrig::machine
