// A baseline and a candidate, case by case. Modelled times repeat exactly, so each case runs once.
#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <map>
#include <set>

#include "jobs/compare/common.h"
#include "jobs/compare/compare.h"
#include "jobs/run.h"
#include "jobs/supervise.h"
#include "report/diagnosis.h"
#include "report/source_text.h"

namespace ascrig::jobs {
namespace {

namespace fs = std::filesystem;
using compare::Json;

struct Outcome {
    std::optional<Verdict> verdict;  // none if this side lacks the case
    std::optional<double> us;
    std::string chip;
    std::set<std::string> models;
    std::optional<std::string> output;
};

struct Case {
    std::string name;
    std::array<Outcome, 2> sides{};

    std::optional<double> speedup() const {
        const std::optional<double> baseline = sides[0].us;
        const std::optional<double> candidate = sides[1].us;
        return baseline && candidate ? std::optional(*baseline / *candidate) : std::nullopt;
    }
    bool is_correct() const { return sides[0].verdict == Verdict::clean && sides[1].verdict == Verdict::clean; }
};

constexpr const char* kSideNames[] = {"baseline", "candidate"};

struct Comparison {
    std::vector<Case> cases;
    std::array<std::optional<double>, 2> compile_seconds;
};

// Its time is that of all the launches of its slowest rank.
Outcome outcome_of(const report::Report& report) {
    Outcome outcome;
    outcome.verdict = report.verdict;
    if (!report.profile || report.profile->launches_omitted != 0) return outcome;
    outcome.chip = report.profile->chip;
    std::map<uint32_t, double> ranks;
    for (const report::KernelProfile& kernel : report.profile->kernels) {
        const double us = ranks[kernel.rank] += kernel.total_us;
        if (us > outcome.us.value_or(0)) outcome.us = us;
        for (const report::LineCost& line : kernel.lines) {
            if (driver::contains(line.api, "NDDMA")) outcome.models.emplace("NDDMA_MECHANISM");
        }
    }
    return outcome;
}

// From the lines that the vendor's compiler and `ascrig cost nddma --verbose` log.
void add_logged_models(std::string_view log, std::set<std::string>& models) {
    for (const std::string_view line : driver::split_at(log, "\r\n")) {
        if (!driver::contains(line, "[ATT NDDMA]")) continue;
        for (const std::string_view word : driver::split_at(line, ", ")) {
            const std::string value(word.substr(word.find('=') + 1));
            if (word.starts_with("model=")) models.insert(value);
            if (word.starts_with("fallback_reason=")) models.insert("fallback:" + value);
        }
    }
}

Comparison compare_reports(const Words& paths) {
    if (fs::is_directory(paths[0]) != fs::is_directory(paths[1])) {
        throw Error("compare two reports or two folders of reports, not one of each");
    }
    std::map<std::string, Case> cases;
    for (size_t side = 0; side < 2; ++side) {
        std::map<std::string, fs::path> files;
        if (!fs::is_directory(paths[side])) {
            files[fs::path(paths[1]).stem()] = paths[side];
        } else {
            for (const fs::path& file : fs::recursive_directory_iterator(paths[side])) {
                if (file.extension() != ".json" || file.filename().string().starts_with('.')) continue;
                files[file.lexically_relative(paths[side]).replace_extension()] = file;
            }
        }
        if (files.empty()) throw Error(paths[side] + " holds no reports: their names end in .json");
        for (const auto& [name, file] : files) {
            cases[name].name = name;
            cases[name].sides[side] = outcome_of(compare::read_report(file));
        }
    }
    Comparison comparison;
    for (auto& [name, one] : cases) comparison.cases.push_back(std::move(one));
    return comparison;
}

Outcome run_case(const std::string& program, const Words& arguments, const runtime::Options& options) {
    driver::Command command{.arguments = {program}, .input = "", .capture = true, .limits_output = true};
    driver::append(command.arguments, arguments);
    driver::Completion completion;
    Outcome outcome = outcome_of(supervise(command, options, &completion));
    add_logged_models(completion.output + "\n" + completion.errors, outcome.models);
    outcome.output = std::move(completion.output);
    return outcome;
}

Comparison compare_builds(const CompareRequest& request) {
    Comparison comparison;
    std::vector<Words> arguments;
    for (const std::string& text : request.cases.empty() ? Words{""} : request.cases) {
        comparison.cases.push_back({text.empty() ? "(no arguments)" : text});
        driver::append(arguments.emplace_back(request.arguments), runtime::split_words(text, "--case"));
    }
    if (request.cases.empty() && !request.arguments.empty())
        comparison.cases[0].name = driver::join(request.arguments, " ");

    // A cache that already held one side would hide its compile time.
    const std::array<driver::ScratchFolder, 2> caches;
    const std::string users_cache = driver::environment_variable("ASCRIG_CACHE_DIR");
    std::array<std::string, 2> programs;
    RunRequest run{.files = {}, .arguments = {}, .build = {}, .options = request.options};
    run.options.recording = runtime::Recording::times;
    for (size_t side = 0; side < 2; ++side) {
        run.files = {request.files[side]};
        run.build = request.build;
        driver::append(run.build.compiler_flags, side == 0 ? request.baseline_flags : request.candidate_flags);
        setenv("ASCRIG_CACHE_DIR", caches[side].file("cache").c_str(), 1);
        const auto start = std::chrono::steady_clock::now();
        programs[side] = program_for(run);
        if (driver::kind_of_input(run.files[0]) == driver::InputKind::unknown) continue;
        comparison.compile_seconds[side] =
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    setenv("ASCRIG_CACHE_DIR", users_cache.c_str(), 1);
    for (size_t at = 0; at < arguments.size(); ++at) {
        for (size_t side = 0; side < 2; ++side) {
            comparison.cases[at].sides[side] = run_case(programs[side], arguments[at], options_for(run));
        }
    }
    return comparison;
}

// Empty if it passes.
Words faults_of(const Case& one, const CompareRequest& request) {
    Words faults;
    for (size_t side = 0; side < 2; ++side) {
        const Outcome& outcome = one.sides[side];
        if (!outcome.verdict) {
            faults.push_back(fmt::format("the {} lacks this case", kSideNames[side]));
        } else if (outcome.verdict != Verdict::clean) {
            faults.push_back(
                fmt::format("the {}'s verdict is {}", kSideNames[side], report::name_of(*outcome.verdict)));
        } else if (!outcome.us) {
            faults.push_back(fmt::format("the {} has no modelled time{}", kSideNames[side],
                                         outcome.output || !outcome.chip.empty() ? "" : ": make it with --profile"));
        }
    }
    if (request.needs_same_output && one.sides[0].output != one.sides[1].output) faults.emplace_back("outputs differ");
    if (one.speedup().value_or(INFINITY) < request.least_speedup) {
        faults.push_back(fmt::format("below {}x", request.least_speedup));
    }
    return faults;
}

// The geometric mean, over the cases that are correct.
std::optional<double> mean_speedup(const Comparison& comparison) {
    double logarithms = 0;
    size_t count = 0;
    for (const Case& one : comparison.cases) {
        if (!one.is_correct() || !one.speedup()) continue;
        logarithms += std::log(one.speedup().value_or(1));
        ++count;
    }
    return count == 0 ? std::nullopt : std::optional(std::exp(logarithms / count));
}

Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

void print_json(const Comparison& comparison, const CompareRequest& request, size_t passed) {
    Json json = {{"schema", 1},
                 {"times", "modelled"},
                 {"passed", passed == comparison.cases.size()},
                 {"min_speedup", request.least_speedup},
                 {"mean_speedup", or_null(mean_speedup(comparison))}};
    for (size_t side = 0; side < 2; ++side) {
        json[kSideNames[side]] = {{"path", request.files[side]},
                                  {"compile_seconds", or_null(comparison.compile_seconds[side])}};
    }
    for (const Case& one : comparison.cases) {
        const Words faults = faults_of(one, request);
        Json entry = {{"name", one.name},
                      {"passed", faults.empty()},
                      {"faults", faults},
                      {"correct", one.is_correct()},
                      {"same_output", one.sides[0].output ? Json(one.sides[0].output == one.sides[1].output) : Json()},
                      {"speedup", or_null(one.speedup())}};
        for (size_t side = 0; side < 2; ++side) {
            const Outcome& outcome = one.sides[side];
            entry[kSideNames[side]] = !outcome.verdict ? Json()
                                                       : Json{{"verdict", report::name_of(*outcome.verdict)},
                                                              {"chip", outcome.chip},
                                                              {"modelled_us", or_null(outcome.us)},
                                                              {"nddma_models", outcome.models}};
        }
        json["cases"].push_back(std::move(entry));
    }
    compare::print_json(json);
}

std::string result_of(const Case& one, const CompareRequest& request) {
    const auto& [baseline, candidate] = one.sides;
    Words notes = faults_of(one, request);
    const char* word = notes.empty() ? "pass" : "FAIL";
    if (!request.needs_same_output && baseline.output != candidate.output) notes.emplace_back("outputs differ");
    if (baseline.us && candidate.us && baseline.chip != candidate.chip) {
        notes.push_back(baseline.chip + " against " + candidate.chip);
    }
    return notes.empty() ? word : fmt::format("{}: {}", word, fmt::join(notes, "; "));
}

std::string models_of(const Case& one) {
    const auto list = [](const Outcome& outcome) {
        return outcome.models.empty() ? "-" : fmt::to_string(fmt::join(outcome.models, ","));
    };
    const auto& [baseline, candidate] = one.sides;
    return baseline.models == candidate.models ? list(baseline) : list(baseline) + " -> " + list(candidate);
}

void print_text(const Comparison& comparison, const CompareRequest& request, size_t passed) {
    for (size_t side = 0; side < 2; ++side) {
        const std::optional<double> seconds = comparison.compile_seconds[side];
        fmt::print("{:<10} {}{}\n", kSideNames[side], report::printable(request.files[side]),
                   seconds ? fmt::format(", compiled in {:.1f} s", *seconds) : "");
    }
    const auto time = [](const Outcome& outcome) { return outcome.us ? report::time_text(*outcome.us) : "-"; };
    const auto times = [](std::optional<double> speedup) { return speedup ? fmt::format("{:.3f}x", *speedup) : "-"; };
    std::vector<Words> rows = {{}, {"case", "baseline", "candidate", "speed-up", "NDDMA models", "result"}};
    for (const Case& one : comparison.cases) {
        rows.push_back({one.name, time(one.sides[0]), time(one.sides[1]), times(one.speedup()), models_of(one),
                        result_of(one, request)});
    }
    compare::print_columns(rows, "<>>><<");
    const std::optional<double> mean = mean_speedup(comparison);
    fmt::print("\n{} of {} cases pass{}. Times are modelled; the manual's timing page gives their error.\n", passed,
               comparison.cases.size(), mean ? ", and the mean speed-up is " + times(mean) : "");
}

}  // namespace

bool holds_reports(const std::string& path) { return path.ends_with(".json") || fs::is_directory(path); }

Verdict compare_pair(const CompareRequest& request) {
    const bool has_reports = holds_reports(request.files.at(0));
    if (has_reports != holds_reports(request.files.at(1))) {
        throw Error("compare two builds or two reports, not one of each; a report's name ends in .json");
    }
    const Comparison comparison = has_reports ? compare_reports(request.files) : compare_builds(request);
    const size_t passed =
        std::ranges::count_if(comparison.cases, [&](const Case& one) { return faults_of(one, request).empty(); });
    (request.as_json ? print_json : print_text)(comparison, request, passed);
    return passed == comparison.cases.size() ? Verdict::clean : Verdict::failed;
}

}  // namespace ascrig::jobs
