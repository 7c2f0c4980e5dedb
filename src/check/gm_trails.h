// One core's accesses to GM, kept to itself until a sync or its end makes it publish them.
#pragma once

#include <utility>
#include <vector>

#include "check/allocation_log.h"
#include "check/pipe_order.h"
#include "check/site_table.h"
#include "machine/observer.h"

namespace ascrig::check {

class GmTrails {
public:
    struct Source {
        SiteId site;
        Op op;
        Pipe pipe;
        AccessKind kind;
        uint8_t track;
        AllocationLog* allocation;
        ElementType type = ElementType::opaque;

        bool operator==(const Source&) const = default;
    };

    GmTrails(const machine::LaunchInfo& launch, const PipeOrder& order) : launch_(launch), order_(order) {}

    [[gnu::always_inline]] void record(const Source& source, std::span<const Strip> strips, Tick tick,
                                       uint64_t fingerprint = 0) {
        record(source, strips, tick, fingerprint, order_.known(source.pipe).others);
    }
    // For an access that may have happened as soon as the core knew `known`.
    [[gnu::always_inline]] void record(const Source& source, std::span<const Strip> strips, Tick tick,
                                       uint64_t fingerprint, const Horizon& known) {
        Table::Entry& entry = table_.find(source);
        Trail& trail = entry.value;
        if (!trail.known.is_same(known)) {
            publish(entry);
            trail.known = known;
        }
        if (!std::exchange(trail.is_pending, true)) pending_.push_back(&entry);
        trail.fingerprint += fingerprint;
        for (const Strip& strip : strips) trail.accesses.add(strip, tick);
    }

    // What `record` would add to.
    AccessSet& accesses_of(const Source& source) {
        record(source, {}, 0);
        return table_.find(source).value.accesses;
    }

    // Before anything that lets another core go on.
    void publish() {
        for (Table::Entry* entry : pending_) {
            publish(*entry);
            entry->value.is_pending = false;
        }
        pending_.clear();
    }

    Party party() const { return {order_.core(), launch_.order}; }

private:
    struct Trail {
        AccessSet accesses;
        Horizon known;  // the same for all of them
        uint64_t fingerprint = 0;
        bool is_pending = false;
    };
    using Table = SiteTable<Source, Trail>;

    [[gnu::noinline]] void publish(Table::Entry& entry) {
        const Source& source = entry.key;
        if (entry.value.accesses.empty()) return;
        source.allocation->publish({source.site, order_.core(), source.kind, source.track, launch_.order.stream,
                                    launch_.kernel.name, isa::describe(source.op).api_name, launch_.site,
                                    std::exchange(entry.value.fingerprint, 0), source.op, source.type},
                                   launch_.order, entry.value.known, entry.value.accesses);
    }

    const machine::LaunchInfo& launch_;
    const PipeOrder& order_;
    Table table_;
    std::vector<Table::Entry*> pending_;
};

}  // namespace ascrig::check
