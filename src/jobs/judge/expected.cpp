#include "jobs/judge/expected.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ascrig/float16.h"
#include "tensor/input.h"
#include "tensor/output.h"

namespace ascrig::jobs::judge {
namespace {

using Number = long double;  // it holds every 64-bit integer
using Reader = Number (*)(const char* bytes, uint64_t index);

template <class Stored, class Widened = Stored>
Number read_as(const char* bytes, uint64_t index) {
    Stored value;
    std::memcpy(static_cast<void*>(&value), bytes + index * sizeof value, sizeof value);
    return static_cast<Widened>(value);
}

// The tolerances are those of torch.testing.assert_close.
struct Numeric {
    ElementType element;
    Reader read;
    double rtol = 0;
    double atol = 0;
    unsigned parts = 1;  // of an element
};

constexpr Numeric kNumerics[] = {
    {ElementType::boolean, read_as<uint8_t, bool>},
    {ElementType::int8, read_as<int8_t>},
    {ElementType::uint8, read_as<uint8_t>},
    {ElementType::int16, read_as<int16_t>},
    {ElementType::uint16, read_as<uint16_t>},
    {ElementType::int32, read_as<int32_t>},
    {ElementType::uint32, read_as<uint32_t>},
    {ElementType::int64, read_as<int64_t>},
    {ElementType::uint64, read_as<uint64_t>},
    {ElementType::float16, read_as<Float16, float>, 1e-3, 1e-5},
    {ElementType::bfloat16, read_as<BFloat16, float>, 1.6e-2, 1e-5},
    {ElementType::float32, read_as<float>, 1.3e-6, 1e-5},
    {ElementType::float64, read_as<double>, 1e-7, 1e-7},
    {ElementType::complex32, read_as<Float16, float>, 1e-3, 1e-5, 2},
    {ElementType::complex64, read_as<float>, 1.3e-6, 1e-5, 2},
};

// Null for a type that is compared by its bytes.
const Numeric* numeric(ElementType element) {
    const Numeric* found = std::ranges::find(kNumerics, element, &Numeric::element);
    return found == std::end(kNumerics) ? nullptr : found;
}

bool are_comparable(const tensor::TensorType& one, const tensor::TensorType& other) {
    const Numeric* first = numeric(one.element);
    const Numeric* second = numeric(other.element);
    const bool are_numbers = first != nullptr && second != nullptr && first->parts == second->parts;
    return one.count() == other.count() && (one.element == other.element || are_numbers);
}

struct Tensor {
    explicit Tensor(tensor::Input input) : type(input.type()), bytes(type.bytes(), '\0') { input.read(bytes.data()); }

    tensor::TensorType type;
    std::string bytes;
};

std::string place_of(uint64_t index, tensor::Shape shape) {
    for (size_t axis = shape.size(); axis-- > 0;) {
        const uint64_t extent = shape[axis];
        shape[axis] = index % extent;
        index /= extent;
    }
    return tensor::to_string(shape);
}

std::string spell(Number value) {
    return value == std::trunc(value) ? fmt::format("{:.20g}", value) : fmt::format("{:.9g}", value);
}

std::string difference(const std::string& name, const Tensor& written, const Tensor& expected, const Trial& trial) {
    const Numeric* own = numeric(written.type.element);
    const Numeric* theirs = numeric(expected.type.element);
    if (own == nullptr || theirs == nullptr) {
        if (written.bytes == expected.bytes) return {};
        return fmt::format("{} is wrong, first in byte {}", name,
                           std::ranges::mismatch(written.bytes, expected.bytes).in1 - written.bytes.begin());
    }
    const double rtol = trial.rtol.value_or(own->rtol);
    const double atol = trial.atol.value_or(own->atol);
    const uint64_t count = written.type.count() * own->parts;
    uint64_t wrong = 0;
    std::string first;
    for (uint64_t index = 0; index < count; ++index) {
        const Number got = own->read(written.bytes.data(), index);
        const Number wanted = theirs->read(expected.bytes.data(), index);
        const bool is_close = std::isfinite(wanted) && std::abs(got - wanted) <= atol + rtol * std::abs(wanted);
        if (is_close || got == wanted || (std::isnan(got) && std::isnan(wanted)) || wrong++ != 0) continue;
        first = fmt::format("{}{} is {}, not {}", name, place_of(index / own->parts, written.type.shape), spell(got),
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
