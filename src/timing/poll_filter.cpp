#include "timing/poll_filter.h"

#include <algorithm>
#include <span>

namespace ascrig::timing {

void PollFilter::note_read(uint32_t line, const void* address, uint64_t digest) {
    const auto recent = reads_.end() - static_cast<ptrdiff_t>(std::min(reads_.size(), kMostCompared));
    const auto first = std::find_if(recent, reads_.end(),
                                    [&](const Read& read) { return read.address == address && read.line == line; });
    if (first == reads_.end()) {
        idle_reads_ = 0;
        reads_.push_back({line, address, digest, held_.size() - 1});
        return;
    }
    // A long wait must not fill the memory. A loop whose scalar program looks at nothing is no wait.
    if (first->digest == digest) {
        if (++idle_reads_ != kMostIdleReads) return;
        const auto steers = [](const Event& event) { return event.kind == Event::Kind::scalar_access; };
        if (std::ranges::none_of(std::span(held_).subspan(first->place), steers)) return;
    }
    idle_reads_ = 0;
    held_.erase(held_.begin() + static_cast<ptrdiff_t>(first->place), held_.end() - 1);
    first->digest = digest;
    reads_.erase(first + 1, reads_.end());
}

}  // namespace ascrig::timing
