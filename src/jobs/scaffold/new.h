// `ascrig new`: writes an operator project, as a renamed copy of one in ops/.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace ascrig::jobs {

struct NewRequest {
    std::string path;  // the new folder; its last part is the operator's name, as my_op or MyOp
    std::string from = "add";
};

// "add, all_gather_matmul, ...", for messages.
std::string template_names();

// The project appears whole or not at all. Throws Error.
void write_new_project(const NewRequest& request);

// Gives an operator's own files by their paths within its project, for its name as my_op and as MyOp.
using Generator = std::function<std::map<std::string, std::string>(const std::string& snake, const std::string& camel)>;

// The same for generated files, to which it adds the CMake files. The operator has the folder's name if that is free,
// and otherwise is FusedOp. `generate` is last called with the name that holds.
void write_generated_project(const std::string& folder, const std::vector<std::string>& parameters,
                             const std::string& compute_unit, const Generator& generate);

}  // namespace ascrig::jobs
