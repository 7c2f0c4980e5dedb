// Which of the host's instruction sets computes. The GEMM kernel and SLEEF's functions follow it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ascrig::exec {

// Names the best target that may be used. It is read as the library loads.
inline constexpr const char* kSimdVariable = "ASCRIG_SIMD";

// Why the variable's value was of no use, or nothing. Loading cannot fail, so whoever starts a run asks.
const std::string& simd_variable_problem();

// The targets of this build that the processor has and the variable allows, best first. There is at least one.
const std::vector<std::string_view>& simd_targets();

// Changes to one of those, while no kernel runs. Registers follow at reg::choose_kernels().
void use_simd_target(std::string_view name);

}  // namespace ascrig::exec
