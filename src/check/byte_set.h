// A set of offsets in an allocation. Only a page that is partly in the set takes a bitmap.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "check/strips.h"

namespace ascrig::check {

// Fresh GM is zeros here, so a stretch that holds anything else was written, if only through a raw pointer.
bool is_all_zeros(Range range);

class ByteSet {
public:
    void add(Range range);
    // The first stretch of `range` that is not in the set; it begins at kNowhere if there is none.
    Range first_gap(Range range) const;
    bool contains(Address offset) const { return first_gap({offset, offset + 1}).begin == kNowhere; }
    bool overlaps(Range range) const { return find(range, true) < range.end; }
    int64_t size() const { return size_; }

private:
    static constexpr int64_t kPageBytes = 16384;

    struct Page {
        std::array<uint64_t, kPageBytes / 64> words{};
        int64_t size = 0;
    };

    Address find(Range range, bool present) const;

    std::vector<bool> full_;
    std::vector<std::unique_ptr<Page>> partial_;
    int64_t size_ = 0;
};

}  // namespace ascrig::check
