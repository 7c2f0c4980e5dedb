#include "jobs/compare/samples.h"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <numeric>
#include <set>

#include "jobs/cost.h"

namespace ascrig::jobs::compare {
namespace {

using Values = std::map<std::string, double>;

template <class Read>
void read_rows(const Table& table, Samples& samples, const Read& read) {
    for (size_t row = 0; row < table.size(); ++row) {
        try {
            samples.rows.push_back(read(row));
        } catch (const Error& error) {
            samples.rows.emplace_back().fault = error.what();
        }
    }
}

// Brackets keep a spreadsheet from taking "12,190" for a number.
std::string list_in(const std::string& cell) {
    const std::vector<std::string_view> terms = driver::split_at(cell, "[](), ");
    return fmt::to_string(fmt::join(terms, ","));
}

Sample nddma_sample(const NddmaQuestion& question, const chip::Chip& chip) {
    const auto count = [](const std::string& list) { return driver::split_at(list, ",").size(); };
    if (count(question.source_strides) != count(question.dims) ||
        count(question.destination_strides) != count(question.dims)) {
        throw Error(
            fmt::format("the lists \"{}\", \"{}\" and \"{}\" differ in length; if a spreadsheet took one for a "
                        "number, write them in brackets",
                        question.dims, question.source_strides, question.destination_strides));
    }
    const NddmaQuote quote = quote_nddma(question);
    double span = 1;
    for (const isa::ViewAxis<double>& axis : quote.axes) span += (axis.actual_size - 1) * axis.destination_stride;
    const uint32_t ub_bytes = chip.architecture.physical_bytes_of(Memory::ub);
    if (span * quote.element_bytes > ub_bytes) {
        throw Error(fmt::format("it spans {:.0f} bytes of UB, which has {}", span * quote.element_bytes, ub_bytes));
    }
    Sample sample;
    sample.facts = {
        {"raw_rank", count(question.dims)},
        {"effective_rank", quote.axes.size()},
        {"model", quote.cost.model},
        {"fallback", quote.cost.fallback == cost::Fallback::none ? Json() : Json(name_of(quote.cost.fallback))},
        {"outside_measurements", quote.extrapolation}};
    sample.modelled = [quote](const Numbers& constants) {
        if (constants.empty()) return quote.cost.cycles.value_or(0);
        chip::NddmaRates rates;
        for (size_t at = 0; at < constants.size(); ++at)
            rates.*runtime::fitted_nddma_constants()[at].member = constants[at];
        return cost::mechanism_cost({quote.element_bytes, quote.axes, quote.cores}, rates).cycles.value_or(0);
    };
    return sample;
}

report::Profile read_profile(const std::string& path) {
    report::Report report = read_report(path);
    if (report.verdict != Verdict::clean) {
        throw Error(fmt::format("the verdict in {} is {}", path, report::name_of(report.verdict)));
    }
    if (!report.profile) throw Error(path + " has no modelled times: make it with --profile or --shares");
    return std::move(*report.profile);
}

// On its slowest rank.
const report::KernelProfile& kernel_in(const report::Profile& profile, const std::string& name,
                                       const std::string& blocks) {
    const report::KernelProfile* slowest = nullptr;
    bool is_one = true;
    for (const report::KernelProfile& kernel : profile.kernels) {
        if ((!name.empty() && kernel.kernel != name) || (!blocks.empty() && std::to_string(kernel.blocks) != blocks))
            continue;
        is_one &= slowest == nullptr || (kernel.kernel == slowest->kernel && kernel.blocks == slowest->blocks);
        if (slowest == nullptr || kernel.task_us > slowest->task_us) slowest = &kernel;
    }
    if (slowest != nullptr && is_one) return *slowest;
    std::set<std::string> all;
    for (const report::KernelProfile& kernel : profile.kernels)
        all.insert(fmt::format("{} ({} blocks)", kernel.kernel, kernel.blocks));
    if (all.empty()) throw Error("its report has no launch");
    throw Error(fmt::format("the columns kernel and blocks must choose one of {}", fmt::join(all, ", ")));
}

// A task's time is close to linear in each fitted constant.
Sample kernel_sample(const report::KernelProfile& kernel, const Values& used, const Samples& samples, bool refits) {
    Numbers slopes;
    double fixed_us = kernel.task_us;
    for (size_t at = 0; at < samples.names.size(); ++at) {
        const auto constant = used.find(samples.names[at]);
        if (constant == used.end()) throw Error("its report is from another version of ascrig: make it again");
        if (kernel.shares_us.empty() && (refits || constant->second != samples.constants[at])) {
            throw Error(refits ? "a refit needs reports that were made with --shares"
                               : "its report was made with other constants: make it again with the same --chip-file, "
                                 "or with --shares");
        }
        const auto share = kernel.shares_us.find(samples.names[at]);
        slopes.push_back(share == kernel.shares_us.end() || constant->second <= 0 ? 0
                                                                                  : share->second / constant->second);
        fixed_us -= slopes.back() * constant->second;
    }
    Sample sample;
    sample.facts = {{"kernel", kernel.kernel}, {"blocks", kernel.blocks}};
    sample.modelled = [slopes, fixed_us](const Numbers& constants) {
        return std::inner_product(slopes.begin(), slopes.end(), constants.begin(), fixed_us);
    };
    return sample;
}

// The first report's constants, under those of the chip file.
void choose_constants(Samples& samples, const Values& used, const runtime::ChipFile& file) {
    Values values = file.constants;
    values.insert(used.begin(), used.end());
    for (const chip::FittedConstant& constant : chip::fitted_constants()) {
        const std::string name(constant.name);
        if (values.contains(name) && values[name] <= 0) continue;
        samples.names.push_back(name);
        samples.constants.push_back(values[name]);
    }
}

}  // namespace

Samples nddma_samples(const Table& table, const CompareRequest& request, const runtime::ChipFile& file) {
    Samples samples;
    samples.section = &runtime::ChipFile::nddma;
    samples.chip = request.options.chip.empty() ? file.chip : chip::find_chip(request.options.chip);
    if (samples.chip == nullptr) samples.chip = &chip::ascend_950();
    if (!samples.chip->architecture.has_nddma) throw Error(fmt::format("the {} has no NDDMA", samples.chip->soc_name));
    file.require_chip(*samples.chip);
    if (parse_nddma_model(request.model) == cost::NddmaModel::mechanism) {
        for (const runtime::NddmaConstant& constant : runtime::fitted_nddma_constants()) {
            samples.names.emplace_back(constant.name);
            samples.constants.push_back(file.nddma_rates().*constant.member);
        }
    } else if (!request.refit_path.empty() || file.chip != nullptr) {
        throw Error("--refit and --chip-file are for the default model, not the vendor's");
    }
    const size_t dtype = table.column({"dtype"});
    const size_t dims = table.column({"dims"});
    const size_t source = table.column({"input_strides", "src_strides"});
    const size_t destination = table.column({"output_strides", "dst_strides"});
    const std::optional<size_t> cores_column = table.find_column({"block_dim", "cores"});
    const auto cores = cores_column ? table.numbers(*cores_column) : std::vector(table.size(), std::optional(1.0));
    read_rows(table, samples, [&](size_t row) {
        NddmaQuestion question;
        question.dtype = table.cell(row, dtype);
        question.dims = list_in(table.cell(row, dims));
        question.source_strides = list_in(table.cell(row, source));
        question.destination_strides = list_in(table.cell(row, destination));
        const double count = cores[row].value_or(0);
        if (count < 1 || count != std::floor(count)) throw Error("its cores must be a whole number, from 1 on");
        question.cores = fmt::format("{:.0f}", count);
        question.model = request.model;
        question.merges = true;
        return nddma_sample(question, *samples.chip);
    });
    return samples;
}

Samples kernel_samples(const Table& table, const CompareRequest& request, const runtime::ChipFile& file) {
    if (request.model != CompareRequest().model) throw Error("--model is for a table of NDDMA descriptors");
    Samples samples;
    samples.section = &runtime::ChipFile::constants;
    samples.chip = request.options.chip.empty() ? file.chip : chip::find_chip(request.options.chip);
    if (samples.chip != nullptr) file.require_chip(*samples.chip);
    const bool refits = !request.refit_path.empty();
    const bool has_one_chip = refits || samples.chip != nullptr;
    const size_t reports = table.column({"report"});
    const std::optional<size_t> kernels = table.find_column({"kernel"});
    const std::optional<size_t> blocks = table.find_column({"blocks"});
    std::map<std::string, report::Profile> profiles;  // by path: a report may serve a row for each of its kernels
    read_rows(table, samples, [&](size_t row) {
        if (table.cell(row, reports).empty()) throw Error("it names no report");
        const std::string path = std::filesystem::path(table.path()).parent_path() / table.cell(row, reports);
        if (!profiles.contains(path)) profiles.emplace(path, read_profile(path));
        const report::Profile& profile = profiles.at(path);
        if (has_one_chip) {
            if (samples.chip == nullptr) samples.chip = chip::find_chip(profile.chip);
            if (samples.chip == nullptr || samples.chip->soc_name != profile.chip) {
                throw Error(fmt::format("{} is for the {}, and the constants are for {}", path, profile.chip,
                                        samples.chip == nullptr ? "no such chip" : samples.chip->soc_name));
            }
        }
        if (samples.names.empty() && (refits || file.chip != nullptr))
            choose_constants(samples, profile.constants, file);
        const report::KernelProfile& kernel =
            kernel_in(profile, kernels ? table.cell(row, *kernels) : "", blocks ? table.cell(row, *blocks) : "");
        return kernel_sample(kernel, profile.constants, samples, refits);
    });
    return samples;
}

}  // namespace ascrig::jobs::compare
