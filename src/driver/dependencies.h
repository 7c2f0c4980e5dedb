// The files on which a build's result depends: those that it read, and those that it would have read had they existed.
#pragma once

#include <string>
#include <string_view>

#include "driver/text.h"

namespace ascrig::driver {

// Changes whenever the file is written or replaced, as far as its file system's clock can tell.
inline constexpr std::string_view kAbsentStamp = "absent";
std::string stamp_of(const std::string& path);

// The prerequisites of a rule that the compiler's -MD wrote.
Words parse_make_rule(std::string_view rule);

// The paths that do not exist now, and at which a new file would take the place of one of `headers`, or would answer
// a __has_include. `own_files` are those among them that the user wrote.
Words shadowing_paths(const Words& headers, const Words& own_files, Words search_folders);

// The values of one option among a compiler's flags, given as "-Ifolder" or as "-I", "folder".
Words values_of(const Words& flags, std::string_view option);

}  // namespace ascrig::driver
