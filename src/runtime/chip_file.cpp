#include "runtime/chip_file.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/source_text.h"
#include "support/encoding.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json_limits.h"

namespace ascrig::runtime {
namespace {

using Json = nlohmann::ordered_json;
using Values = std::map<std::string, double>;

constexpr int kSchema = 1;
constexpr FileLimit kChipFile{1, "a chip file"};

constexpr NddmaConstant kNddmaConstants[] = {{"latency", &chip::NddmaRates::latency},
                                             {"gathered_line", &chip::NddmaRates::gathered_line},
                                             {"far_element", &chip::NddmaRates::far_element},
                                             {"near_element", &chip::NddmaRates::near_element}};

template <class Constant>
Values read_values(const Json& file, const char* section, std::span<const Constant> known) {
    const Json given = file.value(section, Json::object());
    if (!given.is_object()) throw Error(fmt::format("\"{}\" must be an object of names and numbers", section));
    std::vector<std::string_view> names;
    for (const Constant& constant : known) names.push_back(constant.name);
    Values values;
    for (const auto& [name, value] : given.items()) {
        if (std::ranges::count(names, name) == 0) {
            throw Error(fmt::format("\"{}\" has no \"{}\", only {}", section, name, fmt::join(names, ", ")));
        }
        if (!value.is_number() || value <= 0 || value > kLargestConstant) {
            throw Error(fmt::format("\"{}\" is {:.40}, and must be a number above 0 and up to {}", name, value.dump(),
                                    kLargestConstant));
        }
        values[name] = value;
    }
    return values;
}

void parse(const std::string& text, ChipFile& file) try {
    const Json json = Json::parse(bounded_json(text, "it"), nullptr, true, true);
    if (!json.is_object() || !json.contains("schema") || !json.contains("chip") || !json["chip"].is_string()) {
        throw Error("it needs a \"schema\" number and the name of its \"chip\"");
    }
    if (json["schema"] != kSchema) {
        throw Error(fmt::format("it has schema {:.40}, and this ascrig reads {}", json["schema"].dump(), kSchema));
    }
    for (const auto& [name, value] : json.items()) {
        if (name == "schema" || name == "chip" || name == "constants" || name == "nddma") continue;
        throw Error(fmt::format("\"{}\" is none of schema, chip, constants and nddma", name));
    }
    const std::string chip = json["chip"];
    file.chip = chip::find_chip(chip);
    if (file.chip == nullptr) throw Error(fmt::format("\"{}\" is not a chip that `ascrig chips` lists", chip));
    file.constants = read_values(json, "constants", chip::fitted_constants());
    file.nddma = read_values(json, "nddma", fitted_nddma_constants());
    if (!file.nddma.empty() && !file.chip->architecture.has_nddma) {
        throw Error(fmt::format("the {} has no NDDMA", file.chip->soc_name));
    }
} catch (const Json::exception& problem) {
    throw Error(std::string("it is not JSON: ") + problem.what());
}

template <class Constant, class Rates>
void apply(const Values& values, std::span<const Constant> constants, Rates& rates) {
    for (const Constant& constant : constants) {
        if (const auto given = values.find(std::string(constant.name)); given != values.end()) {
            rates.*constant.member = given->second;
        }
    }
}

}  // namespace

std::span<const NddmaConstant> fitted_nddma_constants() { return kNddmaConstants; }

void ChipFile::require_chip(const chip::Chip& used) const {
    if (chip == nullptr || chip == &used) return;
    throw Error(fmt::format("the chip file {0} is for the {1}, not the {2}: use --chip {1}, or another file", path,
                            chip->soc_name, used.soc_name));
}

chip::Rates ChipFile::rates(const chip::Chip& used) const {
    chip::Rates rates = chip::rates_of(used);
    apply(constants, chip::fitted_constants(), rates.fitted);
    return rates;
}

chip::NddmaRates ChipFile::nddma_rates() const {
    chip::NddmaRates rates;
    apply(nddma, fitted_nddma_constants(), rates);
    return rates;
}

ChipFile read_chip_file(const std::string& path) {
    ChipFile file;
    file.path = path;
    if (path.empty()) return file;
    const std::string text = plain_text(read_file(path, kChipFile));
    try {
        parse(text, file);
    } catch (const Error& error) {
        throw Error(fmt::format("the chip file {}: {}", path, report::printable(error.what())));
    }
    return file;
}

std::string to_json(const ChipFile& file) {
    Json json = {{"schema", kSchema}, {"chip", file.chip->soc_name}};
    if (!file.constants.empty()) json["constants"] = file.constants;
    if (!file.nddma.empty()) json["nddma"] = file.nddma;
    return json.dump(2) + "\n";
}

}  // namespace ascrig::runtime
