#include "support/kernels.h"

#include <filesystem>
#include <fstream>

namespace ascrig::test {
namespace {

std::string mark_of(const report::SourceLine& line) {
    // A compiler cache may have made the path relative, or taken it from another checkout.
    const size_t folder = line.file.rfind("tests/");
    std::ifstream file(std::filesystem::path(ASCRIG_SOURCE_DIR) /
                       line.file.substr(folder == std::string::npos ? 0 : folder));
    std::string text;
    for (int number = 0; number < line.line; ++number) std::getline(file, text);
    const size_t mark = text.find("// @");
    return mark == std::string::npos ? "" : text.substr(mark + 4);
}

}  // namespace

std::vector<std::string> marks_of(const report::Finding& finding) {
    std::vector<std::string> marks;
    for (const report::Location& location : finding.locations) {
        std::string mark;
        for (auto line = location.stack.begin(); mark.empty() && line != location.stack.end(); ++line)
            mark = mark_of(*line);
        if (!mark.empty()) marks.push_back(mark);
    }
    return marks;
}

}  // namespace ascrig::test
