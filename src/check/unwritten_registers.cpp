// Unwritten bytes on their way between UB and registers.
#include <fmt/core.h>

#include "check/unwritten.h"
#include "isa/register_bits.h"

namespace ascrig::check {

using report::Rule;

OriginId Unwritten::find_in_ub(Range range, SiteId site, reg::Bits& bytes) {
    Shadow& shadow = shadow_of(Memory::ub);
    shadow.forget_changed(range);
    std::optional<OriginId> origin;
    shadow.for_each_unwritten(range.begin, 0, (range.end - range.begin) * 8,
                              [&](int64_t begin, int64_t end, OriginId stored) {
                                  // The odd bits at the end of a comparison's result are no fault.
                                  bytes = bytes | (reg::first_bytes(end / 8) & ~reg::first_bytes((begin + 7) / 8));
                                  if (origin) return;
                                  origin = stored != kNeverWritten ? stored : add_origin(site, "srcAddr", [&] {
                                      const Address address = range.begin + begin / 8;
                                      const Placements::Placement* placement = placements_.furthest_holding(address);
                                      return Origin{fmt::format("nothing wrote UB offset {}", local_offset(address)),
                                                    {placement != nullptr ? placement->site : 0, "the buffer"},
                                                    site,
                                                    false};
                                  });
                              });
    return origin.value_or(kNeverWritten);
}

void Unwritten::set_unwritten_in_ub(Address base, const reg::Bits& bytes, OriginId origin) {
    Shadow& shadow = shadow_of(Memory::ub);
    reg::for_each_stretch(bytes, [&](int64_t begin, int64_t end) {
        shadow.set_unwritten(base, begin * 8, end * 8, origin);
        shadow.remember_contents({base + begin, base + end});
    });
}

OriginId Unwritten::origin_of_unset_register(SiteId site) {
    return add_origin(site, "register", [&] {
        return Origin{"they come from a register that was given no value", {site, "first read"}, 0, false};
    });
}

OriginId Unwritten::origin_of_fault(SiteId site, const char* kind, const std::function<machine::Draft()>& explain) {
    return add_origin(site, kind, [&] { return Origin{"", {}, site, false, explain()}; });
}

void Unwritten::flag_fault(machine::Draft fault, SiteId used_at) {
    fault.places.push_back({used_at, "where those bytes matter"});
    core_.add(std::move(fault));
}

void Unwritten::flag_steering(const char* api_name, SiteId site, OriginId id) {
    const Origin& origin = origins_[id - 1];
    if (origin.fault) return flag_fault(*origin.fault, site);
    if (core_.drafts().repeat(Rule::unwritten, report::Severity::error, site)) return;
    core_.add({Rule::unwritten,
               fmt::format("{} is steered by unwritten indices: {}", api_name, origin.what),
               "write the bytes first, or leave those elements out of the mask",
               {{site, "write"}, origin.place}});
}

}  // namespace ascrig::check
