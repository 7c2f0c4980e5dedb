#include "jobs/sweep/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/error.h"
#include "tensor/input.h"
#include "tensor/random.h"

namespace ascrig::jobs::sweep {
namespace {

using enum ElementType;

template <class Wide>
void store(Tensor& tensor, uint64_t index, Wide wide) {
    store_element(tensor.bytes.data(), tensor.type.element, index, wide);
}

double rounded(ElementType type, double value) {
    if (!is_real(type)) return value;
    return with_type(type, [&](auto model) { return static_cast<double>(static_cast<decltype(model)>(value)); });
}

bool holds(ElementType type, double value) {
    if (is_real(type)) return std::isfinite(rounded(type, value));
    const bool is_signed = type == int8 || type == int16 || type == int32 || type == int64;
    const double end = type == boolean ? 2 : std::ldexp(1, static_cast<int>(bits_of(type)) - (is_signed ? 1 : 0));
    return value == std::trunc(value) && value >= (is_signed ? -end : 0) && value < end;
}

Tensor blank(const std::string& name, const tensor::TensorType& type) {
    return {name, type, std::string(type.bytes(), '\0')};
}

double default_tolerance(ElementType type) {
    return type == float16 ? 5e-3 : type == bfloat16 ? 1e-2 : is_real(type) ? 1e-4 : 0;
}

// Of float32 sums, whose order a reference does not share, far more than the last bit is uncertain.
double epsilon(ElementType type) {
    return type == float16 ? 0x1p-11 : type == bfloat16 ? 0x1p-8 : is_real(type) ? 0x1p-20 : 0;
}

// The median magnitude of a sample, without its zeros.
double typical_magnitude(const Tensor& tensor) {
    constexpr uint64_t kSampled = 1021;
    const uint64_t count = tensor.type.count();
    std::vector<double> sample;
    for (uint64_t index = 0; index < count; index += count / kSampled | 1) {
        const double magnitude = std::abs(tensor.real(index));
        if (magnitude != 0 && std::isfinite(magnitude)) sample.push_back(magnitude);
    }
    std::sort(sample.begin(), sample.end());
    return sample.empty() ? 0 : sample[sample.size() / 2];
}

std::string spell(const Tensor& tensor, uint64_t index) {
    if (tensor.type.element == uint64) return std::to_string(static_cast<uint64_t>(tensor.whole(index)));
    if (!is_real(tensor.type.element)) return std::to_string(tensor.whole(index));
    const double value = tensor.real(index);
    const auto single = static_cast<float>(value);
    return single == value ? fmt::format("{}", single) : fmt::format("{}", value);
}

std::string place_of(const Tensor& tensor, uint64_t index) {
    const tensor::Shape place = coordinates_of(index, tensor.type.shape);
    return tensor.name + (place.empty() ? "" : tensor::to_string(place));
}

class Comparison {
public:
    Comparison(const Tensor& output, const Tensor& reference) : output_(output), reference_(reference) {}

    // Elements off by more than `atol + rtol * |reference|` must be fewer than this share of all.
    std::string by_elements(double rtol, double atol, double share, bool takes_slack) const {
        const uint64_t count = output_.type.count();
        uint64_t wrong = 0;
        uint64_t first = 0;
        for (uint64_t index = 0; index < count; ++index) {
            const double error = error_at(index);
            if (error == 0) continue;
            const double allowed = atol + rtol * std::abs(reference_.real(index)) + (takes_slack ? slack_at(index) : 0);
            if (!(std::isfinite(error) && error <= allowed) && wrong++ == 0) first = index;
        }
        if (wrong == 0 || wrong < share * count) return {};
        return fmt::format("{} is {}, and should be {}; {} of {} elements {}", place_of(output_, first),
                           spell(output_, first), spell(reference_, first), wrong, count,
                           rtol + atol == 0 ? "differ" : fmt::format("break rtol {:.3g}, atol {:.3g}", rtol, atol));
    }

    std::string by_norm(double rtol) const {
        double errors = 0;
        double references = 0;
        for (uint64_t index = 0, count = output_.type.count(); index < count; ++index) {
            const double error = error_at(index);
            const double expected = reference_.real(index);
            errors += error * error;
            if (std::isfinite(expected)) references += expected * expected;
        }
        if (!std::isfinite(errors)) return by_elements(0, std::numeric_limits<double>::max(), 0, false);
        if (std::sqrt(errors) <= rtol * std::sqrt(references)) return {};
        return fmt::format("the norm of the error of {} is {:.3g} times the reference's, and may be {:.3g} times",
                           output_.name, std::sqrt(errors / references), rtol);
    }

private:
    double slack_at(uint64_t index) const { return reference_.slack.empty() ? 0 : reference_.slack[index]; }

    // 0 where the output is the reference, rounded to its type, or where rounding may lead to anything.
    double error_at(uint64_t index) const {
        const double actual = output_.real(index);
        const double expected = reference_.real(index);
        if (slack_at(index) == HUGE_VAL) return 0;
        if (are_whole_)
            return output_.whole(index) == reference_.whole(index) ? 0 : std::max(std::abs(actual - expected), 1.0);
        if (actual == rounded(output_.type.element, expected) || (std::isnan(actual) && std::isnan(expected))) return 0;
        return std::abs(actual - expected);
    }

