#include "jobs/project/cmake_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "support/encoding.h"
#include "support/error.h"
#include "support/files.h"

namespace ascrig::jobs {
namespace {

namespace fs = std::filesystem;
using driver::Words;

// A list that doubles with each line would otherwise fill the memory.
constexpr size_t kLongestValue = 1 << 16;
constexpr size_t kMostExpandedBytes = 16 << 20;
constexpr FileLimit kCMakeFile{4, "a CMake file"};

class Reader {
public:
    explicit Reader(const fs::path& file) : file_(file), text_(read_file(file, kCMakeFile)) {
        if (wide_encoding_of(text_) != nullptr) text_ = plain_text(text_);
        const std::string folder = fs::absolute(file).parent_path();
        variables_ = {{"CMAKE_CURRENT_SOURCE_DIR", folder}, {"CMAKE_CURRENT_LIST_DIR", folder}};
    }

    std::vector<CMakeCommand> commands() {
        std::vector<CMakeCommand> all;
        for (skip_blanks(); at_ < text_.size(); skip_blanks()) {
            CMakeCommand command{{}, {}, file_, line_};
            while (at_ < text_.size() && static_cast<unsigned char>(text_[at_]) < 0x80 &&
                   driver::is_word_letter(text_[at_])) {
                command.name += static_cast<char>(std::tolower(take()));
            }
            if (command.name.empty()) take();
            skip_blanks();
            if (command.name.empty() || !starts("(")) continue;
            read_arguments(command.arguments);
            follow(command);
            all.push_back(std::move(command));
        }
        return all;
    }

private:
    bool starts(std::string_view prefix) const { return std::string_view(text_).substr(at_).starts_with(prefix); }

    char take() {
        line_ += text_[at_] == '\n' ? 1 : 0;
        return text_[at_++];
    }

    void skip_blanks() {
        while (at_ < text_.size() && (std::isspace(static_cast<unsigned char>(text_[at_])) != 0 || starts("#"))) {
            const std::string_view end = starts("#[[") ? "]]" : "\n";
            if (take() != '#') continue;
            while (at_ < text_.size() && !starts(end)) take();
            if (end != "\n") at_ = std::min(at_ + end.size(), text_.size());
        }
    }

    std::string read_word() {
        std::string word;
        for (bool quoted = false; at_ < text_.size();) {
            if (!quoted && (std::isspace(static_cast<unsigned char>(text_[at_])) != 0 || starts("(") || starts(")")))
                break;
            const char letter = take();
            if (letter == '"') {
                quoted = !quoted;
            } else {
                word += letter == '\\' && at_ < text_.size() ? take() : letter;
            }
        }
        return word;
    }

    void read_arguments(Words& arguments) {
        int depth = 0;
        do {
            if (starts("(") || starts(")")) {
                depth += take() == '(' ? 1 : -1;
            } else {
                add_expanded(read_word(), arguments);
            }
            skip_blanks();
        } while (depth > 0 && at_ < text_.size());
    }

    void add_expanded(std::string word, Words& arguments) {
        for (size_t open = word.rfind("${"); open != word.npos;
             open = open == 0 ? word.npos : word.rfind("${", open - 1)) {
            const size_t close = word.find('}', open);
            const auto known = variables_.find(word.substr(open + 2, close - open - 2));
            if (close == word.npos || known == variables_.end() || word.size() > kLongestValue) return;
            expanded_bytes_ += known->second.size();
            if (expanded_bytes_ > kMostExpandedBytes) {
                throw Error(fmt::format("{}:{}: its variables expand to more than {} MiB", file_.string(), line_,
                                        kMostExpandedBytes >> 20));
            }
            word.replace(open, close + 1 - open, known->second);
        }
        for (const std::string_view item : driver::split_at(word, ";")) arguments.emplace_back(item);
    }

    void follow(const CMakeCommand& command) {
        const Words& words = command.arguments;
        const bool appends = command.name == "list" && words.size() > 1 && words[0] == "APPEND";
        if (!appends && (command.name != "set" || words.empty())) return;
        const auto name = words.begin() + (appends ? 1 : 0);
        std::string& value = variables_[*name];
        const std::string items = driver::join({name + 1, std::find(name + 1, words.end(), "CACHE")}, ";");
        if (!appends) value.clear();
        value += appends ? ";" + items : items;
    }

    fs::path file_;
    std::string text_;
    size_t at_ = 0;
    unsigned line_ = 1;
    size_t expanded_bytes_ = 0;
    std::map<std::string, std::string> variables_;
};

}  // namespace

std::string CMakeCommand::place() const { return fmt::format("{}:{}", fs::proximate(file).string(), line); }

Words CMakeCommand::after(std::string_view keyword, std::initializer_list<std::string_view> keywords) const {
    Words values;
    bool is_inside = false;
    for (const std::string& argument : arguments) {
        if (driver::is_one_of(argument, keywords)) {
            is_inside = argument == keyword;
        } else if (is_inside) {
            values.push_back(argument);
        }
    }
    return values;
}

std::vector<CMakeCommand> read_cmake(const fs::path& file) {
    std::error_code ignored;
    return fs::is_regular_file(file, ignored) ? Reader(file).commands() : std::vector<CMakeCommand>{};
}

}  // namespace ascrig::jobs
