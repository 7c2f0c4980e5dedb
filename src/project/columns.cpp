#include "project/columns.h"

#include <fmt/format.h>

#include <optional>
#include <span>

#include "graph/utils/type_utils.h"
#include "project/graph_types.h"
#include "project/refusal.h"

namespace ascrig::project {
namespace {

constexpr size_t kMostShownColumns = 12;

struct Slot {
    const Parameter* parameter;
    std::span<gert::Tensor> tensors;
};

std::vector<Slot> slots_of(const Definition& definition, Call* call) {
    std::vector<Slot> slots;
    const auto add = [&](const std::vector<Parameter>& parameters, Tensors* tensors) {
        for (size_t at = 0; at < parameters.size(); ++at) {
            slots.push_back({&parameters[at], {}});
            if (tensors == nullptr) continue;
            const gert::AnchorInstanceInfo& anchor = tensors->anchors.at(at);
            slots.back().tensors =
                std::span(tensors->present).subspan(anchor.GetInstanceStart(), anchor.GetInstanceNum());
        }
    };
    add(definition.inputs, call == nullptr ? nullptr : &call->inputs);
    add(definition.outputs, call == nullptr ? nullptr : &call->outputs);
    return slots;
}

size_t column_count(const std::vector<Slot>& slots) {
    size_t count = 1;
    for (const auto& [parameter, tensors] : slots) {
        if (!parameter->types.is_list) count = std::max(count, parameter->types.values.size());
        if (!parameter->formats.is_list) count = std::max(count, parameter->formats.values.size());
    }
    return count;
}

template <class T>
std::vector<T> allowed(const Choices<T>& choices, size_t column, T otherwise) {
    if (choices.values.empty()) return {otherwise};
    return choices.is_list ? choices.values : std::vector{choices.values[std::min(column, choices.values.size() - 1)]};
}

// Formats are matched exactly before plain ones may stand for each other, and those before any other is taken.
enum class Leeway { none, plain, any };

bool fits(ge::Format given, ge::Format format, Leeway leeway, bool is_strict) {
    if (given == kAnyFormat)
        return format == ge::FORMAT_ND || leeway == Leeway::any || (leeway == Leeway::plain && is_plain(format));
    return given == format || (leeway != Leeway::none && !is_strict && is_plain(given) && is_plain(format));
}

std::optional<Column> try_column(const Definition& definition, const std::vector<Slot>& slots, size_t index,
                                 Leeway leeway) {
    Column column{index, {}};
    const auto followed = [&](const std::string& name) -> const Column::Choice* {
        const size_t at = std::ranges::find(definition.inputs, name, &Parameter::name) - definition.inputs.begin();
        return at < std::min(definition.inputs.size(), column.choices.size()) ? &column.choices[at] : nullptr;
    };
    for (const auto& [parameter, tensors] : slots) {
        std::vector<ge::DataType> types = allowed(parameter->types, index, ge::DT_FLOAT);
        std::vector<ge::Format> formats = allowed(parameter->formats, index, ge::FORMAT_ND);
        if (const Column::Choice* other = followed(parameter->types.follows)) types = {other->type};
        if (const Column::Choice* other = followed(parameter->formats.follows)) formats = {other->format};
        for (const gert::Tensor& tensor : tensors) {
            const ge::DataType given = tensor.GetDataType();
            std::erase_if(types, [&](ge::DataType type) { return given != ge::DT_UNDEFINED && given != type; });
            std::erase_if(formats, [&](ge::Format format) {
                return !fits(tensor.GetStorageFormat(), format, leeway, definition.matches_formats_strictly);
            });
        }
        if (types.empty() || formats.empty()) return std::nullopt;
        column.choices.push_back({types.front(), formats.front()});
    }
    return column;
}

std::string spell(const std::string& types, ge::Format format) {
    return format == ge::FORMAT_ND || format == kAnyFormat ? types : types + " " + ge::GetFormatName(format);
}

[[noreturn]] void refuse(const Definition& definition, const std::vector<Slot>& slots) {
    std::vector<std::string> given;
    std::vector<std::string> offered;
    for (const auto& [parameter, tensors] : slots) {
        for (const gert::Tensor& tensor : tensors) {
            if (tensor.GetDataType() == ge::DT_UNDEFINED) continue;
            const std::string text =
                parameter->name + " " + spell(to_string(tensor.GetDataType()), tensor.GetStorageFormat());
            if (given.empty() || given.back() != text) given.push_back(text);
        }
    }
    for (size_t column = 0; column < column_count(slots); ++column) {
        std::vector<std::string> parts;
        for (const auto& [parameter, tensors] : slots) {
            if (tensors.empty()) continue;
            std::string types;
            for (const ge::DataType type : allowed(parameter->types, column, ge::DT_UNDEFINED)) {
                types += (types.empty() ? "" : "|") + to_string(type);
            }
            if (!parameter->types.follows.empty()) types = "as " + parameter->types.follows;
            parts.push_back(parameter->name + " " +
                            spell(types, allowed(parameter->formats, column, ge::FORMAT_ND)[0]));
        }
        const std::string line = fmt::format("\n  {}", fmt::join(parts, ", "));
        if (std::ranges::count(offered, line) == 0) offered.push_back(line);
    }
    if (offered.size() > kMostShownColumns) {
        offered[kMostShownColumns] = fmt::format("\n  and {} more", offered.size() - kMostShownColumns);
        offered.resize(kMostShownColumns + 1);
    }
    throw Refusal(ACLNN_ERR_PARAM_INVALID, fmt::format("{} does not support {}. Its definition has:{}", definition.type,
                                                       fmt::join(given, ", "), fmt::join(offered, "")));
}

}  // namespace

Column match_column(const Definition& definition, Call& call) {
    const std::vector<Slot> slots = slots_of(definition, &call);
    for (const Leeway leeway : {Leeway::none, Leeway::plain, Leeway::any}) {
        for (size_t index = 0; index < column_count(slots); ++index) {
            const std::optional<Column> column = try_column(definition, slots, index, leeway);
            if (!column) continue;
            for (size_t at = 0; at < slots.size(); ++at) {
                const auto [type, format] = column->choices[at];
                for (gert::Tensor& tensor : slots[at].tensors) {
                    tensor.SetDataType(type);
                    tensor.MutableFormat() = {is_plain(format) ? format : ge::FORMAT_ND, format};
                }
            }
            return *column;
        }
    }
    refuse(definition, slots);
}

Column first_column(const Definition& definition) {
    return try_column(definition, slots_of(definition, nullptr), 0, Leeway::any).value_or(Column{});
}

std::vector<std::string> macros_of(const Definition& definition, const Column& column) {
    std::vector<std::string> macros;
    std::set<std::string> done;  // an output that updates an input has its name
    const std::vector<Slot> slots = slots_of(definition, nullptr);
    for (size_t at = 0; at < slots.size(); ++at) {
        std::string name = slots[at].parameter->name;
        std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
        if (!done.insert(name).second) continue;
        const auto [type, format] = column.choices.at(at);
        const ElementType element = element_of(type);
        macros.push_back(
            fmt::format("-DDTYPE_{}={}", name, element == ElementType::opaque ? "uint8_t" : name_of(element)));
        macros.push_back(fmt::format(
            "-DORIG_DTYPE_{}={}", name,
            element == ElementType::opaque ? std::to_string(type) : ge::TypeUtils::DataTypeToSerialString(type)));
        macros.push_back(fmt::format("-DFORMAT_{}={}", name, static_cast<int>(format)));
    }
    for (const ge::Format format : {ge::FORMAT_NCHW, ge::FORMAT_NHWC, ge::FORMAT_ND, ge::FORMAT_NC1HWC0,
                                    ge::FORMAT_FRACTAL_Z, ge::FORMAT_HWCN, ge::FORMAT_NDHWC, ge::FORMAT_FRACTAL_NZ,
                                    ge::FORMAT_NCDHW, ge::FORMAT_NDC1HWC0, ge::FORMAT_FRACTAL_Z_3D, ge::FORMAT_NCL}) {
        if (done.contains(ge::GetFormatName(format))) continue;
        macros.push_back(fmt::format("-DFORMAT_{}={}", ge::GetFormatName(format), static_cast<int>(format)));
    }
    return macros;
}

}  // namespace ascrig::project
