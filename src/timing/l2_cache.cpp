#include "timing/l2_cache.h"

#include <algorithm>
#include <new>

namespace ascrig::timing {
namespace {

constexpr uint32_t kSectorsPerLine = 4;
constexpr uint32_t kAllSectors = (1U << kSectorsPerLine) - 1;
constexpr uint32_t kEpochShift = 2 * kSectorsPerLine;
constexpr int64_t kEpochs = 256;  // that fill the cache

constexpr uint32_t count_of(uint32_t sectors) { return 0x4332322132212110 >> (4 * sectors) & 7; }

}  // namespace

L2Cache::L2Cache(uint64_t bytes, std::span<const uint64_t> region_bytes)
    : capacity_(static_cast<int64_t>(bytes / kSectorBytes)), region_bytes_(region_bytes) {
    for (const uint64_t size : region_bytes) {
        // Its pages are mapped as they are touched.
        void* stamps = std::calloc(size / (kSectorsPerLine * kSectorBytes) + 1, sizeof(uint32_t));
        if (stamps == nullptr) throw std::bad_alloc();
        stamps_.emplace_back(static_cast<uint32_t*>(stamps), &std::free);
    }
}

template <class Visit>
void L2Cache::for_each_line(const Span& span, const Visit& visit) {
    uint32_t* const stamps = stamps_[span.region].get();
    const uint64_t size = region_bytes_[span.region];
    // The next copy is likely to follow this one, and many cores take turns.
    __builtin_prefetch(stamps + (span.offset + span.run) / (kSectorsPerLine * kSectorBytes) + 16);
    for (uint32_t outer = 0; outer < span.counts[1]; ++outer) {
        uint64_t offset = span.offset + int64_t{span.strides[1]} * outer;
        for (uint32_t inner = 0; inner < span.counts[0]; ++inner, offset += span.strides[0]) {
            if (offset >= size) continue;  // folded axes are not exact
            const uint64_t first = offset / kSectorBytes;
            const uint64_t last = (std::min(offset + span.run, size) - 1) / kSectorBytes;
            uint32_t sectors = kAllSectors << first % kSectorsPerLine & kAllSectors;
            for (uint64_t line = first / kSectorsPerLine; line < last / kSectorsPerLine; ++line) {
                visit(stamps[line], sectors);
                sectors = kAllSectors;
            }
            visit(stamps[last / kSectorsPerLine],
                  sectors & kAllSectors >> (kSectorsPerLine - 1 - last % kSectorsPerLine));
        }
    }
}

void L2Cache::make_room() {
    if (epochs_[current_].sectors >= capacity_ / kEpochs) {
        epochs_.emplace_back();
        ++current_;
    }
    for (; used_ > capacity_ && oldest_ < current_; ++oldest_) {
        used_ -= epochs_[oldest_].sectors;
        owed_ += epochs_[oldest_].dirty_sectors;
    }
}

L2Cache::Outcome L2Cache::access(const Span& span, bool stores, bool is_uncached) {
    const uint32_t least_stamp = oldest_ << kEpochShift;
    int64_t missed = 0;
    if (is_uncached) {
        for_each_line(span, [&](uint32_t stamp, uint32_t sectors) {
            missed += count_of(stores || stamp < least_stamp ? sectors : sectors & ~stamp);
        });
        return {static_cast<double>(missed * kSectorBytes), 0};
    }
    const uint32_t own = current_ << kEpochShift;
    const uint32_t dirties = stores ? kAllSectors : 0;
    Epoch gained;
    int64_t new_lines = 0;
    for_each_line(span, [&](uint32_t& stamp, uint32_t sectors) {
        // The usual miss.
        if (stamp < least_stamp && sectors == kAllSectors) {
            ++new_lines;
            stamp = own | dirties << kSectorsPerLine | kAllSectors;
            return;
        }
        uint32_t present = 0, dirty = 0;
        if (stamp >= least_stamp) {
            present = stamp & kAllSectors;
            dirty = stamp >> kSectorsPerLine & kAllSectors;
            Epoch& last_used = epochs_[stamp >> kEpochShift];
            last_used.sectors -= count_of(present);
            last_used.dirty_sectors -= count_of(dirty);
        }
        missed += count_of(sectors & ~present);
        present |= sectors;
        dirty |= sectors & dirties;
        gained.sectors += count_of(present);
        gained.dirty_sectors += count_of(dirty);
        stamp = own | dirty << kSectorsPerLine | present;
    });
    missed += new_lines * kSectorsPerLine;
    epochs_[current_].sectors += gained.sectors + new_lines * kSectorsPerLine;
    epochs_[current_].dirty_sectors += gained.dirty_sectors + new_lines * count_of(dirties);
    used_ += missed;
    make_room();
    const int64_t paid = std::min(owed_, missed);
    owed_ -= paid;
    return {stores ? 0 : static_cast<double>(missed * kSectorBytes), static_cast<double>(paid * kSectorBytes)};
}

}  // namespace ascrig::timing
