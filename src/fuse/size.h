// A whole number that may depend on sizes known only at a call. Unlike cost::Formula it is exact, and divides with a
// remainder.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ascrig::fuse {

inline constexpr unsigned kMaxSymbols = 4;

using Names = std::vector<std::string>;
using Numbers = std::vector<int64_t>;

// A polynomial in symbols that are never negative. Arithmetic throws Error if it overflows.
class Size {
public:
    Size(int64_t value = 0) : constant_(value) {}
    static Size symbol(unsigned index);

    std::optional<int64_t> constant() const { return terms_.empty() ? std::optional(constant_) : std::nullopt; }
    int64_t constant_or(int64_t otherwise) const { return terms_.empty() ? constant_ : otherwise; }
    bool uses(unsigned symbol) const;
    bool is_surely_at_least(const Size& other) const;
    // A symbol's term stops growing far above the size of any memory.
    int64_t evaluate(const Numbers& symbols) const;
    std::string text(const Names& symbols) const;

    // Rounded down where both are constants; otherwise the remainder holds what the divisor's first term leaves.
    Size quotient(const Size& divisor) const;
    std::optional<Size> exact_quotient(const Size& divisor) const;

    friend Size operator+(const Size& left, const Size& right);
    friend Size operator*(const Size& left, const Size& right);
    friend Size operator-(const Size& left, const Size& right) { return left + right * -1; }
    // The order serves only to make keys.
    auto operator<=>(const Size&) const = default;

private:
    struct Term {
        uint32_t powers;  // a byte for each symbol
        int64_t factor;
        auto operator<=>(const Term&) const = default;
    };

    void add(Term term);
    std::vector<Term> all_terms() const;

    int64_t constant_;
    std::vector<Term> terms_;  // highest powers first
};

using Shape = std::vector<Size>;

Size product_of(const Shape& shape);
Shape packed_strides(const Shape& shape);
// Those of a packed `from`, along the axes of `to`: 0 where it repeats.
Shape broadcast_strides(const Shape& from, const Shape& to);
Numbers evaluate(const Shape& shape, const Numbers& symbols);
std::string join(const Names& parts, const std::string& separator = ", ");
std::string to_text(const Shape& shape, const Names& symbols);  // "S, 4096"

}  // namespace ascrig::fuse
