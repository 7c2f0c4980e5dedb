// Races in a core's UB or L1 with what the other cores of its block write there.
#pragma once

#include <vector>

#include "check/pipe_races.h"

namespace ascrig::check {

class PeerRaces {
public:
    // A write, as its own core saw it.
    struct Write {
        CoreId core;
        SiteId site;
        Op op;
        Pipe pipe;
        Tick tick;
        Horizon known;
    };

    PeerRaces(machine::ObservedCore& core, const PipeOrder& order, PipeRaces& own_accesses)
        : core_(core), order_(order), own_accesses_(own_accesses) {}

    void arrive(const machine::Parcel& parcel, const Write& write);

    void check(const Instruction& instruction, const Access& access) {
        if (!arrivals_.empty()) check_arrivals(instruction, access);
    }
    bool has_arrivals() const { return !arrivals_.empty(); }

private:
    struct Arrival {
        Write write;
        std::vector<Strip> strips;
        Range hull;
    };
    // One side of a race.
    struct Party {
        machine::CoreName core;
        SiteId site;
        Op op;
        Pipe pipe;
        AccessKind kind;
    };

    static Party party_of(const Write& write) {
        return {write.core.name, write.site, write.op, write.pipe, AccessKind::write};
    }
    static bool is_known(const Write& write, const Horizon& horizon) {
        return horizon.of(write.core)[track_of(write.pipe)] >= write.tick;
    }
    void check_arrivals(const Instruction& instruction, const Access& access);
    void flag(const Party& first, const Party& second, Memory memory, Address address);

    machine::ObservedCore& core_;
    const PipeOrder& order_;
    PipeRaces& own_accesses_;
    std::vector<Arrival> arrivals_;  // no two overlap
};

}  // namespace ascrig::check
