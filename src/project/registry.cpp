#include "project/registry.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <charconv>
#include <mutex>

#include "project/platform.h"
#include "support/error.h"

namespace ascrig::project {
namespace {

// Set while this thread loads a library.
thread_local Registry* loading = nullptr;

Registry& current() { return loading != nullptr ? *loading : linked_registry(); }

std::vector<Parameter> parameters_of(const std::list<ops::OpParamDef>& common, const std::list<ops::OpParamDef>& own) {
    std::vector<Parameter> parameters;
    for (const ops::OpParamDef& parameter : common) parameters.push_back(parameter.spec);
    for (const ops::OpParamDef& parameter : own) {
        const auto same = std::ranges::find(parameters, parameter.spec.name, &Parameter::name);
        (same == parameters.end() ? parameters.emplace_back() : *same) = parameter.spec;
    }
    return parameters;
}

// What IMPL_OP registers comes first.
HostFunctions merged(HostFunctions functions, const ops::OpDef::Parts& parts) {
    if (functions.infer_shape == nullptr) functions.infer_shape = parts.functions.infer_shape;
    if (functions.infer_type == nullptr) functions.infer_type = parts.functions.infer_type;
    if (functions.tiling == nullptr) functions.tiling = parts.ai_core.tiling;
    return functions;
}

void add_structs(const Registry& registry, Definition& definition) {
    const std::string keyed = definition.type + "_";
    for (const auto& [owner, make] : registry.tiling_classes) {
        uint64_t key = 0;
        const char* const end = owner.data() + owner.size();
        const bool is_keyed = owner.starts_with(keyed) && std::from_chars(&owner[keyed.size()], end, key).ptr == end;
        if (owner != definition.type && !is_keyed && registry.entries.contains(owner)) continue;
        const std::shared_ptr<optiling::TilingDef> instance = make();
        if (owner != definition.type && !is_keyed && !owner.ends_with("Op")) continue;
        add_kernel_struct(*instance, definition.structs);
        if (is_keyed) definition.struct_by_key[key] = instance->GetTilingClassName();
        if (owner == definition.type) definition.default_struct = instance->GetTilingClassName();
    }
}

void check(const Definition& definition) {
    const auto refuse = [&](const std::string& problem) {
        throw Error(fmt::format("{}: the definition of {} {}", definition.source, definition.type, problem));
    };
    const Parameter* first = nullptr;
    for (const auto* side : {&definition.inputs, &definition.outputs}) {
        for (const Parameter& one : *side) {
            for (const std::string& other :
                 {one.types.follows, one.formats.follows, one.shape_follows, one.scalar_type_of}) {
                if (other.empty() || find_parameter(definition.inputs, other) != nullptr) continue;
                refuse(fmt::format("has {} follow \"{}\", which is no input", one.name, other));
            }
            if (!one.types.follows.empty()) continue;
            if (one.types.values.empty()) refuse(fmt::format("gives {} no DataType", one.name));
            if (one.types.is_list) continue;
            if (first == nullptr) first = &one;
            if (one.types.values.size() == first->types.values.size()) continue;
            refuse(fmt::format("lists {} types for {} and {} for {}: each column is one combination",
                               first->types.values.size(), first->name, one.types.values.size(), one.name));
        }
    }
    for (const std::string& group : definition.groups) {
        const auto attribute = std::ranges::find(definition.attributes, group, &Attribute::name);
        if (attribute != definition.attributes.end() && attribute->kind == Attribute::Kind::text) continue;
        refuse(fmt::format("has HcclGroup(\"{}\"), and no String attribute of that name", group));
    }
    if (definition.groups.size() > 2) refuse("has more than two groups in HcclGroup");
}

}  // namespace

HostFunctions& registered_functions(const char* type) { return current().entries[type].functions; }

bool register_definition(const char* type, const char* source, ops::OpDef::Parts (*make)(const char* type)) {
    Registry::Entry& entry = current().entries[type];
    if (std::ranges::count(entry.sources, source) == 0) entry.sources.emplace_back(source);
    entry.make = make;
    return true;
}

bool register_config(const char* type, const char* soc, ops::OpAICoreConfig (*make)()) {
    current().entries[type].configs[soc] = make;
    return true;
}

bool register_tiling_class(const char* owner, std::shared_ptr<optiling::TilingDef> (*make)()) {
    current().tiling_classes[owner] = make;
    return true;
}

std::vector<std::string> Registry::types() const {
    std::vector<std::string> names;
    for (const auto& [type, entry] : entries) {
        if (entry.make != nullptr) names.push_back(type);
    }
    return names;
}

Definition Registry::define(const std::string& type, const chip::Chip* chip) const {
    const Entry& entry = entries.at(type);
    if (entry.sources.size() > 1) {
        throw Error(fmt::format("{} is defined twice: in {}", type, fmt::join(entry.sources, " and in ")));
    }
    ops::OpDef::Parts parts = entry.make(type.c_str());
    for (const auto& [soc, make] : entry.configs) parts.ai_core.AddConfig(soc.c_str(), make());

    Definition definition;
    definition.type = type;
    definition.source = entry.sources.front();
    ops::OpAICoreConfig own;
    for (const auto& [unit, config] : parts.ai_core.configs) {
        definition.units.push_back(unit);
        if (chip == nullptr || !means_chip(unit, *chip)) continue;
        definition.is_configured = true;
        own = config;
    }
    definition.inputs = parameters_of(parts.common.inputs, own.inputs);
    definition.outputs = parameters_of(parts.common.outputs, own.outputs);
    for (const ops::OpAttrDef& attribute : parts.attributes) definition.attributes.push_back(attribute.spec);
    definition.functions = merged(entry.functions, parts);
    definition.groups = parts.mc2.groups;
    for (const auto& [unit, server] : parts.mc2.server_types) {
        if (unit.empty() || (chip != nullptr && means_chip(unit, *chip))) definition.server_type = server;
    }
    definition.kernel_file = own.extensions.emplace("opFile.value", snake_case(type)).first->second;
    definition.kernel_name = own.extensions.emplace("opInterface.value", snake_case(type)).first->second;
    definition.matches_formats_strictly = parts.matches_formats_strictly;
    definition.launches_for_empty_outputs = parts.ai_core.launches_for_empty_outputs;
    add_structs(*this, definition);
    if (chip != nullptr) check(definition);
    return definition;
}

// Never destroyed: libraries register into it before main, and use it until the end.
Registry& linked_registry() {
    static auto* const kRegistry = new Registry;
    return *kRegistry;
}

const Registry& load_registry(const std::string& library) {
    static auto* const kLoaded = new std::map<void*, std::unique_ptr<Registry>>;
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    auto registry = std::make_unique<Registry>();
    loading = registry.get();
    void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    loading = nullptr;
    if (handle == nullptr) throw Error(fmt::format("cannot load an operator's host code: {}", dlerror()));
    const Registry& loaded = *kLoaded->emplace(handle, std::move(registry)).first->second;
    // A library that the program links has registered before.
    return loaded.entries.empty() ? linked_registry() : loaded;
}

std::string snake_case(const std::string& type) {
    const auto is_upper = [&](size_t at) { return std::isupper(static_cast<unsigned char>(type[at])) != 0; };
    const auto is_lower = [&](size_t at) { return std::islower(static_cast<unsigned char>(type[at])) != 0; };
    std::string name;
    for (size_t at = 0; at < type.size(); ++at) {
        if (at > 0 && is_upper(at) && type[at - 1] != '_' && (!is_upper(at - 1) || is_lower(at + 1))) name += '_';
        name += static_cast<char>(std::tolower(static_cast<unsigned char>(type[at])));
    }
    return name;
}

const Parameter* find_parameter(const std::vector<Parameter>& parameters, std::string_view name) {
    const auto found = std::ranges::find(parameters, name, &Parameter::name);
    return found == parameters.end() ? nullptr : &*found;
}

}  // namespace ascrig::project
