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

}  // namespace ascrig
