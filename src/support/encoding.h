// Users' text as their editors save it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ascrig {

inline constexpr const char* kChineseEncoding = "GB18030";  // GBK is a part of it
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// None if the text is not valid in that encoding, or if the C library lacks it.
std::optional<std::string> to_utf8(std::string text, const char* encoding);

// From UTF-8, UTF-16 or GBK to UTF-8, with no byte order mark, and with "\n" for any line end.
std::string plain_text(std::string text);

// Whether they end in LF, CRLF or CR, which is how a compiler counts them.
std::vector<std::string_view> lines_in(std::string_view text);

// "UTF-16LE" or its like, by the byte order mark; null if there is none of those.
const char* wide_encoding_of(std::string_view text);

// Of the blank that UTF-8 text starts with, or 0. Chinese input methods and web pages put others where a space was
// meant, and files that were joined have a byte order mark in the middle.
size_t blank_length(std::string_view text);

// Without those at its ends.
std::string_view without_blanks(std::string_view text);

}  // namespace ascrig
