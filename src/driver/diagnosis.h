// Reads a failed compiler's messages, to tell a mistake in the source from a gap in ascrig.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "driver/build_error.h"
#include "driver/process.h"

namespace ascrig::driver {

// Every word in ascrig's headers, but for those that macros paste together.
std::set<std::string, std::less<>> words_in_own_headers();

// The vendor's names and headers that g++, clang++ or a linker missed. `is_declared` says whether ascrig has a name,
// in which case the source lacks only an #include or a namespace.
std::vector<NotModelled::Use> missing_features(std::string_view messages,
                                               const std::function<bool(std::string_view)>& is_declared);

// Whether g++ refused something that the vendor's compiler, a clang, accepts.
bool needs_clang(std::string_view messages);

// For a chip with no register API: if the source missed that, throws a CompileError of one line that says so.
void refuse_register_api(std::string_view messages);

// Throws CompileError if a compiler takes this file for another text than an editor shows.
void refuse_misread_text(const std::string& file);

// Throws NotModelled, CompileError, or for a fault of the machine, Error.
[[noreturn]] void explain_failure(const std::string& compiler, const Completion& completion);

}  // namespace ascrig::driver
