// Under mpirun, every process is asked for the same trace, page and table, and none supervises the others. So each
// leaves its report in mpirun's folder for the job as it ends, and writes the files from all that are there by then.
#pragma once

#include <optional>

#include "runtime/options.h"

namespace ascrig::runtime {

// While one exists, the other processes of the job on this host wait to make theirs.
class JobProfile {
public:
    JobProfile(const report::Report& own, const Options& options);
    ~JobProfile();
    JobProfile(const JobProfile&) = delete;
    JobProfile& operator=(const JobProfile&) = delete;

    std::string contents_of(const ReportFile& file) const;

    // What --profile prints. Empty if it was not given, or is left to a process that ends later.
    std::string text() const;

private:
    void pool(const std::string& folder, const std::string& rank, size_t processes);

    const report::Report& own_;
    std::optional<report::Report> pooled_;
    bool prints_;
    int lock_ = -1;
};

}  // namespace ascrig::runtime
