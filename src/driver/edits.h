// Changes to a preprocessed source. None adds or removes a line, so errors and debuggers show the user's own.
#pragma once

#include <map>
#include <string>

#include "driver/tokens.h"

namespace ascrig::driver {

class Edits {
public:
    explicit Edits(const Tokens& tokens) : tokens_(tokens) {}

    void insert_before(size_t token, const std::string& text) { edits_[token].before += text; }
    void replace(size_t token, const std::string& text) { edits_[token].replacement = text; }
    // Leaves spaces, which keep the columns of what follows.
    void erase(TokenRange range);

    std::string apply() const;

private:
    struct Edit {
        std::string before;
        std::string replacement;  // empty: the token stays
    };

    const Tokens& tokens_;
    std::map<size_t, Edit> edits_;
};

}  // namespace ascrig::driver
