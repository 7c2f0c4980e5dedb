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

// What a process puts in its report for the one that supervises it, which prints the profile and writes its files.
enum class Recording : uint8_t { none, times, timeline };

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
    Recording recording = Recording::none;

    bool wants_timeline() const {
        return !trace_path.empty() || !html_path.empty() || recording == Recording::timeline;
    }
    bool wants_times() const { return profile || shares || wants_timeline() || recording != Recording::none; }

    // For a process that leaves the writing of them to another.
    void clear_report_paths() {
        report_path.clear();
        sarif_path.clear();
        clear_profile();
    }
    void clear_profile() {
        trace_path.clear();
        html_path.clear();
        profile = false;
    }
};

struct ReportFile {
    std::string path;
    std::function<std::string(const report::Report&)> format;
    bool is_for_job = false;  // under mpirun it holds all the processes of this host
};

// What --report, --sarif, --trace and --html ask for, in that order. Throws Error if two are one file.
std::vector<ReportFile> report_files(const Options& options);

void add_options(CLI::App& command, Options& options);

// By a shell's quotes and backslashes, with none of its expansions. An Error names the text's `origin`.
std::vector<std::string> split_words(std::string_view text, std::string_view origin);

// To and from the value of ASCRIG_OPTIONS, quoted as in a shell. Parsing throws Error.
std::string to_environment(const Options& options);
Options from_environment();

}  // namespace ascrig::runtime
