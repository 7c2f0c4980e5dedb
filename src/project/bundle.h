// The kernels of a package: their sources, since each is compiled only when it is first called.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "project/kernel_order.h"

namespace ascrig::project {

// Within vendors/<name>.
inline constexpr const char* kBundlePath = "op_impl/ai_core/tbe/kernel/kernels.ascrig";
inline constexpr const char* kTilingLibraryPath = "op_impl/ai_core/tbe/op_tiling/liboptiling.so";

struct Bundle {
    struct Kernel {
        KernelSource source;                              // with its snapshot
        std::map<std::string, std::string> host_digests;  // of the files that its definition and tiling came from
    };

    std::map<std::string, std::map<std::string, Kernel>> kernels;  // by operator, then by compute unit
};

std::string pack(const Bundle& bundle);
Bundle unpack_bundle(std::string_view bytes);  // throws Error

}  // namespace ascrig::project
