#include "runtime/job_profile.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <set>

#include "report/profile_forms.h"
#include "support/digest.h"
#include "support/files.h"

namespace ascrig::runtime {

namespace fs = std::filesystem;

JobProfile::JobProfile(const report::Report& own, const Options& options) : own_(own), prints_(options.profile) {
    if (!options.profile && options.trace_path.empty() && options.html_path.empty()) return;
    const char* folder = std::getenv("PMIX_SERVER_TMPDIR");
    const char* job = std::getenv("PMIX_NAMESPACE");
    const char* rank = std::getenv("OMPI_COMM_WORLD_RANK");
    const char* count = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    if (folder == nullptr || job == nullptr || rank == nullptr || count == nullptr) return;
    const size_t processes = std::strtoul(count, nullptr, 10);
    if (processes < 2) return;
    try {
        // A script may give each rank files of its own; those ranks have nothing to share.
        const std::string key = fmt::format("{}\n{}\n{}", job, options.trace_path, options.html_path);
        pool(fs::path(folder) / ("ascrig-" + digest(options.wants_timeline() ? key : job)), fmt::format("{:0>8}", rank),
             processes);
    } catch (const std::exception& problem) {
        pooled_.reset();
        fmt::print(stderr, "ascrig: note: the profile is of rank {} alone: {}\n", rank, problem.what());
    }
}

JobProfile::~JobProfile() {
    if (lock_ >= 0) close(lock_);
}

void JobProfile::pool(const std::string& folder, const std::string& rank, size_t processes) {
    fs::create_directory(folder);
    lock_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock_ < 0 || flock(lock_, LOCK_EX) != 0) throw Error("cannot lock " + folder);
    write_file(fs::path(folder) / rank, report::to_json_with_timelines(own_));
    std::set<fs::path> parts(fs::directory_iterator(folder), {});
    std::erase_if(parts, [](const fs::path& part) { return part.filename().string().starts_with('.'); });
    report::Report& all = pooled_.emplace();
    for (const fs::path& part : parts) report::merge(all, report::from_json(read_file(part)));
    if (parts.size() < processes) {
        prints_ = prints_ && own_.verdict != Verdict::clean;  // mpirun then ends the others
        return;
    }
    // The job's script may run another program next.
    for (const fs::path& part : parts) fs::remove(part);
}

std::string JobProfile::contents_of(const ReportFile& file) const {
    return file.format(pooled_ && file.is_for_job ? *pooled_ : own_);
}

std::string JobProfile::text() const {
    return prints_ ? report::profile_text(pooled_ ? *pooled_ : own_, report::style_of_stderr()) : "";
}

}  // namespace ascrig::runtime
