#include "tensor/spec.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "support/error.h"
#include "tensor/npy.h"

namespace ascrig::tensor {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool is_word(std::string_view text) {
    return !text.empty() &&
           std::all_of(text.begin(), text.end(), [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

// Only what follows the last colon can be a type, and it is one only if it cannot be the end of a file's name.
void parse_value(std::string_view value, Spec& spec) {
    const size_t colon = value.rfind(':');
    const std::string_view path = colon == kNowhere ? "" : value.substr(0, colon);
    const std::string_view suffix = value.substr(colon + 1);
    const size_t bracket = suffix.find('[');
    const std::string_view type_name = suffix.substr(0, bracket);
    const std::optional<ElementType> element = find_element_type(type_name);
    const bool has_shape = bracket != kNowhere && suffix.ends_with(']');
    const bool has_type = bracket == kNowhere ? !path.empty() && (element || has_npy_extension(path))
                                              : has_shape || (element && suffix.find('.') == kNowhere);
    if (!is_word(type_name) || !has_type) {
        spec.path = value;
        return;
    }
    if (!element) throw Error(fmt::format("'{}' is not an element type: use one of {}", type_name, all_short_names()));
    spec.path = path;
    spec.element = element;
    if (bracket == kNowhere) return;
    if (!has_shape) throw Error("the shape does not end with ']'");
    spec.shape = parse_extents(suffix.substr(bracket + 1, suffix.size() - bracket - 2));
    spec.declared_type().bytes();
}

}  // namespace

std::string Spec::path_for(unsigned rank) const {
    constexpr std::string_view kPlaceholder = "{rank}";
    std::string text = path;
    for (size_t at = 0; (at = text.find(kPlaceholder, at)) != kNowhere;) {
        text.replace(at, kPlaceholder.size(), std::to_string(rank));
    }
    return text;
}

TensorType Spec::declared_type() const {
    if (!element || !shape) {
        throw Error(fmt::format("{0} needs an element type and a shape, as in {0}={1}:f32[4,8]", name, path));
    }
    return {*element, *shape};
}

void Spec::require_agreement(const TensorType& actual) const {
    const TensorType given{element.value_or(actual.element), shape.value_or(actual.shape)};
    if (given != actual)
        throw Error(fmt::format("{} is {}, but is given as {}", name, to_string(actual), to_string(given)));
}

Spec parse_spec(std::string_view text) {
    const size_t equals = text.find('=');
    if (equals == kNowhere || equals + 1 == text.size() || !is_word(text.substr(0, equals))) {
        throw Error(fmt::format("'{}' is not a tensor: write x=a.npy, x=a.bin:f16[4,8] or x=f16[4,8]", text));
    }
    Spec spec;
    spec.name = text.substr(0, equals);
    try {
        parse_value(text.substr(equals + 1), spec);
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", text, error.what()));
    }
    return spec;
}

}  // namespace ascrig::tensor
