// How processes find the others of their domain: each greets the one that made the root info, which answers all.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <list>
#include <optional>
#include <thread>

#include "machine/findings.h"
#include "mpi/library.h"
#include "mpi/link.h"

namespace ascrig::mpi {
namespace {

using namespace std::chrono_literals;
using comm::JoinFailure;
using comm::MpiJoining;
using report::Rule;
using Clock = std::chrono::steady_clock;

// On MPI_COMM_WORLD: the highest that every MPI has, and so the least likely to be the program's.
constexpr int kGreetingTag = 32766;
constexpr int kRosterTag = 32767;

struct Greeting {
    comm::RootInfo::Token token;
    comm::Terms terms;
    uint32_t rank;
    int32_t launcher_rank;
    int32_t process;  // 0 if it is not on the host of the root info's maker
};

struct Roster {
    comm::RootInfo::Token token;
    std::array<Greeting, comm::kMostRanks> by_rank;
    Rule rule;
    char refusal[512];
};

// The buffer is kept, since a send to a process that never listens never ends.
template <class Letter>
void send(const Letter& letter, int to, int tag) {
    static auto* const kSent = new std::list<Letter>;
    const std::unique_lock held = lock();
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(&kSent->emplace_back(letter), sizeof letter, MPI_BYTE, to, tag, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
}

// Letters about other domains are kept for their turn.
template <class Letter>
std::optional<Letter> receive(const comm::RootInfo::Token& token, int tag, Clock::time_point deadline) {
    static auto* const kKept = new std::list<Letter>;
    for (; Clock::now() < deadline; std::this_thread::sleep_for(1ms)) {
        const std::unique_lock held = lock();
        int is_there = 0;
        MPI_Message matched = MPI_MESSAGE_NULL;
        MPI_Improbe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &is_there, &matched, MPI_STATUS_IGNORE);
        if (is_there != 0) MPI_Mrecv(&kKept->emplace_back(), sizeof(Letter), MPI_BYTE, &matched, MPI_STATUS_IGNORE);
        const auto found = std::ranges::find(*kKept, token, &Letter::token);
        if (found == kKept->end()) continue;
        const Letter letter = *found;
        kKept->erase(found);
        return letter;
    }
    return std::nullopt;
}

std::string find_disagreement(const std::vector<Greeting>& all) {
    for (auto one = all.begin(); one != all.end(); ++one) {
        if (one->terms.describe() != all[0].terms.describe())
            return comm::describe_disagreement(all[0].rank, all[0].terms, one->rank, one->terms);
        for (const Greeting& earlier : std::span(all.begin(), one)) {
            if (earlier.rank == one->rank) return fmt::format("rank {} joins the domain twice", one->rank);
            if (earlier.launcher_rank != one->launcher_rank) continue;
            return fmt::format(
                "ranks {} and {} are in one process: MPI takes one in each, and --transport shm any number",
                earlier.rank, one->rank);
        }
    }
    return "";
}

Roster call_roll(const Greeting& own, std::chrono::seconds limit) {
    std::vector<Greeting> all{own};
    for (const auto deadline = Clock::now() + limit; all.size() < own.terms.ranks;) {
        const std::optional<Greeting> greeting = receive<Greeting>(own.token, kGreetingTag, deadline);
        if (!greeting) break;
        all.push_back(*greeting);
    }
    std::ranges::stable_sort(all, {}, &Greeting::rank);
    std::vector<uint32_t> absent;
    for (uint32_t rank = 0; rank < own.terms.ranks; ++rank) {
        if (std::ranges::count(all, rank, &Greeting::rank) == 0) absent.push_back(rank);
    }
    Roster roster{own.token, {}, Rule::rank_mismatch, {}};
    std::string refusal = find_disagreement(all);
    if (refusal.empty() && !absent.empty()) {
        roster.rule = Rule::rank_lost;
        refusal = comm::describe_absence(absent, limit);
    }
    refusal.copy(roster.refusal, sizeof roster.refusal - 1);
    std::ranges::copy(all, roster.by_rank.begin());
    for (const Greeting& other : all) {
        if (other.launcher_rank != own.launcher_rank) send(roster, other.launcher_rank, kRosterTag);
    }
    return roster;
}

Roster greet(const Greeting& own, const MpiJoining& joining) {
    send(own, joining.root.launcher_rank, kGreetingTag);
    const std::optional<Roster> roster = receive<Roster>(own.token, kRosterTag, Clock::now() + 2 * joining.limit);
    if (roster) return *roster;
    throw JoinFailure{Rule::rank_lost,
                      fmt::format("process {} of mpirun made the root info, and did not join the domain within "
                                  "HCCL_CONNECT_TIMEOUT={} seconds",
                                  joining.root.launcher_rank, joining.limit.count())};
}

MPI_Comm make_communicator(std::span<const Greeting> all) {
    std::vector<int> members;
    for (const Greeting& one : all) members.push_back(one.launcher_rank);
    const std::unique_lock held = lock();
    MPI_Group world = MPI_GROUP_NULL;
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Comm communicator = MPI_COMM_NULL;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, static_cast<int>(members.size()), members.data(), &group);
    MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &communicator);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    return communicator;
}

// Once MPI has been finalised nothing moves, and every other rank has left.
class Transport final : public comm::Transport {
public:
    explicit Transport(std::shared_ptr<Link> link) : link_(std::move(link)) {}

    size_t write(uint32_t peer, std::span<const std::byte> bytes) override {
        const std::unique_lock held = lock();
        return held ? link_->write(peer, bytes) : 0;
    }
    size_t read(uint32_t peer, std::span<std::byte> room) override {
        const std::unique_lock held = lock();
        return held ? link_->read(peer, room) : 0;
    }
    void announce(const comm::RankStatus& status) override {
        if (const std::unique_lock held = lock()) link_->announce(status);
    }
    comm::RankStatus status_of(uint32_t peer) override {
        const std::unique_lock held = lock();
        return held ? link_->status_of(peer) : comm::RankStatus{comm::RankStatus::State::left};
    }

private:
    const std::shared_ptr<Link> link_;
};

void broadcast(comm::RootInfo& root) {
    start();
    MPI_Bcast(&root, sizeof root, MPI_BYTE, 0, MPI_COMM_WORLD);
}

comm::MpiJoined join(const MpiJoining& joining) {
    start();
    Greeting own{joining.root.token, joining.terms, joining.rank, 0, joining.has_segment ? getpid() : 0};
    MPI_Comm_rank(MPI_COMM_WORLD, &own.launcher_rank);
    const bool calls_roll = own.launcher_rank == joining.root.launcher_rank;
    const Roster roster = calls_roll ? call_roll(own, joining.limit) : greet(own, joining);
    if (roster.refusal[0] != '\0') throw JoinFailure{roster.rule, roster.refusal};
    const std::span all(roster.by_rank.data(), joining.terms.ranks);
    std::vector<int32_t> processes;
    for (const Greeting& one : all) processes.push_back(joining.has_segment ? one.process : 0);
    const auto link = std::make_shared<Link>(make_communicator(all), joining.rank, processes, joining.on_death);
    serve(link);
    return {std::make_unique<Transport>(link), std::ranges::count(processes, 0) == 0};
}

}  // namespace
}  // namespace ascrig::mpi

extern "C" const ascrig::comm::MpiModule ascrig_mpi_module{ascrig::mpi::broadcast, ascrig::mpi::join};
