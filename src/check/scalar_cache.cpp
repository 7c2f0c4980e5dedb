#include "check/scalar_cache.h"

#include <fmt/core.h>

#include "check/bits.h"

namespace ascrig::check {
namespace {

using report::Rule;
using report::Severity;

// The bytes of a line that a strip covers.
uint64_t mask_of(Address line, const Strip& strip) {
    uint64_t mask = 0;
    const Address end = line + kCacheLineBytes;
    for (Range run = strip.next_run(line); run.begin < end; run = strip.next_run(run.end)) {
        set_bits(&mask, run.begin - line, std::min(run.end, end) - line, true);
    }
    return mask;
}

}  // namespace

void ScalarCache::record(const Line& line, AccessKind kind, Range range, Tick tick) {
    const Strip strip = Strip::of(range);
    // A store is on its way from SetValue to the flush, so an access that lies between the two conflicts with it too.
    const Horizon& known = kind == AccessKind::write_back ? line.known_at_store : order_.known(Pipe::s).others;
    trails_.record({line.stored_at, Op::scalar_store, Pipe::s, kind, track_of(Pipe::s), line.allocation}, {&strip, 1},
                   tick, 0, known);
}

bool ScalarCache::access(const Instruction& instruction, const Access& access, Tick tick) {
    if (!lines_) lines_ = std::make_unique<std::array<Line, kLines>>();
    const Range range = line_of(access.hull.begin);
    Line& line = slot_of(range.begin);
    const bool was_cached = line.begin == range.begin;
    if (!was_cached) {
        evict(line, tick);
        if (!line.is_listed) used_.push_back(&line);
        line = {range.begin, access.allocation, order_.known(Pipe::s).others, instruction.site, 0, 0, 0, 0, true};
        hull_.include(range);
    }
    if (access.kind == AccessKind::read) {
        if (was_cached) check_fresh(instruction, access.hull, line);
    } else {
        line.stored_at = instruction.site;
        line.known_at_store = order_.known(Pipe::s).others;
        if (line.dirty == 0) record(line, AccessKind::whole_line, range, tick);
        line.dirty |= mask_of(line.begin, access.strips[0]);
    }
    return was_cached;
}

void ScalarCache::check_fresh(const Instruction& instruction, Range range, Line& line) {
    const Horizon& known = order_.known(Pipe::s).others;
    const uint64_t mask = mask_of(line.begin, Strip::of(range)) & ~line.dirty;
    SiteId write = (mask & line.overwritten) != 0 ? line.overwritten_at : 0;
    if (write == 0 && mask != 0 && !line.known_at_fill.is_same(known)) {
        const auto find = [&](Range within) {
            return line.allocation->find_writes_between(order_.core(), line.known_at_fill, known, within);
        };
        if (find(line_of(line.begin)).empty()) {
            line.known_at_fill = known;
        } else if (const std::vector<Accessor> writers = find(range); !writers.empty()) {
            write = writers.front().site;
        }
    }
    if (write == 0 || core_.drafts().repeat(Rule::stale_cache, Severity::error, instruction.site)) return;
    core_.add({Rule::stale_cache,
               fmt::format("GetValue reads {} from its data cache, which took the line before the last write to it",
                           line.allocation->describe(range.begin)),
               "call DataCacheCleanAndInvalid on it before this read",
               {{instruction.site, "read"}, {write, "write"}, {line.filled_at, "brought the line into the cache"}}});
}

void ScalarCache::check_bypass(const Instruction& instruction, const Access& access) {
    const auto check = [&](Line& line) {
        if (line.begin == 0 || !access.hull.overlaps(line_of(line.begin))) return;
        uint64_t mask = 0;
        for (const Strip& strip : access.strips) mask |= mask_of(line.begin, strip);
        if (access.kind != AccessKind::read && mask != 0) {
            line.overwritten |= mask;
            line.overwritten_at = instruction.site;
        }
        if ((mask & line.dirty) == 0 || core_.drafts().repeat(Rule::stale_cache, Severity::error, instruction.site))
            return;
        core_.add({Rule::stale_cache,
                   fmt::format("{} {} {}, while the core's SetValue of it is still in the data cache",
                               api_name_of(instruction), verb_of(access.kind),
                               line.allocation->describe(line.begin + std::countr_zero(mask & line.dirty))),
                   "call DataCacheCleanAndInvalid on it after the SetValue",
                   {{instruction.site, noun_of(access.kind)}, {line.stored_at, "write"}}});
    };
    if ((access.hull.end - access.hull.begin) / kCacheLineBytes >= std::ssize(used_)) {
        for (Line* line : used_) check(*line);
        return;
    }
    for (Address begin = line_of(access.hull.begin).begin; begin < access.hull.end; begin += kCacheLineBytes) {
        if (slot_of(begin).begin == begin) check(slot_of(begin));
    }
}

void ScalarCache::evict(Line& line, Tick tick) {
    if (line.begin != 0 && line.dirty != 0) {
        record(line, AccessKind::whole_line, line_of(line.begin), tick);
        for (uint64_t first = find_bit(&line.dirty, 0, 64, true); first < 64;) {
            const uint64_t end = find_bit(&line.dirty, first, 64, false);
            record(line, AccessKind::write_back,
                   {line.begin + static_cast<int64_t>(first), line.begin + static_cast<int64_t>(end)}, tick);
            first = find_bit(&line.dirty, end, 64, true);
        }
    }
    line.begin = 0;
}

bool ScalarCache::flush(Range line, Tick tick) {
    if (!lines_ || slot_of(line.begin).begin != line.begin) return false;
    evict(slot_of(line.begin), tick);
    return true;
}

bool ScalarCache::flush_all(Tick tick) {
    bool wrote = false;
    for (Line* line : used_) {
        wrote |= line->begin != 0 && line->dirty != 0;
        evict(*line, tick);
        line->is_listed = false;
    }
    used_.clear();
    hull_ = {};
    return wrote;
}

}  // namespace ascrig::check
