// The commands of a CMakeLists.txt, read and not run: conditions are ignored, and only plain set() is followed.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "driver/text.h"

namespace ascrig::jobs {

struct CMakeCommand {
    std::string name;  // in lower case
    driver::Words arguments;
    std::filesystem::path file;
    unsigned line = 0;

    std::string place() const;  // "op_host/CMakeLists.txt:12"

    // The arguments after `keyword`, up to the next of `keywords`.
    driver::Words after(std::string_view keyword, std::initializer_list<std::string_view> keywords) const;
};

// Nothing if there is no such file. An argument that uses an unknown variable is left out.
std::vector<CMakeCommand> read_cmake(const std::filesystem::path& file);

}  // namespace ascrig::jobs
