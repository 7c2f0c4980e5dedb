#include "project/platform.h"

#include <algorithm>

#include "chip/names.h"
#include "platform/platform_info.h"
#include "runtime/session.h"

namespace ascrig::project {
namespace {

std::string in_lower_case(std::string text) {
    std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return text;
}

}  // namespace

std::string compute_unit_of(const chip::Chip& chip) { return in_lower_case(chip::series_of(chip)); }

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
    info = {{ascrig::chip::series_of(chip)}, {chip.cube_cores, chip.vector_cores, chip.l2_bytes}};
    optional.soc_version = chip.soc_name;
    return 0;
}

}  // namespace fe
