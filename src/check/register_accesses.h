// The loads and stores of register functions. The other rules get their footprints in bulk; only unwritten bytes and
// LocalMemBar need each access by itself.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <vector>

#include "check/peer_races.h"
#include "check/tensor_rules.h"
#include "check/unwritten.h"
#include "machine/register_unit.h"

namespace ascrig::check {

class RegisterAccesses final : public machine::RegisterWatcher {
public:
    struct Rules {
        TensorRules& tensors;
        PipeRaces& pipes;
        PeerRaces& peers;
        Unwritten& unwritten;
    };

    RegisterAccesses(machine::ObservedCore& core, const Placements& placements, Rules rules);

    void begin_function(SiteId site);
    void end_function();

    void loaded(const machine::RegisterAccess& access, reg::Trace& trace) override;
    void stored(const machine::RegisterAccess& access, const reg::Bits* written, const reg::Trace& trace) override;
    void steered_by_unwritten(const machine::RegisterAccess& access, uint16_t origin) override;
    void fenced(reg::Fence orders) override;
    uint16_t origin_of_unset() override;

private:
    // A load or a store in the source, as one caller of its function reaches it.
    struct Call {
        const void* caller;
        SiteId function;
        SiteId site;
        reg::Operation operation;
        uint16_t number;
        Strip strip{0, 0};      // what it has touched since the other rules were last told; nothing if the run is 0
        Address reach = 0;      // where its last access ended
        Address plain_end = 0;  // from there to here, all is written and in the buffer; 0 outside its function
        Range buffer{};         // in which the strip starts
    };
    // The last load that started in a block, or the stores to it.
    struct Use {
        uint32_t time = 0;
        uint32_t bytes = 0;
        uint16_t call = 0;
        uint16_t variable = 0;
    };

    Call*& recent_call(const machine::RegisterAccess& access);
    Call* plain_sequel(const machine::RegisterAccess& access);
    void look_ahead(Call& call, Range range);
    Call& call_of(const machine::RegisterAccess& access);
    Call& find_call(const machine::RegisterAccess& access);
    static bool extend(Strip& strip, Range range);
    void restart(Call& call, Range range);
    void report(Call& call);

    void find_unwritten_bytes(Range range, const Call& load, reg::Trace& trace);
    void find_early_bytes(const machine::RegisterAccess& access, const Call& load, reg::Trace& trace);
    void find_bytes_beyond(const machine::RegisterAccess& access, const Call& load, reg::Trace& trace);
    void note_store(Range range, const Call& store, uint16_t variable, uint32_t depends_on);
    void note_load(const machine::RegisterAccess& access, reg::Trace& trace);
    void note_stretches(const machine::RegisterAccess& access, const reg::Bits* written, const reg::Trace& trace);
    machine::Draft explain(const Call& earlier, const Call& later, Address address) const;
    uint32_t tick() { return now_ += now_ + 1 < reg::Trace::kDoubtful ? 1 : 0; }

    machine::ObservedCore& core_;
    const Placements& placements_;
    Rules rules_;
    TensorRef ub_;

    SiteId function_ = 0;
    std::deque<Call> calls_;
    std::map<std::pair<const void*, SiteId>, size_t> numbers_;
    std::array<Call*, 256> recent_calls_{};
    std::vector<Call*> open_calls_;

    // Every load and store has a time. These are the last times that a LocalMemBar, or the function's start, orders.
    uint32_t now_ = 0;
    uint32_t stores_before_loads_ = 0;
    uint32_t loads_before_stores_ = 0;
    uint32_t stores_before_stores_ = 0;
    uint32_t before_any_fence_ = 0;
    uint32_t last_load_ = 0;
    Range unfenced_stores_;  // holds all that came after `stores_before_loads_`
    std::vector<Use> loads_;
    std::vector<Use> stores_;
};

}  // namespace ascrig::check
