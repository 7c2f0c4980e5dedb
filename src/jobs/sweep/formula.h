// Whole-number arithmetic on a sweep's sizes, and the values that a size may take.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ascrig::jobs::sweep {

using Sizes = std::vector<int64_t>;

inline constexpr int64_t kLargestSize = int64_t{1} << 40;

bool is_name(std::string_view text);

// Numbers, names, + - * / % and parentheses. Division rounds down.
class Formula {
public:
    // Adds the names that `names` lacks; "ranks" is no size, and stands for `ranks`. Throws Error.
    Formula(std::string_view text, std::vector<std::string>& names, int64_t ranks);

    // None after a division by zero or an overflow.
    std::optional<int64_t> evaluate(const Sizes& sizes) const;
    bool uses(size_t size) const;
    bool is_constant() const;

private:
    class Parser;
    struct Step {
        char operation;  // an operator, '#' for a number or '$' for a size
        int64_t value = 0;
    };

    std::vector<Step> steps_;  // in postfix order
};

class Domain {
public:
    Domain() = default;
    // "7", "1,7,64", "1..4096" or "1..", and after a range ":16" for its multiples of 16. Throws Error.
    explicit Domain(std::string_view text);

    std::optional<int64_t> at_least(int64_t value) const;
    std::optional<int64_t> at_most(int64_t value) const;
    int64_t lowest() const { return low_; }
    int64_t highest() const { return high_; }
    bool is_bounded() const { return is_bounded_; }

private:
    int64_t low_ = 0;
    int64_t high_ = kLargestSize;
    int64_t step_ = 1;
    Sizes listed_;  // sorted; if there are any, they are all the values
    bool is_bounded_ = false;
};

}  // namespace ascrig::jobs::sweep
