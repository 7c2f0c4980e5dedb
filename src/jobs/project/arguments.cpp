#include "jobs/project/arguments.h"

#include <fmt/core.h>

#include <cmath>

#include "driver/text.h"
#include "graph/utils/type_utils.h"
#include "project/columns.h"
#include "project/graph_types.h"
#include "support/error.h"
#include "support/parsing.h"
#include "tensor/tensor_type.h"

namespace ascrig::jobs {
namespace {

using project::Attribute;
using project::attribute_value;

template <class T>
T parse_item(std::string_view text) {
    text = trimmed(text);
    if constexpr (std::is_same_v<T, bool>) {
        if (driver::is_one_of(text, {"true", "True", "1"})) return true;
        if (driver::is_one_of(text, {"false", "False", "0"})) return false;
        throw Error(fmt::format("\"{}\" is not true or false", text));
    } else {
        if (const std::optional<T> value = as_number<T>(text)) return *value;
        throw Error(fmt::format("\"{}\" is not {}", text,
                                std::is_integral_v<T> ? "an integer of 64 bits" : "a number in range"));
    }
}

std::string_view without_brackets(std::string_view text) {
    text = trimmed(text);
    return text.starts_with('[') && text.ends_with(']') ? trimmed(text.substr(1, text.size() - 2)) : text;
}

template <class T>
std::vector<T> parse_list(std::string_view text) {
    std::vector<T> items;
    for (const std::string_view item : driver::split_at(without_brackets(text), ","))
        items.push_back(parse_item<T>(item));
    return items;
}

std::vector<std::vector<int64_t>> parse_lists(std::string_view text) {
    std::vector<std::vector<int64_t>> lists;
    for (text = without_brackets(text); !text.empty();) {
        const size_t close = text.find(']');
        if (!text.starts_with('[') || close == text.npos) throw Error("write a list of lists as [[1,2],[3]]");
        lists.push_back(parse_list<int64_t>(text.substr(0, close + 1)));
        text = trimmed(text.substr(close + 1));
        if (text.starts_with(',')) text = trimmed(text.substr(1));
    }
    return lists;
}

project::AttributeValue parse_attribute(Attribute::Kind kind, const std::string& text) {
    switch (kind) {
        case Attribute::Kind::boolean: return attribute_value(parse_item<bool>(text));
        case Attribute::Kind::integer: return attribute_value(parse_item<int64_t>(text));
        case Attribute::Kind::real: return attribute_value(parse_item<float>(text));
        case Attribute::Kind::booleans: return attribute_value(parse_list<bool>(text));
        case Attribute::Kind::integers: return attribute_value(parse_list<int64_t>(text));
        case Attribute::Kind::reals: return attribute_value(parse_list<float>(text));
        case Attribute::Kind::integer_lists: return attribute_value(parse_lists(text));
        case Attribute::Kind::text: break;
    }
    return attribute_value(text.c_str());
}

// Of NAME:TYPE, an attribute that the definition does not declare.
Attribute::Kind stated_kind(std::string_view name) {
    constexpr std::pair<std::string_view, Attribute::Kind> kKinds[] = {
        {":bool", Attribute::Kind::boolean},       {":int", Attribute::Kind::integer},
        {":float", Attribute::Kind::real},         {":string", Attribute::Kind::text},
        {":list_bool", Attribute::Kind::booleans}, {":list_int", Attribute::Kind::integers},
        {":list_float", Attribute::Kind::reals},   {":list_list_int", Attribute::Kind::integer_lists}};
    for (const auto& [suffix, kind] : kKinds) {
        if (name.substr(name.find(':')) == suffix) return kind;
    }
    throw Error("the type is not bool, int, float, string, list_bool, list_int, list_float or list_list_int");
}

template <class Parse>
auto naming(const char* option, const NamedText& named, Parse parse) try {
    return parse();
} catch (const Error& error) {
    throw Error(fmt::format("{} {}: {}", option, named.name, error.what()));
}

// [..., n1, m1, m0, n0] holds a matrix of m1 m0 rows and n1 n0 columns.
gert::Shape origin_of_nz(const gert::Shape& storage) {
    const size_t rank = storage.GetDimNum();
    if (rank < 4) throw Error("a tensor in NZ has the shape [...,n1,m1,m0,n0]");
    gert::Shape origin = storage;
    origin.SetDimNum(rank - 4);
    return origin.AppendDim(storage[rank - 3] * storage[rank - 2]).AppendDim(storage[rank - 4] * storage[rank - 1]);
}

}  // namespace

NamedText parse_named_text(const char* option, const std::string& text) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == text.npos) throw Error(fmt::format("{}: \"{}\" is not NAME=VALUE", option, text));
    return {text.substr(0, equals), text.substr(equals + 1)};
}

