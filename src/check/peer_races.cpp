#include "check/peer_races.h"

#include <fmt/core.h>

namespace ascrig::check {
namespace {

std::vector<Strip> strips_of(const machine::Parcel& parcel, Address base) {
    std::vector<Strip> strips;
    for (const machine::Parcel::Run run : parcel.runs) {
        const Address begin = base + run.offset;
        if (!strips.empty() && strips.back().run == run.bytes) {
            Strip& last = strips.back();
            if (last.count == 1 && begin > last.begin + last.run) last.stride = begin - last.begin;
            if (last.stride != 0 && begin == last.begin + last.count * last.stride) {
                ++last.count;
                continue;
            }
        }
        strips.push_back({begin, run.bytes});
    }
    return strips;
}

Address common_byte(std::span<const Strip> some, std::span<const Strip> others) {
    for (const Strip& one : some) {
        for (const Strip& other : others) {
            if (const Address address = first_common_byte(one, other); address != kNowhere) return address;
        }
    }
    return kNowhere;
}

}  // namespace

void PeerRaces::arrive(const machine::Parcel& parcel, const Write& write) {
    Arrival arrival{write, strips_of(parcel, address_of(core_.memory(parcel.memory).address)), {}};
    for (const Strip& strip : arrival.strips) arrival.hull.include(strip.hull());
    own_accesses_.for_each_unknown(
        arrival.strips, write.known.of(order_.core()), [&](const PipeRaces::Trail& own, Address address) {
            flag({core_.name(), own.site, own.op, own.pipe, own.kind}, party_of(write), parcel.memory, address);
        });
    std::erase_if(arrivals_, [&](const Arrival& earlier) {
        const Address address =
            earlier.hull.overlaps(arrival.hull) ? common_byte(earlier.strips, arrival.strips) : kNowhere;
        if (address != kNowhere && !is_known(earlier.write, write.known)) {
            flag(party_of(earlier.write), party_of(write), parcel.memory, address);
        }
        return address != kNowhere;
    });
    arrivals_.push_back(std::move(arrival));
}

void PeerRaces::check_arrivals(const Instruction& instruction, const Access& access) {
    for (const Arrival& arrival : arrivals_) {
        if (!arrival.hull.overlaps(access.hull) || is_known(arrival.write, order_.known(instruction.pipe).others)) {
            continue;
        }
        const Address address = common_byte(arrival.strips, access.strips);
        if (address == kNowhere) continue;
        flag({core_.name(), instruction.site, instruction.op, instruction.pipe, access.kind}, party_of(arrival.write),
             access.operand->tensor.memory, address);
    }
}

// The words do not say which came first, since that depends on the schedule.
void PeerRaces::flag(const Party& first, const Party& second, Memory memory, Address address) {
    const bool is_one_core = first.core == second.core;
    const report::Rule rule = is_one_core ? report::Rule::pipe_race : report::Rule::core_race;
    if (core_.drafts().repeat(rule, report::Severity::error, first.site, second.site)) return;
    const auto who = [](const Party& party) {
        return fmt::format("{} on {} of {}", isa::describe(party.op).api_name, name_of(party.pipe),
                           to_string(party.core));
    };
    machine::Draft draft(
        rule,
        fmt::format("{} {} {} offset {} of {}, and {} writes it, with no sync between them", who(first),
                    verb_of(first.kind), name_of(memory), local_offset(address), to_string(core_.name()), who(second)),
        is_one_core ? "put a barrier or an event between the two"
                    : "put CrossCoreSetFlag on the pipe of the earlier one after it, and "
                      "CrossCoreWaitFlag before the later one",
        {{first.site, noun_of(first.kind)}, {second.site, "write"}});
    draft.defining_places = 2;
    core_.add(std::move(draft));
}

}  // namespace ascrig::check
