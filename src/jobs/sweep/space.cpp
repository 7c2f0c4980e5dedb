#include "jobs/sweep/space.h"

#include <fmt/core.h>

#include <algorithm>

#include "jobs/sweep/values.h"

namespace ascrig::jobs::sweep {
namespace {

constexpr size_t kMostSizes = 16;
constexpr size_t kMostCombinations = 1024;
constexpr double kStepsPerElement = 256;  // a matmul may take so many steps for each element that a tensor may have
constexpr double kRoomToGrow = 16;
// Past 16 bits. Millions of short rows take seconds in a kernel that goes by rows, and show nothing new.
constexpr int64_t kMostRows = 70000;

ElementType type_in(const Operand& operand, size_t types) {
    return operand.types[types / operand.stride % operand.types.size()];
}

// The elements of what NumPy broadcasts these shapes to, or 0 if it does not.
double broadcast_count(const std::vector<tensor::Shape>& shapes) {
    tensor::Shape reversed;
    for (const tensor::Shape& shape : shapes) {
        reversed.resize(std::max(reversed.size(), shape.size()), 1);
        for (size_t axis = 0; axis < shape.size(); ++axis) {
            const uint64_t extent = std::max<uint64_t>(shape[shape.size() - 1 - axis], 1);
            if (extent != 1 && reversed[axis] != 1 && extent != reversed[axis]) return 0;
            reversed[axis] = std::max(reversed[axis], extent);
        }
    }
    double count = 1;
    for (const uint64_t extent : reversed) count *= extent;
    return count;
}

}  // namespace

const NamedText* find_named(const std::vector<NamedText>& all, const std::string& name) {
    const auto found = std::ranges::find(all, name, &NamedText::name);
    return found == all.end() ? nullptr : &*found;
}

void require_distinct(const char* option, const std::vector<NamedText>& given) {
    for (const NamedText& one : given) {
        if (std::ranges::count(given, one.name, &NamedText::name) > 1)
            throw Error(fmt::format("{}{}{} is given twice", option, one.name.empty() ? "" : " ", one.name));
    }
}

Case Case::with(size_t size, int64_t value) const {
    Case changed = *this;
    changed.sizes[size] = value;
    return changed;
}

double Case::weight() const {
    double product = 1;
    for (const int64_t size : sizes) product *= std::max<int64_t>(size, 1);
    return product;
}

bool Case::is_smaller_than(const Case& other) const {
    return weight() != other.weight() ? weight() < other.weight() : *this < other;
}

Space::Space(const SweepRequest& request) : ranks_(request.op.ranks) {
    require_distinct("--in", request.inputs);
    require_distinct("--out", request.outputs);
    require_distinct("--size", request.sizes);
    for (const NamedText& given : request.inputs) inputs_.push_back(parse_operand("--in", given));
    for (const NamedText& given : request.outputs) {
        const Operand& output = outputs_.emplace_back(parse_operand("--out", given));
        if (output.types.empty() && !output.text.empty())
            throw Error(fmt::format("--out {0}: a sweep writes no file, so give {0}, or {0}=f16[m,n]", output.name));
    }
    sizes_in_shapes_ = names_.size();
    domains_.resize(names_.size());
    for (const NamedText& given : request.sizes) add_domain(given, request);
    if (names_.size() > kMostSizes) throw Error(fmt::format("a sweep has at most {} sizes", kMostSizes));
    for (const Operand& input : inputs_) {
        if (std::ranges::count(names_, input.name) != 0)
            throw Error(fmt::format("{} names both an input and a size", input.name));
    }
    combine_types();
    choose_limit(request);
}

Operand Space::parse_operand(const char* option, const NamedText& given) try {
    Operand operand{given.name, given.text};
    const size_t open = given.text.find('[');
    const std::string_view types = std::string_view(given.text).substr(0, open);
    if (given.text.empty() || types.find_first_of(".:/") != types.npos) return operand;
    if (open == types.npos || !given.text.ends_with(']')) throw Error("give types and a shape, as in f16|f32[m,n]");
    for (const std::string_view name : driver::split_at(types, "| ")) {
        const std::optional<ElementType> type = tensor::find_element_type(name);
        if (!type || !is_plain(*type)) throw Error(fmt::format("'{}' is not one of the types {}", name, plain_types()));
        operand.types.push_back(*type);
    }
    if (operand.types.empty()) throw Error("a type comes before the shape, as in f16[m,n]");
    for (size_t start = open + 1, end = 0; start + 1 < given.text.size(); start = end + 1) {
        end = std::min(given.text.find(',', start), given.text.size() - 1);
        operand.extents.emplace_back(given.text.substr(start, end - start), names_, ranks_);
    }
    if (operand.extents.size() > tensor::kMaxRank) throw Error("a tensor has at most 64 axes");
    for (const Formula& extent : operand.extents) {
        if (!extent.is_constant()) continue;
        const int64_t value = extent.evaluate({}).value_or(-1);
        if (value < 0) throw Error("an extent is negative or undefined");
        if (operand.extents.size() > 1 && std::ranges::count(fixed_extents_, value) == 0)
            fixed_extents_.push_back(value);
    }
    return operand;
} catch (const Error& error) {
    throw Error(fmt::format("{} {}={}: {}", option, given.name, given.text, error.what()));
}

void Space::add_domain(const NamedText& given, const SweepRequest& request) try {
    const Domain domain(given.text);
    if (const auto known = std::ranges::find(names_, given.name); known != names_.end()) {
        domains_[known - names_.begin()] = domain;
        return;
    }
    if (!is_name(given.name) || given.name == "ranks") throw Error("that is no name for a size");
    names_.push_back(given.name);
    domains_.push_back(domain);
    // Python may take it as an argument, and all else has it in braces.
    const auto has_braces = [](const NamedText& one) { return driver::contains(one.text, "{"); };
    if (request.generators.empty() && request.ranges.empty() &&
        std::ranges::none_of(request.op.attributes, has_braces) && std::ranges::none_of(request.op.values, has_braces))
        throw Error(fmt::format("nothing has that size, as x=f16[{0}] or --attr k={{{0}}} would", given.name));
    if (!domain.is_bounded()) throw Error("no shape has that size, so it needs an upper bound");
} catch (const Error& error) {
    throw Error(fmt::format("--size {}={}: {}", given.name, given.text, error.what()));
}

// Tensors with the same list of types move together.
void Space::combine_types() {
    std::vector<const Operand*> leaders;
    for (std::vector<Operand>* operands : {&inputs_, &outputs_}) {
        for (Operand& operand : *operands) {
            if (operand.types.empty()) continue;
            const auto leader = std::ranges::find(leaders, operand.types, &Operand::types);
            operand.stride = leader == leaders.end() ? combinations_ : (*leader)->stride;
            if (leader != leaders.end()) continue;
            leaders.push_back(&operand);
            combinations_ *= operand.types.size();
            if (combinations_ > kMostCombinations)
                throw Error(fmt::format("the types have more than {} combinations", kMostCombinations));
        }
    }
}

// The default gives way, so that each size can reach the bound that the user gave it.
void Space::choose_limit(const SweepRequest& request) {
    const double least = elements_needed(first(0));
    max_elements_ = std::max(max_elements_, std::min<double>(least * kRoomToGrow, kMostElements));
    for (size_t size = 0; size < names_.size(); ++size) {
        if (!domains_[size].is_bounded()) continue;
        max_elements_ = std::max(max_elements_, elements_needed(first(0).with(size, domains_[size].highest())));
    }
    if (request.max_elements) max_elements_ = *request.max_elements;
    if (std::max(least, max_elements_) > kMostElements)
        throw Error("these sizes reach more than 2^31 elements in a case, which is more than a sweep takes");
    if (least > max_elements_)
        throw Error(fmt::format("the smallest case, {}, needs --max-elements {:.0f}", describe(first(0)), least));
}

// The outputs' shapes are not known beforehand, so it allows for those of a broadcast, a gather and a matmul.
double Space::elements_needed(const Case& point) const {
    double needed = 1;
    std::vector<tensor::Shape> shapes;
    for (const std::vector<Operand>* operands : {&inputs_, &outputs_}) {
        for (const Operand& operand : *operands) {
            const std::optional<tensor::TensorType> type = type_of(operand, point);
            if (!type) continue;
            needed = std::max(needed, broadcast_count({type->shape}));
            shapes.push_back(type->shape);
        }
    }
    Sizes factors(point.sizes.begin(), point.sizes.begin() + sizes_in_shapes_);
    factors.insert(factors.end(), fixed_extents_.begin(), fixed_extents_.end());
    std::ranges::sort(factors, std::greater{});
    const double all = Case{0, factors}.weight();
    factors.resize(2, 1);
    return std::max({needed, broadcast_count(shapes), Case{0, factors}.weight(), all / kStepsPerElement});
}

Case Space::first(size_t types) const {
    Case point{types, {}};
    for (const Domain& domain : domains_) point.sizes.push_back(domain.at_least(1).value_or(0));
    return point;
}

bool Space::fits(const Case& point) const { return elements_needed(point) <= max_elements_; }

// Whether it is in no input's last axis, while another size is.
bool Space::counts_rows(size_t size) const {
    bool has_long_rows = false;
    for (const Operand& input : inputs_) {
        if (input.extents.empty()) continue;
        if (input.extents.back().uses(size)) return false;
        has_long_rows |= !input.extents.back().is_constant();
    }
    return has_long_rows;
}

int64_t Space::top(const Case& point, size_t size) const {
    const Domain& domain = domains_[size];
    // A size that an extent only divides or subtracts would otherwise have no end.
    int64_t most = domain.is_bounded() ? domain.highest() : static_cast<int64_t>(max_elements_);
    if (!domain.is_bounded() && counts_rows(size)) most = std::min(most, std::max(kMostRows, 2 * domain.lowest()));
    int64_t low = domain.lowest();
    for (int64_t high = most; low < high;) {
        const int64_t middle = (low + high + 1) / 2;
        if (fits(point.with(size, middle))) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return domain.at_most(low).value_or(low);
}

std::optional<tensor::TensorType> Space::type_of(const Operand& operand, const Case& point) const {
    if (operand.types.empty()) return std::nullopt;
    tensor::TensorType type{type_in(operand, point.types), {}};
    for (const Formula& extent : operand.extents) {
        const int64_t value = extent.evaluate(point.sizes).value_or(-1);
        if (value < 0) return std::nullopt;
        type.shape.push_back(value);
    }
    return type;
}

Formula Space::formula(std::string_view text) const {
    Words names = names_;
    Formula parsed(text, names, ranks_);
    if (names != names_) throw Error(fmt::format("there is no size {}", names[names_.size()]));
    return parsed;
}

std::string Space::substitute(std::string text, const Case& point) const {
    for (size_t open = 0, close = 0; (open = text.find('{', open)) != text.npos; ++open) {
        if (close = text.find('}', open); close == text.npos) break;
        try {
            const std::optional<int64_t> value = formula(text.substr(open + 1, close - open - 1)).evaluate(point.sizes);
            if (value) text.replace(open, close - open + 1, std::to_string(*value));
        } catch (const Error&) {
            continue;  // a string may have braces of its own
        }
    }
    return text;
}

std::string Space::pinned(const Operand& operand, const Case& point) const {
    if (operand.types.empty()) return operand.text.empty() ? operand.name : operand.name + "=" + operand.text;
    return fmt::format("{}={}{}", operand.name, tensor::short_name(type_in(operand, point.types)),
                       operand.text.substr(operand.text.find('[')));
}

std::string Space::describe(const Case& point) const {
    Words sizes;
    for (size_t size = 0; size < names_.size(); ++size)
        sizes.push_back(fmt::format("{}={}", names_[size], point.sizes[size]));
    Words tensors;
    for (const Operand& input : inputs_) {
        const std::optional<tensor::TensorType> type = type_of(input, point);
        tensors.push_back(input.name + "=" + (type ? tensor::to_string(*type) : input.text));
    }
    const std::string shapes = driver::join(tensors, " ");
    return sizes.empty() ? shapes : fmt::format("{} ({})", driver::join(sizes, " "), shapes);
}

std::string Space::describe_types(size_t types) const {
    Words parts;
    for (const std::vector<Operand>* operands : {&inputs_, &outputs_}) {
        for (const Operand& operand : *operands) {
            if (operand.types.empty()) continue;
            parts.push_back(fmt::format("{}={}", operand.name, tensor::short_name(type_in(operand, types))));
        }
    }
    return driver::join(parts, " ");
}

}  // namespace ascrig::jobs::sweep
