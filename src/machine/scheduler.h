// Runs the tasks of all streams on a pool of threads. A core keeps its thread until it ends or has to wait.
// Its methods are in scheduler.cpp (cores), scheduler_streams.cpp (tasks, and the host's waits) and
// scheduler_ranks.cpp.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "machine/findings.h"
#include "machine/global_memory.h"
#include "machine/machine.h"
#include "machine/running_core.h"
#include "machine/streams.h"

namespace ascrig::machine {

class Scheduler {
public:
    Scheduler(const chip::Chip& chip, Settings settings);
    ~Scheduler();

    const chip::Chip& chip() const { return chip_; }
    const Settings& settings() const { return settings_; }
    Findings& findings() { return findings_; }
    GlobalMemory& global_memory() { return global_memory_; }
    void print(std::string_view text) const;

    // For the host.
    std::shared_ptr<Stream> create_stream(unsigned device);
    void submit(Stream& stream, Task task);
    void record(Stream& stream, Event& event);
    void wait(Stream& stream, const Event& event);
    TaskOrder order_host_call();
    StreamStatus synchronize(Stream& stream, Machine::Limit limit);
    StreamStatus synchronize(const Event& event, Machine::Limit limit);
    StreamStatus synchronize_device(std::optional<unsigned> device, Machine::Limit limit);
    std::optional<std::chrono::steady_clock::time_point> reached_at(const Event& event);

    void attach(unsigned device, std::shared_ptr<Peers> peers);
    void detach(const Peers& peers);

    // For signal handlers, which must not wait for the lock.
    unsigned signal_running_cores(int signal);
    void flush_unfinished_launch(RunningCore& interrupted);

    // For cores.
    void declare(Launch& launch, const KernelInfo& kernel);
    void start_server(Launch& launch, std::function<void()> serve);
    void send_parcel(Launch& launch, CoreName receiver, Parcel parcel);
    std::vector<Parcel> take_parcels(Launch& launch, CoreName receiver);
    void add_to_launch(Launch& launch, Occurrence occurrence);
    Round next_round(const RunningCore& core, const Channel& channel);
    void post(const RunningCore& core, const Channel& channel);
    std::optional<Round> receive(const RunningCore& core, const ChannelChoice& choice);
    void leave_message(const RunningCore& core, const Channel& mailbox, std::unique_ptr<Message> message);
    std::unique_ptr<Message> collect_message(const RunningCore& core);

private:
    using Lock = std::unique_lock<std::mutex>;
    using Clock = std::chrono::steady_clock;

    struct Worker {
        std::thread thread;
        std::atomic<bool> runs_core{false};
        std::unique_ptr<RunningCore> spare;  // the last that it ran, still in its cache
    };

    void work(Worker& worker);
    void stop_workers();
    RunningCore* next_core(Worker& worker);
    std::unique_ptr<RunningCore> take_spare_core();
    RunningCore* start_core(Worker& worker, Launch& launch);
    void run_core(Lock& lock, Worker& worker, RunningCore& core);
    void retire(Worker& worker, RunningCore& core);
    void review(Lock& lock, Worker& worker, Launch& launch);
    bool wake_parked_cores(Launch& launch);
    Clock::duration idle_time();
    bool polling_is_hopeless();
    void abandon_cores(Lock& lock, Worker& worker, Launch& launch);
    void end_launch(Lock& lock, Launch& launch);

    void give_peers(Launch& launch);
    bool gives_up_on_peers(Launch& launch);
    static std::pair<Ending, std::string> describe_ending(const Launch& launch);

    void enqueue(Stream& stream, Task task);
    void advance_streams();
    bool advance(Stream& stream);
    void complete_task(Stream& stream);
    template <class Condition>
    bool host_wait(Lock& lock, Machine::Limit limit, const Condition& condition);
    void learn(const EndedTasks& ended);

    const chip::Chip& chip_;
    const Settings settings_;
    Findings findings_{settings_};
    GlobalMemory global_memory_;

    std::mutex mutex_;
    std::condition_variable work_arrived_;
    std::condition_variable task_completed_;
    bool stopping_ = false;

    std::vector<std::shared_ptr<Stream>> busy_streams_;
    // The last task of each stream that the host has not waited for.
    std::map<std::shared_ptr<Stream>, uint64_t> unawaited_;
    std::deque<Stream*> host_tasks_;  // streams whose first task is a HostTask that no thread has taken
    EndedTasks host_knows_;
    uint64_t streams_created_ = 0;
    uint64_t tasks_submitted_ = 0;
    unsigned waiting_hosts_ = 0;
    bool has_faulted_ = false;

    std::map<unsigned, std::vector<std::shared_ptr<Peers>>> peers_;  // by device
    std::vector<Launch*> launches_;
    std::deque<RunningCore*> woken_;
    std::deque<RunningCore*> pollers_;
    unsigned working_ = 0;  // threads that run something other than an idle poller
    Clock::time_point last_progress_;
    std::vector<std::unique_ptr<RunningCore>> spare_cores_;
    std::deque<Worker> workers_;
};

}  // namespace ascrig::machine
