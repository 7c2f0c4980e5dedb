#include "runtime/platform.h"

#include "runtime/session.h"
#include "tiling/platform/platform_ascendc.h"

namespace platform_ascendc {
namespace {

using ascrig::Memory;
using ascrig::chip::Chip;

constexpr uint32_t kKiB = 1024;
constexpr uint32_t kMiB = kKiB * kKiB;

const Chip& chip_of(const fe::PlatFormInfos* info) {
    return info != nullptr ? info->chip : ascrig::runtime::session_chip();
}

fe::PlatFormInfos* platform_named(const char* soc_name) {
    if (soc_name == nullptr) return nullptr;
    const Chip* chip = ascrig::chip::find_chip(soc_name);
    if (chip == nullptr) {
        const std::string message =
            std::string("the chip \"") + soc_name + "\" of PlatformAscendCManager is not modelled";
        ascrig::runtime::end_session(ascrig::Error(message, ascrig::Verdict::unsupported));
    }
    return new fe::PlatFormInfos{*chip};
}

uint64_t bytes_of(const Chip& chip, CoreMemType type) {
    switch (type) {
        case CoreMemType::L0_A: return chip.architecture.bytes_of(Memory::l0a);
        case CoreMemType::L0_B: return chip.architecture.bytes_of(Memory::l0b);
        case CoreMemType::L0_C: return chip.architecture.bytes_of(Memory::l0c);
        case CoreMemType::L1: return chip.architecture.bytes_of(Memory::l1);
        case CoreMemType::L2: return chip.l2_bytes;
        case CoreMemType::UB: return chip.architecture.bytes_of(Memory::ub);
        case CoreMemType::HBM: return chip.gm_bytes;
        case CoreMemType::FB: return chip.architecture.bytes_of(Memory::fixpipe);
        case CoreMemType::BT: return chip.architecture.bytes_of(Memory::bias);
        case CoreMemType::RESERVED: break;
    }
    return 0;
}

}  // namespace

SocVersion PlatformAscendC::GetSocVersion() const {
    constexpr SocVersion kVersions[ascrig::chip::kArchitectureCount] = {SocVersion::ASCEND910B, SocVersion::ASCEND950};
    return kVersions[chip_of(info_).architecture.index];
}

NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(chip_of(info_).architecture.number); }

uint32_t PlatformAscendC::GetCoreNumAic() const { return chip_of(info_).cube_cores; }

uint32_t PlatformAscendC::GetCoreNumAiv() const { return chip_of(info_).vector_cores; }

uint32_t PlatformAscendC::GetVecRegLen() const {
    return chip_of(info_).architecture.has_register_api ? ascrig::kRepeatBytes : 0;
}

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const {
    if (aicCoreNum == 0 || aivCoreNum < aicCoreNum) return sliceNum;
    const uint32_t slices_per_block = aivCoreNum / aicCoreNum;
    return sliceNum / slices_per_block + (sliceNum % slices_per_block != 0 ? 1 : 0);
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const {
    size = bytes_of(chip_of(info_), memType) - (memType == CoreMemType::UB ? reserved_ub_bytes_ : 0);
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const {
    const Chip& chip = chip_of(info_);
    bwSize = 0;  // the vendor reserves the other memories
    if (memType == CoreMemType::L2) bwSize = chip.architecture.l2_bytes_per_cycle;
    if (memType == CoreMemType::HBM) bwSize = chip.gm_bytes_per_cycle;
}

void PlatformAscendC::ReserveLocalMemory(ReservedSize size) {
    reserved_ub_bytes_ = 8 * kKiB << static_cast<unsigned>(size);
}

uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return 16 * kMiB; }

// The vendor documents no figure for these two. Each is ample for every core's messages.
uint32_t PlatformAscendC::GetResGroupBarrierWorkSpaceSize() const { return kMiB; }
uint32_t PlatformAscendC::GetResCubeGroupWorkSpaceSize() const { return kMiB; }

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* customSocVersion) {
    static PlatformAscendC instance(platform_named(customSocVersion));
    return &instance;
}

}  // namespace platform_ascendc
