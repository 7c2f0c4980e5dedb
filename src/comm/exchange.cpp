#include "comm/exchange.h"

#include <fmt/core.h>

#include <thread>

#include "isa/operations.h"

namespace ascrig::comm {
namespace {

// True if any bytes moved.
bool advance(Transport& transport, Exchange& exchange, uint32_t peer) {
    std::span<const std::byte>& send = exchange.sends[peer];
    std::span<std::byte>& receive = exchange.receives[peer];
    const size_t sent = send.empty() ? 0 : transport.write(peer, send);
    const size_t received = receive.empty() ? 0 : transport.read(peer, receive);
    send = send.subspan(sent);
    receive = receive.subspan(received);
    return sent + received != 0;
}

// The status is taken first, so that all that the peer wrote before it counts.
bool advance_unless_lost(machine::RankCore& core, Member& member, const Round& round, Exchange& exchange,
                         uint32_t peer) {
    const RankStatus status = member.transport().status_of(peer);
    if (advance(member.transport(), exchange, peer)) return true;
    if (status.ended_sessions >= round.session && !exchange.receives[peer].empty()) {
        core.stop(report::Rule::rank_mismatch,
                  fmt::format("rank {} has finished its kernel's collectives without this {}", peer,
                              isa::describe(round.collective.op).api_name),
                  "every rank must prepare the same collectives, in the same order");
    }
    if (const std::optional<std::string> loss = Member::describe_loss(peer, status))
        core.stop(report::Rule::rank_lost, *loss);
    return false;
}

}  // namespace

void run_exchange(machine::RankCore& core, Member& member, const Round& round, Exchange exchange) {
    exchange.sends[member.rank()] = {};
    exchange.receives[member.rank()] = {};
    std::vector<uint32_t> awaited;
    for (bool has_moved = false;;) {
        bool moves = false;
        awaited.clear();
        for (uint32_t peer = 0; peer < member.ranks(); ++peer) {
            moves |= advance(member.transport(), exchange, peer);
            if (!exchange.sends[peer].empty() || !exchange.receives[peer].empty()) awaited.push_back(peer);
        }
        if (awaited.empty()) return core.note_progress();
        if (!moves && !has_moved) {
            for (const uint32_t peer : awaited) moves |= advance_unless_lost(core, member, round, exchange, peer);
        }
        has_moved |= moves;
        if (moves) continue;
        if (std::exchange(has_moved, false)) core.note_progress();
        if (!member.domain().is_all_here()) std::this_thread::yield();
        core.pause(fmt::format("waits in {} for {}", isa::describe(round.collective.op).api_name,
                               machine::describe_ranks(awaited)));
    }
}

}  // namespace ascrig::comm
