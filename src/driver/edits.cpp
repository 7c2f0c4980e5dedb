#include "driver/edits.h"

namespace ascrig::driver {

void Edits::erase(TokenRange range) {
    for (size_t token = range.begin; token < range.end; ++token) {
        std::string blank(tokens_[token]);
        for (char& letter : blank) letter = letter == '\n' ? letter : ' ';
        replace(token, blank);
    }
}

std::string Edits::apply() const {
    const std::string_view source = tokens_.source();
    std::string text;
    size_t copied = 0;
    for (const auto& [token, edit] : edits_) {
        text += source.substr(copied, tokens_.offset(token) - copied);
        text += edit.before + edit.replacement;
        copied = tokens_.offset(token) + (edit.replacement.empty() ? 0 : tokens_[token].size());
    }
    return text += source.substr(copied);
}

}  // namespace ascrig::driver
