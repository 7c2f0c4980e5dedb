#include "machine/channels.h"

#include <span>

namespace ascrig::machine {
namespace {

CoreName reader_of(const Channel& channel, CoreName receiver) {
    return channel.kind == Channel::Kind::mailbox ? CoreName{} : receiver;
}

}  // namespace

Round Channels::next_round(const Channel& channel, CoreName sender) {
    return {channel, states_[channel.key].posts[reader_of(channel, sender)] + 1};
}

bool Channels::post(const Channel& channel, CoreName sender) {
    State& state = states_[channel.key];
    const uint64_t round = ++state.posts[reader_of(channel, sender)];
    if (++state.open_rounds[round] < channel.senders) return false;
    state.open_rounds.erase(round);
    state.complete_rounds = round;
    return true;
}

const Channel* Channels::ready_channel(const ChannelChoice& choice, CoreName receiver) const {
    for (const Channel& channel : std::span(choice.channels, choice.count)) {
        const auto state = states_.find(channel.key);
        if (state == states_.end()) continue;
        const auto taken = state->second.taken.find(reader_of(channel, receiver));
        if (state->second.complete_rounds > (taken == state->second.taken.end() ? 0 : taken->second)) return &channel;
    }
    return nullptr;
}

bool Channels::can_receive(const ChannelChoice& choice, CoreName receiver) const {
    return ready_channel(choice, receiver) != nullptr;
}

std::optional<Round> Channels::receive(const ChannelChoice& choice, CoreName receiver) {
    const Channel* channel = ready_channel(choice, receiver);
    if (channel == nullptr) return std::nullopt;
    return Round{*channel, ++states_[channel->key].taken[reader_of(*channel, receiver)]};
}

Channels::Arrivals Channels::arrivals(const ChannelChoice& choice) const {
    for (const Channel& channel : std::span(choice.channels, choice.count)) {
        const auto state = states_.find(channel.key);
        if (state == states_.end() || state->second.open_rounds.empty()) continue;
        Arrivals result{{}, channel.senders};
        for (const auto& [sender, posts] : state->second.posts) {
            if (posts > state->second.complete_rounds) result.posted.insert(sender);
        }
        return result;
    }
    return {};
}

}  // namespace ascrig::machine
