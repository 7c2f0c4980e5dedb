#include "jobs/sweep/inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/parsing.h"
#include "tensor/random.h"

namespace ascrig::jobs::sweep {

bool has_empty(const Tensors& tensors) {
    return std::ranges::any_of(tensors, [](const Tensor& tensor) { return tensor.bytes.empty(); });
}

Inputs::Inputs(const SweepRequest& request, const Space& space, Python& python)
    : request_(request), space_(space), python_(python) {
    for (const Operand& input : space.inputs()) sources_.push_back(source_for(input));
}

Inputs::Source Inputs::source_for(const Operand& input) const {
    Source source;
    if (input.types.empty())
        source.fixed =
            read_tensor(tensor::parse_spec(input.name + "=" + input.text), request_.op.ranks, request_.has_ranks);
    const NamedText* range = find_named(request_.ranges, input.name);
    if (const NamedText* generator = find_named(request_.generators, input.name)) {
        if (range != nullptr) throw Error(fmt::format("{} has both a --range and a --generate", input.name));
        source.generator = PythonFunction::parse(generator->text);
        if (!source.generator)
            throw Error(fmt::format("--generate {0}: name a function, as in {0}=gen.py:make", input.name));
    }
    if (range == nullptr) return source;
    try {
        const size_t dots = range->text.find("..");
        if (dots == std::string::npos) throw Error("give both ends, as in 0.5..2 or 0..n-1");
        for (const std::string& text : {range->text.substr(0, dots), range->text.substr(dots + 2)}) {
            Bound& bound = source.range.emplace_back();
            bound.number = as_number<double>(text).value_or(NAN);
            if (!std::isfinite(bound.number)) bound.formula = space_.formula(text);
        }
        if (!source.range[0].formula && !source.range[1].formula && source.range[0].number > source.range[1].number)
            throw Error("there is no value in that range");
    } catch (const Error& error) {
        throw Error(fmt::format("--range {}={}: {}", range->name, range->text, error.what()));
    }
    return source;
}

// A later one takes the place of an earlier one of its name.
std::vector<NamedText> Inputs::python_arguments(const Case& point) const {
    std::vector<NamedText> texts{{"ranks", std::to_string(request_.op.ranks)}};
    std::string types;
    for (const Operand& input : space_.inputs()) {
        if (const std::optional<tensor::TensorType> type = space_.type_of(input, point))
            types += fmt::format("'{}': '{}', ", input.name, tensor::short_name(type->element));
    }
    texts.push_back({"types", "{" + types + "}"});
    for (size_t size = 0; size < point.sizes.size(); ++size)
        texts.push_back({space_.names()[size], std::to_string(point.sizes[size])});
    for (const std::vector<NamedText>* given : {&request_.op.attributes, &request_.op.values}) {
        for (const auto& [name, text] : *given)
            texts.push_back({name.substr(0, name.find(':')), space_.substitute(text, point)});
    }
    return texts;
}

std::optional<Tensor> Inputs::generate(const PythonFunction& generator, const Tensor& wanted, uint64_t seed,
                                       const Case& point, const Tensors& earlier) try {
    std::string shape;
    for (const uint64_t extent : wanted.type.shape) shape += std::to_string(extent) + ",";
    std::vector<NamedText> texts = python_arguments(point);
    texts.insert(texts.end(), {{"rng", std::to_string(seed)}, {"shape", "(" + shape + ")"}});
    Tensors made = python_.call(generator, texts, earlier);
    if (made.empty()) return std::nullopt;
    if (made.size() > 1 || made[0].type.shape != wanted.type.shape) {
        throw Error(fmt::format("--generate {}: {} must return one array of the shape {}", wanted.name, generator.name,
                                tensor::to_string(wanted.type.shape)));
    }
    made[0].name = wanted.name;
    return convert(made[0], wanted.type.element);
} catch (const NoAnswer&) {
    if (wanted.type.count() == 0 || has_empty(earlier) || std::ranges::count(point.sizes, 0) != 0) return std::nullopt;
    throw;
}

// An input's values depend on the seed, its name and its type, and on no other case.
std::optional<Tensors> Inputs::make(const Case& point, uint64_t draw) {
    Tensors inputs;
    for (size_t at = 0; at < sources_.size(); ++at) {
        const Source& source = sources_[at];
        const std::string& name = space_.inputs()[at].name;
        if (source.fixed) {
            inputs.push_back(*source.fixed);
            continue;
        }
        std::optional<tensor::TensorType> type = space_.type_of(space_.inputs()[at], point);
        if (!type) return std::nullopt;
        if (request_.has_ranks) type->shape.insert(type->shape.begin(), request_.op.ranks);
        const uint64_t seed = tensor::seed_of(fmt::format("{} {} {}", name, request_.seed, draw), 0);
        std::vector<double> ends;
        ends.reserve(source.range.size());
        for (const auto& [number, formula] : source.range) {
            const std::optional<int64_t> value = formula ? formula->evaluate(point.sizes) : std::nullopt;
            ends.push_back(value ? static_cast<double>(*value) : formula ? NAN : number);
        }
        std::optional<Tensor> input;
        if (source.generator) {
            input = generate(*source.generator, {name, *type}, seed, point, inputs);
        } else if (ends.empty()) {
            input = random_tensor(name, *type, seed);
        } else if (ends[0] <= ends[1] || type->count() == 0) {
            input = random_tensor(name, *type, seed, ends[0], ends[1]);
        }
        if (!input) return std::nullopt;
        inputs.push_back(std::move(*input));
    }
    return inputs;
}

}  // namespace ascrig::jobs::sweep
