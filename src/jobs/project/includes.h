// What sources include, read from their text: so whatever an #if might choose counts.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "driver/text.h"

namespace ascrig::jobs {

struct Includes {
    std::map<std::string, std::string> files;  // their text, by absolute path; the roots are among them
    driver::Words missing;                     // names that neither a file's own folder nor a -I has
};

Includes includes_of(const driver::Words& roots, const driver::Words& flags);

}  // namespace ascrig::jobs
