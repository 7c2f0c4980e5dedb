// Bounds JSON before it is parsed. The library copies and prints by recursion, and searches an object member by member.
#pragma once

#include <string>
#include <string_view>

namespace ascrig {

// Returns the text. Throws Error, about `subject`, if it is nested too deeply or an object has too many members.
std::string_view bounded_json(std::string_view text, const std::string& subject);

}  // namespace ascrig
