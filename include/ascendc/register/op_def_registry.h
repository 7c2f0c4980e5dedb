// OpDef and OP_ADD: an operator's inputs, outputs, attributes and chips.
#pragma once

#include <list>

#include "register/op_impl_registry.h"
#include "register/op_param_def.h"

namespace ascrig::project {

// The entry of this name, which is added if it is new.
template <class Entry>
Entry& entry_named(std::list<Entry>& entries, const char* name) {
    for (Entry& entry : entries) {
        if (entry.spec.name == name) return entry;
    }
    return entries.emplace_back(name);
}

}  // namespace ascrig::project

namespace ge {
class Operator;
}

namespace optiling {
using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator& op, ge::AscendString& result);
}

// A call that only the graph engine heeds.
#define ASCRIG_FOR_GRAPHS(Class, Name)       \
    template <class... Arguments>            \
    auto Name(const Arguments&...)->Class& { \
        return *this;                        \
    }

namespace ops {

enum class FormatCheckOption : uint32_t { DEFAULT = 0, STRICT = 1 };
enum class CommentSection : uint32_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class HcclServerType : uint32_t { AICPU = 0, AICORE = 1, CCU = 2, MAX };

// What differs on one kind of chip.
class OpAICoreConfig {
public:
    OpAICoreConfig() = default;
    OpAICoreConfig(const char* /*soc*/) {}

    OpParamDef& Input(const char* name) { return ascrig::project::entry_named(inputs, name); }
    OpParamDef& Output(const char* name) { return ascrig::project::entry_named(outputs, name); }
    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) {
        extensions[key] = value;
        return *this;
    }

    ASCRIG_FOR_GRAPHS(OpAICoreConfig, DynamicCompileStaticFlag)
    ASCRIG_FOR_GRAPHS(OpAICoreConfig, DynamicFormatFlag)
    ASCRIG_FOR_GRAPHS(OpAICoreConfig, DynamicRankSupportFlag)
    ASCRIG_FOR_GRAPHS(OpAICoreConfig, DynamicShapeSupportFlag)
    ASCRIG_FOR_GRAPHS(OpAICoreConfig, NeedCheckSupportFlag)
    ASCRIG_FOR_GRAPHS(OpAICoreConfig, PrecisionReduceFlag)

    std::list<OpParamDef> inputs;
    std::list<OpParamDef> outputs;
    std::map<std::string, std::string> extensions;
};

class OpAICoreDef {
public:
    OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function) {
        tiling = function;
        return *this;
    }
    OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config = {}) {
        configs[soc] = config;
        return *this;
    }
    OpAICoreDef& LaunchWithZeroEleOutputTensors(bool launches) {
        launches_for_empty_outputs = launches;
        return *this;
    }

    ASCRIG_FOR_GRAPHS(OpAICoreDef, SetCheckSupport)
    ASCRIG_FOR_GRAPHS(OpAICoreDef, SetOpSelectFormat)
    ASCRIG_FOR_GRAPHS(OpAICoreDef, SetOpSpecInfo)
    ASCRIG_FOR_GRAPHS(OpAICoreDef, SetOpSupportInfo)
    ASCRIG_FOR_GRAPHS(OpAICoreDef, SetParamGeneralize)

    gert::OpImplRegisterV2::TilingKernelFunc tiling = nullptr;
    std::map<std::string, OpAICoreConfig> configs;
    bool launches_for_empty_outputs = false;
};

class OpMC2Def {
public:
    // The attributes that name the kernel's communication domains.
    OpMC2Def& HcclGroup(const char* attribute) { return HcclGroup(std::vector<const char*>{attribute}); }
    OpMC2Def& HcclGroup(std::initializer_list<const char*> attributes) { return HcclGroup(std::vector(attributes)); }
    OpMC2Def& HcclGroup(const std::vector<const char*>& attributes) {
        for (const char* name : attributes) {
            if (std::find(groups.begin(), groups.end(), name) == groups.end()) groups.emplace_back(name);
        }
        return *this;
    }
    void HcclServerType(enum HcclServerType type, const char* soc = nullptr) {
        server_types[soc == nullptr ? "" : soc] = type;
    }

    std::vector<std::string> groups;
    std::map<std::string, enum HcclServerType> server_types;  // by SoC; "" for all
};

class OpDef {
public:
    explicit OpDef(const char* /*type*/) {}

    OpParamDef& Input(const char* name) { return parts.common.Input(name); }
    OpParamDef& Output(const char* name) { return parts.common.Output(name); }
    OpAttrDef& Attr(const char* name) { return ascrig::project::entry_named(parts.attributes, name); }
    OpAICoreDef& AICore() { return parts.ai_core; }
    OpMC2Def& MC2() { return parts.mc2; }

    OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function) {
        parts.functions.infer_shape = function;
        return *this;
    }
    OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function) {
        parts.functions.infer_type = function;
        return *this;
    }
    OpDef& FormatMatchMode(FormatCheckOption option) {
        parts.matches_formats_strictly = option == FormatCheckOption::STRICT;
        return *this;
    }

    ASCRIG_FOR_GRAPHS(OpDef, SetInferShapeRange)
    ASCRIG_FOR_GRAPHS(OpDef, EnableFallBack)
    ASCRIG_FOR_GRAPHS(OpDef, Comment)

    struct Parts {
        OpAICoreConfig common;
        std::list<OpAttrDef> attributes;
        OpAICoreDef ai_core;
        OpMC2Def mc2;
        ascrig::project::HostFunctions functions;
        bool matches_formats_strictly = false;
    };
    Parts parts;
};

}  // namespace ops

#undef ASCRIG_FOR_GRAPHS

namespace ascrig::project {

// The definition is made when it is first needed, since it may use its source's own constants.
bool register_definition(const char* type, const char* source, ops::OpDef::Parts (*make)(const char* type));
bool register_config(const char* type, const char* soc, ops::OpAICoreConfig (*make)());

}  // namespace ascrig::project

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a class.
#define OP_ADD(Type, ...)                                                                                       \
    [[maybe_unused]] static const bool ASCRIG_UNIQUE(ascrig_defined_) = ::ascrig::project::register_definition( \
        #Type, __FILE__, [](const char* ascrig_type) { return Type(ascrig_type).::ops::OpDef::parts; })
// NOLINTEND(bugprone-macro-parentheses)

#define REGISTER_OP_AICORE_CONFIG(type, soc, function)                     \
    [[maybe_unused]] static const bool ASCRIG_UNIQUE(ascrig_configured_) = \
        ::ascrig::project::register_config(#type, #soc, function)
