// The folder in which the processes of a run leave their reports for its supervisor.
//
// A process that cannot write its report must still say so, or its findings would pass for none. It renames a file
// that the supervisor made beforehand, which needs no room on the disk.
#pragma once

#include <filesystem>
#include <string_view>

#include "report/report.h"
#include "support/error.h"

namespace ascrig::runtime {

// For the supervisor, before the run. Throws Error.
void open_report_folder(const std::filesystem::path& folder);

// For a process that failed to write this file. It does nothing if no supervisor has opened the folder.
void note_lost_report(const std::filesystem::path& file, const Error& failure);

struct GatheredReports {
    report::Report report;
    std::string loss;  // the message for a report that could not be written
};

// Each process that loaded libascrig has left one, unless it ended abruptly with no finding.
GatheredReports gather_reports(const std::filesystem::path& folder);

}  // namespace ascrig::runtime
