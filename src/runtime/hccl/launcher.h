// This process as one of those that mpirun has started.
#pragma once

#include <cstdint>
#include <optional>

#include "hccl/hccl_types.h"

namespace ascrig::runtime::hccl {

struct LauncherPlace {
    uint32_t rank;
    uint32_t ranks;
};

// Nothing without mpirun, or with --transport shm.
std::optional<LauncherPlace> launcher_place();

// As HcclCommInitRootInfo, for a domain of all those processes, each of which calls it.
HcclResult join_launched(HcclComm* comm);

}  // namespace ascrig::runtime::hccl
