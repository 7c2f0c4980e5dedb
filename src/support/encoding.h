// Users' text in other encodings than UTF-8.
#pragma once

#include <optional>
#include <string>

namespace ascrig {

inline constexpr const char* kChineseEncoding = "GB18030";  // GBK is a part of it

// None if the text is not valid in that encoding, or if the C library lacks it.
std::optional<std::string> to_utf8(std::string text, const char* encoding);

}  // namespace ascrig
