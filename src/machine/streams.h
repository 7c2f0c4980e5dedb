// Streams, their tasks and events. The scheduler's lock guards them all.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <variant>

#include "machine/launch.h"
#include "machine/task_order.h"

namespace ascrig::machine {

// One record of an event.
struct Mark {
    EndedTasks covers;
    std::optional<std::chrono::steady_clock::time_point> reached_at;
    bool faulted = false;
};

struct Event {
    std::shared_ptr<Mark> latest;
};

struct HostTask {
    std::function<void(const TaskOrder&)> run;
    TaskOrder order;
};
struct RecordTask {
    std::shared_ptr<Mark> mark;
};
struct WaitTask {
    std::shared_ptr<Mark> mark;
};
using Task = std::variant<std::unique_ptr<Launch>, HostTask, RecordTask, WaitTask>;

struct Stream : std::enable_shared_from_this<Stream> {
    uint64_t id = 0;
    unsigned device = 0;
    std::deque<Task> tasks;  // the first stays here while it runs
    bool running = false;
    bool faulted = false;
    uint64_t submitted = 0;
    uint64_t completed = 0;
    EndedTasks covers;  // what has ended when all of `tasks` have
};

}  // namespace ascrig::machine
