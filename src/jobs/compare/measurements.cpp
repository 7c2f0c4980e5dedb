// A table of measurements beside the model: a dry run, the errors by group, and a refit.
#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <set>

#include "jobs/compare/samples.h"
#include "report/source_text.h"
#include "support/files.h"

namespace ascrig::jobs {
namespace compare {
namespace {

constexpr size_t kMostFaultsShown = 20;
constexpr size_t kMostGroupsHeldOut = 32;
constexpr const char* kAll = "all";

using Rows = std::vector<size_t>;

struct Group {
    std::string name;
    Rows rows;
};

// A prediction for each row.
struct Estimate {
    const char* key;
    const char* title;
    Numbers modelled;
};

class Analysis {
public:
    explicit Analysis(const CompareRequest& request)
        : request_(request),
          table_(request.files.at(0), {"report", "measured_us", "task_us", "dtype", "dims"}),
          file_(runtime::read_chip_file(request.options.chip_path)) {
        has_reports_ = table_.find_column({"report"}).has_value();
        if (!has_reports_ && !table_.find_column({"dims"})) table_.column({"dims", "report"});
        samples_ = (has_reports_ ? kernel_samples : nddma_samples)(table_, request, file_);
        read_measurements();
        read_groups();
    }

    Verdict dry_run() const {
        Json json = start_json();
        std::vector<Words> lines = {{"group", "rows", "invalid"}};
        if (!has_reports_) lines[0].insert(lines[0].end(), {"fall back", "outside measurements", "effective ranks"});
        for (const Group& group : groups_) lines.push_back(census_of(group));
        for (size_t row = 0; row < table_.size(); ++row) {
            const Sample& sample = samples_.rows[row];
            Json& entry = json["rows"].emplace_back(facts_of(row));
            entry["fault"] = sample.fault.empty() ? Json() : Json(sample.fault);
            if (sample.fault.empty()) entry["modelled"] = sample.modelled(samples_.constants);
        }
        request_.as_json ? print_json(json) : print_columns(lines, "<>>>><");
        return print_faults();
    }

    Verdict compare() {
        if (print_faults() != Verdict::clean) return Verdict::invalid;
        estimates_.push_back({"modelled", "MAPE", predict(samples_.constants)});
        if (!request_.refit_path.empty()) refit();
        request_.as_json ? print_as_json() : print_as_text();
        return Verdict::clean;
    }

private:
    void read_measurements() {
        const Table::Names cycles = {"measured_cycles"};
        const Table::Names times = {"measured_us", "task_us"};
        const Table::Names names = has_reports_ ? times : cycles;
        if (request_.is_dry_run && !table_.find_column(names)) return;
        const std::vector<std::optional<double>> values = table_.numbers(table_.column(names));
        for (size_t row = 0; row < values.size(); ++row) {
            measured_.push_back(values[row].value_or(0));
            if (measured_[row] > 0 || (request_.is_dry_run && !values[row]) || !samples_.rows[row].fault.empty())
                continue;
            samples_.rows[row].fault = fmt::format("it needs a {} above 0", *names.begin());
        }
    }

    void read_groups() {
        const std::optional<size_t> column = table_.find_column({"group", "layout"});
        std::map<std::string, Rows> named;
        Group all{kAll, {}};
        for (size_t row = 0; row < table_.size(); ++row) {
            group_names_.push_back(column ? table_.cell(row, *column) : "");
            if (column) named[group_names_[row].empty() ? "(none)" : group_names_[row]].push_back(row);
            all.rows.push_back(row);
        }
        for (auto& [name, rows] : named) groups_.push_back({name, std::move(rows)});
        groups_.push_back(std::move(all));
    }

    Verdict print_faults() const {
        size_t count = 0;
        for (size_t row = 0; row < table_.size(); ++row) {
            const std::string& fault = samples_.rows[row].fault;
            if (fault.empty() || ++count > kMostFaultsShown) continue;
            fmt::print(stderr, "ascrig: error: {}\n", table_.error(row, fault).what());
        }
        if (count > kMostFaultsShown) fmt::print(stderr, "ascrig: error: {} rows are invalid in all\n", count);
        return count == 0 ? Verdict::clean : Verdict::invalid;
    }

    Words census_of(const Group& group) const {
        size_t invalid = 0;
        size_t fallbacks = 0;
        size_t outside = 0;
        std::set<size_t> ranks;
        for (const size_t row : group.rows) {
            const Sample& sample = samples_.rows[row];
            invalid += sample.fault.empty() ? 0 : 1;
            if (has_reports_ || !sample.fault.empty()) continue;
            fallbacks += sample.facts.at("fallback").is_null() ? 0 : 1;
            outside += sample.facts.at("outside_measurements").empty() ? 0 : 1;
            ranks.insert(sample.facts.at("effective_rank").get<size_t>());
        }
        Words cells = {group.name, std::to_string(group.rows.size()), std::to_string(invalid)};
        if (has_reports_) return cells;
        driver::append(cells,
                       {std::to_string(fallbacks), std::to_string(outside), fmt::to_string(fmt::join(ranks, ", "))});
        return cells;
    }

    Numbers predict(const Numbers& constants) const {
        Numbers modelled;
        for (const Sample& sample : samples_.rows) modelled.push_back(sample.modelled(constants));
        return modelled;
    }

