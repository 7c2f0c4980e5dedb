// Small things done to text throughout the driver.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace ascrig::driver {

using Words = std::vector<std::string>;

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

inline bool is_word_letter(char letter) {
    return is_digit(letter) || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
           letter == '$' || static_cast<unsigned char>(letter) >= 0x80;
}

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
    for (const std::string_view choice : choices) {
        if (text == choice) return true;
    }
    return false;
}

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

// The pieces that are not empty, between any of the characters of `separators`.
std::vector<std::string_view> split_at(std::string_view text, std::string_view separators);

std::string join(const Words& words, std::string_view separator);
void append(Words& words, const Words& more);

// As one word of a POSIX shell.
std::string shell_quote(std::string_view text);

// Empty if it is not set.
std::string environment_variable(const char* name);

}  // namespace ascrig::driver
