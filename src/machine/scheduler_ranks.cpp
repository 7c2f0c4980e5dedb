// Launches on a device that has joined a communication domain: their servers, and when their waits are hopeless.
#include <fmt/core.h>

#include <algorithm>

#include "machine/host_threads.h"
#include "machine/scheduler.h"

namespace ascrig::machine {
namespace {

using namespace std::chrono_literals;

// By then every core has looked again at what a lost rank left behind.
constexpr auto kShortestStandstill = 300ms;
constexpr auto kReviewInterval = 50ms;
constexpr size_t kMostWaitsListed = 4;

struct Wait {
    Draft::Place place;
    std::set<CoreName> cores;
};

// The waits of a launch's cores, those of one line together. A server that only waits for its poster is no cause.
std::vector<Wait> waits_of(const Launch& launch) {
    std::vector<RunningCore*> cores = launch.resident;
    std::ranges::sort(cores, {}, &RunningCore::name);
    std::vector<Wait> waits;
    for (const RunningCore* core : cores) {
        if (core->is_idle_server()) continue;
        Draft::Place place = core->describe_wait();
        const auto same = std::ranges::find(waits, place.site, [](const Wait& wait) { return wait.place.site; });
        const bool is_new = same == waits.end() || core->name().kind == CoreKind::server;
        (is_new ? waits.emplace_back(Wait{std::move(place), {}}) : *same).cores.insert(core->name());
    }
    return waits;
}

std::string describe(const std::vector<Wait>& waits) {
    std::string text;
    for (size_t index = 0; index < std::min(waits.size(), kMostWaitsListed); ++index) {
        std::set<CoreName> cores;
        for (const CoreName core : waits[index].cores) cores.insert({core.kind, core.index});
        text += fmt::format("{}{}{} {}", index == 0 ? "" : "; ", to_string(cores),
                            describe_site(waits[index].place.site), waits[index].place.role);
    }
    if (waits.size() > kMostWaitsListed) text += fmt::format("; and {} more", waits.size() - kMostWaitsListed);
    return text;
}

Occurrence explain(const Launch& launch, report::Rule rule, std::string message, std::string hint) {
    Occurrence occurrence{{rule, std::move(message), std::move(hint), {}}, {}, 1, true};
    for (const Wait& wait : waits_of(launch)) {
        if (occurrence.draft.places.size() < kMostWaitsListed)
            occurrence.draft.places.push_back({wait.place.site, "waits"});
        occurrence.cores.insert(occurrence.cores.end(), wait.cores.begin(), wait.cores.end());
    }
    return occurrence;
}

}  // namespace

void Scheduler::attach(unsigned device, std::shared_ptr<Peers> peers) {
    const Lock lock(mutex_);
    peers_[device].push_back(std::move(peers));
}

void Scheduler::detach(const Peers& peers) {
    const Lock lock(mutex_);
    for (auto& [device, joined] : peers_) std::erase_if(joined, [&](const auto& one) { return one.get() == &peers; });
}

void Scheduler::give_peers(Launch& launch) {
    launch.peers = peers_[launch.stream->device];
    if (launch.peers.empty()) return;
    const auto first = std::ranges::find(launch.peers, launch.request.hccl_contexts[0], &Peers::context);
    launch.info.rank = static_cast<int16_t>((first != launch.peers.end() ? *first : launch.peers.front())->rank());
}

void Scheduler::start_server(Launch& launch, std::function<void()> serve) {
    const Lock lock(mutex_);
    RunningCore* core = take_spare_core().release();
    core->start_as_server(launch, launch.started_servers++, std::move(serve));
    launch.resident.push_back(core);
    ++launch.resident_servers;
    woken_.push_back(core);
    work_arrived_.notify_one();
}

// All of the launch's cores wait, and some poll.
bool Scheduler::gives_up_on_peers(Launch& launch) {
    if (launch.info.faulted) return true;
    const auto length = std::chrono::duration_cast<std::chrono::milliseconds>(idle_time());
    if (length < kShortestStandstill) launch.waits.clear();
    if (length < kShortestStandstill || Clock::now() < launch.next_review) return false;
    launch.next_review = Clock::now() + kReviewInterval;
    for (const auto& peers : launch.peers) {
        if (const std::optional<std::string> lost = peers->find_lost_rank()) {
            launch.found.push_back(explain(launch, report::Rule::rank_lost, *lost, ""));
            return true;
        }
    }
    if (launch.waits.empty()) launch.waits = describe(waits_of(launch));
    const Standstill standstill{length, launch.waits, launch.shares_standstill, host_threads_are_blocked()};
    Outlook outlook = Outlook::hopeless;
    for (const auto& peers : launch.peers) outlook = std::min(outlook, peers->stand_still(standstill));
    launch.shares_standstill = outlook != Outlook::open;
    if (outlook != Outlook::hopeless) return false;
    std::string message = "every rank waits, and none is left to end that:";
    for (const auto& peers : launch.peers) message += peers->describe_ranks();
    launch.found.push_back(explain(launch, report::Rule::deadlock, std::move(message),
                                   "all ranks must launch the same operators, and post and wait in the same order"));
    launch.has_hung = true;
    return true;
}

// By the fault of the lowest core that stopped.
std::pair<Ending, std::string> Scheduler::describe_ending(const Launch& launch) {
    if (launch.has_hung) return {Ending::hung, launch.waits};
    const Occurrence* first = nullptr;
    for (const Occurrence& occurrence : launch.found) {
        if (occurrence.stopped && (first == nullptr || occurrence.cores < first->cores)) first = &occurrence;
    }
    if (first == nullptr || launch.peers.empty()) return {Ending::in_order, ""};
    const Draft& fault = first->draft;
    if (fault.rule == report::Rule::rank_lost) return {Ending::bereft, fault.message};
    return {Ending::faulted, fmt::format("{}{}: {}", report::describe(fault.rule).name,
                                         describe_site(fault.places[0].site), fault.message)};
}

}  // namespace ascrig::machine
