// The tokens of a preprocessed source: just enough of C++ to find kernels and launches in it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"

namespace ascrig::driver {

// The tokens from `begin` up to, and without, `end`.
struct TokenRange {
    size_t begin = 0;
    size_t end = 0;

    bool empty() const { return begin == end; }
    size_t size() const { return end - begin; }
    bool contains(size_t index) const { return begin <= index && index < end; }
};

// Line markers, pragmas and comments are not tokens. Each '>' is a token of its own, as it may close a template.
class Tokens {
public:
    static constexpr size_t kNone = ~size_t{0};

    explicit Tokens(std::string_view source);  // which must outlive this

    std::string_view source() const { return source_; }
    size_t size() const { return tokens_.size(); }
    // Empty outside the source, so that looking ahead or behind needs no care.
    std::string_view operator[](size_t index) const { return index < size() ? tokens_[index] : std::string_view{}; }
    size_t offset(size_t index) const { return tokens_[index].data() - source_.data(); }

    bool is_word(size_t index) const;  // an identifier or a keyword
    bool is_name(size_t index) const;  // a word that could name a variable or a function
    bool opens(size_t index) const;    // ( [ {
    bool closes(size_t index) const;   // ) ] }

    bool is_balanced() const { return balanced_; }

    // The other end of a bracket, or of a template's angle bracket; kNone if it has none.
    size_t partner(size_t index) const;

    // The items of a comma-separated list. A '<' after a name opens a template if a '>' in the list closes it.
    std::vector<TokenRange> split(TokenRange list) const;

    // What stands in the parentheses of each `word(...)` in a range.
    std::vector<TokenRange> uses_of(std::string_view word, TokenRange range) const;

    std::string spell(TokenRange range) const;  // on one line
    report::SourceLine line_of(size_t index) const;

private:
    size_t angle_partner(size_t index) const;

    std::string_view source_;
    std::vector<std::string_view> tokens_;
    std::vector<size_t> partners_;
    bool balanced_ = true;
};

// The files that a preprocessed source was made of, with its system headers or without.
std::vector<std::string> all_files(std::string_view preprocessed);
std::vector<std::string> user_files(std::string_view preprocessed);

// A preprocessed source in two: the lines of the user's files, and those of system headers and of `own_headers`.
struct OwnedText {
    std::string users;
    std::string systems;
};
OwnedText split_by_owner(std::string_view preprocessed, std::string_view own_headers);

}  // namespace ascrig::driver
