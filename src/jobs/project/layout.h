// Where the parts of an operator project are, found with no build system.
#pragma once

#include <filesystem>
#include <vector>

#include "chip/chip.h"
#include "jobs/project/cmake_text.h"

namespace ascrig::jobs {

using Paths = std::vector<std::filesystem::path>;

struct Layout {
    std::filesystem::path folder;  // it holds op_host and op_kernel, or else the sources themselves
    std::filesystem::path host;
    std::filesystem::path kernel;
    Paths ancestors;                     // nearest first, as far as they belong to the same tree
    std::vector<CMakeCommand> commands;  // of the folder, of `host` and of `kernel`

    // -I for the project's folders, those that its CMake names, and the tree's shared ones.
    driver::Words include_flags(const std::filesystem::path& own) const;
};

// `folder` may also be one that holds the operator's own, under its name in snake case. Throws Error.
Layout find_layout(const std::filesystem::path& folder, const std::string& name);

// Every file with one of these extensions, in order, outside tests, examples and build trees.
Paths files_under(const std::filesystem::path& folder, std::initializer_list<std::string_view> extensions);

// Whether a file's folder or name, such as arch35, marks it as another chip's.
bool is_for_other_chip(const std::filesystem::path& relative, const chip::Chip& chip);

}  // namespace ascrig::jobs
