#include "jobs/cost.h"

#include <fmt/format.h>

#include <sstream>

#include "runtime/chip_file.h"
#include "support/error.h"
#include "support/parsing.h"
#include "tensor/tensor_type.h"

namespace ascrig::jobs {
namespace {

using cost::Fallback;
using cost::Formula;
using cost::NddmaModel;
using Axis = isa::ViewAxis<Formula>;
using List = std::vector<Formula>;

constexpr size_t kLongestTerm = 64;

// "768", "S" or "2*S*D".
Formula parse_term(const char* option, const std::string& text) {
    const auto is_name_letter = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    Formula product = 1;
    std::istringstream factors(text + "*");
    for (std::string factor; std::getline(factors, factor, '*');) {
        factor = std::string(trimmed(factor));
        const std::optional<int64_t> number = as_number<int64_t>(factor);
        const bool is_name = !factor.empty() && std::isdigit(static_cast<unsigned char>(factor[0])) == 0 &&
                             std::ranges::all_of(factor, is_name_letter);
        if ((!number && !is_name) || text.size() > kLongestTerm) {
            throw Error(fmt::format("{}: \"{:.{}}\" is no whole number, name or product of those, in up to {} letters",
                                    option, text, kLongestTerm, kLongestTerm));
        }
        product = product * (number ? Formula(static_cast<double>(*number)) : Formula::symbol(factor));
    }
    return product;
}

// Innermost first.
List parse_list(const char* option, const std::string& text) {
    List list;
    std::istringstream terms(text.empty() || text == "-" ? "" : text + ",");
    for (std::string term; std::getline(terms, term, ',');) {
        if (list.size() == cost::kMostNddmaAxes)
            throw Error(fmt::format("{} has more than {} axes", option, cost::kMostNddmaAxes));
        list.insert(list.begin(), parse_term(option, term));
    }
    return list;
}

std::vector<int> parse_numbers(const char* option, const std::string& text, int most) {
    std::vector<int> numbers;
    for (const Formula& term : parse_list(option, text)) {
        const double number = term.constant().value_or(-1);
        if (number < 0 || number > most) throw Error(fmt::format("{} takes numbers from 0 to {}", option, most));
        numbers.push_back(static_cast<int>(number));
    }
    return numbers;
}

struct Descriptor {
    uint32_t element_bytes = 0;
    size_t raw_rank = 0;
    std::vector<Axis> axes;
    Formula cores;
    Fallback fault = Fallback::none;  // of the lists themselves
};

Descriptor read_descriptor(const NddmaQuestion& question) {
    const List dims = parse_list("--dims", question.dims);
    const List actual = question.actual_dims ? parse_list("--actual-dims", *question.actual_dims) : dims;
    const List source = parse_list("--src-strides", question.source_strides);
    const List destination = parse_list("--dst-strides", question.destination_strides);
    const std::vector<int> ids = parse_numbers("--axis-ids", question.axis_ids.value_or(""), INT16_MAX);
    const std::vector<int> tile_inner = parse_numbers("--tile-inner", question.tile_inner.value_or(""), 1);
    const std::optional<ElementType> type = tensor::find_element_type(question.dtype);
    const size_t rank = dims.size();
    if (actual.size() != rank) throw Error("--actual-dims needs a size for each of --dims");

    Descriptor descriptor{type ? bits_of(*type) / 8 : 0, rank, {}, parse_term("--cores", question.cores)};
    // In the vendor's order, in which a descriptor that is taken as given starts with its rank.
    const std::pair<bool, Fallback> faults[] = {
        {question.merges && !type, Fallback::dtype_unsupported},
        {question.merges && rank == 0, Fallback::no_descriptor},
        {source.size() != rank || destination.size() != rank,
         !question.merges && (rank == 0 || rank > cost::kHighestNddmaRank) ? Fallback::rank_unsupported
                                                                           : Fallback::schema_mismatch},
        {question.axis_ids && ids.size() != rank, Fallback::codegen_mismatch},
        {question.tile_inner && tile_inner.size() != rank, Fallback::schema_mismatch}};
    if (const auto* first = std::ranges::find(faults, true, &std::pair<bool, Fallback>::first);
        first != std::end(faults))
        descriptor.fault = first->second;
    for (size_t index = 0; index < rank && descriptor.fault == Fallback::none; ++index) {
        descriptor.axes.push_back({dims[index], actual[index], source[index], destination[index],
                                   ids.empty() ? static_cast<int>(rank - 1 - index) : ids[index],
                                   !tile_inner.empty() && tile_inner[index] != 0});
    }
    if (question.merges) descriptor.axes.resize(isa::make_effective_view<Formula>(descriptor.axes));
    return descriptor;
}

struct Estimate {
    cost::NddmaCost<Formula> cost;
    std::vector<std::string> extrapolation{};
    std::optional<cost::NddmaWork> work{};
};

double known_number(const Formula& value) {
    if (const std::optional<double> known = value.constant()) return *known;
    throw Error(fmt::format("the default model needs a number for {}; --model base, later and legacy take names",
                            value.text()));
}

std::vector<isa::ViewAxis<double>> known_axes(const Descriptor& descriptor) {
    std::vector<isa::ViewAxis<double>> axes;
    axes.reserve(descriptor.axes.size());
    for (const Axis& axis : descriptor.axes) {
        axes.push_back({known_number(axis.actual_size), known_number(axis.actual_size),
                        known_number(axis.source_stride), known_number(axis.destination_stride), axis.id});
    }
    return axes;
}

Estimate estimate_by_mechanism(const Descriptor& descriptor, const chip::NddmaRates& rates) {
    const std::vector<isa::ViewAxis<double>> axes = known_axes(descriptor);
    const cost::NddmaCall<double> call{descriptor.element_bytes, axes, known_number(descriptor.cores)};
    const auto [cycles, model, fallback] = cost::mechanism_cost(call, rates);
    if (!cycles) return {{std::nullopt, model, fallback}};
    return {{*cycles, model, fallback}, cost::describe_extrapolation(call, rates), cost::work_of(call, rates)};
}

Estimate estimate(const Descriptor& descriptor, NddmaModel model, const chip::NddmaRates& rates) {
    if (descriptor.fault != Fallback::none) return {{std::nullopt, "none", descriptor.fault}};
    if (model == NddmaModel::mechanism) return estimate_by_mechanism(descriptor, rates);
    return {cost::vendor_cost<Formula>({descriptor.element_bytes, descriptor.axes, descriptor.cores}, model)};
}

template <class Member>
std::string list_of(const std::vector<Axis>& axes, Member member) {
    std::vector<std::string> texts;
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) texts.push_back(Formula((*axis).*member).text());
    return fmt::format("[{}]", fmt::join(texts, ","));
}

std::string log_of(const NddmaQuestion& question, const Descriptor& descriptor, const cost::NddmaCost<Formula>& cost) {
    const std::vector<Axis>& axes = descriptor.axes;
    const std::string ranks = fmt::format("raw_rank={}, effective_rank={}", descriptor.raw_rank, axes.size());
    const std::string dims = list_of(axes, &Axis::actual_size);
    const std::string source = list_of(axes, &Axis::source_stride);
    const std::string destination = list_of(axes, &Axis::destination_stride);
    std::string log;
    const auto add = [&](bool is_shown, const std::string& line) {
        log += is_shown ? "[ATT NDDMA] " + line + "\n" : "";
    };
    const bool fell_back = cost.fallback != Fallback::none;
    add(question.is_verbose && question.merges,
        fmt::format("effective view: {}, repeats={}, gm_strides={}, ub_strides={}, axes={}", ranks, dims, source,
                    destination, list_of(axes, &Axis::id)));
    add(question.is_verbose && !fell_back, fmt::format("selected: node=nddma, model={}, {}", cost.model, ranks));
    add(fell_back, fmt::format("fallback: node=nddma, {}, dtype={}, candidate_model={}, fallback_reason={}", ranks,
                               question.dtype, question.model, name_of(cost.fallback)));
    add(question.is_verbose && fell_back,
        fmt::format("fallback detail: output_dims={}, input_strides={}, output_strides={}", dims, source, destination));
    return log;
}

// NaN for a formula, and for nothing.
double number_of(const std::optional<Formula>& cycles) { return cycles ? cycles->constant().value_or(NAN) : NAN; }

// No text here needs escaping: names are letters and digits.
std::string to_json(const Descriptor& descriptor, const Estimate& result) {
    const auto& [cycles, model, fallback] = result.cost;
    const auto quoted = [](std::string_view text) { return fmt::format("\"{}\"", text); };
    const double number = number_of(cycles);
    std::vector<std::string> ways(result.extrapolation.size());
    std::ranges::transform(result.extrapolation, ways.begin(), quoted);
    return fmt::format(
        R"({{"cycles": {}, "formula": {}, "model": {}, "fallback": {}, "raw_rank": {}, "effective_rank": {}, "outside_measurements": [{}], "work": {}}})"
        "\n",
        std::isfinite(number) ? fmt::format("{}", number) : "null",
        cycles && std::isnan(number) ? quoted(cycles->text()) : "null", quoted(model),
        fallback == Fallback::none ? "null" : quoted(name_of(fallback)), descriptor.raw_rank, descriptor.axes.size(),
        fmt::join(ways, ", "),
        result.work ? fmt::format(R"({{"elements": {}, "lines": {}, "source_step": {}}})", result.work->elements,
                                  result.work->lines, result.work->source_step)
                    : "null");
}

std::string to_text(const Descriptor& descriptor, const Estimate& result) {
    const auto& [cycles, model, fallback] = result.cost;
    const double number = number_of(cycles);
    std::string text = fmt::format("cycles    {}\nrank      {}, effective {}\nmodel     {}\n",
                                   !std::isnan(number) ? fmt::format("{:.1f}, modelled", number)
                                   : cycles            ? cycles->text()
                                                       : "none: the descriptor cannot be priced",
                                   descriptor.raw_rank, descriptor.axes.size(), model);
    if (fallback != Fallback::none) text += fmt::format("fallback  {}\n", name_of(fallback));
    for (const std::string& way : result.extrapolation)
        text += fmt::format("caution   outside what was measured: {}\n", way);
    return text;
}

}  // namespace

