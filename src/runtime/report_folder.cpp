#include "runtime/report_folder.h"

#include <fmt/core.h>

#include <set>

#include "report/profile_forms.h"
#include "support/files.h"

namespace ascrig::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kNoneLost = ".ascrig-none-lost";
constexpr std::string_view kLostFor = ".ascrig-lost-";  // and the system's words for the cause

}  // namespace

void open_report_folder(const fs::path& folder) { write_file(folder / kNoneLost, ""); }

void note_lost_report(const fs::path& file, const Error& failure) {
    const std::string message = failure.what();
    std::string cause = message.substr(message.rfind(": ") + 2);
    std::erase(cause, '/');
    const fs::path folder = file.parent_path();
    std::error_code problem;
    fs::rename(folder / kNoneLost, folder / fmt::format("{}{}", kLostFor, cause), problem);
    if (problem) fs::remove(folder / kNoneLost, problem);
}

GatheredReports gather_reports(const fs::path& folder) {
    GatheredReports all;
    std::string cause = "the disk may be full";
    for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {})) {
        const std::string name = file.filename();
        if (name.starts_with(kLostFor)) cause = name.substr(kLostFor.size());
        if (!name.starts_with('.')) report::merge(all.report, report::from_json(read_file(file)));
    }
    if (!fs::exists(folder / kNoneLost)) {
        all.loss = fmt::format("the run could not leave its report in {}: {}. Make room there, or set TMPDIR",
                               folder.parent_path().parent_path().string(), cause);
    }
    return all;
}

}  // namespace ascrig::runtime
