// The built-in fused operators. Each is a project in ops/, which is built on first use and then cached.
#pragma once

#include <string_view>

#include "jobs/operator.h"

namespace ascrig::jobs {

inline constexpr std::string_view kFusedOperators[] = {"all_gather_matmul", "matmul_reduce_scatter",
                                                       "matmul_all_reduce"};

bool is_fused_operator(std::string_view name);

[[noreturn]] void run_fused_operator(OperatorRequest request);

// Packages the operator that stdin names, and prints the path of its aclnn library. Returns an exit code.
int serve_operator_order();

}  // namespace ascrig::jobs
