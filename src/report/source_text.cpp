#include "report/source_text.h"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include "support/encoding.h"
#include "support/files.h"

namespace ascrig::report {
namespace {

constexpr size_t kLongestQuote = 200;
constexpr size_t kMostQuotedLines = 3;

// Of the UTF-8 sequence that `text` starts with: 0 if it is malformed, overlong, a surrogate or a C1 control.
size_t sequence_length(std::string_view text) {
    constexpr char32_t kLeastOfLength[] = {0, 0, 0xA0, 0x800, 0x10000};
    const auto lead = static_cast<unsigned char>(text[0]);
    const size_t length = std::countl_one(lead);
    if (length == 0) return 1;
    if (length == 1 || length > 4 || length > text.size()) return 0;
    char32_t code = lead & (0x7FU >> length);
    for (const unsigned char next : text.substr(1, length - 1)) {
        if (std::countl_one(next) != 1) return 0;
        code = code << 6 | (next & 0x3FU);
    }
    return code >= kLeastOfLength[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

std::string tidy(std::string_view line) {
    std::string text = printable(plain_text(std::string(line)));
    text.erase(0, text.find_first_not_of(' '));
    text.erase(text.find_last_not_of(' ') + 1);
    if (text.size() <= kLongestQuote) return text;
    size_t cut = kLongestQuote;
    while (sequence_length(std::string_view(text).substr(cut)) == 0) --cut;
    return text.substr(0, cut) + " ...";
}

struct SplitSource {
    explicit SplitSource(const std::string& file)
        : written(std::filesystem::last_write_time(file)), text(read_file(file, kSourceFile)), lines(lines_in(text)) {}

    std::filesystem::file_time_type written;
    std::string text;
    std::vector<std::string_view> lines;
};

// A report may quote one file for thousands of findings.
std::shared_ptr<const SplitSource> split_source(const std::string& file) {
    constexpr size_t kMostKept = 16;
    static std::mutex mutex;
    static auto* const kKept = new std::map<std::string, std::shared_ptr<const SplitSource>>;  // used during exit
    const std::lock_guard lock(mutex);
    if (const auto kept = kKept->find(file); kept != kKept->end()) {
        const SplitSource& source = *kept->second;
        if (source.written == std::filesystem::last_write_time(file) &&
            source.text.size() == std::filesystem::file_size(file)) {
            return kept->second;
        }
    }
    if (kKept->size() == kMostKept) kKept->clear();
    return (*kKept)[file] = std::make_shared<const SplitSource>(file);
}

}  // namespace

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const size_t length = sequence_length(text);
        if (length == 0) {
            result += '?';
        } else if (static_cast<unsigned char>(text[0]) < ' ' || text[0] == '\x7F') {
            result += ' ';
        } else {
            result += text.substr(0, length);
        }
        text.remove_prefix(std::max<size_t>(length, 1));
    }
    return result;
}

std::string short_path(const std::string& file) {
    if (const size_t at = file.rfind(kGeneratedFolder); at != file.npos)
        return file.substr(at + kGeneratedFolder.size());
    std::error_code ignored;
    const std::string folder = std::filesystem::current_path(ignored).string() + "/";
    return folder.size() > 2 && file.starts_with(folder) ? file.substr(folder.size()) : file;
}

std::vector<std::string> quote(const SourceLine& line) try {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(line.file, ignored)) return {};
    const std::shared_ptr<const SplitSource> source = split_source(line.file);
    const std::vector<std::string_view>& all = source->lines;
    std::vector<std::string> lines;
    ptrdiff_t open = 0;
    for (size_t at = std::max(line.line, 1) - 1; at < all.size() && lines.size() < kMostQuotedLines; ++at) {
        lines.push_back(tidy(all[at]));
        const std::string_view text = all[at].substr(0, all[at].find("//"));
        open += std::ranges::count(text, '(') - std::ranges::count(text, ')');
        if (open <= 0) break;
    }
    return lines;
} catch (const std::runtime_error&) {
    return {};
}

const SourceLine* first_line_of(const Finding& finding) {
    for (const Location& location : finding.locations) {
        if (!location.stack.empty()) return &location.stack.front();
    }
    return nullptr;
}

}  // namespace ascrig::report
