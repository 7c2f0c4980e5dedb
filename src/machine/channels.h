// The state of one launch's cross-core flags and barriers. The scheduler's lock guards it.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>

#include "machine/findings.h"
#include "machine/signals.h"

namespace ascrig::machine {

class Channels {
public:
    // The round that the sender's next post belongs to.
    Round next_round(const Channel& channel, CoreName sender);
    // True if that completes a round.
    bool post(const Channel& channel, CoreName sender);

    bool can_receive(const ChannelChoice& choice, CoreName receiver) const;
    std::optional<Round> receive(const ChannelChoice& choice, CoreName receiver);

    // A message goes with its mailbox's next round, and is collected by the core that has received that.
    void leave(const Channel& mailbox, std::unique_ptr<Message> message);
    std::unique_ptr<Message> collect(CoreName receiver);

    // For when no core can go on: a core that waits for its first choice may take another that is ready now.
    // True if there is such a core.
    bool offer_second_choices();

    // The senders of the round that a wait is held up by, as far as they have come.
    struct Arrivals {
        std::set<CoreName> posted;
        uint32_t senders = 0;
    };
    Arrivals arrivals(const ChannelChoice& choice) const;

private:
    struct State {
        std::map<CoreName, uint64_t> posts;
        std::map<uint64_t, uint32_t> open_rounds;  // how many have posted to each
        uint64_t complete_rounds = 0;
        std::map<CoreName, uint64_t> taken;
        std::list<std::unique_ptr<Message>> messages;
    };
    struct Preference {
        ChannelChoice choice;
        bool is_waived;
    };

    const Channel* ready_channel(const ChannelChoice& choice, CoreName receiver) const;

    std::unordered_map<uint64_t, State> states_;
    std::map<CoreName, Preference> preferences_;  // of the cores that wait with one
    std::map<CoreName, std::unique_ptr<Message>> received_;
};

}  // namespace ascrig::machine
