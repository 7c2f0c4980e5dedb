#include "comm/agreement.h"

#include <fmt/core.h>

#include <algorithm>

#include "comm/exchange.h"
#include "isa/operations.h"

namespace ascrig::comm {
namespace {

using report::Rule;

struct Offer {
    Collective collective;
    uint64_t session;
    uint64_t sent_bytes;  // to the rank that reads this
    uint64_t expected_bytes;
    uint64_t window_offset;
};

std::string describe(const Offer& offer, bool with_session) {
    constexpr const char* kReductions[] = {"sum", "product", "max", "min"};
    const Collective& collective = offer.collective;
    std::string text =
        fmt::format("{} of {}{}", isa::describe(collective.op).api_name,
                    collective.count != 0 ? fmt::format("{} ", collective.count) : "", name_of(collective.type));
    if (collective.result_type != collective.type) text += fmt::format(" to {}", name_of(collective.result_type));
    if (reduces(collective.op)) text += fmt::format(", {}", kReductions[collective.reduction]);
    if (collective.rounds != 1) text += fmt::format(", in {} rounds", collective.rounds);
    if (with_session) text += fmt::format(", in its use {} of the domain", offer.session);
    return text;
}

// The same words on every rank.
std::string describe(const std::vector<Offer>& offers) {
    const bool with_session =
        std::ranges::any_of(offers, [&](const Offer& one) { return one.session != offers[0].session; });
    std::vector<std::pair<std::string, std::vector<uint32_t>>> groups;
    for (uint32_t rank = 0; rank < offers.size(); ++rank) {
        const std::string text = describe(offers[rank], with_session);
        const auto same = std::ranges::find(groups, text, [](const auto& group) { return group.first; });
        (same != groups.end() ? *same : groups.emplace_back(text, std::vector<uint32_t>())).second.push_back(rank);
    }
    std::string message = "the ranks ask for different collectives:";
    for (const auto& [text, ranks] : groups) message += fmt::format("\n{}: {}", machine::describe_ranks(ranks), text);
    return message;
}

void compare_pieces(machine::RankCore& core, uint32_t from, uint32_t to, uint64_t sent, uint64_t expected) {
    if (sent == expected) return;
    core.stop(Rule::rank_mismatch,
              fmt::format("AlltoAllV: rank {} sends {} bytes to rank {}, which expects {}", from, sent, to, expected),
              "sendCounts[j] on rank i must equal recvCounts[i] on rank j");
}

}  // namespace

void agree(machine::RankCore& core, Member& member, Round& round) {
    const uint32_t self = member.rank();
    Domain& domain = member.domain();
    const machine::News news = core.tell();
    std::vector<Offer> own(member.ranks());
    std::vector<Offer> offers(member.ranks());
    Exchange exchange(member.ranks());
    for (uint32_t peer = 0; peer < member.ranks(); ++peer) {
        own[peer] = {round.collective, round.session, round.sends[peer].bytes, round.receives[peer].bytes,
                     round.window_offsets.empty() ? 0 : round.window_offsets[peer]};
        exchange.sends[peer] = std::as_bytes(std::span(&own[peer], 1));
        exchange.receives[peer] = std::as_writable_bytes(std::span(&offers[peer], 1));
        if (peer != self && domain.is_here(peer)) domain.send_news(self, peer, news);
    }
    offers[self] = own[self];
    run_exchange(core, member, round, std::move(exchange));

    const auto is_alike = [&](const Offer& offer) {
        return offer.collective == round.collective && offer.session == round.session;
    };
    if (!std::ranges::all_of(offers, is_alike)) {
        core.stop(Rule::rank_mismatch, describe(offers),
                  "every rank must prepare the same collectives, in the same order");
    }
    for (uint32_t peer = 0; peer < member.ranks(); ++peer) {
        if (peer != self && domain.is_here(peer)) core.hear(domain.take_news(peer, self));
        if (round.collective.op == Op::all_to_all_v) {
            compare_pieces(core, peer, self, offers[peer].sent_bytes, own[peer].expected_bytes);
            compare_pieces(core, self, peer, own[peer].sent_bytes, offers[peer].expected_bytes);
        } else if (round.collective.op == Op::all_to_all_write) {
            const TensorRef window = tensor_in_gm(domain.window(self, WindowKind::input));
            round.receives[peer] = {window.advanced(offers[peer].window_offset), offers[peer].sent_bytes};
        }
    }
}

}  // namespace ascrig::comm
