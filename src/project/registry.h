// The operators that a library registers as it is loaded.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "chip/chip.h"
#include "project/tiling_data.h"
#include "register/op_def_registry.h"

namespace ascrig::project {

// An operator as one chip has it.
struct Definition {
    std::string type;
    std::string source;  // the file of its OP_ADD
    std::vector<Parameter> inputs;
    std::vector<Parameter> outputs;
    std::vector<Attribute> attributes;
    HostFunctions functions;
    std::vector<std::string> groups;  // the attributes that name communication domains
    std::optional<ops::HcclServerType> server_type;
    std::vector<std::string> units;  // of every AddConfig
    bool is_configured = false;      // for this chip
    std::string kernel_file;         // opFile.value, or the type in snake case; with no extension
    std::string kernel_name;         // opInterface.value, likewise
    bool matches_formats_strictly = false;
    bool launches_for_empty_outputs = false;

    std::vector<KernelStruct> structs;
    std::string default_struct;
    std::map<uint64_t, std::string> struct_by_key;

    size_t slot_of(const std::string& attribute) const {
        return std::ranges::find(attributes, attribute, &Attribute::name) - attributes.begin();
    }
};

struct Registry {
    struct Entry {
        std::vector<std::string> sources;
        ops::OpDef::Parts (*make)(const char* type) = nullptr;
        std::map<std::string, ops::OpAICoreConfig (*)()> configs;
        HostFunctions functions;
    };

    std::map<std::string, Entry> entries;
    std::map<std::string, std::shared_ptr<optiling::TilingDef> (*)()> tiling_classes;

    std::vector<std::string> types() const;  // those with an OP_ADD
    // With no chip, as the definition has it before any AddConfig. Throws Error if it contradicts itself.
    Definition define(const std::string& type, const chip::Chip* chip) const;
};

// What the program itself, and the libraries that it links, have registered.
Registry& linked_registry();

// Loads a library of host code, once. Throws Error.
const Registry& load_registry(const std::string& library);

// "AddCustom" is "add_custom", and "AbcAAc" is "abc_a_ac".
std::string snake_case(const std::string& type);

// Null if there is none.
const Parameter* find_parameter(const std::vector<Parameter>& parameters, std::string_view name);

}  // namespace ascrig::project
