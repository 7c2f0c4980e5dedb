#include "driver/vendor_names.h"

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
    for (const Family& family : kFamilies) {
        for (const std::string_view known : split_at(family.names, " ")) {
            if (name == known) return family.description;
        }
    }
    return {};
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
