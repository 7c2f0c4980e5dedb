// The options that a running program obeys. The command line passes them on in ASCRIG_OPTIONS.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"

namespace CLI {
class App;
}

namespace ascrig::runtime {

inline constexpr const char* kOptionsVariable = "ASCRIG_OPTIONS";
// In a report's path, it gives each process a file of its own. At the very end, that is kept up to date as findings
// arrive.
inline constexpr std::string_view kProcessPlaceholder = "{pid}";

inline constexpr unsigned kDefaultMaxPrinted = 20;
inline constexpr unsigned kDefaultRanksPerServer = 8;

struct Options {
    std::string chip;  // empty: the architecture that the program was compiled for, or else 910b
    bool check = true;
    std::optional<bool> auto_sync;
    std::string report_path;
    double timeout_seconds = 0;  // 0: none
    unsigned threads = 0;        // 0: all processors
    std::string sarif_path{};
    std::vector<std::string> suppression_paths{};  // absolute: a program may start others from another folder
    bool stop_on_error = false;
    unsigned max_printed = kDefaultMaxPrinted;  // findings of each severity; 0: all
    std::string transport{};                    // "shm" or "mpi"; empty: the latter under mpirun
    unsigned ranks_per_server = kDefaultRanksPerServer;
    bool profile = false;
    std::string trace_path{};
    std::string html_path{};
    std::string chip_path{};  // absolute; constants of the timing model
    bool shares = false;      // report::KernelProfile::shares_us

    bool wants_timeline() const { return !trace_path.empty() || !html_path.empty(); }
    bool wants_times() const { return profile || shares || wants_timeline(); }

    // For a process that leaves the writing of them to another.
    void clear_report_paths() {
        report_path.clear();
        sarif_path.clear();
    }
};

struct ReportFile {
    std::string path;
    std::function<std::string(const report::Report&)> format;
};

// What --report and --sarif ask for, in that order. Throws Error if they are one file.
std::vector<ReportFile> report_files(const Options& options);

void add_options(CLI::App& command, Options& options);

// To and from the value of ASCRIG_OPTIONS, quoted as in a shell. Parsing throws Error.
std::string to_environment(const Options& options);
Options from_environment();

}  // namespace ascrig::runtime
