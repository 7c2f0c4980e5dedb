#include "jobs/scaffold/shared_files.h"

#include "driver/text.h"
#include "support/digest.h"
#include "support/encoding.h"
#include "support/files.h"

namespace ascrig::jobs {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSeparator = "  ";

std::string cleaned(std::string_view text) {
    std::string plain(text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
    std::erase(plain, '\r');
    return plain;
}

}  // namespace

std::string checksum_line(const std::string& path, std::string_view text) {
    return digest(cleaned(text)).append(kSeparator) + path + "\n";
}

std::vector<fs::path> changed_shared_files(const fs::path& project) {
    const fs::path folder = project / kSharedFolder;
    std::error_code ignored;
    if (!fs::is_regular_file(folder / kChecksumFile, ignored)) return {};
    const std::string record = cleaned(read_file(folder / kChecksumFile));
    std::vector<fs::path> changed;
    for (const std::string_view line : driver::split_at(record, "\n")) {
        const size_t gap = line.find(kSeparator);
        if (gap == line.npos) continue;
        const fs::path file = folder / line.substr(gap + kSeparator.size());
        if (!fs::is_regular_file(file, ignored) || digest(cleaned(read_file(file))) != line.substr(0, gap)) {
            changed.push_back(file);
        }
    }
    return changed;
}

}  // namespace ascrig::jobs
