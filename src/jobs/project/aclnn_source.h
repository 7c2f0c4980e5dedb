// Writes an operator's aclnn pair from its definition.
#pragma once

#include <string>

#include "project/registry.h"

namespace ascrig::jobs {

struct AclnnSource {
    std::string stem;  // of the two files: "aclnn_add_custom"
    std::string header;
    std::string body;
};

// `prefix` is "aclnn", or "aclnnInner" if the project has a pair of its own. Throws Error for a name that C cannot
// have.
AclnnSource aclnn_source(const project::Definition& definition, const std::string& prefix);

}  // namespace ascrig::jobs
