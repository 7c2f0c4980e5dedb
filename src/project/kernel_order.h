// What a running program asks of the compiler, which lives in the `ascrig` command.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "project/tiling_data.h"

namespace ascrig::project {

// Where an operator's kernel is, and how its project compiles it.
struct KernelSource {
    std::string file;
    std::vector<std::string> flags;
    bool auto_sync = true;
    // By path, the files as they were packaged. If there are any, they are compiled in place of those on disk.
    std::map<std::string, std::string> snapshot{};
};

struct KernelOrder {
    KernelSource source;
    std::string type;
    std::string kernel_name;
    uint32_t architecture = 0;
    uint64_t tiling_key = 0;
    std::vector<std::string> parameters;  // their names in the definition, then "workspace" and "tiling"
    std::vector<std::string> macros;
    std::vector<KernelStruct> structs;
    std::string tiling_struct;  // what GET_TILING_DATA yields unless the source registers another
};

// Lists of byte strings, which may be lists again. Unpacking throws Error on anything that packing did not make.
std::string pack(const std::vector<std::string>& fields);
std::vector<std::string> unpack(std::string_view bytes, size_t least = 0);

std::string pack(const KernelSource& source);
std::string pack(const KernelOrder& order);
KernelSource unpack_source(std::string_view bytes);
KernelOrder unpack_order(std::string_view bytes);

// `ascrig` with this argument takes a packed order on its input. Its output is the library's path, or why there is
// none.
inline constexpr const char* kBuildKernelCommand = "build-kernel";

}  // namespace ascrig::project
