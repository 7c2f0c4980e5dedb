#include "driver/kinds.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "driver/text.h"

namespace ascrig::driver {
namespace {

// REGIST_MATMUL_OBJ names the first, or under ASCENDC_CUBE_ONLY the second.
constexpr std::string_view kMatmulWithClients = "MatmulSession";
constexpr std::string_view kMatmulOnCube = "init_matmuls";

// Only what no vector kernel would name: there A1 may be a mere tag, and LoadData a function of its own.
bool is_cube_clue(std::string_view word) {
    return is_one_of(word, {"Mmad", "MmadMx", "MmadWithSparse", "Fixpipe", "LoadDataWithTranspose", "MatmulImpl",
                            kMatmulWithClients, kMatmulOnCube});
}

// Vector code needs UB, and these are the ways to get some.
bool is_vector_clue(const Tokens& tokens, size_t at) {
    if (is_one_of(tokens[at], {"TBuf", "LocalMemAllocator"})) return tokens[at + 1] != "<" || tokens[at + 2] == ">";
    return is_one_of(tokens[at], {"VECIN", "VECOUT", "VECCALC", "LCM", "UB", "__ubuf__", "AIV", kMatmulWithClients});
}

bool has_cube_cores(std::string_view kind) {
    return contains(kind, "::cube") || contains(kind, "::mix_1") || contains(kind, "_AIC_") ||
           contains(kind, "selected_kind") || (contains(kind, "mixed_kind<") && !contains(kind, "mixed_kind<0"));
}

std::string kind_from_qualifiers(const Tokens& tokens, const Kernel& kernel) {
    for (size_t at = kernel.head.begin; at < kernel.head.end; ++at) {
        if (tokens[at] == "__vector__") return "::ascrig::KernelKind::vector";
        if (tokens[at] == "__cube__") return "::ascrig::KernelKind::cube";
    }
    const std::vector<TokenRange> mix = tokens.uses_of("__mix__", kernel.head);
    return mix.empty() ? "" : fmt::format("::ascrig::syntax::mixed_kind<{}>()", tokens.spell(mix[0]));
}

std::string kind_of_task(const Tokens& tokens, TokenRange type) {
    return fmt::format("::ascrig::syntax::task_kind<{}>()", tokens.spell(type));
}

// The declarations that give a template its arguments: those that name it and, if they are templates, their callers.
std::vector<TokenRange> callers_of(const Tokens& tokens, const Outline& outline, std::string_view name) {
    std::vector<TokenRange> callers;
    std::vector<TokenRange> others = outline.declarations;
    std::vector<std::string_view> templates{name};
    for (size_t next = 0; next < templates.size(); ++next) {
        std::erase_if(others, [&](TokenRange declaration) {
            size_t at = declaration.begin;
            while (at < declaration.end && (tokens[at] != templates[next] || tokens[at + 1] != "<")) ++at;
            if (at == declaration.end || outline.kernel_around(declaration.end) != nullptr) return false;
            callers.push_back(declaration);
            if (tokens[declaration.begin] == "template")
                templates.push_back(tokens[declared_name(tokens, declaration)]);
            return true;
        });
    }
    return callers;
}

}  // namespace

KindFinder::KindFinder(const Tokens& tokens, const Outline& outline, std::string own_headers,
                       const KindFinder* cube_side)
    : tokens_(tokens),
      outline_(outline),
      own_headers_(std::move(own_headers)),
      cube_side_(cube_side),
      task_types_(tokens.uses_of(kTaskType, {0, tokens.size()})) {}

std::string KindFinder::stated_kind(const Kernel& kernel) const {
    if (std::string kind = kind_from_qualifiers(tokens_, kernel); !kind.empty()) return kind;
    for (const Kernel& declaration : outline_.kernels) {
        if (!declaration.body.empty() || declaration.qualified_name != kernel.qualified_name) continue;
        if (std::string kind = kind_from_qualifiers(tokens_, declaration); !kind.empty()) return kind;
    }
    // One in a helper function counts for every kernel that has none of its own.
    for (const Kernel* place : {&kernel, static_cast<const Kernel*>(nullptr)}) {
        for (const TokenRange type : task_types_) {
            if (outline_.kernel_around(type.begin) == place) return kind_of_task(tokens_, type);
        }
    }
    return {};
}

// Follows names, with no regard to scopes or overloads. A class is reached whole.
void KindFinder::gather_clues(const Kernel& kernel, Clues& clues) const {
    std::unordered_multimap<std::string_view, TokenRange> unreached;
    for (const TokenRange declaration : outline_.declarations) {
        const bool is_kernel = outline_.kernel_around(declaration.end) != nullptr;
        if (!is_kernel) unreached.emplace(tokens_[declared_name(tokens_, declaration)], declaration);
    }
    std::vector<TokenRange> to_read{{kernel.head.begin, kernel.body.end}};
    for (size_t at = 0; !kernel.template_parameters.empty() && at < tokens_.size(); ++at) {
        if (tokens_[at] != kernel.name || tokens_[at + 1] != "<") continue;
        if (const size_t end = tokens_.partner(at + 1); end != Tokens::kNone) to_read.push_back({at + 1, end});
    }
    bool has_read_callers = kernel.template_parameters.empty();
    while (true) {
        // A kernel that only hands over to its template argument is told by the code that chose that argument.
        if (to_read.empty() && !clues.of_cube && !clues.of_vector && !std::exchange(has_read_callers, true)) {
            to_read = callers_of(tokens_, outline_, kernel.name);
        }
        if (to_read.empty()) return;
        const TokenRange range = to_read.back();
        to_read.pop_back();
        for (size_t at = range.begin; at < range.end; ++at) {
            if (!tokens_.is_word(at) || is_one_of(tokens_[at - 1], {".", "->"})) continue;
            clues.of_cube |= is_cube_clue(tokens_[at]);
            clues.of_vector |= is_vector_clue(tokens_, at);
            clues.of_meeting |= is_one_of(tokens_[at], {"SyncAll", "CrossCoreSetFlag", "ffts_cross_core_sync"});
            const auto [first, last] = unreached.equal_range(tokens_[at]);
            for (auto found = first; found != last; ++found) {
                const TokenRange declaration = found->second;
                if (own_headers_.empty() || !tokens_.line_of(declaration.begin).file.starts_with(own_headers_)) {
                    to_read.push_back(declaration);
                }
            }
            unreached.erase(first, last);
        }
    }
}

std::string KindFinder::kind_of(const Kernel& kernel) const {
    for (size_t at = 0; at < tokens_.size(); ++at) {
        // As ASCENDC_TPL_KERNEL_TYPE_SEL expands in an operator project.
        if (is_one_of(tokens_[at], {"selects_kernel_type", "shares_kernel_type"}) && tokens_[at + 1] == "," &&
            tokens_[at - 1] == "::") {
            return fmt::format("::ascrig::syntax::selected_kind<kAscrigKernelType>({})", unselected_kind(kernel));
        }
    }
    return unselected_kind(kernel);
}

std::string KindFinder::unselected_kind(const Kernel& kernel) const {
    std::string choices;
    for (const TokenRange use : tokens_.uses_of(kKeyedTaskType, kernel.body)) {
        const std::vector<TokenRange> items = tokens_.split(use);
        if (items.size() != 2) continue;
        choices += fmt::format("::ascrig::syntax::tiling_key_is({}) ? {} : ", tokens_.spell(items[0]),
                               kind_of_task(tokens_, items[1]));
    }
    if (const std::string stated = stated_kind(kernel); !stated.empty()) return choices + stated;
    Clues clues;
    gather_clues(kernel, clues);
    for (size_t at = 0; cube_side_ != nullptr && at < cube_side_->outline_.kernels.size(); ++at) {
        const Kernel& twin = cube_side_->outline_.kernels[at];
        if (twin.body.empty() || twin.qualified_name != kernel.qualified_name) continue;
        if (const std::string stated = cube_side_->stated_kind(twin); !stated.empty()) return choices + stated;
        cube_side_->gather_clues(twin, clues);
    }
    const std::string kind = choices + "::ascrig::KernelKind::";
    if (!clues.of_cube) return kind + (clues.of_meeting ? "mix_0_1" : "vector");
    return kind + (clues.of_vector ? "mix_1_2" : clues.of_meeting ? "mix_1_0" : "cube");
}

bool KindFinder::uses_cube_cores() const {
    return std::ranges::any_of(outline_.kernels, [&](const Kernel& kernel) {
        return !kernel.body.empty() && has_cube_cores(kind_of(kernel));
    });
}

bool KindFinder::states_no_cube_cores() const {
    const auto states_kind = [&](const Kernel& kernel) { return kernel.body.empty() || !stated_kind(kernel).empty(); };
    return std::ranges::all_of(outline_.kernels, states_kind) && !uses_cube_cores();
}

}  // namespace ascrig::driver
