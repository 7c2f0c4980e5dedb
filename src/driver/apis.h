// The vendor's APIs, and how much of each ascrig has: the table behind `ascrig coverage`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "driver/text.h"

namespace ascrig::driver {

// The table's columns, as --chip spells them.
inline constexpr std::string_view kChipFamilies[] = {"910b", "910_93", "950"};

enum class Coverage { modelled, partly, absent };

struct Api {
    std::string_view family;
    std::string_view scope;  // its class or inner namespace, if any
    std::string_view name;
    std::vector<std::string_view> chips;  // that have it, by the vendor's reference
    Coverage coverage = Coverage::modelled;
    Words gaps{};                                    // what is missing of one that is partly modelled
    std::vector<std::string_view> lacking_counts{};  // the numbers of arguments of overloads that ascrig lacks

    std::string full_name() const { return (scope.empty() ? "" : std::string(scope) + "::") + std::string(name); }
    bool is_on(std::string_view chip) const;
};

// Family by family. A name that two families share has a row in each.
std::span<const Api> all_apis();

// In any scope.
std::vector<const Api*> apis_named(std::string_view name);

// What stops as not modelled, and belongs to no one API.
const Words& other_gaps();

}  // namespace ascrig::driver
