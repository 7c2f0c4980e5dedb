#include "cost/formula.h"

#include <fmt/format.h>

namespace ascrig::cost {

using Numbers = const std::vector<double>&;

struct Formula::Factor {
    std::vector<Formula> arguments;
    double (*function)(Numbers);  // null for a symbol
};

Formula::Formula(double value) {
    if (value != 0) terms_[{}] = value;
}

Formula Formula::symbol(const std::string& name) { return call(name, {}, nullptr); }

Formula Formula::call(std::string text, std::vector<Formula> arguments, double (*function)(Numbers)) {
    const auto is_constant = [](const Formula& argument) { return argument.constant().has_value(); };
    const bool has_value = function != nullptr && std::ranges::all_of(arguments, is_constant);
    Formula result;
    result.terms_[{text}] = 1;
    result.factors_[std::move(text)] = std::make_shared<Factor>(Factor{std::move(arguments), function});
    return has_value ? result.evaluate({}) : result;
}

std::optional<double> Formula::constant() const {
    if (terms_.empty()) return 0;
    return terms_.size() == 1 && terms_.begin()->first.empty() ? std::optional(terms_.begin()->second) : std::nullopt;
}

double Formula::evaluate(const Values& values) const {
    double sum = 0;
    for (auto [product, term] : terms_) {
        for (const std::string& name : product) {
            const Factor& factor = *factors_.at(name);
            std::vector<double> arguments(factor.arguments.size());
            std::ranges::transform(factor.arguments, arguments.begin(),
                                   [&](const Formula& one) { return one.evaluate(values); });
            term *= factor.function != nullptr ? factor.function(arguments) : values.at(name);
        }
        sum += term;
    }
    return sum;
}

std::string Formula::text() const {
    std::string text;
    for (const auto& [product, coefficient] : terms_) {
        text += text.empty() ? (coefficient < 0 ? "-" : "") : (coefficient < 0 ? " - " : " + ");
        Product words = product;
        if (words.empty() || std::abs(coefficient) != 1)
            words.insert(words.begin(), fmt::format("{:.12g}", std::abs(coefficient)));
        text += fmt::format("{}", fmt::join(words, "*"));
    }
    return text.empty() ? "0" : text;
}

Formula operator+(const Formula& left, const Formula& right) {
    Formula sum = left;
    sum.factors_.insert(right.factors_.begin(), right.factors_.end());
    for (const auto& [product, coefficient] : right.terms_) sum.terms_[product] += coefficient;
    std::erase_if(sum.terms_, [](const auto& term) { return term.second == 0; });
    return sum;
}

Formula operator*(const Formula& left, const Formula& right) {
    Formula result;
    result.factors_ = left.factors_;
    result.factors_.insert(right.factors_.begin(), right.factors_.end());
    for (const auto& [first, first_coefficient] : left.terms_) {
        for (const auto& [second, second_coefficient] : right.terms_) {
            Formula::Product product;
            std::ranges::merge(first, second, std::back_inserter(product));
            result.terms_[product] += first_coefficient * second_coefficient;
        }
    }
    std::erase_if(result.terms_, [](const auto& term) { return term.second == 0; });
    return result;
}

Formula operator/(const Formula& left, const Formula& right) {
    return left * Formula::call("(1.0/(" + right.text() + "))", {right}, [](Numbers x) { return 1 / x[0]; });
}

Formula min(const Formula& left, const Formula& right) {
    return Formula::call("fmin(" + left.text() + ", " + right.text() + ")", {left, right},
                         [](Numbers x) { return std::min(x[0], x[1]); });
}

Formula max(const Formula& left, const Formula& right) {
    return Formula::call("fmax(" + left.text() + ", " + right.text() + ")", {left, right},
                         [](Numbers x) { return std::max(x[0], x[1]); });
}

Formula abs(const Formula& value) {
    return Formula::call("fabs(" + value.text() + ")", {value}, [](Numbers x) { return std::abs(x[0]); });
}

Formula if_at_most(const Formula& value, const Formula& bound, const Formula& then, const Formula& otherwise) {
    if (const std::optional<double> excess = (value - bound).constant()) return *excess <= 0 ? then : otherwise;
    return Formula::call(fmt::format("({} <= {} ? {} : {})", value.text(), bound.text(), then.text(), otherwise.text()),
                         {value, bound, then, otherwise}, [](Numbers x) { return x[0] <= x[1] ? x[2] : x[3]; });
}

}  // namespace ascrig::cost
