// The cases that a sweep may run: its sizes and types, and the tensors that they give.
#pragma once

#include <compare>

#include "jobs/sweep/formula.h"
#include "jobs/sweep/sweep.h"

namespace ascrig::jobs::sweep {

inline constexpr uint64_t kDefaultMaxElements = 1 << 22;
inline constexpr uint64_t kMostElements = uint64_t{1} << 31;

struct Case {
    size_t types = 0;  // which combination of them
    Sizes sizes;

    Case with(size_t size, int64_t value) const;
    double weight() const;  // the product of the sizes that are not 0
    bool is_smaller_than(const Case& other) const;
    auto operator<=>(const Case&) const = default;
};

// An --in or an --out.
struct Operand {
    std::string name;
    std::string text;                  // as it was given
    std::vector<ElementType> types{};  // none for a file, or for an output that is only named
    std::vector<Formula> extents{};
    size_t stride = 1;  // so many combinations in a row have the same one of `types`
};

class Space {
public:
    explicit Space(const SweepRequest& request);  // throws Error

    const Words& names() const { return names_; }
    const Domain& domain(size_t size) const { return domains_[size]; }
    const std::vector<Operand>& inputs() const { return inputs_; }
    const std::vector<Operand>& outputs() const { return outputs_; }
    size_t combinations() const { return combinations_; }
    double max_elements() const { return max_elements_; }

    // Each size at its lowest value that is not 0, if it has one.
    Case first(size_t types) const;
    // Whether the case is within the limit on elements.
    bool fits(const Case& point) const;
    // The highest value of one size that fits beside the case's others; its lowest, if none does.
    int64_t top(const Case& point, size_t size) const;

    // None if an extent is negative or undefined.
    std::optional<tensor::TensorType> type_of(const Operand& operand, const Case& point) const;
    // A formula of the sizes that exist. Throws Error.
    Formula formula(std::string_view text) const;
    // With its value in place of each formula that stands in braces.
    std::string substitute(std::string text, const Case& point) const;

    std::string pinned(const Operand& operand, const Case& point) const;  // "x=f16[m,n]"
    std::string describe(const Case& point) const;                        // "m=3 n=5 (x=f16[3,5])"
    std::string describe_types(size_t types) const;                       // "x=f16 y=f16"

private:
    Operand parse_operand(const char* option, const NamedText& given);
    void add_domain(const NamedText& given, const SweepRequest& request);
    void combine_types();
    void choose_limit(const SweepRequest& request);
    bool counts_rows(size_t size) const;
    double elements_needed(const Case& point) const;

    int64_t ranks_;
    Words names_;
    size_t sizes_in_shapes_ = 0;  // they come first
    std::vector<Domain> domains_;
    std::vector<Operand> inputs_;
    std::vector<Operand> outputs_;
    Sizes fixed_extents_;  // of matrices
    size_t combinations_ = 1;
    double max_elements_ = kDefaultMaxElements;
};

// Null if there is none.
const NamedText* find_named(const std::vector<NamedText>& all, const std::string& name);
// Throws Error if two have one name.
void require_distinct(const char* option, const std::vector<NamedText>& given);

}  // namespace ascrig::jobs::sweep
