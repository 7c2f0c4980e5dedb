// The names and headers of the vendor's toolkit, whether or not ascrig has them.
#pragma once

#include <string_view>

namespace ascrig::driver {

// The part of the toolkit that something belongs to, such as "the Matmul API"; empty if it is not the vendor's.
std::string_view family_of_name(std::string_view name);
std::string_view family_of_header(std::string_view header);

}  // namespace ascrig::driver
