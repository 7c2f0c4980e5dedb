#include "jobs/launch/bindings.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "support/error.h"
#include "support/parsing.h"

namespace ascrig::jobs {
namespace {

using driver::contains;
using driver::join;
using driver::Tokens;
using driver::Words;

// These go into generated source, so nothing else may pass: `a`, `a.b`, `a[2].b`.
bool is_field_path(const std::string& path) {
    const Tokens tokens(path);
    size_t at = 1;
    while (true) {
        if (tokens[at] == "." && tokens.is_name(at + 1)) {
            at += 2;
        } else if (tokens[at] == "[" && tokens[at + 2] == "]" &&
                   std::ranges::all_of(tokens[at + 1], driver::is_digit)) {
            at += 3;
        } else {
            return tokens.is_name(0) && at == tokens.size() && tokens.spell({0, at}) == path;
        }
    }
}

std::pair<std::string, std::string> split_assignment(const char* option, std::string_view text) {
    const size_t equals = text.find('=');
    const std::string path(trimmed(text.substr(0, equals)));
    if (equals == text.npos || !is_field_path(path)) {
        throw Error(fmt::format("{} takes NAME=VALUE, not '{}'", option, text));
    }
    return {path, std::string(trimmed(text.substr(equals + 1)))};
}

// At the commas outside brackets.
Words split_fields(const std::string& text) {
    Words fields(1);
    int depth = 0;
    for (const char letter : text) {
        depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
        if (letter == ',' && depth == 0) {
            fields.emplace_back();
        } else {
            fields.back() += letter;
        }
    }
    std::erase_if(fields, [](const std::string& field) { return trimmed(field).empty(); });
    return fields;
}

// The colon after the struct's name, which may itself hold "::".
size_t end_of_type(const std::string& text) {
    for (size_t at = 0; at < text.size() && text[at] != '='; ++at) {
        if (text.compare(at, 2, "::") == 0) {
            ++at;
        } else if (text[at] == ':') {
            return at;
        }
    }
    return text.npos;
}

bool mentions(std::string_view name, std::string_view word) {
    const auto is_same_letter = [](char a, char b) { return (a | 0x20) == b; };
    return std::search(name.begin(), name.end(), word.begin(), word.end(), is_same_letter) != name.end();
}

// Gives a role to the parameter that is named for it. Failing that, --tiling and --workspace go to the last free one.
void give_role(Role role, bool (*named_for)(std::string_view), const char* option, const Words& parameters,
               std::vector<Role>& roles) {
    for (const bool by_name : {true, false}) {
        for (size_t at = parameters.size(); at-- > 0;) {
            const bool is_spare = !names_tiling(parameters[at]) && !names_workspace(parameters[at]);
            if (roles[at] != Role::unused || !(by_name ? named_for(parameters[at]) : is_spare)) continue;
            roles[at] = role;
            return;
        }
    }
    throw Error(fmt::format("the kernel has no parameter left for {}; it has: {}", option, join(parameters, ", ")));
}

}  // namespace

std::string Assignment::target() const { return parameter + (parameter.empty() || field.empty() ? "" : ".") + field; }

void Bindings::add_argument(const std::string& text) {
    const auto [path, value] = split_assignment("--arg", text);
    const size_t dot = path.find('.');
    assignments.push_back({path.substr(0, dot), dot == path.npos ? "" : path.substr(dot + 1), value});
}

void Bindings::set_tiling(const std::string& text) {
    std::error_code ignored;
    const size_t colon = std::filesystem::exists(text, ignored) ? text.npos : end_of_type(text);
    const std::string rest = text.substr(colon + 1);
    tiling = {true, colon == text.npos ? "" : std::string(trimmed(text.substr(0, colon))), ""};
    if (!rest.empty() && (!contains(rest, "=") || std::filesystem::exists(rest, ignored))) {
        tiling.file = rest;
        return;
    }
    for (const std::string& field : split_fields(rest)) {
        const auto [path, value] = split_assignment("each field of --tiling", field);
        assignments.push_back({"", path, value});
    }
}

Words Bindings::shape() const {
    Words words{tiling.given ? "tiling " + tiling.type + (tiling.file.empty() ? "" : " file") : "",
                workspace_bytes ? "workspace" : ""};
    for (const tensor::Spec& spec : inputs) words.push_back("in " + spec.name);
    for (const tensor::Spec& spec : outputs) words.push_back("out " + spec.name);
    for (const Assignment& assignment : assignments) words.push_back(assignment.parameter + " " + assignment.field);
    return words;
}

bool names_tiling(std::string_view parameter) { return mentions(parameter, "tiling"); }
bool names_workspace(std::string_view parameter) { return mentions(parameter, "workspace"); }

std::vector<Role> assign_roles(const std::string& kernel, const Words& parameters, const Bindings& bindings) {
    std::vector<Role> roles(parameters.size(), Role::unused);
    std::set<std::string> given;
    const auto bind = [&](const std::string& option, const std::string& name, const std::string& target, Role role) {
        if (!given.insert(option + target).second) throw Error(fmt::format("{} gives {} twice", option, target));
        if (name.empty()) return;
        const size_t at = std::ranges::find(parameters, name) - parameters.begin();
        if (at == parameters.size()) {
            throw Error(fmt::format("{} {}: the kernel {} has no such parameter; it has: {}", option, name, kernel,
                                    parameters.empty() ? "none" : join(parameters, ", ")));
        }
        if (roles[at] != Role::unused && roles[at] != role) throw Error(name + " is given both a tensor and a value");
        roles[at] = role;
    };
    for (const tensor::Spec& spec : bindings.inputs) bind("--in", spec.name, spec.name, Role::tensor);
    for (const tensor::Spec& spec : bindings.outputs) bind("--out", spec.name, spec.name, Role::tensor);
    for (const Assignment& one : bindings.assignments) {
        bind(one.parameter.empty() ? "--tiling" : "--arg", one.parameter, one.target(), Role::value);
    }
    if (bindings.tiling.given) give_role(Role::tiling, names_tiling, "--tiling", parameters, roles);
    if (bindings.workspace_bytes) give_role(Role::workspace, names_workspace, "--workspace", parameters, roles);

    Words unbound;
    for (size_t at = 0; at < parameters.size(); ++at) {
        if (roles[at] == Role::unused && names_workspace(parameters[at])) roles[at] = Role::workspace;
        if (roles[at] == Role::unused && !parameters[at].empty()) unbound.push_back(parameters[at]);
    }
    if (!unbound.empty()) {
        throw Error(
            fmt::format("nothing is bound to {} of the kernel {}: give a tensor with --in or --out, a value "
                        "with --arg (NAME=0 for a null pointer), and tiling data with --tiling",
                        join(unbound, ", "), kernel));
    }
    return roles;
}

std::string spell_with_parameters(const Tokens& tokens, const driver::Kernel& kernel) {
    Words names;
    for (driver::TokenRange parameter : kernel.template_parameters) {
        size_t end = parameter.begin;
        while (end < parameter.end && tokens[end] != "=") ++end;
        if (end == parameter.end) names.emplace_back(tokens[end - 1]);
    }
    return kernel.qualified_name + (kernel.template_parameters.empty() ? "" : "<" + join(names, ",") + ">");
}

}  // namespace ascrig::jobs
