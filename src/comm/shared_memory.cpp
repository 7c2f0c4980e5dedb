// The default transport: rings in the segment, whether the ranks are threads or processes.
#include <algorithm>
#include <cstring>
#include <mutex>

#include "comm/segment_layout.h"

namespace ascrig::comm {

class Segment::SharedMemory final : public Transport {
public:
    SharedMemory(std::shared_ptr<Segment> segment, uint32_t rank) : segment_(std::move(segment)), rank_(rank) {}

    size_t write(uint32_t peer, std::span<const std::byte> bytes) override {
        Ring& ring = segment_->ring(rank_, peer);
        const uint64_t written = ring.written.load(std::memory_order_relaxed);
        const uint64_t room = Ring::kBytes - (written - ring.read.load(std::memory_order_acquire));
        const size_t count = std::min({bytes.size(), room, Ring::kBytes - written % Ring::kBytes});
        std::memcpy(ring.bytes + written % Ring::kBytes, bytes.data(), count);
        ring.written.store(written + count, std::memory_order_release);
        return count;
    }

    size_t read(uint32_t peer, std::span<std::byte> room) override {
        Ring& ring = segment_->ring(peer, rank_);
        const uint64_t read = ring.read.load(std::memory_order_relaxed);
        const uint64_t ready = ring.written.load(std::memory_order_acquire) - read;
        const size_t count = std::min({room.size(), ready, Ring::kBytes - read % Ring::kBytes});
        std::memcpy(room.data(), ring.bytes + read % Ring::kBytes, count);
        ring.read.store(read + count, std::memory_order_release);
        return count;
    }

    void announce(const RankStatus& status) override {
        const std::lock_guard lock(segment_->header_->lock);
        segment_->header_->seats[rank_].status = status;
    }

    RankStatus status_of(uint32_t peer) override {
        const bool is_alive = segment_->is_alive(peer);
        const std::lock_guard lock(segment_->header_->lock);
        RankStatus status = segment_->header_->seats[peer].status;
        if (!is_alive && status.state == RankStatus::State::present) status.state = RankStatus::State::dead;
        return status;
    }

private:
    const std::shared_ptr<Segment> segment_;
    const uint32_t rank_;
};

std::unique_ptr<Transport> Segment::make_transport(uint32_t rank) {
    return std::make_unique<SharedMemory>(shared_from_this(), rank);
}

}  // namespace ascrig::comm
