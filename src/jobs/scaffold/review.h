// The slips that follow from copying an operator project and changing it. They are found in its text, with no build.
#pragma once

#include <filesystem>

namespace ascrig::jobs {

// Prints them as a compiler's warnings. `house_rules`, or ASCRIG_HOUSE_RULES=1, adds what some teams ban from MC2
// operators although it works.
void print_review(const std::filesystem::path& project, bool house_rules = false);

}  // namespace ascrig::jobs