std::vector<project::AttributeValue> attribute_values(const project::Definition& definition,
                                                      const std::vector<NamedText>& given) {
    driver::Words names;
    for (const Attribute& attribute : definition.attributes) names.push_back(attribute.name);
    for (const NamedText& one : given) {
        if (std::ranges::count(given, one.name, &NamedText::name) > 1)
            throw Error(fmt::format("--attr {} is given twice", one.name));
        const std::string bare = one.name.substr(0, one.name.find(':'));
        const bool is_declared = std::ranges::count(names, bare) != 0;
        if (is_declared != (bare != one.name)) continue;
        if (is_declared) throw Error(fmt::format("--attr {}: {} is declared, so it takes no type", one.name, bare));
        throw Error(fmt::format("--attr {}: {} has no such attribute{}", one.name, definition.type,
                                names.empty() ? ". If its tiling reads some, give them in order as NAME:TYPE=VALUE"
                                              : ", only " + driver::join(names, ", ")));
    }
    std::vector<project::AttributeValue> values;
    for (const Attribute& attribute : definition.attributes) {
        const auto found = std::ranges::find(given, attribute.name, &NamedText::name);
        if (found != given.end()) {
            values.push_back(naming("--attr", *found, [&] { return parse_attribute(attribute.kind, found->text); }));
        } else if (attribute.is_required && attribute.default_value.empty() &&
                   std::ranges::count(definition.groups, attribute.name) == 0) {
            throw Error(fmt::format("the attribute {0} is missing: give --attr {0}=VALUE", attribute.name));
        } else {
            // Zeros are 0, false, an empty string and an empty list.
            values.push_back(attribute.default_value.empty() ? project::AttributeValue{0} : attribute.default_value);
        }
    }
    for (const NamedText& one : given) {
        if (!driver::contains(one.name, ":")) continue;
        values.push_back(naming("--attr", one, [&] { return parse_attribute(stated_kind(one.name), one.text); }));
    }
    return values;
}

void apply_format(const NamedText& format, gert::Tensor& tensor) {
    naming("--format", format, [&] {
        const size_t bracket = std::min(format.text.find('['), format.text.size());
        const std::string name = format.text.substr(0, bracket);
        const ge::Format storage = ge::TypeUtils::SerialStringToFormat(name == "NZ" ? "FRACTAL_NZ" : name);
        if (storage == ge::FORMAT_RESERVED)
            throw Error(fmt::format("\"{}\" is no format, such as ND, NCHW or NZ", name));
        tensor.SetStorageFormat(storage);
        if (bracket < format.text.size()) {
            const tensor::Shape extents =
                tensor::parse_extents(without_brackets(std::string_view(format.text).substr(bracket)));
            if (extents.size() > gert::Shape::kMaxDimNum) throw Error("the shape has too many axes");
            tensor.MutableOriginShape() = {};
            for (const uint64_t extent : extents) tensor.MutableOriginShape().AppendDim(extent);
        } else if (driver::contains(ge::GetFormatName(storage), "NZ")) {
            tensor.MutableOriginShape() = origin_of_nz(tensor.GetStorageShape());
        }
    });
}

gert::Tensor literal_tensor(const NamedText& value, const project::Parameter& parameter, ge::DataType wanted,
                            std::vector<std::byte>& storage) {
    return naming("--value", value, [&] {
        const std::vector<ge::DataType>& types = parameter.types.values;
        const ge::DataType type = std::ranges::count(types, wanted) != 0 || types.empty() ? wanted : types.front();
        std::vector<long double> numbers;
        for (const std::string_view item : driver::split_at(without_brackets(value.text), ",")) {
            const bool is_integer = item.find_first_not_of(" -0123456789") == item.npos;
            numbers.push_back(type == ge::DT_BOOL ? parse_item<bool>(item)
                              : is_integer        ? static_cast<long double>(parse_item<int64_t>(item))
                                                  : parse_item<double>(item));
        }
        const size_t width = std::clamp(ge::GetSizeByDataType(type), 1, 16);
        storage.resize(std::max<size_t>(numbers.size(), 1) * width);
        for (size_t at = 0; at < numbers.size(); ++at) {
            const bool rounds =
                type == ge::DT_FLOAT || type == ge::DT_FLOAT16 || type == ge::DT_BF16 || type == ge::DT_DOUBLE;
            if (!project::store_number(numbers[at], type, &storage[at * width]) ||
                (!rounds && project::load_number(type, &storage[at * width]) != numbers[at])) {
                throw Error(
                    fmt::format("{} cannot be held in {}", static_cast<double>(numbers[at]), project::to_string(type)));
            }
        }
        const bool is_list = value.text.find_first_of("[,") != value.text.npos;
        const auto count = static_cast<int64_t>(numbers.size());
        return gert::Tensor(is_list ? gert::StorageShape{{count}, {count}} : gert::StorageShape{},
                            {project::kAnyFormat, project::kAnyFormat}, gert::kOnHost, type, storage.data());
    });
}

}  // namespace ascrig::jobs
