#include "machine/scheduler.h"

#include <fmt/core.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "machine/host_threads.h"
#include "support/shortage.h"

namespace ascrig::machine {
namespace {

using namespace std::chrono_literals;

// How long every core may reread unchanged GM, with the host waiting, before that is called a deadlock.
constexpr auto kLongestIdlePolling = 2s;
// After this long, idle pollers stop burning the processor.
constexpr auto kEagerPolling = 20ms;
constexpr auto kPollingPause = 100us;
// Turning addresses into lines takes much stack.
constexpr size_t kSignalStackBytes = size_t{1} << 20;

unsigned available_processors() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? std::max(1, CPU_COUNT(&allowed)) : 1;
}

// Lets a handler run when a fiber's own stack has overflowed.
class SignalStack {
public:
    SignalStack() : memory_(new char[kSignalStackBytes]) {
        const stack_t stack{memory_.get(), 0, kSignalStackBytes};
        sigaltstack(&stack, &previous_);
    }
    ~SignalStack() { sigaltstack(&previous_, nullptr); }

private:
    std::unique_ptr<char[]> memory_;
    stack_t previous_{};
};

}  // namespace

Scheduler::Scheduler(const chip::Chip& chip, Settings settings)
    : chip_(chip), settings_(std::move(settings)), global_memory_(chip.gm_bytes) {
    workers_.resize(settings_.threads != 0 ? settings_.threads : available_processors());
    try {
        for (Worker& worker : workers_) worker.thread = std::thread([this, &worker] { work(worker); });
    } catch (const std::exception& problem) {
        stop_workers();
        throw Error(fmt::format("cannot start the {} threads that run the cores: {}{}. --threads asks for fewer",
                                workers_.size(), problem.what(), note_on_caps()));
    }
}

Scheduler::~Scheduler() {
    synchronize_device(std::nullopt, std::nullopt);
    stop_workers();
}

void Scheduler::stop_workers() {
    {
        const Lock lock(mutex_);
        stopping_ = true;
    }
    work_arrived_.notify_all();
    for (Worker& worker : workers_) {
        if (worker.thread.joinable()) worker.thread.join();
    }
}

void Scheduler::print(std::string_view text) const {
    if (settings_.print) return settings_.print(text);
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
}

void Scheduler::work(Worker& worker) {
    const SignalStack signal_stack;
    mark_as_own_thread();
    Lock lock(mutex_);
    while (!stopping_) {
        if (!host_tasks_.empty()) {
            Stream& stream = *host_tasks_.front();
            host_tasks_.pop_front();
            const auto& task = std::get<HostTask>(stream.tasks.front());
            ++working_;
            lock.unlock();
            task.run(task.order);
            lock.lock();
            --working_;
            complete_task(stream);
        } else if (RunningCore* core = next_core(worker)) {
            ++working_;
            run_core(lock, worker, *core);
            --working_;
        } else if (!pollers_.empty()) {
            RunningCore& poller = *pollers_.front();
            pollers_.pop_front();
            poller.polls_idly = false;
            run_core(lock, worker, poller);
            if (!pollers_.empty() && Clock::now() - last_progress_ > kEagerPolling) {
                work_arrived_.wait_for(lock, kPollingPause);
            }
        } else {
            work_arrived_.wait(lock);
        }
    }
}

RunningCore* Scheduler::next_core(Worker& worker) {
    if (!woken_.empty()) {
        RunningCore* core = woken_.front();
        woken_.pop_front();
        return core;
    }
    const auto launch = std::ranges::find_if(launches_, &Launch::can_start_core);
    return launch != launches_.end() ? start_core(worker, **launch) : nullptr;
}

std::unique_ptr<RunningCore> Scheduler::take_spare_core() {
    if (spare_cores_.empty()) return std::make_unique<RunningCore>(*this);
    std::unique_ptr<RunningCore> core = std::move(spare_cores_.back());
    spare_cores_.pop_back();
    return core;
}

RunningCore* Scheduler::start_core(Worker& worker, Launch& launch) {
    RunningCore* core = worker.spare ? worker.spare.release() : take_spare_core().release();
    core->start(launch, launch.started_cores++);
    launch.resident.push_back(core);
    return core;
}

