// From a project's folder to an operator that this process can call.
#pragma once

#include "jobs/operator.h"
#include "jobs/project/layout.h"
#include "project/plan.h"

namespace ascrig::jobs {

struct BuiltProject {
    Layout layout;
    std::string library;  // of the host code
    Words flags;          // the user's
};

// Both throw Error.
BuiltProject build_project(const OperatorRequest& request, const chip::Chip& chip, const driver::BuildRequest& wanted);
std::shared_ptr<const project::Operator> load_operator(const OperatorRequest& request, const BuiltProject& built);

}  // namespace ascrig::jobs
