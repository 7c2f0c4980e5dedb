// The folder of shared MC2 code in a project, and the record of what was written there.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace ascrig::jobs {

constexpr std::string_view kSharedFolder = "mc2";
constexpr std::string_view kChecksumFile = "CHECKSUMS";

// A line of the record, for the file at `path` within the folder.
std::string checksum_line(const std::string& path, std::string_view text);

// The files that are gone, or no longer what the record says. Line ends and a BOM do not count.
std::vector<std::filesystem::path> changed_shared_files(const std::filesystem::path& project);

}  // namespace ascrig::jobs
