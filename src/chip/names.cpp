#include "chip/names.h"

namespace ascrig::chip {

std::string series_of(const Chip& chip) {
    return std::string(chip.soc_name.substr(0, std::string_view("Ascend").size() + chip.fabric.family.size()));
}

std::string family_names() {
    std::string names;
    for (const Chip& chip : all_chips()) {
        if (find_chip(chip.fabric.family) == &chip) names.append(names.empty() ? "" : ", ").append(chip.fabric.family);
    }
    return names;
}

}  // namespace ascrig::chip
