// Chooses the instructions of one section. instructions.cpp has the loads, moves and reductions, and arithmetic.cpp
// the element-wise functions.
#pragma once

#include <map>

#include "fuse/schedule.h"

namespace ascrig::fuse {

// Thrown where the chip lacks something that the schedule needs.
struct Unschedulable {};

class Selector {
public:
    Selector(Schedule& schedule, const Names& symbols, const chip::Architecture& chip, bool keeps_values);
    void select();

private:
    // The bits of a comparison, or of its opposite.
    struct Condition {
        int bits;
        bool is_inverted;
    };

    // Each returns an instruction. Those that take a step give its value in its compute type, along `axes`.
    int add(Instruction instruction);
    int value(int step, Axes axes);
    int compute(int step, Axes axes);
    int load(int step, Axes axes);
    int spread(int from, Axes axes);
    int reduce(int step);
    int total(int step);
    int gather(int step, Axes axes);
    void store(const Step& store);
    void begin_section(bool is_inner);

    int call(Op op, ElementType type, Axes axes, std::string text, std::vector<int> operands);
    int scalar_loop(ElementType type, Axes axes, const std::string& expression, std::vector<int> operands);
    int fill(ElementType type, Axes axes, const std::string& literal);
    int convert(int from, ElementType type);
    int widen(int loaded, ElementType type);
    int cast(const Step& step, Axes axes);
    int wrap_round(int from, ElementType type);
    int apply(int number, Axes axes);
    std::optional<int> apply_basic(const Step& step, Axes axes);
    int apply_by_scalars(const Step& step, Axes axes);
    int choose(const Step& step, Axes axes);
    std::optional<Condition> compare(int number, Axes axes);
    Condition condition(int step, Axes axes);

    bool has(Op op, ElementType type) const;
    bool is_constant(int step) const { return steps_[step].kind == Kind::constant; }
    std::string literal(int step) const;
    std::string reduction(int step) const;
    int access_of(const Step& step);
    Instruction& at(int instruction) { return schedule_.sections.back().instructions[instruction]; }

    Schedule& schedule_;
    const std::vector<Step>& steps_;
    const Names& symbols_;
    const chip::Architecture& chip_;
    const bool keeps_values_;
    const Axes last_;
    std::vector<Axes> axes_;     // along which each step varies
    std::vector<int> levels_;    // how many reductions lie before it, one after another
    std::map<int, int> totals_;  // a reduction's buffer
    std::map<std::pair<int, Axes>, int> values_;
    std::map<int, Condition> conditions_;
};

}  // namespace ascrig::fuse
