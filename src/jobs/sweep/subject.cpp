#include "jobs/sweep/subject.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "driver/installation.h"
#include "jobs/fused.h"
#include "jobs/project/host_library.h"
#include "jobs/project/run.h"
#include "jobs/sweep/interruption.h"
#include "support/files.h"
#include "support/parsing.h"

namespace ascrig::jobs::sweep {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostTilingValues = 256;
// A run stops itself at its timeout, which leaves compiling out. This is for one that cannot.
constexpr double kCompileSeconds = 600;

// "7 (4 times 0) 1" has six numbers. Modelled times are left out.
std::vector<int64_t> numbers_in(std::string_view text) {
    std::vector<int64_t> numbers;
    int64_t repeats = 1;
    for (const std::string_view word : driver::split_at(text, " ,;:()[]")) {
        if (word == "times" && !numbers.empty()) {
            repeats = std::clamp<int64_t>(numbers.back(), 1, kMostTilingValues);
            numbers.pop_back();
        } else if (const std::optional<int64_t> number = as_number<int64_t>(word)) {
            numbers.insert(numbers.end(), std::exchange(repeats, 1), *number);
        }
    }
    return numbers;
}

std::string without_numbers(std::string_view text) {
    std::string rest(text);
    std::erase_if(rest, driver::is_digit);
    return rest;
}

// From the lines "name: value" that all three kinds of operator explain themselves by.
Tiling tiling_in(const std::string& log) {
    Tiling tiling;
    for (const std::string_view line : driver::split_at(log, "\n")) {
        const size_t colon = line.find(": ");
        if (colon == line.npos || line[0] < 'a' || line[0] > 'z' || line.starts_with("ascrig:")) continue;
        const std::string name = without_numbers(line.substr(0, colon));
        const std::string_view value = line.substr(colon + 2);
        const std::vector<int64_t> numbers = numbers_in(value);
        for (size_t at = 0; at < numbers.size() && tiling.size() < kMostTilingValues; ++at)
            tiling.emplace(fmt::format("{} {:03}", name, at), numbers[at]);
        if (name != "tiling data") tiling.emplace(name, std::hash<std::string>{}(without_numbers(value)) | INT64_MIN);
    }
    return tiling;
}

project::Definition definition_of(const OperatorRequest& request) {
    const driver::BuildRequest wanted = build_request({}, request.build, request.options);
    const chip::Chip* chip = chip::find_chip(request.options.chip);
    if (chip == nullptr) chip = chip::default_chip(wanted.compile.architecture->number);
    const fs::path folder =
        request.project.empty() ? driver::operators_folder() / request.name : fs::path(request.project);
    const project::Registry& registry =
        project::load_registry(build_host_library(find_layout(folder, request.name), *chip, wanted));
    for (const std::string& type : registry.types()) {
        if (type == request.name || project::snake_case(type) == request.name) return registry.define(type, chip);
    }
    throw Error(
        fmt::format("the project has no operator \"{}\", only {}", request.name, driver::join(registry.types(), ", ")));
}

// With the report that the process left at `report_path`, if it did.
Outcome run_forked(const std::function<int()>& body, const std::string& report_path, double seconds) {
    fs::remove(report_path);
    Interruptions::check();
    const auto start = std::chrono::steady_clock::now();
    const driver::Completion completion = driver::run_process({
        .arguments = {"the operator"},
        .input = "",
        .capture = true,
        .timeout_seconds = seconds,
        .body =
            [&] {
                Interruptions::release();
                return body();
            },
    });
    Outcome outcome;
    outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    outcome.log = completion.output + completion.errors;
    outcome.tiling = tiling_in(completion.errors);
    const bool has_report = fs::exists(report_path);
    if (has_report) outcome.report = report::from_json(read_file(report_path));
    if (outcome.report.verdict == Verdict::clean && !(has_report && completion.succeeded())) {
        outcome.report.verdict = completion.timed_out ? Verdict::timeout : Verdict::failed;
        outcome.report.message = "the operator's process " + completion.describe();
    }
    return outcome;
}

// What the operator's own code printed last, as it does when it says why it refuses.
std::string last_words(const std::string& log) {
    std::vector<std::string_view> lines = driver::split_at(log, "\n");
    std::erase_if(lines, [](std::string_view line) { return line.starts_with("ascrig: ") || line.starts_with(' '); });
    return lines.empty() ? "" : std::string(lines.back());
}

// The log ends with the report's message, which the Error brings again.
[[noreturn]] void stop(const Outcome& outcome) {
    const std::string& log = outcome.log;
    const size_t message = log.rfind(outcome.report.message);
    const size_t end = message == log.npos ? log.size() : log.rfind('\n', message) + 1;
    std::fputs(log.substr(0, end).c_str(), stderr);
    const std::string& cause = outcome.report.message;
    throw Error(cause.empty() ? "the operator uses what is not modelled" : cause, outcome.report.verdict);
}

}  // namespace

