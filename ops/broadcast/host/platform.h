// What tiling needs to know about the chip.
#pragma once

#include <cstdint>

#include "op_common/op_host/util/platform_util.h"
#include "tiling/platform/platform_ascendc.h"

namespace broadcast {

struct Platform {
    uint32_t cores;
    uint64_t ub_bytes;
    bool has_nddma;
    bool broadcasts_any_rank;  // otherwise Broadcast takes one axis at a time, and rows of whole blocks
    uint32_t long_axis_bytes;  // from here on, repeating an axis thrashes NDDMA's cache
};

inline Platform platform_of(const platform_ascendc::PlatformAscendC& chip) {
    Platform platform{};
    platform.cores = chip.GetCoreNumAiv();
    chip.GetCoreMemSize(platform_ascendc::CoreMemType::UB, platform.ub_bytes);
    platform.has_nddma = platform.broadcasts_any_rank = chip.GetCurNpuArch() == NpuArch::DAV_3510;
    platform.long_axis_bytes = Ops::Base::GetNddmaDcacheSize<void>(nullptr) / 2;
    return platform;
}

}  // namespace broadcast
