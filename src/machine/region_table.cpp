// A treap whose nodes never change. An edit copies only the path to its node, and shares the rest with earlier tables.
#include "machine/global_memory.h"

namespace ascrig::machine {

struct RegionTable::Node {
    using Link = std::shared_ptr<const Node>;

    Region region;
    Link lower;
    Link higher;

    static const std::byte* key_of(const Region& region) { return region.allocation->reserved_end; }

    // A hash, since addresses and serial numbers come in order.
    static uint64_t rank_of(const Region& region) {
        constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;
        const uint64_t mixed = region.allocation->serial * kMultiplier;
        return (mixed ^ (mixed >> 32)) * kMultiplier;
    }

    static Link make(const Region& region, Link lower, Link higher) {
        return std::make_shared<const Node>(Node{region, std::move(lower), std::move(higher)});
    }

    static Link with(const Link& node, const Region& region) {
        if (!node) return make(region, nullptr, nullptr);
        if (key_of(region) == key_of(node->region)) return make(region, node->lower, node->higher);
        const bool goes_lower = key_of(region) < key_of(node->region);
        const Link child = with(goes_lower ? node->lower : node->higher, region);
        if (rank_of(child->region) <= rank_of(node->region)) {
            return goes_lower ? make(node->region, child, node->higher) : make(node->region, node->lower, child);
        }
        return goes_lower ? make(child->region, child->lower, make(node->region, child->higher, node->higher))
                          : make(child->region, make(node->region, node->lower, child->lower), child->higher);
    }

    static Link joined(const Link& lower, const Link& higher) {
        if (!lower || !higher) return lower ? lower : higher;
        return rank_of(lower->region) > rank_of(higher->region)
                   ? make(lower->region, lower->lower, joined(lower->higher, higher))
                   : make(higher->region, joined(lower, higher->lower), higher->higher);
    }

    static Link without(const Link& node, const std::byte* key) {
        if (key == key_of(node->region)) return joined(node->lower, node->higher);
        return key < key_of(node->region) ? make(node->region, without(node->lower, key), node->higher)
                                          : make(node->region, node->lower, without(node->higher, key));
    }
};

const Region* RegionTable::find(const void* address) const {
    for (const Node* node = root_.get(); node != nullptr;) {
        const Allocation& allocation = *node->region.allocation;
        if (address >= allocation.reserved_begin && address < allocation.reserved_end) return &node->region;
        node = (address < allocation.reserved_begin ? node->lower : node->higher).get();
    }
    return nullptr;
}

void RegionTable::put(const Region& region) { root_ = Node::with(root_, region); }

void RegionTable::erase(const Allocation& allocation) { root_ = Node::without(root_, allocation.reserved_end); }

}  // namespace ascrig::machine
