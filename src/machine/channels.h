// The state of one launch's cross-core flags and barriers. The scheduler's lock guards it.
#pragma once

#include <cstdint>
#include <map>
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
    };

    const Channel* ready_channel(const ChannelChoice& choice, CoreName receiver) const;

    std::unordered_map<uint64_t, State> states_;
};

}  // namespace ascrig::machine
