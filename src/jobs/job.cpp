#include "jobs/job.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <list>

#include "driver/build_error.h"
#include "driver/vendor_command.h"
#include "report/suppressions.h"
#include "runtime/chip_file.h"
#include "runtime/job_profile.h"
#include "support/files.h"
#include "support/shortage.h"

namespace ascrig::jobs {
namespace {

struct OpenReport {
    explicit OpenReport(const runtime::ReportFile& report_file) : wanted(report_file), file(report_file.path) {}

    runtime::ReportFile wanted;
    AtomicFile file;
};

void print(const std::string& text) { std::fputs(text.c_str(), stderr); }

report::Report stopped(Verdict verdict, const std::string& message) {
    report::Report report;
    report.verdict = verdict;
    report.message = message;
    return report;
}

report::Report announce_stop(Verdict verdict, const std::string& message) {
    print("ascrig: error: " + message + "\n");
    return stopped(verdict, message);
}

report::Report report_of(const Job& job, int& signal) try { return job(); } catch (const driver::NotModelled& gap) {
    report::Report report = stopped(gap.verdict(), gap.what());
    report.findings = gap.findings();
    for (report::Finding& finding : report.findings) {
        finding.stopped = true;
        print(report::to_text(finding, report::style_of_stderr()));
    }
    return report;
} catch (const driver::CompileError& error) {
    print(std::string(error.what()) + "\n");
    return stopped(error.verdict(), error.what());
} catch (const Error& error) {
    return announce_stop(error.verdict(), error.what());
} catch (const driver::Interrupted& interruption) {
    signal = interruption.signal;
    return stopped(Verdict::failed, fmt::format("the run was ended by signal {} ({})", signal, strsignal(signal)));
} catch (const std::exception& problem) {
    return announce_stop(Verdict::invalid, message_of(problem));
}

}  // namespace

int conclude(const Job& job, const runtime::Options& options) {
    std::list<OpenReport> files;
    int signal = 0;
    const report::Report report = report_of(
        [&] {
            // Before the work, which would be lost if its report had nowhere to go.
            for (const runtime::ReportFile& wanted : runtime::report_files(options)) files.emplace_back(wanted);
            return job();
        },
        signal);
    const runtime::JobProfile profile(report, options);
    print(profile.text());
    Verdict verdict = report.verdict;
    for (auto& [wanted, file] : files) {
        try {
            file.write(profile.contents_of(wanted));
            file.commit();
        } catch (const Error& error) {
            announce_stop(error.verdict(), error.what());
            if (verdict == Verdict::clean) verdict = error.verdict();
        }
    }
    // A shell stops its loop only if it sees the signal itself.
    if (signal != 0) std::raise(signal);
    return static_cast<int>(verdict);
}

driver::BuildRequest build_request(const Words& inputs, const BuildOptions& build, const runtime::Options& options) {
    for (const std::string& input : inputs) {
        if (access(input.c_str(), R_OK) != 0)
            throw Error(fmt::format("cannot read {}: {}", input, std::strerror(errno)));
        // The compiler reads it too, so a pipe would not do.
        if (std::filesystem::is_other(input)) throw Error(input + " is not a regular file");
    }
    report::read_suppressions(options.suppression_paths);  // the program would refuse them only after its build
    const runtime::ChipFile chip_file = runtime::read_chip_file(options.chip_path);
    driver::BuildRequest request;
    request.inputs = inputs;
    const chip::Chip* chip = chip::find_chip(options.chip);
    if (chip != nullptr) chip_file.require_chip(*chip);
    if (chip != nullptr) request.compile.architecture = &chip->architecture;
    if (!build.npu_arch.empty()) request.compile.architecture = &driver::architecture_named(build.npu_arch);
    if (chip != nullptr && request.compile.architecture != &chip->architecture) {
        throw Error(fmt::format("--chip {} is a dav-{}, but --npu-arch says {}", options.chip,
                                chip->architecture.number, build.npu_arch));
    }
    if (build.gdb) request.compile.flags = {"-O0", "-g"};
    driver::append(request.compile.flags, build.compiler_flags);
    request.link_flags = build.linker_flags;
    request.on_built = build.on_built;
    return request;
}

}  // namespace ascrig::jobs
