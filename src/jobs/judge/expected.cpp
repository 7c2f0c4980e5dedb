#include "jobs/judge/expected.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "jobs/elements.h"
#include "tensor/input.h"
#include "tensor/output.h"

namespace ascrig::jobs::judge {
namespace {

using Number = long double;  // it holds every 64-bit integer

// A complex element is compared as two numbers of this type. What is then no plain type is compared by its bytes.
ElementType part_of(ElementType type) {
    return type == ElementType::complex32   ? ElementType::float16
           : type == ElementType::complex64 ? ElementType::float32
                                            : type;
}

unsigned part_count(ElementType type) { return part_of(type) == type ? 1 : 2; }

bool are_numbers(ElementType one, ElementType other) {
    return is_plain(part_of(one)) && is_plain(part_of(other)) && part_count(one) == part_count(other);
}

// The rtol and the atol of torch.testing.assert_close.
std::pair<double, double> default_tolerances(ElementType type) {
    switch (part_of(type)) {
        case ElementType::float16: return {1e-3, 1e-5};
        case ElementType::bfloat16: return {1.6e-2, 1e-5};
        case ElementType::float32: return {1.3e-6, 1e-5};
        case ElementType::float64: return {1e-7, 1e-7};
        default: return {0, 0};
    }
}

bool are_comparable(const tensor::TensorType& one, const tensor::TensorType& other) {
    return one.count() == other.count() && (one.element == other.element || are_numbers(one.element, other.element));
}

struct Tensor {
    explicit Tensor(tensor::Input input) : type(input.type()), bytes(type.bytes(), '\0') { input.read(bytes.data()); }

    Number part(uint64_t index) const {
        const auto value = load_element<Number>(bytes.data(), part_of(type.element), index);
        return type.element == ElementType::boolean ? std::min<Number>(value, 1) : value;
    }

    tensor::TensorType type;
    std::string bytes;
};

std::string spell(Number value) {
    return value == std::trunc(value) ? fmt::format("{:.20g}", value) : fmt::format("{:.9g}", value);
}

std::string difference(const std::string& name, const Tensor& written, const Tensor& expected, const Trial& trial) {
    if (!are_numbers(written.type.element, expected.type.element)) {
        if (written.bytes == expected.bytes) return {};
        return fmt::format("{} is wrong, first in byte {}", name,
                           std::ranges::mismatch(written.bytes, expected.bytes).in1 - written.bytes.begin());
    }
    const auto [usual_rtol, usual_atol] = default_tolerances(written.type.element);
    const unsigned parts = part_count(written.type.element);
    const double rtol = trial.rtol.value_or(usual_rtol);
    const double atol = trial.atol.value_or(usual_atol);
    const uint64_t count = written.type.count() * parts;
    uint64_t wrong = 0;
    std::string first;
    for (uint64_t index = 0; index < count; ++index) {
        const Number got = written.part(index);
        const Number wanted = expected.part(index);
        const bool is_close = std::isfinite(wanted) && std::abs(got - wanted) <= atol + rtol * std::abs(wanted);
        if (is_close || got == wanted || (std::isnan(got) && std::isnan(wanted)) || wrong++ != 0) continue;
        first = fmt::format("{}{} is {}, not {}", name,
                            tensor::to_string(coordinates_of(index / parts, written.type.shape)), spell(got),
                            spell(wanted));
    }
    if (wrong == 0) return {};
    return fmt::format("{}: {} of {} values are wrong at rtol {} and atol {}", first, wrong, count, rtol, atol);
}

}  // namespace

ExpectedOutputs::ExpectedOutputs(Trial& trial, const driver::ScratchFolder& scratch) : trial_(trial) {
    Bindings& bindings = trial.request.bindings;
    for (const tensor::Spec& expected : trial.expected) {
        const std::string& name = expected.name;
        auto output = std::ranges::find(bindings.outputs, name, &tensor::Spec::name);
        if (output == bindings.outputs.end()) output = bindings.outputs.insert(output, {name, {}, {}, {}});
        const auto input = std::ranges::find(bindings.inputs, name, &tensor::Spec::name);
        const tensor::TensorType wanted = tensor::Input(expected).type();
        const tensor::TensorType implied = input == bindings.inputs.end() ? wanted : tensor::Input(*input).type();
        const tensor::TensorType type{output->element.value_or(implied.element), output->shape.value_or(implied.shape)};
        if (!are_comparable(type, wanted)) {
            throw Error(fmt::format("{} is {}, and cannot be compared with the {} of {}", name, to_string(type),
                                    to_string(wanted), expected.path));
        }
        // Cases may share an --out, so what is compared is never read back from there.
        const std::string kept_path = output->path_for(0);
        *output = {name, scratch.file(name + ".out"), type.element, type.shape};
        pairs_.push_back({expected, *output, kept_path});
    }
}

bool ExpectedOutputs::were_written() const {
    return std::ranges::all_of(pairs_, [](const Pair& pair) { return std::filesystem::exists(pair.written.path); });
}

std::string ExpectedOutputs::differences() const {
    Words all;
    for (const Pair& pair : pairs_) {
        const Tensor written{tensor::Input(pair.written)};
        const tensor::Output kept{pair.kept_path, written.type, written.bytes.data()};
        tensor::write_outputs({&kept, 1});
        const std::string text = difference(pair.expected.name, written, Tensor(tensor::Input(pair.expected)), trial_);
        if (!text.empty()) all.push_back(text);
    }
    return driver::join(all, "; ");
}

}  // namespace ascrig::jobs::judge
