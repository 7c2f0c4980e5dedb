#include "support/encoding.h"

#include <iconv.h>

#include <cstdint>

namespace ascrig {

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
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = to_utf8(text, "UTF-16").value_or(text);
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    if (!to_utf8(text, "UTF-8")) text = to_utf8(text, kChineseEncoding).value_or(text);
    std::string plain;
    for (size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '\r' || text[at + 1] != '\n') plain += text[at] == '\r' ? '\n' : text[at];
    }
    return plain;
}

}  // namespace ascrig