    const Tensor& output_;
    const Tensor& reference_;
    bool are_whole_ = !is_real(output_.type.element) && !is_real(reference_.type.element);
};

}  // namespace

std::string plain_types() {
    std::string names;
    for (unsigned index = 0; index < kElementTypeCount; ++index) {
        const auto type = static_cast<ElementType>(index);
        if (is_plain(type)) names.append(names.empty() ? "" : ", ").append(tensor::short_name(type));
    }
    return names;
}

double Tensor::real(uint64_t index) const { return load_element<double>(bytes.data(), type.element, index); }
int64_t Tensor::whole(uint64_t index) const { return load_element<int64_t>(bytes.data(), type.element, index); }

void Tensor::append(const Tensor& more) {
    if (more.type.element != type.element) throw Error(fmt::format("the type of {} depends on the values", name));
    type.shape = {type.count() + more.type.count()};
    bytes += more.bytes;
    slack.insert(slack.end(), more.slack.begin(), more.slack.end());
}

Tensor read_tensor(const tensor::Spec& spec, unsigned ranks, bool has_ranks) {
    Tensor all{spec.name, {}};
    for (unsigned rank = 0; rank < ranks; ++rank) {
        tensor::Input input(spec, rank);
        if (rank == 0) all.type = input.type();
        if (!is_plain(all.type.element) || input.type() != all.type) {
            throw Error(fmt::format("{} is {}, and a sweep needs one shape on all ranks, and one of the types {}",
                                    spec.name, tensor::to_string(input.type()), plain_types()));
        }
        all.bytes.resize((rank + 1) * all.type.bytes());
        input.read(all.bytes.data() + rank * all.type.bytes());
    }
    if (has_ranks) all.type.shape.insert(all.type.shape.begin(), ranks);
    return all;
}

Tensor random_tensor(const std::string& name, const tensor::TensorType& type, uint64_t seed) {
    Tensor tensor = blank(name, type);
    tensor::fill_random(type, seed, tensor.bytes.data());
    return tensor;
}

Tensor random_tensor(const std::string& name, const tensor::TensorType& type, uint64_t seed, double low, double high) {
    const bool is_whole = !is_real(type.element);
    Tensor tensor = blank(name, type);
    if (tensor.bytes.empty()) return tensor;
    if (!holds(type.element, low) || !holds(type.element, high)) {
        throw Error(fmt::format("--range {}: {} cannot hold {}", name, tensor::short_name(type.element),
                                holds(type.element, low) ? high : low));
    }
    const Tensor draws = random_tensor(name, {float64, type.shape}, seed);
    for (uint64_t index = 0, count = type.count(); index < count; ++index) {
        const double value = low + (draws.real(index) + 1) / 2 * (high - low + (is_whole ? 1 : 0));
        store(tensor, index, std::min(is_whole ? std::floor(value) : value, high));
    }
    return tensor;
}

Tensor convert(const Tensor& from, ElementType type) {
    if (from.type.element == type) return from;
    Tensor tensor = blank(from.name, {type, from.type.shape});
    for (uint64_t index = 0, count = from.type.count(); index < count; ++index) {
        if (!is_real(type) && !holds(type, from.real(index))) {
            throw Error(fmt::format("{} is {}, which {} cannot hold", place_of(from, index), spell(from, index),
                                    tensor::short_name(type)));
        }
        if (is_real(type) || is_real(from.type.element)) {
            store(tensor, index, from.real(index));
        } else {
            store(tensor, index, from.whole(index));
        }
    }
    return tensor;
}

Accuracy accuracy_named(const std::string& name) {
    constexpr std::string_view kNames[] = {"close", "exact", "most", "norm"};
    const auto* found = std::ranges::find(kNames, name);
    if (found == std::end(kNames))
        throw Error(fmt::format("--accuracy: there is no rule \"{}\": use close, exact, most or norm", name));
    return static_cast<Accuracy>(found - kNames);
}

std::string compare(const Tensor& output, const Tensor& reference, const Tolerance& tolerance) {
    const bool are_scalars = output.type.count() == 1 && reference.type.count() == 1;
    if (output.type.shape != reference.type.shape && !are_scalars) {
        return fmt::format("{} has the shape {}, and should have {}", output.name, tensor::to_string(output.type.shape),
                           tensor::to_string(reference.type.shape));
    }
    const Comparison comparison(output, reference);
    const ElementType type = output.type.element;
    const double usual = default_tolerance(type);
    const double rtol = tolerance.rtol.value_or(usual);
    switch (tolerance.rule) {
        case Accuracy::exact: return comparison.by_elements(0, 0, 0, false);
        case Accuracy::most: return comparison.by_elements(rtol, tolerance.atol.value_or(usual), 0.01, false);
        case Accuracy::norm: return comparison.by_norm(tolerance.rtol.value_or(4 * epsilon(type)));
        case Accuracy::close: break;
    }
    // A fixed atol would pass zeros for a long softmax. float16 has no finer step than 2^-24.
    const double atol = std::max(2 * rtol * typical_magnitude(reference), type == float16 ? 0x1p-24 : 0);
    return comparison.by_elements(rtol, tolerance.atol.value_or(atol), 0, true);
}

}  // namespace ascrig::jobs::sweep
