#include "timing/memory_system.h"

#include <algorithm>
#include <utility>

namespace ascrig::timing {
namespace {

// When the unit has served this demand too.
double take_turn(double& free_from, double start, double cycles) {
    if (cycles == 0) return start;
    return free_from = std::max(free_from, start) + cycles;
}

}  // namespace

// Averaged over spans of time, since one copy may keep HBM at work for longer than a miss takes.
double MemorySystem::hbm_load(double now) {
    constexpr double kSpanNs = 2000;
    const double passed_ns = (now - span_start_) * 1000 / rates_.cycles_per_us;
    if (passed_ns >= kSpanNs) {
        hbm_load_ = (hbm_load_ + std::min(1.0, std::exchange(recent_hbm_ns_, 0) / passed_ns)) / 2;
        span_start_ = now;
    }
    return hbm_load_;
}

MemorySystem::Service MemorySystem::serve_over_link(const Record& copy, double start) {
    const Span& span = copy.span;
    const double own = cost::demand_of({copy.path, span.rows(), static_cast<double>(span.run)}, rates_).core;
    const double on_link = span.rows() * span.run / rates_.link.bytes_per_us * rates_.cycles_per_us;
    const double end =
        std::max(start + own, take_turn(links_free_[rates_.link.is_ring ? 0 : span.region], start, on_link));
    return {end, end + rates_.link.latency_us * rates_.cycles_per_us};
}

MemorySystem::Service MemorySystem::serve(const Record& copy, double start, uint32_t core) {
    const Span& span = copy.span;
    if (span.run == 0) return {start, start};
    if ((copy.flags & Record::kToPeer) != 0) return serve_over_link(copy, start);

    const bool is_uncached = (copy.flags & Record::kUncached) != 0;
    const L2Cache::Outcome outcome = cache_.access(span, cost::is_store(copy.path), is_uncached);
    recent_hbm_ns_ += (outcome.missed_bytes * rates_.fitted.hbm_read_ns_per_kib +
                       outcome.evicted_bytes * rates_.fitted.hbm_write_ns_per_kib) /
                      1024;
    hbm_bytes_ += outcome.missed_bytes + outcome.evicted_bytes;
    Fetch& latest = fetches_[span.offset * 0x9E3779B97F4A7C15 >> 56];
    const bool is_crowded = is_uncached && latest.offset == span.offset && latest.region == span.region &&
                            latest.core != core && latest.end > start;
    const double rows = span.rows();
    const cost::Demand demand = cost::demand_of(
        {copy.path, rows, static_cast<double>(span.run), copy.extra, outcome.missed_bytes / (rows * span.run),
         outcome.evicted_bytes, is_crowded, is_uncached, hbm_load(start)},
        rates_);
    const double shared = std::max(take_turn(l2_free_, start, demand.l2), take_turn(hbm_free_, start, demand.hbm));
    if (is_uncached) latest = {span.offset, span.region, core, shared};
    if ((copy.flags & Record::kComplete) != 0) {
        const double end = std::max(shared, start + copy.cycles);
        return {end, end};
    }
    const double end = std::max(shared, start + std::max<double>(demand.core, copy.cycles));
    return {end, end + demand.latency};
}

}  // namespace ascrig::timing
