#include "driver/text.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace ascrig::driver {

std::vector<std::string_view> split_at(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    while (!text.empty()) {
        const size_t found = separators.size() == 1 ? text.find(separators[0]) : text.find_first_of(separators);
        const size_t end = std::min(found, text.size());
        if (end > 0) pieces.push_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return pieces;
}

std::string join(const Words& words, std::string_view separator) {
    std::string text;
    for (const std::string& word : words) {
        if (&word != words.data()) text += separator;
        text += word;
    }
    return text;
}

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

std::string shell_quote(std::string_view text) {
    const auto plain = [](char letter) {
        return (is_word_letter(letter) && letter != '$') || contains("+,-./:=@", {&letter, 1});
    };
    if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
    std::string quoted = "'";
    for (const char letter : text) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return quoted + "'";
}

std::string environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

}  // namespace ascrig::driver
