// Finds what there is to judge, in files, folders and lists.
#pragma once

#include <string>
#include <vector>

#include "jobs/judge/judge.h"

namespace ascrig::jobs::judge {

struct Case {
    std::string name;  // the source's path, and whatever else its line of a list gives
    std::string source;
    Words command_line;
    std::string key;  // changes with the options, and with the contents of each file that the case names or includes
};

// In the order given, and each once. Throws Error if there is none, or if one has bad options.
std::vector<Case> find_cases(const Request& request);

}  // namespace ascrig::jobs::judge
