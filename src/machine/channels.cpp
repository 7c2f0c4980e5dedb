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
    const auto preference = preferences_.find(receiver);
    std::span<const Channel> eligible(choice.channels, choice.count);
    if (choice.prefers_first) {
        // Once waived, the first choice must not overtake, though it may have come since.
        const bool is_waived = preference != preferences_.end() && preference->second.is_waived;
        eligible = is_waived ? eligible.subspan(1) : eligible.first(1);
    }
    for (const Channel& channel : eligible) {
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
    if (channel == nullptr) {
        if (choice.prefers_first) preferences_[receiver] = {choice, false};
        return std::nullopt;
    }
    if (choice.prefers_first) preferences_.erase(receiver);
    State& state = states_[channel->key];
    if (!state.messages.empty()) {
        received_[receiver] = std::move(state.messages.front());
        state.messages.pop_front();
    }
    return Round{*channel, ++state.taken[reader_of(*channel, receiver)]};
}

void Channels::leave(const Channel& mailbox, std::unique_ptr<Message> message) {
    states_[mailbox.key].messages.push_back(std::move(message));
}

std::unique_ptr<Message> Channels::collect(CoreName receiver) { return std::move(received_[receiver]); }

bool Channels::offer_second_choices() {
    bool offered = false;
    for (auto& [receiver, preference] : preferences_) {
        preference.is_waived = true;
        preference.is_waived = can_receive(preference.choice, receiver);
        offered |= preference.is_waived;
    }
    return offered;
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
