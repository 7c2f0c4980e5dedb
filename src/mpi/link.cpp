#include "mpi/link.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <string>
#include <utility>

namespace ascrig::mpi {
namespace {

using namespace std::chrono_literals;
using State = comm::RankStatus::State;

constexpr int kBytesTag = 0;
constexpr int kStatusTag = 1;
constexpr int kDeathTag = 2;
constexpr size_t kLargestMessage = 1 << 20;
constexpr size_t kMostMessagesLeaving = 8;

constexpr auto kWatchInterval = 20ms;
constexpr auto kSignOfLifeInterval = 200ms;

bool is_running(int32_t process) {
    std::string line;
    std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), line);
    const size_t name_end = line.rfind(") ");
    return name_end != std::string::npos && line[name_end + 2] != 'Z' && line[name_end + 2] != 'X';
}

bool is_done(MPI_Request& request) {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
}

// When a connection breaks, Open MPI 4 waits inside any call until its daemon has taken the complaint. By then the
// daemon is ending the job and takes none, so this process would be killed before it could name the dead rank.
void silence_open_mpi() {
    static auto* const kIsQuiet = static_cast<bool*>(dlsym(RTLD_DEFAULT, "orte_execute_quiet"));
    if (kIsQuiet != nullptr) *kIsQuiet = true;
}

}  // namespace

Link::Link(MPI_Comm communicator, uint32_t rank, const std::vector<int32_t>& processes,
           std::function<void(uint32_t)> on_death)
    : communicator_(communicator), rank_(rank), on_death_(std::move(on_death)) {
    for (const int32_t process : processes) peers_.push_back({process});
    peers_[rank_].was_heard = true;
}

void Link::send(uint32_t peer, int tag, std::span<const std::byte> bytes) {
    Message& message = peers_[peer].leaving.emplace_back(Message{{bytes.begin(), bytes.end()}, tag});
    MPI_Isend(message.bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, static_cast<int>(peer), tag,
              communicator_, &message.request);
}

size_t Link::write(uint32_t peer, std::span<const std::byte> bytes) {
    if (peers_[peer].leaving.size() >= kMostMessagesLeaving) progress();
    if (peers_[peer].leaving.size() >= kMostMessagesLeaving) return 0;
    bytes = bytes.first(std::min(bytes.size(), kLargestMessage));
    send(peer, kBytesTag, bytes);
    return bytes.size();
}

size_t Link::read(uint32_t from, std::span<std::byte> room) {
    Peer& peer = peers_[from];
    if (peer.unread.empty()) progress();
    if (peer.unread.empty()) return 0;
    const std::vector<std::byte>& bytes = peer.unread.front();
    const size_t count = std::min(room.size(), bytes.size() - peer.read_bytes);
    std::memcpy(room.data(), bytes.data() + peer.read_bytes, count);
    peer.read_bytes += count;
    if (peer.read_bytes == bytes.size()) {
        peer.unread.pop_front();
        peer.read_bytes = 0;
    }
    return count;
}

void Link::announce(const comm::RankStatus& status) {
    peers_[rank_].status = status;
    for (uint32_t peer = 0; peer < peers_.size(); ++peer) {
        if (peer != rank_ && peers_[peer].status.state != State::left)
            send(peer, kStatusTag, std::as_bytes(std::span(&status, 1)));
    }
    next_sign_of_life_ = Clock::now() + kSignOfLifeInterval;
}

void Link::leave() {
    comm::RankStatus status = peers_[rank_].status;
    if (status.state != State::present) return;
    status.state = State::left;
    announce(status);
}

void Link::deliver(Peer& peer, Message message) {
    peer.heard_at = Clock::now();
    // Until every connection has worked, the complaints tell what is wrong with the network.
    if (!std::exchange(peer.was_heard, true) && std::ranges::all_of(peers_, &Peer::was_heard) &&
        std::ranges::count(peers_, 0, &Peer::process) != 0) {
        silence_open_mpi();
    }
    if (message.tag == kBytesTag) return peer.unread.push_back(std::move(message.bytes));
    std::memcpy(&peer.status, message.bytes.data(), std::min(message.bytes.size(), sizeof peer.status));
}

bool Link::progress() {
    for (;;) {
        int is_there = 0;
        int size = 0;
        MPI_Message matched = MPI_MESSAGE_NULL;
        MPI_Status envelope;
        MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, communicator_, &is_there, &matched, &envelope);
        if (is_there == 0) break;
        // It does not queue behind bytes whose sender may never finish them.
        if (envelope.MPI_TAG == kDeathTag) {
            MPI_Mrecv(&dead_rank_.emplace(), sizeof(uint32_t), MPI_BYTE, &matched, MPI_STATUS_IGNORE);
            continue;
        }
        MPI_Get_count(&envelope, MPI_BYTE, &size);
        Message& message =
            peers_[envelope.MPI_SOURCE].arriving.emplace_back(Message{std::vector<std::byte>(size), envelope.MPI_TAG});
        MPI_Imrecv(message.bytes.data(), size, MPI_BYTE, &matched, &message.request);
    }
    bool is_busy = false;
    for (Peer& peer : peers_) {
        while (!peer.leaving.empty() && is_done(peer.leaving.front().request)) peer.leaving.pop_front();
        for (; !peer.arriving.empty() && is_done(peer.arriving.front().request); peer.arriving.pop_front()) {
            deliver(peer, std::move(peer.arriving.front()));
        }
        is_busy |= peer.status.state == State::present && (!peer.leaving.empty() || !peer.arriving.empty());
    }
    return is_busy;
}

// Of several silent ranks, the others may have stopped because of the first.
std::optional<uint32_t> Link::find_dead_rank(std::chrono::milliseconds longest_silence) {
    std::vector<uint32_t> suspects;
    for (uint32_t rank = 0; rank < peers_.size(); ++rank) {
        if (rank != rank_ && peers_[rank].process != 0 && !is_running(peers_[rank].process)) suspects.push_back(rank);
    }
    progress();  // for their last words
    if (dead_rank_) return dead_rank_;
    for (uint32_t rank = 0; rank < peers_.size(); ++rank) {
        if (rank != rank_ && peers_[rank].process == 0 && Clock::now() - peers_[rank].heard_at >= longest_silence)
            suspects.push_back(rank);
    }
    std::erase_if(suspects, [&](uint32_t rank) { return peers_[rank].status.state != State::present; });
    if (suspects.empty()) return std::nullopt;
    return std::ranges::min(suspects, {}, [&](uint32_t rank) { return peers_[rank].heard_at; });
}

std::function<void()> Link::watch(std::chrono::milliseconds longest_silence) {
    const comm::RankStatus own = peers_[rank_].status;
    const Clock::time_point now = Clock::now();
    if (own.state != State::present || now < next_watch_) return nullptr;
    next_watch_ = now + kWatchInterval;
    if (now >= next_sign_of_life_) announce(own);
    const std::optional<uint32_t> dead = find_dead_rank(longest_silence);
    if (!dead) return nullptr;
    // This rank now falls silent too, and those on other hosts could not tell which of the two has died.
    for (uint32_t peer = 0; peer < peers_.size(); ++peer) {
        if (peer != rank_ && peer != *dead && peers_[peer].status.state == State::present)
            send(peer, kDeathTag, std::as_bytes(std::span(&*dead, 1)));
    }
    progress();
    return [rank = *dead, on_death = on_death_] { on_death(rank); };
}

}  // namespace ascrig::mpi