Subject::Subject(const OperatorRequest& request, const driver::ScratchFolder& scratch)
    : scratch_(scratch), is_built_in_(request.project.empty()) {
    if (!is_built_in_ || is_fused_operator(request.name)) {
        read_definition(request);
        return;
    }
    const std::string names = operator_names();
    if (std::ranges::count(driver::split_at(names, ", "), request.name) == 0)
        throw Error(fmt::format("there is no operator \"{}\": use one of {}; or give --project", request.name, names));
}

// The user's code stays out of this process.
void Subject::read_definition(const OperatorRequest& request) {
    runtime::Options options;
    options.report_path = scratch_.file("report.json");
    const std::string list = scratch_.file("tensors");
    const auto write_list = [&] {
        const project::Definition definition = definition_of(request);
        std::string text;
        for (const project::Parameter& input : definition.inputs) text += "<" + input.name + "\n";
        for (const project::Parameter& output : definition.outputs)
            text += (output.presence == ops::OPTIONAL ? "?" : ">") + output.name + "\n";
        write_file(list, text);
        return report::Report{};
    };
    const Outcome outcome = run_forked([&] { return conclude(write_list, options); }, options.report_path, 0);
    if (outcome.report.verdict != Verdict::clean) stop(outcome);
    inputs_ = outputs_ = required_outputs_ = {};
    const std::string text = read_file(list);
    for (const std::string_view line : driver::split_at(text, "\n")) {
        (line[0] == '<' ? inputs_ : outputs_).emplace_back(line.substr(1));
        if (line[0] == '>') required_outputs_.emplace_back(line.substr(1));
    }
}

bool Subject::is_refusal(const report::Report& report) const {
    if (report.verdict == Verdict::failed) return report.message.ends_with(" refused the call");
    if (report.verdict != Verdict::invalid || driver::contains(report.message, " was not built")) return false;
    // A built-in operator calls what it refuses bad input.
    return (is_built_in_ && !report.message.starts_with("--")) ||
           driver::contains(report.message, " does not support ");
}

Outcome Subject::run(OperatorRequest request) const {
    request.explain = true;
    request.options.report_path = scratch_.file("report.json");
    const auto body = [&]() -> int {
        if (!is_built_in_) run_project(request);
        if (is_fused_operator(request.name)) run_fused_operator(request);
        run_operator(request);
    };
    const double timeout = request.options.timeout_seconds;
    Outcome outcome = run_forked(body, request.options.report_path, timeout > 0 ? timeout + kCompileSeconds : 0);
    const Verdict verdict = outcome.report.verdict;
    if (is_refusal(outcome.report)) {
        outcome.status = Status::refused;
        if (const std::string reason = last_words(outcome.log); !reason.empty())
            outcome.report.message += ": " + reason;
    } else if (verdict == Verdict::invalid || verdict == Verdict::unsupported) {
        stop(outcome);
    } else if (verdict != Verdict::clean) {
        outcome.status = Status::failed;
    }
    return outcome;
}

}  // namespace ascrig::jobs::sweep
