// The worker behind the Python package. It runs the calls that arrive on a socket, so that a kernel which crashes or
// hangs takes only this process with it.
#pragma once

#include <string>

namespace ascrig::jobs {

inline constexpr const char* kServeCommand = "serve-python";

// The arguments are the numbers of two open files. The options come from ASCRIG_OPTIONS. Returns an exit code.
int serve_python(const std::string& socket, const std::string& arena);

}  // namespace ascrig::jobs
