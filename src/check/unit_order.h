// The order that unit flags give Mmad and Fixpipe: who waits for a unit follows whoever last handed it over.
#pragma once

#include <vector>

#include "check/pipe_order.h"

namespace ascrig::check {

class UnitOrder {
public:
    explicit UnitOrder(PipeOrder& order) : order_(order) {}

    void await(Pipe pipe, const machine::Units& units) {
        for (const HandOver& last : hand_overs_) {
            if (last.from != pipe && (last.units & units).any()) order_.learn(pipe, last.clock);
        }
    }

    void hand_over(Pipe pipe, const machine::Units& units) {
        for (HandOver& earlier : hand_overs_) earlier.units &= ~units;
        std::erase_if(hand_overs_, [](const HandOver& earlier) { return earlier.units.none(); });
        hand_overs_.push_back({units, order_.known_after(pipe), pipe});
    }

private:
    struct HandOver {
        machine::Units units;  // those for which it is still the last
        Clock clock;
        Pipe from;
    };

    PipeOrder& order_;
    std::vector<HandOver> hand_overs_;
};

}  // namespace ascrig::check
