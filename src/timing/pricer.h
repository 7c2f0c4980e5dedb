// Prices the instructions of one core.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "chip/nddma.h"
#include "cost/instruction.h"
#include "machine/observer.h"
#include "timing/event.h"

namespace ascrig::timing {

class Pricer {
public:
    Pricer(machine::ObservedCore& core, LaunchTrace& launch, const chip::Rates& rates, const chip::NddmaRates& nddma)
        : core_(core), launch_(launch), rates_(rates), nddma_(nddma) {}

    // Each result lasts until the next call. `in_gm` is the instruction's first operand in GM, if it has one.
    Event& price(const Instruction& instruction, const Operand* in_gm);
    Event& price_function(SiteId site, std::span<const isa::RegisterStep> log, uint64_t steps);
    // An event with no cost yet.
    Event& event_at(SiteId site, Op op, unsigned pipe);

private:
    void price_copy(const Instruction& instruction, const Operand& in_gm, Event& event);
    uint32_t region_of(const machine::Allocation& allocation);

    struct KnownLine {
        LineKey key;
        uint32_t line = UINT32_MAX;
    };
    struct KnownRegion {
        const machine::Allocation* allocation = nullptr;
        uint32_t region = 0;
    };

    machine::ObservedCore& core_;
    LaunchTrace& launch_;
    const chip::Rates& rates_;
    const chip::NddmaRates& nddma_;
    Event event_{};
    std::array<KnownLine, 256> lines_{};
    std::array<KnownRegion, 16> regions_{};
};

}  // namespace ascrig::timing
