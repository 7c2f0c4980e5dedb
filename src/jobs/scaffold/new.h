// `ascrig new`: writes an operator project, as a renamed copy of one in ops/.
#pragma once

#include <string>

namespace ascrig::jobs {

struct NewRequest {
    std::string path;  // the new folder; its last part is the operator's name, as my_op or MyOp
    std::string from = "add";
};

// "add, all_gather_matmul, ...", for messages.
std::string template_names();

// The project appears whole or not at all. Throws Error.
void write_new_project(const NewRequest& request);

}  // namespace ascrig::jobs
