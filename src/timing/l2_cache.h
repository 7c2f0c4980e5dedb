// L2, by capacity: the least recently used lines leave first, and those that were stored to are then written to HBM.
// It is empty when a launch starts.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include "timing/record.h"

namespace ascrig::timing {

class L2Cache {
public:
    static constexpr uint32_t kSectorBytes = 128;

    L2Cache(uint64_t bytes, std::span<const uint64_t> region_bytes);

    struct Outcome {
        double missed_bytes;   // in whole sectors; a store misses only if it is uncached
        double evicted_bytes;  // to be written
    };
    Outcome access(const Span& span, bool stores, bool is_uncached);

private:
    // Lines are not ordered one by one, but by the stretch of traffic in which each was last used.
    struct Epoch {
        int64_t sectors = 0;
        int64_t dirty_sectors = 0;
    };
    // For each line of four sectors: its epoch, and a bit for each sector that is dirty, and for each that is there.
    using Stamps = std::unique_ptr<uint32_t[], decltype(&std::free)>;

    template <class Visit>
    void for_each_line(const Span& span, const Visit& visit);
    void make_room();

    int64_t capacity_;
    int64_t used_ = 0;
    int64_t owed_ = 0;  // dirty sectors that have left, which later misses pay for
    std::vector<Epoch> epochs_{2};
    uint32_t oldest_ = 1;
    uint32_t current_ = 1;
    std::span<const uint64_t> region_bytes_;
    std::vector<Stamps> stamps_;
};

}  // namespace ascrig::timing