    Numbers fit_to(const Rows& rows) const {
        const auto errors = [&](const Numbers& constants) {
            Numbers values;
            values.reserve(rows.size());
            for (const size_t row : rows) values.push_back(samples_.rows[row].modelled(constants) / measured_[row] - 1);
            return values;
        };
        return fit(errors, samples_.constants);
    }

    Numbers predict_held_out() const {
        Numbers modelled(table_.size());
        for (const Group& group : std::span(groups_).first(groups_.size() - 1)) {
            Rows others;
            std::ranges::set_difference(groups_.back().rows, group.rows, std::back_inserter(others));
            const Numbers constants = fit_to(others);
            for (const size_t row : group.rows) modelled[row] = samples_.rows[row].modelled(constants);
        }
        return modelled;
    }

    void refit() {
        AtomicFile output(request_.refit_path);
        refitted_ = fit_to(groups_.back().rows);
        runtime::ChipFile file = file_;
        file.chip = samples_.chip;
        for (size_t at = 0; at < refitted_.size(); ++at) {
            refitted_[at] = std::stod(fmt::format("{:.4g}", std::min(refitted_[at], runtime::kLargestConstant)));
            (file.*samples_.section)[samples_.names[at]] = refitted_[at];
        }
        estimates_.push_back({"refitted", "refitted", predict(refitted_)});
        if (groups_.size() > 2 && groups_.size() <= kMostGroupsHeldOut + 1) {
            estimates_.push_back({"held_out", "held out", predict_held_out()});
        }
        output.write(to_json(file));
        output.commit();
    }

    double error_of(const Estimate& estimate, size_t row) const { return estimate.modelled[row] / measured_[row] - 1; }

    double mape_of(const Estimate& estimate, const Group& group) const {
        double sum = 0;
        for (const size_t row : group.rows) sum += std::abs(error_of(estimate, row));
        return 100 * sum / group.rows.size();
    }

    Json start_json() const { return {{"schema", 1}, {"unit", has_reports_ ? "us" : "cycles"}}; }

    Json facts_of(size_t row) const {
        Json entry = {{"line", table_.line_of(row)}, {"group", group_names_[row]}};
        entry.update(samples_.rows[row].facts);
        return entry;
    }

    void print_as_json() const {
        Json json = start_json();
        for (const Group& group : groups_) {
            Json entry = {{"name", group.name}, {"rows", group.rows.size()}};
            for (const Estimate& estimate : estimates_) entry["mape_percent"][estimate.key] = mape_of(estimate, group);
            (&group == &groups_.back() ? json[kAll] : json["groups"].emplace_back()) = std::move(entry);
        }
        for (size_t at = 0; at < refitted_.size(); ++at) {
            json["constants"][samples_.names[at]] = {{"before", samples_.constants[at]}, {"refitted", refitted_[at]}};
        }
        for (size_t row = 0; row < table_.size(); ++row) {
            Json& entry = json["rows"].emplace_back(facts_of(row));
            entry["measured"] = measured_[row];
            for (const Estimate& estimate : estimates_) entry[estimate.key] = estimate.modelled[row];
        }
        print_json(json);
    }

    void print_as_text() const {
        std::vector<Words> lines = {{"group", "rows"}};
        for (const Estimate& estimate : estimates_) lines[0].emplace_back(estimate.title);
        driver::append(lines[0], {"worst", "on line"});
        for (const Group& group : groups_) {
            Words& cells = lines.emplace_back(Words{group.name, std::to_string(group.rows.size())});
            for (const Estimate& estimate : estimates_)
                cells.push_back(fmt::format("{:.1f}%", mape_of(estimate, group)));
            const size_t worst =
                std::ranges::max(group.rows, {}, [&](size_t row) { return std::abs(error_of(estimates_[0], row)); });
            cells.push_back(fmt::format("{:+.1f}%", 100 * error_of(estimates_[0], worst)));
            cells.push_back(std::to_string(table_.line_of(worst)));
        }
        print_columns(lines, "<>>>>>>");
        if (refitted_.empty()) return;
        lines = {{}, {"constant", "before", "refitted"}};
        for (size_t at = 0; at < refitted_.size(); ++at) {
            lines.push_back({samples_.names[at], fmt::format("{:.4g}", samples_.constants[at]),
                             fmt::format("{:.4g}", refitted_[at])});
        }
        print_columns(lines, "<>>");
        fmt::print("\nThey are for the {}: use --chip-file {}\n", samples_.chip->soc_name,
                   report::printable(request_.refit_path));
    }

    const CompareRequest& request_;
    Table table_;
    runtime::ChipFile file_;
    bool has_reports_ = false;
    Samples samples_;
    Numbers measured_;
    Words group_names_;
    std::vector<Group> groups_;  // the last holds all rows
    std::vector<Estimate> estimates_;
    Numbers refitted_;
};

}  // namespace
}  // namespace compare

Verdict compare_with_measurements(const CompareRequest& request) {
    std::error_code ignored;
    if (std::filesystem::equivalent(request.refit_path, request.files.at(0), ignored)) {
        throw Error("--refit names the table itself: it needs the name of a chip file to write");
    }
    compare::Analysis analysis(request);
    return request.is_dry_run ? analysis.dry_run() : analysis.compare();
}

}  // namespace ascrig::jobs
