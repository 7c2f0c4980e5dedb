// A number that may depend on named sizes. It is kept as a polynomial, so that equal ones compare equal.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace ascrig::cost {

class Formula {
public:
    using Values = std::map<std::string, double>;

    Formula(double value = 0);
    static Formula symbol(const std::string& name);

    std::optional<double> constant() const;
    double evaluate(const Values& values) const;  // throws std::out_of_range for a symbol with no value
    std::string text() const;                     // in C's spelling

    bool operator==(const Formula& other) const { return terms_ == other.terms_; }

    friend Formula operator+(const Formula& left, const Formula& right);
    friend Formula operator*(const Formula& left, const Formula& right);
    friend Formula operator/(const Formula& left, const Formula& right);
    friend Formula operator-(const Formula& left, const Formula& right) { return left + right * -1; }
    friend Formula min(const Formula& left, const Formula& right);
    friend Formula max(const Formula& left, const Formula& right);
    friend Formula abs(const Formula& value);
    friend Formula if_at_most(const Formula& value, const Formula& bound, const Formula& then,
                              const Formula& otherwise);

private:
    // A symbol, or a function that cannot be multiplied out.
    struct Factor;
    using Product = std::vector<std::string>;  // the texts of its factors, sorted

    static Formula call(std::string text, std::vector<Formula> arguments,
                        double (*function)(const std::vector<double>&));

    std::map<Product, double> terms_;
    std::map<std::string, std::shared_ptr<const Factor>> factors_;
};

// The same for plain numbers, so that a cost is written once for both.
using std::abs;
using std::max;
using std::min;
inline double if_at_most(double value, double bound, double then, double otherwise) {
    return value <= bound ? then : otherwise;
}
inline std::optional<double> constant_of(double value) { return value; }
inline std::optional<double> constant_of(const Formula& value) { return value.constant(); }

// False unless that can be told.
template <class Number>
bool is_surely_below(const Number& value, const Number& bound) {
    const std::optional<double> difference = constant_of(value - bound);
    return difference && *difference < 0;
}

}  // namespace ascrig::cost
