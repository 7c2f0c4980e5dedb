// Where ascrig's own files are. A build tree and an installed one have the same shape, and either may be moved.
#pragma once

#include <filesystem>

namespace ascrig::driver {

struct Installation {
    std::filesystem::path executable;
    std::filesystem::path include;  // holds ascrig/ and ascendc/
    std::filesystem::path aliases;  // the vendor's other names for kernel_operator.h
    std::filesystem::path library;  // libascrig.so
    std::filesystem::path toolkit;  // stands in for a CANN installation
};

// Found from the running executable. Throws Error if that was taken out of its tree.
const Installation& installation();

// Whether a program is this one, or the script that a wheel has in place of a link to it.
bool is_own_command(const std::filesystem::path& program);

// The sources of ops/. Throws Error if they were not installed.
std::filesystem::path operators_folder();

}  // namespace ascrig::driver
