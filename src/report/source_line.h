#pragma once

#include <string>

namespace ascrig::report {

struct SourceLine {
    std::string file;
    int line = 0;
    std::string function;

    bool operator==(const SourceLine&) const = default;
};

}  // namespace ascrig::report
