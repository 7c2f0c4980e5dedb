// The order of launches and copies, as streams, events and the host's waits make it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

namespace ascrig::machine {

// Which tasks are certain to have ended. Tasks are numbered as they are submitted.
class EndedTasks {
public:
    EndedTasks() = default;
    // Every task up to that one, except on the streams that have a number of their own.
    EndedTasks(uint64_t all_up_to, std::map<uint64_t, uint64_t> by_stream)
        : all_up_to_(all_up_to), latest_(std::move(by_stream)) {}

    uint64_t latest_of(uint64_t stream) const {
        const auto found = latest_.find(stream);
        return found != latest_.end() ? found->second : all_up_to_;
    }
    bool includes(uint64_t stream, uint64_t serial) const { return serial <= latest_of(stream); }

    void add(uint64_t stream, uint64_t serial) {
        if (!includes(stream, serial)) latest_[stream] = serial;
    }

    void add(const EndedTasks& other) {
        for (const auto& [stream, serial] : other.latest_) latest_.try_emplace(stream, all_up_to_);
        for (auto& [stream, serial] : latest_) serial = std::max(serial, other.latest_of(stream));
        all_up_to_ = std::max(all_up_to_, other.all_up_to_);
        std::erase_if(latest_, [&](const auto& entry) { return entry.second == all_up_to_; });
    }

    bool operator==(const EndedTasks&) const = default;

private:
    uint64_t all_up_to_ = 0;
    std::map<uint64_t, uint64_t> latest_;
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
