#include "driver/vendor_names.h"

#include <algorithm>

#include "driver/apis.h"
#include "driver/text.h"

namespace ascrig::driver {
namespace {

struct Family {
    std::string_view description;
    std::string_view headers;  // names or their beginnings, between spaces
    std::string_view names;
};

constexpr Family kFamilies[] = {
#define ASCRIG_FAMILY(description, headers, names) {description, headers, names},
#include "driver/vendor_names.def"
#undef ASCRIG_FAMILY
};

}  // namespace

std::string_view family_of_name(std::string_view name) {
    if (name.empty()) return {};
    for (const Family& family : kFamilies) {
        for (const std::string_view known : split_at(family.names, " ")) {
            if (name == known) return family.description;
        }
    }
    // An absent function, or a class whose members all are. Their own names are too common to tell by.
    const auto is_meant = [&](const Api& api) {
        return api.scope == name || (api.name == name && is_one_of(api.scope, {"", "Reg", "Std"}));
    };
    const auto is_there = [&](const Api& api) { return is_meant(api) && api.coverage != Coverage::absent; };
    const auto first = std::ranges::find_if(all_apis(), is_meant);
    return first == all_apis().end() || std::ranges::any_of(all_apis(), is_there) ? "" : first->family;
}

std::string_view family_of_header(std::string_view header) {
    for (const Family& family : kFamilies) {
        for (const std::string_view beginning : split_at(family.headers, " ")) {
            if (header.starts_with(beginning)) return family.description;
        }
    }
    return {};
}

}  // namespace ascrig::driver
