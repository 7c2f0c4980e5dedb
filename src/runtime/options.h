// The options that a running program obeys. The command line passes them on in ASCRIG_OPTIONS.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace CLI {
class App;
}

namespace ascrig::runtime {

inline constexpr const char* kOptionsVariable = "ASCRIG_OPTIONS";
// A report path that ends in this gives each process a report of its own, kept up to date as findings arrive.
inline constexpr std::string_view kProcessPlaceholder = "{pid}";

struct Options {
    std::string chip;  // empty: the architecture that the program was compiled for, or else 910b
    bool check = true;
    std::optional<bool> auto_sync;
    std::string report_path;
    double timeout_seconds = 0;  // 0: none
    unsigned threads = 0;        // 0: all processors
};

// --chip, --no-check, --cce-auto-sync, --report, --timeout, --threads
void add_options(CLI::App& command, Options& options);

// To and from the value of ASCRIG_OPTIONS, quoted as in a shell. Parsing throws Error.
std::string to_environment(const Options& options);
Options from_environment();

}  // namespace ascrig::runtime
