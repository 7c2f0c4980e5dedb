#include <string_view>

#include "ascrig/api/core_access.h"
#include "chip/names.h"
#include "runtime/platform.h"
#include "tiling/platform/platform_ascendc.h"

namespace fe {
namespace {

using ascrig::Memory;
using platform_ascendc::CoreMemType;
using platform_ascendc::PlatformAscendC;

PlatformAscendC platform_of(const PlatFormInfos* info) { return PlatformAscendC(const_cast<PlatFormInfos*>(info)); }

CoreMemType core_memory(LocalMemType type) {
    return type == LocalMemType::RESERVED ? CoreMemType::RESERVED : static_cast<CoreMemType>(type);
}

std::map<std::string, std::string> entries_of(const ascrig::chip::Chip& chip) {
    const ascrig::chip::Architecture& architecture = chip.architecture;
    const auto bytes = [&](Memory memory) { return std::to_string(architecture.bytes_of(memory)); };
    const bool is_extended = architecture.cube.has_extended_fixpipe;
    return {
        {"version/SoC_version", std::string(chip.soc_name)},
        {"version/Short_SoC_version", ascrig::chip::series_of(chip)},
        {"version/NpuArch", std::to_string(architecture.number)},
        {"SoCInfo/ai_core_cnt", std::to_string(chip.cube_cores)},
        {"SoCInfo/cube_core_cnt", std::to_string(chip.cube_cores)},
        {"SoCInfo/vector_core_cnt", std::to_string(chip.vector_cores)},
        {"SoCInfo/l2_size", std::to_string(chip.l2_bytes)},
        {"AICoreSpec/ub_size", bytes(Memory::ub)},
        {"AICoreSpec/l1_size", bytes(Memory::l1)},
        {"AICoreSpec/l0_a_size", bytes(Memory::l0a)},
        {"AICoreSpec/l0_b_size", bytes(Memory::l0b)},
        {"AICoreSpec/l0_c_size", bytes(Memory::l0c)},
        {"AICoreSpec/bt_size", bytes(Memory::bias)},
        {"AICoreSpec/cube_freq", std::to_string(chip.clock_mhz)},
        // Tiling code asks only whether the first is there, and whether the second names bf16.
        {"AICoreintrinsicDtypeMap/Intrinsic_fix_pipe_l0c2out", "f32,s32,f16"},
        {"AICoreintrinsicDtypeMap/Intrinsic_data_move_l12bt", is_extended ? "f32,s32,f16,bf16" : "f32,s32,f16"},
    };
}

}  // namespace

uint32_t PlatFormInfos::GetCoreNum() const { return chip.vector_cores; }

uint32_t PlatFormInfos::cores_of_type(const char* type) const {
    return std::string_view(type) == "VectorCore" ? chip.vector_cores : chip.cube_cores;
}

void PlatFormInfos::GetLocalMemSize(const LocalMemType& memType, uint64_t& size) const {
    platform_of(this).GetCoreMemSize(core_memory(memType), size);
}

void PlatFormInfos::GetLocalMemBw(const LocalMemType& memType, uint64_t& bwSize) const {
    platform_of(this).GetCoreMemBw(core_memory(memType), bwSize);
}

const char* PlatFormInfos::entry(const char* label, const char* key) const {
    const std::map<std::string, std::string> entries = entries_of(chip);
    const auto found = entries.find(std::string(label) + "/" + key);
    if (found == entries.end()) return nullptr;
    return static_cast<const char*>(ascrig::api::intern(found->second.c_str(), found->second.size() + 1));
}

}  // namespace fe
