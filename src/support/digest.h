// A short name for some bytes.
#pragma once

#include <string>
#include <string_view>

namespace ascrig {

// 32 hexadecimal digits. It tells contents apart; it is no defence against forgery. SARIF logs store it.
std::string digest(std::string_view bytes);

}  // namespace ascrig
