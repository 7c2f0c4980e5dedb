#include "support/json_limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "support/error.h"

namespace ascrig {
namespace {

constexpr size_t kDeepestJson = 100;
constexpr size_t kMostJsonMembers = 1000;

// The place of the last letter of a string or a comment that starts at `at`; otherwise `at`.
size_t end_of_token(std::string_view text, size_t at) {
    if (text[at] == '"') {
        for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
        return at;
    }
    if (text[at] != '/') return at;
    if (text.substr(at, 2) == "/*") return std::min(text.find("*/", at + 2), text.size()) + 1;
    return std::min(text.find_first_of("\r\n", at), text.size());
}

}  // namespace

std::string_view bounded_json(std::string_view text, const std::string& subject) {
    std::vector<size_t> members{0};  // of each open bracket
    for (size_t at = 0; at < text.size(); at = end_of_token(text, at) + 1) {
        const char letter = text[at];
        if (letter == '[' || letter == '{') {
            if (members.size() > kDeepestJson) {
                throw Error(fmt::format("{} is nested more than {} levels deep", subject, kDeepestJson));
            }
            members.push_back(0);
        } else if ((letter == ']' || letter == '}') && members.size() > 1) {
            members.pop_back();
        } else if (letter == ':' && members.size() > 1 && ++members.back() > kMostJsonMembers) {
            throw Error(fmt::format("{} has an object of more than {} members", subject, kMostJsonMembers));
        }
    }
    return text;
}

}  // namespace ascrig
