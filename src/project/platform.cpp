#include "project/platform.h"

#include <algorithm>

#include "platform/platform_info.h"
#include "runtime/session.h"

namespace ascrig::project {
namespace {

std::string short_soc_name(const chip::Chip& chip) {
    if (chip.soc_name.starts_with("Ascend910_93")) return "Ascend910_93";
    return chip.soc_name.starts_with("Ascend950") ? "Ascend950" : "Ascend910B";
}

std::string in_lower_case(std::string text) {
    std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return text;
}

}  // namespace

std::string compute_unit_of(const chip::Chip& chip) { return in_lower_case(short_soc_name(chip)); }

bool means_chip(std::string unit, const chip::Chip& chip) {
    unit = in_lower_case(std::move(unit));
    if (unit.starts_with("ascend910_95")) unit = "ascend950";  // its name before its release
    return unit.starts_with(compute_unit_of(chip));
}

}  // namespace ascrig::project

namespace fe {

PlatformInfoManager& PlatformInfoManager::Instance() {
    static PlatformInfoManager instance;
    return instance;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional) {
    const ascrig::chip::Chip& chip = ascrig::runtime::session_chip();
    info = {{ascrig::project::short_soc_name(chip)}, {chip.cube_cores, chip.vector_cores, chip.l2_bytes}};
    optional.soc_version = chip.soc_name;
    return 0;
}

}  // namespace fe
