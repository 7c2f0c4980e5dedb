// The order of launches and copies, as streams, events and the host's waits make it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

namespace ascrig::machine {

// Which tasks are certain to have ended. Tasks are numbered as they are submitted.
class EndedTasks {
public:
    bool includes(uint64_t stream, uint64_t serial) const {
        const auto found = latest_.find(stream);
        return serial <= all_up_to_ || (found != latest_.end() && serial <= found->second);
    }

    void add(uint64_t stream, uint64_t serial) {
        if (serial > all_up_to_) latest_[stream] = std::max(latest_[stream], serial);
    }

    void add(const EndedTasks& other) {
        add_all_up_to(other.all_up_to_);
        for (const auto& [stream, serial] : other.latest_) add(stream, serial);
    }

    void add_all_up_to(uint64_t serial) {
        all_up_to_ = std::max(all_up_to_, serial);
        std::erase_if(latest_, [&](const auto& entry) { return entry.second <= all_up_to_; });
    }

    // Those after the last time that the host waited for all.
    const std::map<uint64_t, uint64_t>& by_stream() const { return latest_; }

private:
    uint64_t all_up_to_ = 0;
    std::map<uint64_t, uint64_t> latest_;  // by stream
};

// It is fixed at submission, so it does not depend on how the tasks happen to run.
struct TaskOrder {
    static constexpr uint64_t kHost = 0;  // the stream of a call that ends before it returns

    uint64_t stream = kHost;
    uint64_t serial = 0;
    EndedTasks after;
    bool follows_all = false;  // the host had waited for all earlier tasks, and none had faulted

    bool follows(uint64_t other_stream, uint64_t other_serial) const {
        return other_serial < serial &&
               (other_stream == kHost || other_stream == stream || after.includes(other_stream, other_serial));
    }
};

}  // namespace ascrig::machine
