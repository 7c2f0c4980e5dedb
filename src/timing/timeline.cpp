#include "timing/timeline.h"

namespace ascrig::timing {
namespace {

void join(report::Slice& into, float& longest, const report::Slice& next, float next_longest) {
    into.duration_us = static_cast<float>(next.start_us + next.duration_us - into.start_us);
    into.busy_us += next.busy_us;
    into.instructions += next.instructions;
    if (next_longest <= longest) return;
    longest = next_longest;
    into.line = next.line;
}

}  // namespace

void SliceList::add(const report::Slice& slice, size_t limit) {
    const size_t exact = limit / 2;
    if (slices_.size() > exact && slices_.back().instructions < group_) {
        return join(slices_.back(), longest_.back(), slice, slice.busy_us);
    }
    if (slices_.size() >= limit) {
        size_t kept = exact;
        for (size_t index = exact; index < slices_.size(); index += 2, ++kept) {
            slices_[kept] = slices_[index];
            longest_[kept] = longest_[index];
            if (index + 1 < slices_.size())
                join(slices_[kept], longest_[kept], slices_[index + 1], longest_[index + 1]);
        }
        slices_.resize(kept);
        longest_.resize(kept);
        group_ *= 2;
    }
    slices_.push_back(slice);
    longest_.push_back(slice.busy_us);
}

}  // namespace ascrig::timing
