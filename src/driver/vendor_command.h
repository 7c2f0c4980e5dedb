// `ascrig cc`, alias bisheng: a compiler that takes the vendor's command line.
#pragma once

#include <string>
#include <vector>

#include "driver/toolchain.h"

namespace ascrig::driver {

struct VendorCommand {
    // A file, or a flag whose place among the files matters to the linker.
    struct Item {
        std::string word;
        InputKind kind;
    };

    std::vector<Item> items;
    CompileOptions compile;
    Words dependency_flags;  // -MD and its kin
    std::string stage;       // -E, -S, -c, -fsyntax-only or -lib; empty to link
    std::string output;
    std::string launch_headers;  // --launchers=FOLDER, which ascendc_library() passes
};

// Flags that only the device's compiler has a use for are dropped. Throws Error and NotModelled.
VendorCommand parse_vendor_command(const Words& arguments);

void run_vendor_command(const VendorCommand& command);

// From "dav-2201" or a chip's name. Throws Error, with the verdict `unsupported` for another Ascend chip.
const chip::Architecture& architecture_named(const std::string& name);

}  // namespace ascrig::driver
