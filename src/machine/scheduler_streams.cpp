#include <algorithm>

#include "machine/scheduler.h"

namespace ascrig::machine {

std::shared_ptr<Stream> Scheduler::create_stream(unsigned device) {
    const Lock lock(mutex_);
    auto stream = std::make_shared<Stream>();
    stream->id = ++streams_created_;
    stream->device = device;
    return stream;
}

void Scheduler::submit(Stream& stream, Task task) {
    const Lock lock(mutex_);
    stream.covers.add(host_knows_);
    const TaskOrder order{stream.id, ++tasks_submitted_, stream.covers};
    if (auto* launch = std::get_if<std::unique_ptr<Launch>>(&task)) {
        (*launch)->info.order = order;
        (*launch)->stream = &stream;
        give_peers(**launch);
    } else {
        std::get<HostTask>(task).order = order;
    }
    stream.covers.add(stream.id, order.serial);
    unawaited_[stream.shared_from_this()] = order.serial;
    enqueue(stream, std::move(task));
}

void Scheduler::record(Stream& stream, Event& event) {
    const Lock lock(mutex_);
    event.latest = std::make_shared<Mark>(Mark{stream.covers, std::nullopt});
    enqueue(stream, RecordTask{event.latest});
}

void Scheduler::wait(Stream& stream, const Event& event) {
    const Lock lock(mutex_);
    if (!event.latest) return;
    stream.covers.add(event.latest->covers);
    enqueue(stream, WaitTask{event.latest});
}

TaskOrder Scheduler::order_host_call() {
    const Lock lock(mutex_);
    return {TaskOrder::kHost, ++tasks_submitted_, host_knows_, unawaited_.empty() && !has_faulted_};
}

void Scheduler::enqueue(Stream& stream, Task task) {
    if (stream.tasks.empty()) busy_streams_.push_back(stream.shared_from_this());
    stream.tasks.push_back(std::move(task));
    ++stream.submitted;
    advance_streams();
}

// Starts the stream's next task, and passes those that need no thread. True if it passed one.
bool Scheduler::advance(Stream& stream) {
    bool passed = false;
    for (; !stream.running && !stream.tasks.empty(); stream.tasks.pop_front(), ++stream.completed, passed = true) {
        Task& task = stream.tasks.front();
        if (const auto* record = std::get_if<RecordTask>(&task)) {
            record->mark->reached_at = Clock::now();
            record->mark->faulted = stream.faulted;
        } else if (const auto* wait = std::get_if<WaitTask>(&task)) {
            if (!wait->mark->reached_at) break;
        } else if (!stream.faulted) {
            if (auto* launch = std::get_if<std::unique_ptr<Launch>>(&task)) {
                launches_.push_back(launch->get());
                for (const auto& peers : (*launch)->peers) peers->launch_started();
            } else {
                host_tasks_.push_back(&stream);
            }
            stream.running = true;
            last_progress_ = Clock::now();
            work_arrived_.notify_one();
            break;
        }
    }
    return passed;
}

void Scheduler::advance_streams() {
    for (bool passed = true; passed;) {
        passed = false;
        for (const auto& stream : busy_streams_) passed |= advance(*stream);
        if (passed) task_completed_.notify_all();
    }
    std::erase_if(busy_streams_, [](const auto& stream) { return stream->tasks.empty(); });
}

void Scheduler::complete_task(Stream& stream) {
    stream.tasks.pop_front();
    stream.running = false;
    ++stream.completed;
    last_progress_ = Clock::now();
    task_completed_.notify_all();
    advance_streams();
}

// A limit is meant for ranks that each have a device, so it does not run out while a rank's kernel runs.
template <class Condition>
bool Scheduler::host_wait(Lock& lock, Machine::Limit limit, const Condition& condition) {
    const auto runs_a_rank = [](const std::shared_ptr<Stream>& stream) {
        const auto* launch = stream->running ? std::get_if<std::unique_ptr<Launch>>(&stream->tasks.front()) : nullptr;
        return launch != nullptr && !(*launch)->peers.empty();
    };
    const auto is_timed = [&] {
        return limit && (limit->count() == 0 || std::ranges::none_of(busy_streams_, runs_a_rank));
    };
    while (!condition()) {
        if (limit && is_timed()) {
            if (!task_completed_.wait_for(lock, *limit, [&] { return condition() || !is_timed(); })) return false;
            continue;
        }
        ++waiting_hosts_;
        task_completed_.wait(lock, [&] { return condition() || is_timed(); });
        --waiting_hosts_;
    }
    return true;
}

void Scheduler::learn(const EndedTasks& ended) {
    host_knows_.add(ended);
    // A faulted stream stays, so that a wait for its whole device hears of the fault.
    std::erase_if(unawaited_, [&](const auto& entry) {
        return !entry.first->faulted && host_knows_.includes(entry.first->id, entry.second);
    });
    // Only the streams that lag are kept.
    std::map<uint64_t, uint64_t> lagging;
    for (const auto& [stream, serial] : unawaited_) lagging[stream->id] = host_knows_.latest_of(stream->id);
    host_knows_ = {tasks_submitted_, std::move(lagging)};
    if (!unawaited_.empty()) return;
    std::vector<Occurrence> found;
    for (const auto& observer : settings_.observers) observer->settled(found);
    findings_.notify_and_add(std::move(found));
}

StreamStatus Scheduler::synchronize(Stream& stream, Machine::Limit limit) {
    Lock lock(mutex_);
    const uint64_t submitted = stream.submitted;
    const EndedTasks covers = stream.covers;
    if (!host_wait(lock, limit, [&] { return stream.completed >= submitted; })) return StreamStatus::busy;
    const bool faulted = std::exchange(stream.faulted, false);
    learn(covers);
    return faulted ? StreamStatus::faulted : StreamStatus::done;
}

StreamStatus Scheduler::synchronize(const Event& event, Machine::Limit limit) {
    Lock lock(mutex_);
    const std::shared_ptr<Mark> mark = event.latest;
    if (!mark) return StreamStatus::done;
    if (!host_wait(lock, limit, [&] { return mark->reached_at.has_value(); })) return StreamStatus::busy;
    learn(mark->covers);
    return mark->faulted ? StreamStatus::faulted : StreamStatus::done;
}

StreamStatus Scheduler::synchronize_device(std::optional<unsigned> device, Machine::Limit limit) {
    std::vector<std::shared_ptr<Stream>> streams;
    {
        const Lock lock(mutex_);
        streams = busy_streams_;
        for (const auto& [stream, serial] : unawaited_) streams.push_back(stream);
    }
    StreamStatus worst = StreamStatus::done;
    for (const auto& stream : streams) {
        if (!device || stream->device == *device) worst = std::max(worst, synchronize(*stream, limit));
        if (worst == StreamStatus::busy) break;
    }
    return worst;
}

std::optional<std::chrono::steady_clock::time_point> Scheduler::reached_at(const Event& event) {
    const Lock lock(mutex_);
    return event.latest ? event.latest->reached_at : std::nullopt;
}

}  // namespace ascrig::machine