void Scheduler::run_core(Lock& lock, Worker& worker, RunningCore& core) {
    Launch& launch = core.owner();
    lock.unlock();
    worker.runs_core = true;
    const RunningCore::State state = core.resume();
    worker.runs_core = false;
    const bool ended = state == RunningCore::State::finished || state == RunningCore::State::stopped;
    if (ended) core.retire();
    lock.lock();

    const bool idle = state == RunningCore::State::polling && core.take_idleness();
    if (!idle && (state == RunningCore::State::polling || !pollers_.empty())) last_progress_ = Clock::now();
    // What this core wrote may be what a poller waits for, which is not idle until it has looked again.
    if (!idle) {
        for (RunningCore* poller : pollers_) poller->polls_idly = false;
    }
    if (ended) {
        launch.info.faulted |= state == RunningCore::State::stopped;
        retire(worker, core);
    } else if (state == RunningCore::State::polling) {
        core.polls_idly = idle;
        pollers_.push_back(&core);
    } else if (core.can_go_on()) {
        woken_.push_back(&core);
    } else {
        core.is_parked = true;
    }
    review(lock, worker, launch);
}

void Scheduler::retire(Worker& worker, RunningCore& core) {
    core.hand_over_results();
    core.is_parked = core.polls_idly = false;
    if (core.name().kind == CoreKind::server) --core.owner().resident_servers;
    std::erase(core.owner().resident, &core);
    if (worker.spare) spare_cores_.push_back(std::move(worker.spare));
    worker.spare.reset(&core);
}

// A fault stops only its own core, so that what the others find does not depend on the schedule.
void Scheduler::review(Lock& lock, Worker& worker, Launch& launch) {
    if (launch.can_start_core()) return;
    const bool all_parked = std::ranges::all_of(launch.resident, &RunningCore::is_parked);
    const bool may_end = all_parked || polling_is_hopeless();
    const auto waits = [](const RunningCore* core) { return core->is_parked || core->polls_idly; };
    if (!std::ranges::all_of(launch.resident, waits)) return;
    if (launch.channels.offer_second_choices() && wake_parked_cores(launch)) return;
    const bool waits_for_peers = !all_parked && !launch.peers.empty();
    if (waits_for_peers ? !gives_up_on_peers(launch) : !may_end) return;
    launch.info.faulted |= waits_for_peers;
    std::erase(launches_, &launch);
    std::erase_if(pollers_, [&](const RunningCore* poller) { return &poller->owner() == &launch; });
    if (!launch.resident.empty()) abandon_cores(lock, worker, launch);
    end_launch(lock, launch);
}

Scheduler::Clock::duration Scheduler::idle_time() {
    // Until the host waits, it may yet write what the cores are looking for.
    if (waiting_hosts_ == 0 || working_ != 0) last_progress_ = std::max(last_progress_, Clock::now() - kEagerPolling);
    return Clock::now() - last_progress_;
}

bool Scheduler::polling_is_hopeless() {
    return !pollers_.empty() && idle_time() > kLongestIdlePolling &&
           std::ranges::none_of(workers_, [](const Worker& worker) { return worker.runs_core.load(); });
}

void Scheduler::abandon_cores(Lock& lock, Worker& worker, Launch& launch) {
    // Cores that wait for one that has stopped are no fault of their own.
    if (!launch.info.faulted) {
        for (const RunningCore* core : launch.resident) {
            if (core->is_idle_server() && launch.resident.size() > launch.resident_servers) continue;
            launch.found.push_back({core->explain_wait(), {core->name()}, 1, true});
        }
    }
    launch.info.faulted = true;
    lock.unlock();
    if (!launch.found.empty()) findings_.notify(launch.found.back(), launch.info.kernel.name);
    for (RunningCore* core : launch.resident) core->retire();
    lock.lock();
    while (!launch.resident.empty()) retire(worker, *launch.resident.back());
}

void Scheduler::end_launch(Lock& lock, Launch& launch) {
    lock.unlock();
    const size_t found_by_cores = launch.found.size();
    for (const auto& observer : settings_.observers) observer->launch_ended(launch.info, launch.found);
    for (size_t index = found_by_cores; index < launch.found.size(); ++index) {
        findings_.notify(launch.found[index], launch.info.kernel.name);
    }
    for (const auto& [core, text] : launch.output) print(text);
    const auto [ending, text] = describe_ending(launch);
    const uint32_t rank = launch.peers.empty() ? launch.stream->device : launch.info.rank;
    report::LaunchRecord record{launch.info.kernel.name, rank, launch.info.blocks};
    for (const auto& observer : settings_.observers) observer->fill_in(launch.info, record);
    findings_.record_launch(std::move(record));
    findings_.add(std::move(launch.found), launch.info.kernel.name);
    lock.lock();
    for (const auto& peers : launch.peers) peers->launch_ended(ending, text);
    launch.stream->faulted |= launch.info.faulted;
    has_faulted_ |= launch.info.faulted;
    complete_task(*launch.stream);
}

