#include "machine/global_memory.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "support/rounding.h"
#include "support/shortage.h"

namespace ascrig::machine {
namespace {

constexpr uint64_t kDeviceAlignment = 512;
constexpr uint64_t kHugePageBytes = uint64_t{2} << 20;
constexpr uint64_t kWideMargin = uint64_t{256} << 20;
// Kernels add large offsets to a window's address before they make a tensor of it.
constexpr uint64_t kWindowMargin = uint64_t{8} << 30;
constexpr uint64_t kNarrowMargin = uint64_t{64} << 10;
constexpr size_t kQuarantineLength = 128;
constexpr int kLazy = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

bool reserve(Allocation& allocation, uint64_t bytes, uint64_t margin) {
    void* mapping = mmap(nullptr, bytes + 2 * margin, PROT_NONE, kLazy, -1, 0);
    if (mapping == MAP_FAILED) return false;
    allocation.reserved_begin = static_cast<std::byte*>(mapping);
    allocation.reserved_end = allocation.reserved_begin + bytes + 2 * margin;
    allocation.base = allocation.reserved_begin + margin;
    return true;
}

bool open_pages(std::byte* first, uint64_t bytes, const std::optional<Window>& window) {
    constexpr int kAccess = PROT_READ | PROT_WRITE;
    if (window) {
        return mmap(first, bytes, kAccess, MAP_SHARED | MAP_FIXED | MAP_NORESERVE, window->descriptor,
                    static_cast<off_t>(window->offset)) != MAP_FAILED;
    }
    if (mprotect(first, bytes, kAccess) != 0) return false;
    if (bytes >= kHugePageBytes) madvise(first, bytes, MADV_HUGEPAGE);
    return true;
}

std::string advise(const Allocation& allocation, const std::string& access, int64_t first, int64_t last) {
    if (first < 0) return "";
    if (allocation.window && allocation.window->follows_buffer_size) {
        return fmt::format("this access needs HCCL_BUFFSIZE={} or more, on every rank", ((last - 1) >> 20) + 1);
    }
    const bool is_block_tail = access.starts_with("DataCopy ") && last - allocation.bytes < kBlockBytes;
    return is_block_tail
               ? "DataCopy moves whole blocks of 32 bytes: move the tail with DataCopyPad, or round the allocation up"
               : "";
}

}  // namespace

Allocation::~Allocation() {
    if (reserved_begin != nullptr) munmap(reserved_begin, reserved_end - reserved_begin);
}

std::string Allocation::description() const {
    return label.empty() ? fmt::format("a GM allocation of {} bytes", bytes)
                         : fmt::format("{} ({} bytes)", label, bytes);
}

Draft Region::explain_miss(const std::string& access, uintptr_t begin, uintptr_t end, Draft::Place place) const {
    const auto first = static_cast<int64_t>(begin - reinterpret_cast<uintptr_t>(allocation->base));
    const auto last = static_cast<int64_t>(end - reinterpret_cast<uintptr_t>(allocation->base));
    const std::string target = allocation->description();
    std::vector<Draft::Place> places{std::move(place)};
    if (!is_live()) places.push_back({freed_at, "freed"});
    if (allocation->label.empty()) places.push_back({allocation->site, "allocated"});
    if (!is_live()) {
        return {report::Rule::use_after_free, fmt::format("{} {}, which has been freed", access, target), "", places};
    }
    const std::string where =
        first < 0 ? fmt::format("starts {} bytes before", -first)
                  : fmt::format("ends {} bytes past the end of", last - static_cast<int64_t>(allocation->bytes));
    return {report::Rule::out_of_bounds,
            fmt::format("{} bytes {} to {}, and so {} {}", access, first, last, where, target),
            advise(*allocation, access, first, last), places};
}

Region GlobalMemory::allocate(unsigned device, uint64_t bytes, std::string label, SiteId site,
                              std::optional<Window> window) {
    const std::lock_guard lock(mutex_);
    if (!window && bytes > device_bytes_ - allocated_[device]) return {};
    const uint64_t mapped = round_up(std::max<uint64_t>(bytes, 1), sysconf(_SC_PAGESIZE));
    auto allocation = std::make_shared<Allocation>();
    if ((address_space_cap() || !reserve(*allocation, mapped, window ? kWindowMargin : kWideMargin)) &&
        !reserve(*allocation, mapped, kNarrowMargin)) {
        return {};
    }
    std::byte* first_page = allocation->base;
    if (!open_pages(first_page, mapped, window)) return {};

    // The end goes next to the guard, where a raw pointer that overruns will meet it soonest.
    allocation->base += mapped - round_up(std::max<uint64_t>(bytes, 1), kDeviceAlignment);
    allocation->bytes = bytes;
    allocation->serial = ++serial_;
    allocation->device = device;
    allocation->label = std::move(label);
    allocation->site = site;
    const auto drop_pages = [allocation, mapped](void* pages) {
        // Past the limit on mappings, the pages can still be given back, though they stay readable.
        if (mmap(pages, mapped, PROT_NONE, kLazy | MAP_FIXED, -1, 0) == MAP_FAILED)
            madvise(pages, mapped, MADV_DONTNEED);
    };
    if (!window) allocated_[device] += bytes;
    allocation->window = std::move(window);
    Region region{allocation, std::shared_ptr<void>(first_page, drop_pages)};
    regions_.put(region);
    return region;
}

Region GlobalMemory::release(const void* base, SiteId site) {
    const std::lock_guard lock(mutex_);
    const Region* found = regions_.find(base);
    if (found == nullptr || found->allocation->base != base || !found->is_live()) return {};
    Region before = *found;
    regions_.put({before.allocation, nullptr, site});
    if (!before.allocation->window) allocated_[before.allocation->device] -= before.allocation->bytes;
    quarantine_.push_back(before.allocation.get());
    if (quarantine_.size() > (address_space_cap() ? 0 : kQuarantineLength)) {
        regions_.erase(*quarantine_.front());
        quarantine_.pop_front();
    }
    return before;
}

Region GlobalMemory::find(const void* address) const {
    const std::lock_guard lock(mutex_);
    const Region* found = regions_.find(address);
    return found != nullptr ? *found : Region{};
}

RegionTable GlobalMemory::snapshot() const {
    const std::lock_guard lock(mutex_);
    return regions_;
}

uint64_t GlobalMemory::allocated_bytes(unsigned device) const {
    const std::lock_guard lock(mutex_);
    const auto found = allocated_.find(device);
    return found == allocated_.end() ? 0 : found->second;
}

}  // namespace ascrig::machine
