#include "exec/simd_target.h"

#include <fmt/format.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cstdlib>

#include "exec/elementwise/kernel.h"

namespace ascrig::exec {
namespace {

struct NamedTarget {
    std::string_view name;
    int64_t bits;
};

// Best first. The compiler decides which of Highway's two portable targets a build has.
constexpr NamedTarget kNamedTargets[] = {{"avx512", HWY_AVX3},
                                         {"avx2", HWY_AVX2},
                                         {"sse4", HWY_SSE4},
                                         {"neon", HWY_NEON},
                                         {"portable", HWY_EMU128 | HWY_SCALAR}};

const NamedTarget* find_target(std::string_view name) {
    const auto* const found = std::ranges::find(kNamedTargets, name, &NamedTarget::name);
    return found == std::end(kNamedTargets) ? nullptr : found;
}

// Unlike DisableTargets, this also holds after a later call of SupportedTargets, by anyone.
void dispatch_to(const NamedTarget& target) { hwy::SetSupportedTargetsForTest(target.bits); }

struct TargetChoice {
    TargetChoice() {
        const int64_t usable = (hwy::SupportedTargets() | HWY_STATIC_TARGET) & HWY_TARGETS;
        for (const NamedTarget& target : kNamedTargets) {
            if ((target.bits & usable) != 0) allowed.push_back(target.name);
        }
        const char* const wanted = std::getenv(kSimdVariable);
        if (wanted != nullptr && *wanted != '\0') cap_at(wanted);
    }

    void cap_at(std::string_view name) {
        const NamedTarget* const target = find_target(name);
        if (const auto best = std::ranges::find(allowed, name); best != allowed.end()) {
            allowed.erase(allowed.begin(), best);
            dispatch_to(*target);
        } else {
            problem = fmt::format("{}: \"{}\" is {}: use {}", kSimdVariable, name,
                                  target == nullptr ? "not a SIMD target" : "not available on this processor",
                                  fmt::join(allowed, ", "));
        }
    }

    std::vector<std::string_view> allowed;
    std::string problem;
};

const TargetChoice& target_choice() {
    static const TargetChoice kChoice;
    return kChoice;
}

[[gnu::constructor]] void choose_target_at_load() { target_choice(); }

}  // namespace

const std::string& simd_variable_problem() { return target_choice().problem; }

const std::vector<std::string_view>& simd_targets() { return target_choice().allowed; }

void use_simd_target(std::string_view name) {
    dispatch_to(*find_target(name));
    elementwise::add_simd_kernels(elementwise::simd_kernels());
}

}  // namespace ascrig::exec
