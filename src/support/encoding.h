// Users' text as their editors save it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ascrig {

inline constexpr const char* kChineseEncoding = "GB18030";  // GBK is a part of it
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// None if the text is not valid in that encoding, or if the C library lacks it.
std::optional<std::string> to_utf8(std::string text, const char* encoding);

// From UTF-8, UTF-16 or GBK to UTF-8, with no byte order mark, and with "\n" for any line end.
std::string plain_text(std::string text);

}  // namespace ascrig
