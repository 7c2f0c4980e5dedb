// A tiling key that holds template arguments: each in the bits that it declares, the first lowest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace ascrig::key {

inline constexpr uint64_t kInvalid = ~uint64_t{0};
inline constexpr uint64_t kOfTensor = kInvalid;

// How a list of numbers starts. Ranges come as their count, then the first and last value of each.
inline constexpr uint64_t kRanges = 0;
inline constexpr uint64_t kList = 1;
inline constexpr uint64_t kMixed = 2;  // ranges, then single values

// The key holds a `value` as it is, and a `number` as its place in the declared list.
enum class Role : uint8_t { value, number, shares_kernel_type, selects_kernel_type, other };

struct List {
    const char* name;
    Role role;
    unsigned bits;
    std::initializer_list<uint64_t> items;

    // Calls `visit(first, last)` for each run of values, until it returns true.
    template <class Visit>
    constexpr bool any_run(Visit visit) const {
        const uint64_t* at = items.begin();
        const bool has_mode = role == Role::number && items.size() >= 2;
        if (has_mode) ++at;
        if (has_mode && *items.begin() != kList) {
            for (uint64_t ranges = *at++; ranges > 0 && items.end() - at >= 2; --ranges, at += 2) {
                if (visit(at[0], at[1])) return true;
            }
        }
        for (; at != items.end(); ++at) {
            if (visit(*at, *at)) return true;
        }
        return false;
    }

    constexpr bool has(uint64_t value) const {
        return any_run([&](uint64_t first, uint64_t last) { return first <= value && value <= last; });
    }

    constexpr uint64_t value_of(uint64_t code) const {
        if (role != Role::number) return code;
        const bool found = any_run([&](uint64_t first, uint64_t last) {
            const bool inside = code <= last - first;
            code = inside ? first + code : code - (last - first + 1);
            return inside;
        });
        return found ? code : kInvalid;
    }
};

using Lists = std::initializer_list<List>;
using Selections = std::initializer_list<Lists>;

constexpr uint64_t argument(Lists declared, uint64_t key, size_t index) {
    for (size_t at = 0; at < index; ++at) key >>= declared.begin()[at].bits;
    const List& list = declared.begin()[index];
    return list.value_of(list.bits >= 64 ? key : key & ((uint64_t{1} << list.bits) - 1));
}

// The first selection that allows the key's arguments; null if none does.
constexpr const Lists* selection_of(Lists declared, const Selections& selections, uint64_t key) {
    uint64_t beyond = key;
    for (const List& list : declared) beyond = list.bits >= 64 ? 0 : beyond >> list.bits;
    if (beyond != 0) return nullptr;
    for (const Lists& selection : selections) {
        size_t index = 0;
        bool allows = true;
        for (const List& list : selection) {
            if (list.role == Role::selects_kernel_type || list.role == Role::other) continue;
            allows = index < declared.size() && list.has(argument(declared, key, index));
            if (!allows) break;
            ++index;
        }
        if (allows) return &selection;
    }
    return nullptr;
}

// As KernelMetaType numbers them, or `otherwise` if the selection names none.
constexpr unsigned kernel_type(Lists declared, const Selections& selections, uint64_t key, unsigned otherwise) {
    const Lists* selection = selection_of(declared, selections, key);
    size_t index = 0;
    for (const List& list : selection == nullptr ? Lists{} : *selection) {
        if (list.role == Role::selects_kernel_type || list.role == Role::shares_kernel_type) {
            const uint64_t type =
                list.role == Role::shares_kernel_type ? argument(declared, key, index) : *list.items.begin();
            return type < 2 ? type : type - 2;  // the lists' numbers skip 2 and 3
        }
        index += list.role == Role::other ? 0 : 1;
    }
    return otherwise;
}

// kInvalid, with the reason on stderr, if the lists do not allow the arguments.
uint64_t encode_all(Lists declared, const Selections& selections, std::initializer_list<uint64_t> arguments);

template <class... Arguments>
uint64_t encode(Lists declared, const Selections& selections, Arguments... arguments) {
    return encode_all(declared, selections, {static_cast<uint64_t>(arguments)...});
}

}  // namespace ascrig::key