NddmaModel parse_nddma_model(const std::string& name) {
    constexpr std::string_view kNames[] = {"mechanism", "base", "later", "legacy"};
    const auto* found = std::ranges::find(kNames, name);
    if (found == std::end(kNames))
        throw Error(fmt::format("--model: \"{}\" is none of {}", name, fmt::join(kNames, ", ")));
    return static_cast<NddmaModel>(found - kNames);
}

NddmaQuote quote_nddma(const NddmaQuestion& question) {
    for (const std::string& list : {question.dims, question.source_strides, question.destination_strides}) {
        if (list.find_first_not_of("0123456789-,") != std::string::npos) {
            throw Error(fmt::format("\"{:.{}}\" is not a list of whole numbers", list, kLongestTerm));
        }
    }
    const Descriptor descriptor = read_descriptor(question);
    const Estimate result = estimate(descriptor, parse_nddma_model(question.model), {});
    const auto& [cycles, model, fallback] = result.cost;
    if (!std::isfinite(number_of(cycles))) throw Error(fmt::format("it cannot be priced: {}", name_of(fallback)));
    return {descriptor.element_bytes,
            known_axes(descriptor),
            known_number(descriptor.cores),
            {number_of(cycles), model, fallback},
            result.extrapolation};
}

NddmaAnswer price_nddma(const NddmaQuestion& question) {
    const NddmaModel model = parse_nddma_model(question.model);
    const runtime::ChipFile file = runtime::read_chip_file(question.chip_path);
    if (file.chip != nullptr && !file.chip->architecture.has_nddma) {
        throw Error(fmt::format("the chip file {} is for the {}, which has no NDDMA", file.path, file.chip->soc_name));
    }
    const Descriptor descriptor = read_descriptor(question);
    const Estimate result = estimate(descriptor, model, file.nddma_rates());
    return {question.as_json ? to_json(descriptor, result) : to_text(descriptor, result),
            log_of(question, descriptor, result.cost)};
}

}  // namespace ascrig::jobs
