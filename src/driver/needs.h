// What a source needs of the vendor's toolkit that ascrig lacks. It reads words, so the source need not compile.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/toolchain.h"
#include "report/report.h"

namespace ascrig::driver {

struct Need {
    bool is_absent;  // otherwise it may or may not stop the source
    std::string message;
    report::SourceLine first_use;
};

// Of the source and the user's headers that it includes, for both kinds of core. `chip` is one of kChipFamilies.
std::vector<Need> unmet_needs(const std::string& source, const CompileOptions& options, std::string_view chip);

}  // namespace ascrig::driver
