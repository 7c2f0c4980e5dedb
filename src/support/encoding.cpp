#include "support/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <cstdint>

namespace ascrig {
namespace {

constexpr std::string_view kBlanks[] = {" ", "\t", "\xC2\xA0", "\xE3\x80\x80", "\xE2\x80\x8B", kByteOrderMark};

}  // namespace

std::optional<std::string> to_utf8(std::string text, const char* encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
    std::string converted(3 * text.size(), '\0');
    char* from = text.data();
    char* to = converted.data();
    size_t left = text.size();
    size_t room = converted.size();
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    if (left != 0) return std::nullopt;
    converted.resize(converted.size() - room);
    return converted;
}

std::string plain_text(std::string text) {
    if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80 && byte != '\r'; })) return text;
    if (const char* wide = wide_encoding_of(text)) text = to_utf8(text, wide).value_or(text);
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    if (!to_utf8(text, "UTF-8")) text = to_utf8(text, kChineseEncoding).value_or(text);
    std::string plain;
    for (size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '\r' || text[at + 1] != '\n') plain += text[at] == '\r' ? '\n' : text[at];
    }
    return plain;
}

std::vector<std::string_view> lines_in(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        text.remove_prefix(lines.emplace_back(text.substr(0, text.find_first_of("\r\n"))).size());
        if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
    }
    return lines;
}

const char* wide_encoding_of(std::string_view text) {
    using namespace std::string_view_literals;
    if (text.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
    if (text.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
    if (text.starts_with("\xFF\xFE")) return "UTF-16LE";
    return text.starts_with("\xFE\xFF") ? "UTF-16BE" : nullptr;
}

size_t blank_length(std::string_view text) {
    for (const std::string_view blank : kBlanks) {
        if (text.starts_with(blank)) return blank.size();
    }
    return 0;
}

std::string_view without_blanks(std::string_view text) {
    for (size_t before = 0; before != text.size();) {
        before = text.size();
        text.remove_prefix(blank_length(text));
        for (const std::string_view blank : kBlanks) {
            if (text.ends_with(blank)) text.remove_suffix(blank.size());
        }
    }
    return text;
}

}  // namespace ascrig
