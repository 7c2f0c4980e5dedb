// The buffers and static tensors that a core has made, so that findings can name them by their lines.
#pragma once

#include <map>
#include <string>

#include "check/access.h"
#include "machine/draft.h"
#include "machine/local_memories.h"

namespace ascrig::check {

class Placements {
public:
    struct Placement {
        Range range;
        SiteId site;
    };

    void add(const TensorRef& tensor, SiteId site) {
        const Address begin = address_of(tensor.address);
        placements_[begin] = {{begin, begin + tensor.bytes}, site};
    }

    // The one that a tensor was cut from, or else the nearest that holds `address`; null if there is none.
    const Placement* find(const TensorRef& tensor, Address address) const;

    // For a raw pointer: of those that hold `address`, the one that reaches furthest; null if there is none.
    const Placement* furthest_holding(Address address) const;

    bool any_overlaps(Range range) const;

    // "UB offset 4096", "byte 64 of input x (256 bytes)"
    std::string describe(const Access& access, Address address) const;
    // The line that made the buffer or the allocation.
    machine::Draft::Place place_of(const Access& access, Address address) const;

private:
    std::map<Address, Placement> placements_;
};

// A local memory's addresses end in their offset.
inline int64_t local_offset(Address address) { return address & Address{machine::LocalMemories::kWindowBytes - 1}; }

}  // namespace ascrig::check
