#include "jobs/sweep/trial.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "fuse/evaluator.h"
#include "fuse/parser.h"
#include "jobs/fused.h"
#include "support/files.h"
#include "tensor/output.h"

namespace ascrig::jobs::sweep {
namespace {

namespace fs = std::filesystem;

constexpr double kDefaultTimeout = 10;
constexpr double kLeastPythonSeconds = 120;
// Fewer elements say little about the scale of their error, since one may have cancelled.
constexpr uint64_t kFewElements = 16;

double timeout_for(const SweepRequest& request, const Space& space) {
    if (request.has_timeout || request.op.options.timeout_seconds > 0) return request.op.options.timeout_seconds;
    return std::ceil(kDefaultTimeout * request.op.ranks * std::max(space.max_elements() / kDefaultMaxElements, 1.0));
}

void require_among(const char* option, const std::vector<NamedText>& given, const char* kind, const Words& known) {
    require_distinct(option, given);
    for (const NamedText& one : given) {
        if (one.name.empty() || std::ranges::count(known, one.name) != 0) continue;
        throw Error(
            fmt::format("{} {}: there is no such {}, only {}", option, one.name, kind, driver::join(known, ", ")));
    }
}

std::string built_in_expression(const std::string& name) {
    const char* sign = name == "add" ? "+" : name == "sub" ? "-" : name == "mul" ? "*" : name == "div" ? "/" : nullptr;
    return sign == nullptr ? fmt::format("z = {}(x, y)", name) : fmt::format("z = x {} y", sign);
}

Tensor of_rank(const Tensor& all, uint64_t rank) {
    Tensor one{all.name, all.type};
    one.type.shape.erase(one.type.shape.begin());
    const uint64_t count = one.type.count();
    one.bytes = all.bytes.substr(rank * one.type.bytes(), one.type.bytes());
    if (!all.slack.empty()) one.slack.assign(all.slack.begin() + rank * count, all.slack.begin() + (rank + 1) * count);
    return one;
}

}  // namespace

Outcome skipped(const std::string& reason) {
    Outcome outcome{Status::skipped};
    outcome.report.message = reason;
    return outcome;
}

Trials::Trials(const SweepRequest& request, const Space& space)
    : request_(request),
      space_(space),
      timeout_(timeout_for(request, space)),
      python_(request.python, scratch_, timeout_ == 0 ? 0 : std::max(timeout_, kLeastPythonSeconds)),
      inputs_(request, space, python_),
      subject_(request.op, scratch_),
      outputs_(subject_.required_outputs()) {
    for (const Operand& output : space.outputs()) {
        if (std::ranges::count(outputs_, output.name) == 0) outputs_.push_back(output.name);
    }
    check_names();
    choose_reference();
    for (const std::string& output : outputs_) tolerance_for(output);
}

void Trials::check_names() const {
    Words tensors = subject_.outputs();
    if (!subject_.is_built_in()) driver::append(tensors, subject_.inputs());
    Words drawn;
    for (const Operand& input : space_.inputs()) {
        if (!input.types.empty()) drawn.push_back(input.name);
    }
    require_among("--in", request_.inputs, "input", subject_.inputs());
    require_among("--out", request_.outputs, "tensor", tensors);
    require_among("--range", request_.ranges, "random input", drawn);
    require_among("--generate", request_.generators, "random input", drawn);
    require_among("--accuracy", request_.accuracies, "output", outputs_);
}

void Trials::choose_reference() {
    const std::string& given = request_.reference;
    if (given.empty() && subject_.is_built_in() && is_fused_operator(request_.op.name)) {
        function_ = python_.fused_reference(request_.op.name);
    } else if (given.empty()) {
        if (subject_.is_built_in()) expression_ = built_in_expression(request_.op.name);
    } else if (function_ = PythonFunction::parse(given); !function_) {
        std::error_code ignored;
        const bool is_file = fs::exists(given, ignored) || given.find_first_of("= (+*") == given.npos;
        expression_ = is_file ? read_file(given, {fuse::kMaxSourceBytes >> 20, "an expression"}) : given;
        if (is_file) expression_origin_ = given;
        if (is_file && (expression_.starts_with("def ") || driver::contains(expression_, "\ndef ")))
            throw Error(fmt::format("--ref {0}: name one of its functions, as in {0}:reference", given));
        if (expression_.empty()) throw Error(fmt::format("--ref {}: the file is empty", given));
    }
}

Tolerance Trials::tolerance_for(const std::string& output) const {
    Tolerance tolerance{Accuracy::close, request_.rtol, request_.atol};
    const NamedText* given = find_named(request_.accuracies, output);
    if (given == nullptr) given = find_named(request_.accuracies, "");
    const std::string& name = request_.op.name;
    if (given != nullptr) {
        tolerance.rule = accuracy_named(given->text);
    } else if (subject_.is_built_in() && output == "y") {
        tolerance.rule = name == "all_gather_matmul" ? Accuracy::most : Accuracy::norm;
    } else if (subject_.is_built_in() && request_.reference.empty()) {
        tolerance.rule = Accuracy::exact;
    }
    return tolerance;
}

// It writes the inputs' files.
OperatorRequest Trials::request_for(const Case& point, const Tensors& inputs, const std::string& folder) const {
    OperatorRequest op = request_.op;
    const auto path_of = [&](const std::string& name, const char* ending) {
        return (fs::path(folder) / (name + (request_.has_ranks ? ".{rank}" : "") + ending)).string();
    };
    for (const Tensor& input : inputs) {
        const tensor::Spec& spec =
            op.inputs.emplace_back(tensor::Spec{input.name, path_of(input.name, ".npy"), input.type.element, {}});
        tensor::TensorType type = input.type;
        if (request_.has_ranks) type.shape.erase(type.shape.begin());
        for (unsigned rank = 0; rank < op.ranks; ++rank) {
            const tensor::Output file{spec.path_for(rank), type, input.bytes.data() + rank * type.bytes()};
            fs::remove(file.path);  // some file systems flush a file that replaces another
            tensor::write_outputs({&file, 1});
        }
    }
    for (const std::string& name : outputs_) {
        tensor::Spec& spec = op.outputs.emplace_back(tensor::Spec{name, path_of(name, ".out.npy"), {}, {}});
        for (unsigned rank = 0; rank < op.ranks; ++rank) fs::remove(spec.path_for(rank));
        const auto given = std::ranges::find(space_.outputs(), name, &Operand::name);
        if (given == space_.outputs().end()) {
            if (!has_reference()) spec.path.clear();
        } else if (const std::optional<tensor::TensorType> type = space_.type_of(*given, point)) {
            spec.element = type->element;
            spec.shape = type->shape;
        }
    }
    for (std::vector<NamedText>* given : {&op.attributes, &op.values, &op.formats}) {
        for (NamedText& one : *given) one.text = space_.substitute(one.text, point);
    }
    return op;
}

Tensors Trials::evaluate(const Case& point, const Tensors& inputs) const try {
    const std::string source = space_.substitute(expression_, point);
    const auto parse = [&](const Words& wanted) {
        fuse::Builder builder;
        for (const Tensor& input : inputs) {
            const fuse::Numbers shape(input.type.shape.begin(), input.type.shape.end());
            builder.input(input.name, input.type.element, {shape.begin(), shape.end()});
        }
        return fuse::parse(builder, source, expression_origin_, wanted).graph;
    };
    // An output may also be a step to another, or be left out.
    fuse::Graph graph = parse({});
    Words wanted;
    for (const std::string& name : outputs_) {
        wanted.push_back(name);
        try {
            graph = parse(wanted);
        } catch (const Error&) {
            wanted.pop_back();
        }
    }
    std::vector<const void*> data(inputs.size());
    std::ranges::transform(inputs, data.begin(), [](const Tensor& input) { return input.bytes.data(); });
    std::vector<fuse::Evaluated> results = fuse::evaluate_outputs(graph, {}, data);
    Tensors references;
    for (size_t at = 0; at < results.size(); ++at) {
        const fuse::Tensor& output = graph.outputs[at];
        const fuse::Numbers shape = fuse::evaluate(output.shape, {});
        const ElementType element = !fuse::is_integer(output.type)       ? ElementType::float64
                                    : output.type == ElementType::uint64 ? ElementType::uint64
                                                                         : ElementType::int64;
        references.push_back({output.name,
                              {element, {shape.begin(), shape.end()}},
                              std::move(results[at].bytes),
                              std::move(results[at].errors)});
    }
    return references;
} catch (const Error& error) {
    throw NoAnswer(error.what());
}

Tensors Trials::references_for(const Case& point, const Tensors& inputs) {
    Tensors references =
        function_ ? python_.call(*function_, inputs_.python_arguments(point), inputs) : evaluate(point, inputs);
    if (references.size() > outputs_.size() && references[0].name.empty()) {
        throw Error(fmt::format("the reference returns {} arrays, and the outputs are {}", references.size(),
                                driver::join(outputs_, ", ")));
    }
    for (size_t at = 0; at < references.size(); ++at) {
        Tensor& reference = references[at];
        if (reference.name.empty()) reference.name = outputs_[at];
        if (std::ranges::count(outputs_, reference.name) == 0) {
            throw Error(
                fmt::format("the reference gives {0}, and the outputs are {1}; --out {0} asks for an optional one",
                            reference.name, driver::join(outputs_, ", ")));
        }
        if (request_.has_ranks && (reference.type.shape.empty() || reference.type.shape[0] != request_.op.ranks)) {
            throw Error(fmt::format("the reference's {} has the shape {}, and needs a first axis for the {} ranks",
                                    reference.name, tensor::to_string(reference.type.shape), request_.op.ranks));
        }
    }
    return references;
}

// The results are those of each output on each rank.
Outcome Trials::run_once(const Case& point, uint64_t draw, double timeout, Results& results) {
    const auto is_undefined = [&](const Operand& one) { return !one.types.empty() && !space_.type_of(one, point); };
    const std::optional<Tensors> inputs = inputs_.make(point, draw);
    if (!inputs || std::ranges::any_of(space_.outputs(), is_undefined))
        return skipped("an extent, a range or a generator has no value for these sizes");
    OperatorRequest op = request_for(point, *inputs, scratch_.file(""));
    op.options.timeout_seconds = timeout;
    Outcome outcome = subject_.run(op);
    if (outcome.status != Status::passed || !has_reference()) return outcome;
    Tensors references;
    try {
        references = references_for(point, *inputs);
    } catch (const NoAnswer& problem) {
        if (has_empty(*inputs)) return skipped(problem.what());  // such as the maximum of nothing
        throw;
    }
    if (references.empty()) return skipped("the reference returned None");
    for (Tensor& reference : references) {
        const tensor::Spec& spec = *std::ranges::find(op.outputs, reference.name, &tensor::Spec::name);
        Tensor output = read_tensor(spec, op.ranks, request_.has_ranks);
        for (unsigned rank = 0; request_.has_ranks && rank < op.ranks; ++rank) {
            results.outputs.push_back(of_rank(output, rank));
            results.references.push_back(of_rank(reference, rank));
        }
        if (request_.has_ranks) continue;
        results.outputs.push_back(std::move(output));
        results.references.push_back(std::move(reference));
    }
    return outcome;
}

std::string Trials::mismatch_in(const Results& results) const {
    for (size_t at = 0; at < results.outputs.size(); ++at) {
        const Tensor& output = results.outputs[at];
        const std::string mismatch = compare(output, results.references[at], tolerance_for(output.name));
        if (mismatch.empty()) continue;
        return request_.has_ranks ? fmt::format("on rank {}, {}", at % request_.op.ranks, mismatch) : mismatch;
    }
    return {};
}

// Judges small outputs together with those of other values, if only they disagree.
bool Trials::agrees_with_more_draws(const Case& point, double timeout, Results results) {
    uint64_t fewest = kFewElements;
    for (size_t at = 0; at < results.outputs.size(); ++at) {
        const Tensor& output = results.outputs[at];
        const Tolerance tolerance = tolerance_for(output.name);
        if (compare(output, results.references[at], tolerance).empty()) continue;
        const uint64_t count = output.type.count();
        if (count >= kFewElements || !is_real(output.type.element) || !tolerance.is_statistical() ||
            !compare(output, results.references[at], {Accuracy::close, 0, HUGE_VAL}).empty())
            return false;
        fewest = std::min(fewest, count);
    }
    for (uint64_t draw = 1; draw * fewest < kFewElements; ++draw) {
        Results more;
        if (run_once(point, draw, timeout, more).status != Status::passed ||
            more.outputs.size() != results.outputs.size())
            return false;
        for (size_t at = 0; at < more.outputs.size(); ++at) {
            results.outputs[at].append(more.outputs[at]);
            results.references[at].append(more.references[at]);
        }
    }
    return mismatch_in(results).empty();
}

Outcome Trials::run(const Case& point, double timeout) try {
    Results results;
    Outcome outcome = run_once(point, 0, timeout, results);
    const std::string mismatch = mismatch_in(results);
    if (!mismatch.empty() && !agrees_with_more_draws(point, timeout, std::move(results))) {
        outcome.status = Status::failed;
        outcome.report.verdict = Verdict::failed;
        outcome.report.message = mismatch;
        outcome.log += "ascrig: error: " + mismatch + "\n";
    }
    return outcome;
} catch (const Error& error) {
    throw Error(fmt::format("for {}: {}", space_.describe(point), error.what()), error.verdict());
}

Words Trials::settings(const Case* point) const {
    Words words;
    const auto add = [&](const char* option, const std::vector<NamedText>& given) {
        for (const auto& [name, text] : given)
            driver::append(words, {option, name + "=" + (point == nullptr ? text : space_.substitute(text, *point))});
    };
    add("--attr", request_.op.attributes);
    add("--value", request_.op.values);
    add("--format", request_.op.formats);
    return words;
}

Words Trials::keep(const Case& point, const std::string& folder) {
    const OperatorRequest op = request_for(point, inputs_.make(point, 0).value_or(Tensors{}), folder);
    Words words = settings(&point);
    const auto add = [&](const char* option, const std::vector<tensor::Spec>& specs) {
        for (const auto& [name, path, element, shape] : specs) {
            if (path.empty()) continue;
            const std::string type = element ? ":" + std::string(tensor::short_name(*element)) : "";
            const std::string extents = shape ? tensor::to_string(*shape) : "";
            driver::append(words, {option, fmt::format("{}={}{}{}", name, path, type, extents)});
        }
    };
    add("--in", op.inputs);
    add("--out", op.outputs);
    return words;
}

}  // namespace ascrig::jobs::sweep
