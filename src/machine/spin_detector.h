// Notices a core that reads the same GM again and again, so that it gives way to the core that it waits for.
#pragma once

#include <array>
#include <cstdint>

namespace ascrig::machine {

class SpinDetector {
public:
    // The largest read of GM that may be a poll: a 32-byte flag for each core of the largest chip, and some to spare.
    static constexpr uint64_t kLargestPoll = 3840;

    // True if the core should yield.
    bool note_read(const void* address) {
        const auto value = reinterpret_cast<uintptr_t>(address);
        uintptr_t& seen = seen_[(value >> 5) % kRemembered];
        if (seen != value >> 5) {
            seen = value >> 5;
            note_progress();
            return false;
        }
        // A loop that also writes GM may still be waiting, so it yields too, though rarely.
        if (++rereads_ % kRereadsPerYield != 0) return false;
        return ++idle_rounds_ > 1 || rereads_ % kRereadsPerSlice == 0;
    }

    void note_progress() {
        idle_rounds_ = 0;
        progressed_ = true;
    }
    void note_scalar_use() { steered_ = true; }

    // Whether, since the last call, the core has only reread GM and let its scalar program look at the result.
    bool take_idleness() {
        const bool idle = steered_ && !progressed_;
        steered_ = progressed_ = false;
        return idle;
    }

private:
    static constexpr unsigned kRemembered = 127;  // prime, so that flags at any stride spread out
    static constexpr uint32_t kRereadsPerYield = 128;
    static constexpr uint32_t kRereadsPerSlice = 16384;

    std::array<uintptr_t, kRemembered> seen_{};
    uint32_t rereads_ = 0;
    uint32_t idle_rounds_ = 0;
    bool progressed_ = false;
    bool steered_ = false;
};

}  // namespace ascrig::machine
