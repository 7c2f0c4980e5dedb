// One rank's messages in one domain. Bytes and statuses share a communicator, so they arrive in the order of sending.
// The library's lock is held round every method.
#pragma once

#include <mpi.h>

#include <chrono>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "comm/mpi_module.h"

namespace ascrig::mpi {

class Link {
public:
    // `processes` has, for each rank, its process if that is on this host, and otherwise 0.
    Link(MPI_Comm communicator, uint32_t rank, const std::vector<int32_t>& processes,
         std::function<void(uint32_t)> on_death);

    size_t write(uint32_t peer, std::span<const std::byte> bytes);
    size_t read(uint32_t peer, std::span<std::byte> room);
    void announce(const comm::RankStatus& status);
    const comm::RankStatus& status_of(uint32_t peer) const { return peers_[peer].status; }
    void leave();

    // True while a message is under way.
    bool progress();
    // Shows a sign of life, and looks for the others'. If one has died, returns what to do about that, without the
    // lock.
    std::function<void()> watch(std::chrono::milliseconds longest_silence);

private:
    using Clock = std::chrono::steady_clock;

    struct Message {
        std::vector<std::byte> bytes;
        int tag;
        MPI_Request request = MPI_REQUEST_NULL;
    };
    struct Peer {
        int32_t process;
        Clock::time_point heard_at = Clock::now();
        bool was_heard = false;
        comm::RankStatus status{};
        std::deque<Message> leaving{};
        std::deque<Message> arriving{};
        std::deque<std::vector<std::byte>> unread{};
        size_t read_bytes = 0;  // of the first of those
    };

    void send(uint32_t peer, int tag, std::span<const std::byte> bytes);
    void deliver(Peer& peer, Message message);
    std::optional<uint32_t> find_dead_rank(std::chrono::milliseconds longest_silence);

    MPI_Comm communicator_;
    const uint32_t rank_;
    const std::function<void(uint32_t)> on_death_;
    std::vector<Peer> peers_;            // this rank too, for its status
    std::optional<uint32_t> dead_rank_;  // as another rank has told
    Clock::time_point next_watch_;
    Clock::time_point next_sign_of_life_;
};

}  // namespace ascrig::mpi
