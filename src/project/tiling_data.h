// The structs that a kernel gets for what its host declares with BEGIN_TILING_DATA_DEF.
#pragma once

#include <string>
#include <vector>

#include "register/tilingdata_base.h"

namespace ascrig::project {

struct KernelStruct {
    std::string name;
    std::string source;
};

// Adds the struct, after those that it holds, unless it is there.
void add_kernel_struct(const optiling::TilingDef& definition, std::vector<KernelStruct>& structs);

// Writes out what this thread's tiling function bound with SetDataPtr and has not destroyed.
void flush_tiling_data();

}  // namespace ascrig::project
