#include "jobs/project/aclnn_source.h"

#include <fmt/format.h>

#include "driver/text.h"
#include "support/error.h"

namespace ascrig::jobs {
namespace {

using driver::Words;
using project::Attribute;
using project::Definition;
using project::Parameter;

// "negative_slope" is "negativeSlope".
std::string in_camel_case(const std::string& name) {
    if (name.empty() || driver::is_digit(name[0]) || !std::ranges::all_of(name, driver::is_word_letter)) {
        throw Error(fmt::format("\"{}\" cannot name a parameter of an aclnn function", name));
    }
    std::string result;
    for (size_t at = 0; at < name.size(); ++at) {
        const bool starts_word = at > 1 && name[at - 1] == '_';
        if (name[at] != '_' || at == 0)
            result += starts_word ? static_cast<char>(std::toupper(static_cast<unsigned char>(name[at]))) : name[at];
    }
    return result;
}

const char* type_of(const Parameter& parameter, bool takes_arrays) {
    if (parameter.form == Parameter::Form::scalar) return "aclScalar";
    if (parameter.form == Parameter::Form::scalar_list) return "aclScalarList";
    if (parameter.presence == ops::DYNAMIC) return "aclTensorList";
    if (!parameter.is_read_by_host || !takes_arrays || parameter.types.values.empty()) return "aclTensor";
    const ge::DataType first = parameter.types.values.front();
    return first == ge::DT_FLOAT ? "aclFloatArray" : first == ge::DT_BOOL ? "aclBoolArray" : "aclIntArray";
}

const char* type_of(const Attribute& attribute) {
    constexpr const char* kTypes[] = {"bool",
                                      "int64_t",
                                      "double",
                                      "char*",
                                      "const aclBoolArray*",
                                      "const aclIntArray*",
                                      "const aclFloatArray*",
                                      "const aclIntArray*"};
    return kTypes[static_cast<unsigned>(attribute.kind)];
}

// One first function. The header has the parameters' own names; the body numbers them, since any may be a keyword.
class Signature {
public:
    Signature(const Definition& definition, uint32_t version, bool takes_arrays) {
        std::map<std::string, std::string> updated;
        for (const Parameter& input : definition.inputs) {
            const bool is_updated = project::find_parameter(definition.outputs, input.name) != nullptr;
            const std::string suffix = is_updated ? "Ref" : input.presence == ops::OPTIONAL ? "Optional" : "";
            inputs_.push_back(input.version > version
                                  ? "nullptr"
                                  : add(fmt::format("{}{}*", is_updated ? "" : "const ", type_of(input, takes_arrays)),
                                        in_camel_case(input.name) + suffix));
            if (is_updated) updated[input.name] = inputs_.back();
        }
        for (const Attribute& attribute : definition.attributes) {
            const std::string type = type_of(attribute);
            const char* suffix = !attribute.is_required && type.ends_with('*') ? "Optional" : "";
            attributes_.push_back(attribute.version > version ? "nullptr"
                                                              : add(type, in_camel_case(attribute.name) + suffix));
        }
        for (const Parameter& output : definition.outputs) {
            const std::string name = (definition.outputs.size() == 1 ? "out" : in_camel_case(output.name) + "Out") +
                                     (output.presence == ops::OPTIONAL ? "Optional" : "");
            outputs_.push_back(
                updated.contains(output.name)
                    ? updated[output.name]
                    : add(output.presence == ops::DYNAMIC ? "const aclTensorList*" : "const aclTensor*", name));
        }
    }

    std::string declaration(const std::string& function) const {
        return fmt::format(
            "__attribute__((visibility(\"default\"))) aclnnStatus {}(\n{}    uint64_t* workspaceSize,\n    "
            "aclOpExecutor** executor);\n\n",
            function, declared_);
    }

    std::string definition(const std::string& function, const std::string& type) const {
        return fmt::format(
            "aclnnStatus {}({}uint64_t* workspaceSize, aclOpExecutor** executor) {{\n"
            "    return ascrig::aclnn::prepare(__func__, \"{}\", {{{}}}, {{{}}}, {{{}}}, workspaceSize, "
            "executor);\n}}\n\n",
            function, numbered_, type, fmt::join(inputs_, ", "), fmt::join(attributes_, ", "),
            fmt::join(outputs_, ", "));
    }

private:
    std::string add(const std::string& type, std::string name) {
        const bool is_keyword = driver::is_one_of(
            name, {"auto", "case", "class", "const", "default", "delete", "double", "float", "int", "long", "new",
                   "operator", "short", "signed", "template", "this", "union", "unsigned"});
        while ((is_keyword && !name.ends_with('_')) || !names_.insert(name).second) name += '_';
        std::string number = fmt::format("a{}", count_++);
        declared_ += fmt::format("    {} {},\n", type, name);
        numbered_ += fmt::format("{} {}, ", type, number);
        return number;
    }

    std::set<std::string> names_{"workspaceSize", "executor"};
    unsigned count_ = 0;
    std::string declared_;
    std::string numbered_;
    Words inputs_;
    Words attributes_;
    Words outputs_;
};

}  // namespace

AclnnSource aclnn_source(const Definition& definition, const std::string& prefix) {
    std::set<uint32_t> versions{0};
    for (const Parameter& input : definition.inputs) versions.insert(input.version);
    for (const Attribute& attribute : definition.attributes) versions.insert(attribute.version);

    AclnnSource source{prefix + "_" + project::snake_case(definition.type), {}, {}};
    const std::string heading = fmt::format("// Generated by ascrig from the definition of {}.\n", definition.type);
    source.header =
        heading + "#pragma once\n\n#include \"aclnn/acl_meta.h\"\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n";
    source.body = heading + fmt::format("#include \"{}.h\"\n\n#include \"ascrig/aclnn_call.h\"\n\n", source.stem);
    source.body +=
        "// Findings leave this path out, and so name the caller's line.\n#line 1 \"/include/ascrig/generated\"\n";
    for (const uint32_t version : versions) {
        const std::string name = prefix + definition.type + (version == 0 ? "" : fmt::format("V{}", version));
        for (const bool takes_arrays : {true, false}) {
            if (!takes_arrays && std::ranges::none_of(definition.inputs, &Parameter::is_read_by_host)) continue;
            const Signature signature(definition, version, takes_arrays);
            const std::string function = name + (takes_arrays ? "GetWorkspaceSize" : "TensorGetWorkspaceSize");
            source.header += signature.declaration(function);
            source.body += signature.definition(function, definition.type);
        }
        const std::string second = fmt::format(
            "aclnnStatus {}(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)",
            name);
        source.header += fmt::format("__attribute__((visibility(\"default\"))) {};\n\n", second);
        source.body +=
            second + " {\n    return ascrig::aclnn::run(__func__, workspace, workspaceSize, executor, stream);\n}\n\n";
    }
    source.header += "#ifdef __cplusplus\n}\n#endif\n";
    return source;
}

}  // namespace ascrig::jobs
