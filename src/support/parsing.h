// Numbers and words, as users type them.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace ascrig {

// Without the white space of ASCII at its ends.
constexpr std::string_view trimmed(std::string_view text) {
    constexpr std::string_view kWhiteSpace = " \t\r\n";
    text = text.substr(0, text.find_last_not_of(kWhiteSpace) + 1);
    return text.empty() ? text : text.substr(text.find_first_not_of(kWhiteSpace));
}

// None unless all of the text is a decimal number that the type can hold. A real one may be "inf" or "nan".
template <class Number>
std::optional<Number> as_number(std::string_view text) {
    Number value{};
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
    return problem == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace ascrig
