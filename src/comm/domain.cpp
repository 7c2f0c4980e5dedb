#include "comm/domain.h"

#include <fmt/core.h>

#include <algorithm>

namespace ascrig::comm {

Domain::Domain(machine::Machine& machine, Segment& segment, Membership membership, std::optional<uint32_t> only_rank)
    : machine_(machine),
      membership_(std::move(membership)),
      window_bytes_(segment.window_bytes(WindowKind::input)),
      windows_(membership_.ranks) {
    for (uint32_t rank = 0; rank < membership_.ranks; ++rank) is_here_.push_back(segment.is_in_this_process(rank));
    present_ = std::count(is_here_.begin(), is_here_.end(), true);
    constexpr const char* kNames[kWindowKinds] = {"input", "output", "status"};
    for (uint32_t rank = 0; rank < membership_.ranks; ++rank) {
        if (only_rank && rank != *only_rank) continue;
        for (unsigned index = 0; index < kWindowKinds; ++index) {
            const auto kind = static_cast<WindowKind>(index);
            const uint64_t bytes = segment.window_bytes(kind);
            void* base = machine.map_window(0, bytes, fmt::format("rank {}'s {} window", rank, kNames[index]),
                                            segment.window(rank, kind, !is_all_here()));
            if (base == nullptr) {
                throw JoinFailure{
                    report::Rule::acl_error,
                    fmt::format("the host has no addresses left for windows of HCCL_BUFFSIZE={}", window_bytes_ >> 20)};
            }
            // Kernels rely on a new domain's windows holding zeros.
            machine.note_host_write(base, bytes);
            windows_[rank][index] = static_cast<std::byte*>(base);
        }
    }
}

bool Domain::is_all_here() const { return std::find(is_here_.begin(), is_here_.end(), false) == is_here_.end(); }

void Domain::leave() {
    const std::lock_guard lock(mutex_);
    if (--present_ != 0) return;
    for (const auto& windows : windows_) {
        for (std::byte* window : windows) machine_.release(window);
    }
}

void Domain::send_news(uint32_t from, uint32_t to, machine::News news) {
    const std::lock_guard lock(mutex_);
    news_[{from, to}].push_back(std::move(news));
}

machine::News Domain::take_news(uint32_t from, uint32_t to) {
    const std::lock_guard lock(mutex_);
    std::deque<machine::News>& waiting = news_.at({from, to});
    machine::News news = std::move(waiting.front());
    waiting.pop_front();
    return news;
}

}  // namespace ascrig::comm
