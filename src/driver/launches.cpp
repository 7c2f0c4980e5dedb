#include "driver/launches.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/build_error.h"
#include "driver/text.h"

namespace ascrig::driver {
namespace {

constexpr size_t kNone = Tokens::kNone;

// Walks back from the end of `ns::kernel<T>`, `table[i]` or `(*pointer)` to its first token.
size_t start_of_callee(const Tokens& tokens, size_t last) {
    const auto ends_operand = [&](size_t at) { return tokens.is_name(at) || is_one_of(tokens[at], {">", "]"}); };
    for (size_t at = last; at < tokens.size();) {
        if (is_one_of(tokens[at], {")", "]", ">"})) {
            at = tokens.partner(at);
            if (at == kNone || !ends_operand(at - 1)) return at;
            --at;
        } else if (tokens.is_name(at)) {
            if (tokens[at - 1] == "template") --at;
            if (!is_one_of(tokens[at - 1], {"::", ".", "->"})) return at;
            if (tokens[at - 1] == "::" && !ends_operand(at - 2)) return at - 1;
            at -= 2;
        } else {
            break;
        }
    }
    return kNone;
}

// The first token of the ">>>" that is followed by the arguments.
size_t end_of_configuration(const Tokens& tokens, size_t at) {
    for (; at < tokens.size() && tokens[at] != ";" && !tokens.closes(at); ++at) {
        if (tokens[at] == ">" && tokens[at + 1] == ">" && tokens[at + 2] == ">" && tokens[at + 3] == "(") return at;
        if (tokens.opens(at)) at = tokens.partner(at);
        if (at == kNone) break;
    }
    return kNone;
}

// With a default or a pack among its template parameters, `kernel<8>` names one function while a call with the
// same spelling may deduce another.
bool arguments_may_change_type(const Tokens& tokens, const std::vector<Kernel>& kernels, TokenRange callee) {
    const size_t name = (tokens[callee.end - 1] == ">" ? tokens.partner(callee.end - 1) : callee.end) - 1;
    const size_t given = name + 1 == callee.end ? 0 : tokens.split({name + 2, callee.end - 1}).size();
    return std::ranges::any_of(kernels, [&](const Kernel& kernel) {
        const std::vector<TokenRange>& parameters = kernel.template_parameters;
        return kernel.name == tokens[name] && !parameters.empty() &&
               (given < parameters.size() || contains(tokens.spell(parameters.back()), "..."));
    });
}

// A lambda's parameters, and the arguments with which it calls the kernel.
struct Forwarding {
    std::string parameters = "auto&... ascrig_arguments";
    std::string arguments = "ascrig_arguments...";
};

// A copy of 0 or NULL is no null pointer, so those are spelt again in the call.
Forwarding forward_arguments(const Tokens& tokens, TokenRange list) {
    Words parameters;
    Words arguments;
    bool any_null = false;
    for (const TokenRange item : tokens.split(list)) {
        const bool null = item.size() == 1 && is_one_of(tokens[item.begin], {"0", "0L", "0U", "0UL", "__null"});
        const std::string pack = tokens[item.end - 1] == "..." ? "..." : "";
        const std::string name = fmt::format("ascrig_argument{}", arguments.size());
        parameters.push_back("auto&" + pack + (null ? "" : " " + name));
        arguments.push_back(null ? std::string(tokens[item.begin]) : name + pack);
        any_null |= null;
        // A pack that is not last cannot be deduced.
        if (!pack.empty() && item.end != list.end) return {};
    }
    return any_null ? Forwarding{join(parameters, ", "), join(arguments, ", ")} : Forwarding{};
}

void rewrite_launch(const Tokens& tokens, const std::vector<Kernel>& kernels, size_t chevrons, Edits& edits) {
    const TokenRange callee{start_of_callee(tokens, chevrons - 1), chevrons};
    if (callee.begin == kNone) throw CompileError(tokens.line_of(chevrons), "expected a kernel's name before '<<<'");
    const size_t end = end_of_configuration(tokens, chevrons + 2);
    const size_t close = end == kNone ? kNone : tokens.partner(end + 3);
    if (close == kNone || end == chevrons + 2) {
        throw CompileError(tokens.line_of(chevrons), "expected a launch: kernel<<<blocks, ub_bytes, stream>>>(...)");
    }

    const std::string address =
        arguments_may_change_type(tokens, kernels, callee)
            ? "nullptr"
            : fmt::format("[&](auto ascrig_probe) -> decltype(ascrig_probe({0})) {{ return ascrig_probe({0}); }}",
                          tokens.spell(callee));
    const Forwarding forwarding = forward_arguments(tokens, {end + 4, close});
    edits.insert_before(callee.begin,
                        fmt::format(" ::ascrig::syntax::launch({}, [=]({}) {{ ", address, forwarding.parameters));
    edits.replace(chevrons, fmt::format("({}); }}", forwarding.arguments));
    edits.replace(chevrons + 1, ",");
    edits.erase({end, end + 2});
    edits.replace(end + 2, ")");
}

}  // namespace

void rewrite_launches(const Tokens& tokens, const std::vector<Kernel>& kernels, Edits& edits) {
    for (size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at] == "<<" && tokens[at + 1] == "<" && tokens[at - 1] != "operator") {
            rewrite_launch(tokens, kernels, at, edits);
        }
    }
}

}  // namespace ascrig::driver