void Scheduler::declare(Launch& launch, const KernelInfo& kernel) {
    const Lock lock(mutex_);
    launch.info.kernel = kernel;
    launch.info.kernel.auto_sync = settings_.auto_sync.value_or(kernel.auto_sync);
    const BlockShape shape = shape_of(kernel.kind);
    launch.total_cores = launch.info.blocks * shape.cores();
    launch.most_resident = shape.cube_cores != 0 ? chip_.cube_cores * shape.cores() : chip_.vector_cores;
    if (launch.total_cores > 1) work_arrived_.notify_all();
}

void Scheduler::add_to_launch(Launch& launch, Occurrence occurrence) {
    const Lock lock(mutex_);
    launch.found.push_back(std::move(occurrence));
}

void Scheduler::send_parcel(Launch& launch, CoreName receiver, Parcel parcel) {
    const Lock lock(mutex_);
    std::vector<Parcel>& waiting = launch.parcels[receiver];
    // A core that writes one place again and again must not fill the host's memory.
    std::erase_if(waiting, [&](const Parcel& older) { return older.runs == parcel.runs; });
    waiting.push_back(std::move(parcel));
    launch.has_parcels = true;
}

std::vector<Parcel> Scheduler::take_parcels(Launch& launch, CoreName receiver) {
    const Lock lock(mutex_);
    auto waiting = launch.parcels.extract(receiver);
    launch.has_parcels = !launch.parcels.empty();
    return waiting ? std::move(waiting.mapped()) : std::vector<Parcel>();
}

Round Scheduler::next_round(const RunningCore& core, const Channel& channel) {
    const Lock lock(mutex_);
    return core.owner().channels.next_round(channel, core.name());
}

void Scheduler::post(const RunningCore& core, const Channel& channel) {
    const Lock lock(mutex_);
    if (core.owner().channels.post(channel, core.name())) wake_parked_cores(core.owner());
}

bool Scheduler::wake_parked_cores(Launch& launch) {
    const size_t woken_before = woken_.size();
    for (RunningCore* core : launch.resident) {
        if (!core->is_parked || !core->can_go_on()) continue;
        core->is_parked = false;
        woken_.push_back(core);
        work_arrived_.notify_one();
    }
    return woken_.size() != woken_before;
}

void Scheduler::leave_message(const RunningCore& core, const Channel& mailbox, std::unique_ptr<Message> message) {
    const Lock lock(mutex_);
    core.owner().channels.leave(mailbox, std::move(message));
}

std::unique_ptr<Message> Scheduler::collect_message(const RunningCore& core) {
    const Lock lock(mutex_);
    return core.owner().channels.collect(core.name());
}

std::optional<Round> Scheduler::receive(const RunningCore& core, const ChannelChoice& choice) {
    const Lock lock(mutex_);
    return core.owner().channels.receive(choice, core.name());
}

unsigned Scheduler::signal_running_cores(int signal) {
    return std::ranges::count_if(workers_, [&](Worker& worker) {
        return worker.runs_core && pthread_kill(worker.thread.native_handle(), signal) == 0;
    });
}

void Scheduler::flush_unfinished_launch(RunningCore& interrupted) {
    Lock lock(mutex_, std::defer_lock);
    for (const auto deadline = Clock::now() + 100ms; !lock.try_lock() && Clock::now() < deadline;) {
        std::this_thread::sleep_for(kPollingPause);
    }
    Launch& launch = interrupted.owner();
    std::vector<Occurrence> found = interrupted.drafts().take();
    if (lock.owns_lock()) {
        for (const auto& [core, text] : std::exchange(launch.output, {})) print(text);
        std::ranges::move(std::exchange(launch.found, {}), std::back_inserter(found));
    }
    print(interrupted.take_output());
    findings_.add(std::move(found), launch.info.kernel.name);
}

}  // namespace ascrig::machine
