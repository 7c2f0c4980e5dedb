// What Mc2CcTilingConfig writes into the opaque tiling structs, and a kernel's Hccl object reads.
#pragma once

#include <cstdint>

#include "kernel_tiling/kernel_tiling.h"

namespace ascrig::comm {

struct InitRecord {
    static constexpr uint32_t kMark = 0x4932434D;
    static constexpr unsigned kMostCollectives = 8;

    uint32_t mark;
    uint32_t collectives;
    uint32_t offsets[kMostCollectives];  // of their records, from this one
    uint16_t queues;
    uint16_t posters;
    bool skips_communication;
};
static_assert(sizeof(InitRecord) <= sizeof(Mc2InitTiling));

struct CollectiveRecord {
    static constexpr uint32_t kMark = 0x4332434D;

    uint32_t mark;
    uint32_t command;  // HcclCMDType
    uint8_t result_type;
    uint8_t source_type;
    uint8_t step;
    bool skips_own_piece;
    bool input_is_in_window;
};
static_assert(sizeof(CollectiveRecord) <= sizeof(Mc2CcTiling));

}  // namespace ascrig::comm
