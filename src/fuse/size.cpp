#include "fuse/size.h"

#include <algorithm>

#include "support/error.h"

namespace ascrig::fuse {
namespace {

constexpr uint32_t kHighPowers = 0xF0F0F0F0;
constexpr double kLargestTerm = 0x1p44;

unsigned power_of(uint32_t powers, unsigned symbol) { return powers >> 8 * symbol & UINT8_MAX; }

[[noreturn]] void refuse_overflow() { throw Error("a size or an integer overflows 64 bits"); }

}  // namespace

Size Size::symbol(unsigned index) {
    Size size;
    size.add({1U << 8 * index, 1});
    return size;
}

void Size::add(Term term) {
    if (term.powers == 0) {
        if (__builtin_add_overflow(constant_, term.factor, &constant_)) refuse_overflow();
        return;
    }
    auto place = std::ranges::find_if(terms_, [&](const Term& other) { return other.powers <= term.powers; });
    if (place == terms_.end() || place->powers != term.powers) place = terms_.insert(place, {term.powers, 0});
    if (__builtin_add_overflow(place->factor, term.factor, &place->factor)) refuse_overflow();
    if (place->factor == 0) terms_.erase(place);
}

std::vector<Size::Term> Size::all_terms() const {
    std::vector<Term> terms = terms_;
    if (constant_ != 0) terms.push_back({0, constant_});
    return terms;
}

Size operator+(const Size& left, const Size& right) {
    Size sum = left;
    sum.add({0, right.constant_});
    for (const Size::Term& term : right.terms_) sum.add(term);
    return sum;
}

Size operator*(const Size& left, const Size& right) {
    Size product;
    const auto add = [&](Size::Term one, Size::Term other) {
        Size::Term term{one.powers + other.powers, 0};
        if (__builtin_mul_overflow(one.factor, other.factor, &term.factor) || (term.powers & kHighPowers) != 0)
            refuse_overflow();
        product.add(term);
    };
    add({0, left.constant_}, {0, right.constant_});
    for (const Size::Term& other : right.terms_) add({0, left.constant_}, other);
    for (const Size::Term& one : left.terms_) {
        for (const Size::Term& other : right.all_terms()) add(one, other);
    }
    return product;
}

bool Size::uses(unsigned symbol) const {
    return std::ranges::any_of(terms_, [&](const Term& term) { return power_of(term.powers, symbol) != 0; });
}

bool Size::is_surely_at_least(const Size& other) const {
    const Size excess = *this - other;
    return excess.constant_ >= 0 && std::ranges::all_of(excess.terms_, [](Term term) { return term.factor > 0; });
}

int64_t Size::evaluate(const Numbers& symbols) const {
    int64_t sum = constant_;
    for (const Term& term : terms_) {
        auto value = static_cast<double>(term.factor);
        for (unsigned symbol = 0; symbol < kMaxSymbols; ++symbol) {
            for (unsigned power = power_of(term.powers, symbol); power > 0; --power)
                value *= static_cast<double>(symbols.at(symbol));
        }
        sum += static_cast<int64_t>(std::clamp(value, -kLargestTerm, kLargestTerm));
    }
    return sum;
}

std::string Size::text(const Names& symbols) const {
    std::string text;
    for (const Term& term : all_terms()) {
        std::string digits = std::to_string(term.factor);
        if (term.factor < 0) digits.erase(0, 1);
        Names factors;
        if (digits != "1" || term.powers == 0) factors.push_back(digits);
        for (unsigned symbol = 0; symbol < symbols.size(); ++symbol)
            factors.insert(factors.end(), power_of(term.powers, symbol), symbols[symbol]);
        text += text.empty() ? (term.factor < 0 ? "-" : "") : (term.factor < 0 ? " - " : " + ");
        text += join(factors, " * ");
    }
    return text.empty() ? "0" : text;
}

Size Size::quotient(const Size& divisor) const {
    if (divisor == 0) return 0;
    if (divisor == -1) return *this * -1;
    if (terms_.empty() && divisor.terms_.empty()) {
        const bool rounds = constant_ % divisor.constant_ != 0 && (constant_ < 0) != (divisor.constant_ < 0);
        return constant_ / divisor.constant_ - (rounds ? 1 : 0);
    }
    const Term first = divisor.all_terms()[0];
    Size result;
    for (Size rest = *this; rest != 0;) {
        const Term term = rest.all_terms()[0];
        bool divides = term.factor % first.factor == 0;
        for (unsigned symbol = 0; symbol < kMaxSymbols; ++symbol)
            divides &= power_of(term.powers, symbol) >= power_of(first.powers, symbol);
        if (term.powers == 0 && first.powers == 0) return result + rest.quotient(divisor);
        Size part;
        part.add(divides ? Term{term.powers - first.powers, term.factor / first.factor} : term);
        rest = rest - (divides ? part * divisor : part);
        if (divides) result = result + part;
    }
    return result;
}

std::optional<Size> Size::exact_quotient(const Size& divisor) const {
    Size result = quotient(divisor);
    if (result * divisor != *this) return std::nullopt;
    return result;
}

Size product_of(const Shape& shape) {
    Size product = 1;
    for (const Size& size : shape) product = product * size;
    return product;
}

Shape packed_strides(const Shape& shape) {
    Shape strides(shape.size(), 1);
    for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
    return strides;
}

Shape broadcast_strides(const Shape& from, const Shape& to) {
    Shape strides = packed_strides(from);
    for (size_t axis = 0; axis < from.size(); ++axis) {
        if (from[axis] == 1) strides[axis] = 0;
    }
    strides.insert(strides.begin(), to.size() - from.size(), 0);
    return strides;
}

Numbers evaluate(const Shape& shape, const Numbers& symbols) {
    Numbers numbers;
    for (const Size& size : shape) numbers.push_back(size.evaluate(symbols));
    return numbers;
}

std::string join(const Names& parts, const std::string& separator) {
    std::string text;
    for (const std::string& part : parts) text.append(&part == parts.data() ? "" : separator).append(part);
    return text;
}

std::string to_text(const Shape& shape, const Names& symbols) {
    Names parts;
    for (const Size& size : shape) parts.push_back(size.text(symbols));
    return join(parts);
}

}  // namespace ascrig::fuse
