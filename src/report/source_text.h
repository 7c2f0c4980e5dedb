// Users' source lines and paths, made fit to show.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"

namespace ascrig::report {

// Valid UTF-8 on one line, with nothing that a terminal would obey. Bytes of other encodings become "?".
std::string printable(std::string_view text);

// Generated sources lie in a folder of this name, somewhere in the build cache.
inline constexpr std::string_view kGeneratedFolder = "/ascrig-generated/";

// From that folder or the working one, if it lies below either.
std::string short_path(const std::string& file);

// The line without its indentation, and the next few if it leaves a parenthesis open. Empty if it cannot be read.
std::vector<std::string> quote(const SourceLine& line);

// The innermost line of the first location that has any; null without debug information.
const SourceLine* first_line_of(const Finding& finding);

}  // namespace ascrig::report
