// What the texts for a terminal share.
#pragma once

#include <string>
#include <string_view>

#include "report/report.h"

namespace ascrig::report {

// The parameters of ANSI's "select graphic rendition".
inline constexpr const char* kBold = "1";
inline constexpr const char* kFaint = "2";
inline constexpr const char* kGreen = "1;32";

inline constexpr size_t kNarrowestText = 40;  // in fewer columns, lines are left whole

std::string paint(TextStyle style, const char* colour, std::string_view text);

// Breaks text that starts at `column` between its words, and indents the further lines.
std::string wrap(TextStyle style, std::string_view text, size_t column, size_t indent);

std::string place_of(const SourceLine& line);  // "add.asc:41"

}  // namespace ascrig::report
