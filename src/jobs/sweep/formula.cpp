#include "jobs/sweep/formula.h"

#include <algorithm>

#include "driver/text.h"
#include "support/error.h"
#include "support/parsing.h"
#include "support/rounding.h"

namespace ascrig::jobs::sweep {
namespace {

constexpr size_t kLongestFormula = 1000;

int64_t parse_size(std::string_view text) {
    text = trimmed(text);
    const int64_t value = as_number<int64_t>(text).value_or(-1);
    if (value >= 0 && value <= kLargestSize) return value;
    throw Error("'" + std::string(text) + "' is not a whole number from 0 to 2^40");
}

std::optional<int64_t> apply(char operation, int64_t left, int64_t right) {
    int64_t result = 0;
    if (operation == '+') return __builtin_add_overflow(left, right, &result) ? std::nullopt : std::optional(result);
    if (operation == '-') return __builtin_sub_overflow(left, right, &result) ? std::nullopt : std::optional(result);
    if (operation == '*') return __builtin_mul_overflow(left, right, &result) ? std::nullopt : std::optional(result);
    if (right == 0 || left == INT64_MIN) return std::nullopt;
    const bool rounds_down = left % right != 0 && (left < 0) != (right < 0);
    return operation == '/' ? left / right - (rounds_down ? 1 : 0) : left % right + (rounds_down ? right : 0);
}

}  // namespace

bool is_name(std::string_view text) {
    return !text.empty() && !driver::is_digit(text[0]) &&
           std::ranges::all_of(text, [](char letter) { return driver::is_word_letter(letter) && letter != '$'; });
}

class Formula::Parser {
public:
    Parser(std::string_view text, std::vector<std::string>& names, int64_t ranks)
        : text_(text), rest_(text), names_(names), ranks_(ranks) {}

    std::vector<Step> parse() {
        if (text_.size() > kLongestFormula) throw Error("a size's formula has at most 1000 characters");
        sum();
        if (!trimmed(rest_).empty()) fail();
        return steps_;
    }

private:
    [[noreturn]] void fail() const {
        throw Error("'" + std::string(text_) + "' is not a size such as 8, n or (n+1)/2");
    }

    char take(std::string_view choices) {
        rest_ = trimmed(rest_);
        if (rest_.empty() || choices.find(rest_[0]) == choices.npos) return 0;
        const char taken = rest_[0];
        rest_.remove_prefix(rest_.starts_with("//") ? 2 : 1);
        return taken;
    }

    void sum() {
        product();
        while (const char operation = take("+-")) {
            product();
            steps_.push_back({operation});
        }
    }

    void product() {
        factor();
        while (const char operation = take("*/%")) {
            factor();
            steps_.push_back({operation});
        }
    }

    void factor() {
        if (take("-") != 0) {
            steps_.push_back({'#', 0});
            factor();
            return steps_.push_back({'-'});
        }
        if (take("(") != 0) {
            sum();
            if (take(")") == 0) fail();
            return;
        }
        const std::string word(rest_.begin(), std::ranges::find_if_not(rest_, driver::is_word_letter));
        rest_.remove_prefix(word.size());
        if (word == "ranks") return steps_.push_back({'#', ranks_});
        if (!word.empty() && std::ranges::all_of(word, driver::is_digit))
            return steps_.push_back({'#', parse_size(word)});
        if (!is_name(word)) fail();
        if (std::ranges::count(names_, word) == 0) names_.push_back(word);
        steps_.push_back({'$', std::ranges::find(names_, word) - names_.begin()});
    }

    std::string_view text_;
    std::string_view rest_;
    std::vector<std::string>& names_;
    int64_t ranks_;
    std::vector<Step> steps_;
};

Formula::Formula(std::string_view text, std::vector<std::string>& names, int64_t ranks)
    : steps_(Parser(text, names, ranks).parse()) {}

std::optional<int64_t> Formula::evaluate(const Sizes& sizes) const {
    Sizes stack;
    for (const auto [operation, value] : steps_) {
        if (operation == '#' || operation == '$') {
            stack.push_back(operation == '#' ? value : sizes[value]);
            continue;
        }
        const std::optional<int64_t> result = apply(operation, stack[stack.size() - 2], stack.back());
        if (!result) return std::nullopt;
        stack.pop_back();
        stack.back() = *result;
    }
    return stack.back();
}

bool Formula::uses(size_t size) const {
    return std::ranges::any_of(
        steps_, [&](const Step& step) { return step.operation == '$' && static_cast<size_t>(step.value) == size; });
}

bool Formula::is_constant() const { return std::ranges::count(steps_, '$', &Step::operation) == 0; }

Domain::Domain(std::string_view text) : is_bounded_(true) {
    const size_t dots = text.find("..");
    if (dots == text.npos) {
        for (const std::string_view one : driver::split_at(text, ",")) listed_.push_back(parse_size(one));
        if (listed_.empty()) throw Error("give it values: 7, or 1,7,64, or 1..4096, or 16..4096:16");
        std::ranges::sort(listed_);
        low_ = listed_.front();
        high_ = listed_.back();
        return;
    }
    const size_t colon = std::min(text.find(':', dots), text.size());
    const std::string_view last = trimmed(text.substr(dots + 2, colon - dots - 2));
    if (colon != text.size()) step_ = parse_size(text.substr(colon + 1));
    if (step_ == 0) throw Error("there are no multiples of 0 to take");
    is_bounded_ = !last.empty();
    low_ = static_cast<int64_t>(round_up(parse_size(text.substr(0, dots)), step_));
    high_ = (is_bounded_ ? parse_size(last) : kLargestSize) / step_ * step_;
    if (low_ > high_) throw Error("there is no value in that range");
}

std::optional<int64_t> Domain::at_least(int64_t value) const {
    if (value > high_) return std::nullopt;
    if (!listed_.empty()) return *std::ranges::lower_bound(listed_, value);
    return round_up(std::max(value, low_), step_);
}

std::optional<int64_t> Domain::at_most(int64_t value) const {
    if (value < low_) return std::nullopt;
    if (!listed_.empty()) return *std::prev(std::ranges::upper_bound(listed_, value));
    return std::min(value, high_) / step_ * step_;
}

}  // namespace ascrig::jobs::sweep
