#include "check/placements.h"

#include <fmt/core.h>

#include <algorithm>

#include "check/allocation_log.h"

namespace ascrig::check {

const Placements::Placement* Placements::find(const TensorRef& tensor, Address address) const {
    const auto own = placements_.find(address_of(tensor.origin));
    const auto holds = [&](const Placement& placement) { return placement.range.overlaps({address, address + 1}); };
    if (own != placements_.end() && holds(own->second)) return &own->second;
    for (auto below = std::make_reverse_iterator(placements_.upper_bound(address)); below != placements_.rend();
         ++below) {
        if (holds(below->second)) return &below->second;
    }
    return nullptr;
}

const Placements::Placement* Placements::furthest_holding(Address address) const {
    const Placement* furthest = nullptr;
    for (auto entry = placements_.lower_bound(address - local_offset(address));
         entry != placements_.end() && entry->first <= address; ++entry) {
        if (entry->second.range.end > (furthest != nullptr ? furthest->range.end : address)) furthest = &entry->second;
    }
    return furthest;
}

bool Placements::any_overlaps(Range range) const {
    return std::ranges::any_of(placements_, [&](const auto& entry) { return entry.second.range.overlaps(range); });
}

std::string Placements::describe(const Access& access, Address address) const {
    if (access.allocation != nullptr) return access.allocation->describe(address);
    const Memory memory = access.operand->tensor.memory;
    if (memory == Memory::gm) return "a __gm__ variable";
    return fmt::format("{} offset {}", name_of(memory), local_offset(address));
}

machine::Draft::Place Placements::place_of(const Access& access, Address address) const {
    if (access.allocation != nullptr) return access.allocation->place();
    const Placement* placement = find(access.operand->tensor, address);
    if (placement == nullptr) return {0, ""};
    return {placement->site,
            fmt::format("the buffer, {} bytes at offset {}", placement->range.end - placement->range.begin,
                        local_offset(placement->range.begin))};
}

}  // namespace ascrig::check
