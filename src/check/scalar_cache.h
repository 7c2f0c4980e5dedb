// The scalar pipe's write-back cache of GM, which neither DMA nor other cores can see into.
// Execution does not go through it: it only says where the device's would show.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "check/gm_trails.h"

namespace ascrig::check {

class ScalarCache {
public:
    ScalarCache(machine::ObservedCore& core, PipeOrder& order, GmTrails& trails)
        : core_(core), order_(order), trails_(trails) {}

    // GetValue or SetValue. True if the line was in the cache.
    bool access(const Instruction& instruction, const Access& access, Tick tick);
    // Any other access to GM.
    void bypass(const Instruction& instruction, const Access& access) {
        if (hull_.overlaps(access.hull)) check_bypass(instruction, access);
    }
    bool may_hold(Range range) const { return hull_.overlaps(range); }
    // True if there was anything to flush.
    bool flush(Range line, Tick tick);
    bool flush_all(Tick tick);

private:
    static constexpr size_t kLines = 512;  // 32 KB

    struct Line {
        Address begin = 0;  // 0: empty
        AllocationLog* allocation = nullptr;
        Horizon known_at_fill;
        SiteId filled_at = 0;
        SiteId stored_at = 0;
        SiteId overwritten_at = 0;
        uint64_t dirty = 0;        // a bit for each byte
        uint64_t overwritten = 0;  // in GM, by this core's own DMA
        bool is_listed = false;
        Horizon known_at_store{};
    };

    Line& slot_of(Address line) const { return (*lines_)[static_cast<uint64_t>(line) * 0x9E3779B97F4A7C15 >> 55]; }
    void record(const Line& line, AccessKind kind, Range range, Tick tick);
    void evict(Line& line, Tick tick);
    void check_fresh(const Instruction& instruction, Range range, Line& line);
    void check_bypass(const Instruction& instruction, const Access& access);

    machine::ObservedCore& core_;
    PipeOrder& order_;
    GmTrails& trails_;
    std::unique_ptr<std::array<Line, kLines>> lines_;
    std::vector<Line*> used_;
    Range hull_;
};

}  // namespace ascrig::check
