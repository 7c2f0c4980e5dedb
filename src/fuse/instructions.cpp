#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "fuse/selector.h"
#include "isa/operations.h"

namespace ascrig::fuse {
namespace {

using enum ElementType;

ElementType stored_type(ElementType type) { return type == boolean ? uint8 : type; }

// The stride of the innermost of these axes is 1 and, if `all`, the others follow without a gap.
bool is_contiguous(const Step& access, const Shape& sizes, bool all) {
    Size expected = 1;
    for (size_t axis = sizes.size(); axis-- > 0;) {
        if (access.strides[axis] == 0) continue;
        if (access.strides[axis] != expected) return false;
        if (!all) break;
        expected = expected * sizes[axis];
    }
    return true;
}

bool suits_nddma(const Step& load) {
    return std::ranges::all_of(load.strides, [](const Size& stride) { return stride.is_surely_at_least(0); });
}

}  // namespace

Selector::Selector(Schedule& schedule, const Names& symbols, const chip::Architecture& chip, bool keeps_values)
    : schedule_(schedule),
      steps_(schedule.nest.steps),
      symbols_(symbols),
      chip_(chip),
      keeps_values_(keeps_values),
      last_(schedule.last_axis()) {
    for (const Step& step : steps_) {
        Axes axes = step.strided_axes();
        int level = 0;
        for (const int operand : step.operands) {
            axes |= axes_[operand];
            level = std::max(level, levels_[operand]);
        }
        const bool reduces = step.kind == Kind::reduce;
        axes_.push_back(reduces ? (axes | last_) & ~schedule.nest.reduced : axes);
        levels_.push_back(level + (reduces ? 1 : 0));
    }
}

void Selector::select() {
    const Nest& nest = schedule_.nest;
    if (schedule_.folding != Folding::whole) {
        for (int level = 1; level <= std::ranges::max(levels_); ++level) {
            begin_section(true);
            for (int step = 0; step < std::ssize(steps_); ++step) {
                if (steps_[step].kind != Kind::reduce || levels_[step] != level) continue;
                const int part = reduce(step);
                totals_[step] = static_cast<int>(schedule_.buffers.size());
                schedule_.buffers.push_back({Buffer::Role::total, at(part).type, axes_[step]});
                const int sum = total(step);
                at(add({Action::accumulate, at(part).type, axes_[step], reduction(step), {sum, part}})).depends =
                    nest.all_axes();
            }
        }
    }
    for (const bool is_inner : {true, false}) {
        bool has_begun = false;
        for (const Step& one : nest.stores) {
            if (((one.strided_axes() & schedule_.accumulated()) != 0) != is_inner) continue;
            if (!std::exchange(has_begun, true)) begin_section(is_inner);
            store(one);
        }
    }
    if (schedule_.is_packed) return;
    schedule_.alignment = 8;
    for (const Section& section : schedule_.sections) {
        for (const Instruction& one : section.instructions) {
            const bool copies = one.action == Action::load || one.action == Action::load_nddma ||
                                one.action == Action::store || one.action == Action::gather_rows;
            if (copies && (one.axes & last_) != 0)
                schedule_.alignment = std::max(schedule_.alignment, 256 / bits_of(one.type));
        }
    }
}

void Selector::begin_section(bool is_inner) {
    schedule_.sections.push_back({is_inner});
    values_.clear();
    conditions_.clear();
}

bool Selector::has(Op op, ElementType type) const { return isa::describe(op).types[chip_.index].contains(type); }

int Selector::access_of(const Step& step) {
    std::vector<Step>& accesses = schedule_.accesses;
    const auto index = std::ranges::find(accesses, step) - accesses.begin();
    if (index == std::ssize(accesses)) accesses.push_back(step);
    return static_cast<int>(index);
}

int Selector::add(Instruction instruction) {
    if (instruction.access >= 0 && instruction.action != Action::offsets)
        instruction.depends |= schedule_.accesses[instruction.access].strided_axes();
    for (const int operand : instruction.operands) instruction.depends |= at(operand).depends;
    if (!keeps_values_) instruction.depends = schedule_.nest.all_axes();
    // A constant is cheaper to write again than to keep.
    for (const int operand : instruction.operands) {
        if (at(operand).op == Op::duplicate) at(operand).depends = instruction.depends;
    }
    std::vector<Instruction>& list = schedule_.sections.back().instructions;
    list.push_back(std::move(instruction));
    return static_cast<int>(list.size()) - 1;
}

int Selector::value(int step, Axes axes) {
    if (is_constant(step)) return fill(compute_type(steps_[step].type), axes, literal(step));
    if (const auto known = values_.find({step, axes}); known != values_.end()) return known->second;
    int source = step;
    while (steps_[source].kind == Kind::cast) source = steps_[source].operands[0];
    const bool repeats_in_load =
        schedule_.prefers_nddma && steps_[source].kind == Kind::input && suits_nddma(steps_[source]);
    const int result =
        axes == axes_[step] || repeats_in_load ? compute(step, axes) : spread(value(step, axes_[step]), axes);
    if (at(result).op != Op::duplicate) values_[{step, axes}] = result;
    return result;
}

int Selector::compute(int step, Axes axes) {
    const ElementType type = compute_type(steps_[step].type);
    switch (steps_[step].kind) {
        case Kind::input: return widen(load(step, axes), type);
        case Kind::gather: return widen(gather(step, axes), type);
        case Kind::cast: return cast(steps_[step], axes);
        case Kind::reduce: return schedule_.folding == Folding::whole ? reduce(step) : total(step);
        default: return apply(step, axes);
    }
}

int Selector::load(int number, Axes axes) {
    const Step& step = steps_[number];
    const ElementType type = stored_type(step.type);
    const int access = access_of(step);
    const bool has_padded_rows = (axes & last_) != 0 && !schedule_.is_packed;
    if (axes == axes_[number] && is_contiguous(step, schedule_.nest.sizes, !has_padded_rows))
        return add({.action = Action::load,
                    .type = type,
                    .axes = axes,
                    .text = "load($d, $g, $v, tile, $a)",
                    .access = access});
    if (schedule_.prefers_nddma && suits_nddma(step))
        return add({.action = Action::load_nddma,
                    .type = type,
                    .axes = axes,
                    .text = "load_nddma($d, $g, $v, tile, $a)",
                    .access = access});

    const bool is_byte = bits_of(type) == 8;
    if (!is_byte && !has(Op::gather, type)) throw Unschedulable{};
    const int staged = add({.action = Action::load_staged,
                            .type = type,
                            .axes = axes,
                            .text = "load_staged($d, $g, $v, tile)",
                            .access = access});
    const int offsets = add({.action = Action::offsets,
                             .type = int32,
                             .axes = axes,
                             .text = fmt::format("fill_staged_offsets<{}>($d, $v, tile, $a, ub)", kernel_type(type)),
                             .access = access});
    return add({.action = Action::rearrange,
                .type = is_byte ? float16 : type,
                .axes = axes,
                .text = is_byte ? "rearrange_bytes($d, $0, $1, $v, tile, $a, ub)" : "rearrange($d, $0, $1, $n)",
                .operands = {staged, offsets},
                .access = access});
}

int Selector::spread(int from, Axes axes) {
    const ElementType type = at(from).type;
    const Axes from_axes = at(from).axes;
    if (from_axes == axes) return from;
    const bool has_blocks = from_axes == 0 || ((axes & last_) != 0 && !schedule_.is_packed);
    if (!chip_.has_register_api && bits_of(type) == 64 && !(has_blocks && (from_axes & last_) != 0)) {
        if (from_axes != 0) throw Unschedulable{};
        return scalar_loop(type, axes, "$0.GetValue(0)", {from});
    }
    if (chip_.has_register_api || has_blocks)
        return add({Action::spread, type, axes, "spread($d, $0, tile, $a, $f, ub)", {from}});
    const int offsets =
        add({Action::offsets, int32, axes, fmt::format("fill_spread_offsets($d, tile, $a, {:#b}, ub)", from_axes)});
    return add({Action::rearrange, type, axes, "rearrange($d, $0, $1, $n)", {from, offsets}});
}

std::string Selector::reduction(int step) const {
    const Function function = steps_[step].function;
    const char* fold = function == Function::add        ? "sum"
                       : function == Function::multiply ? "prod"
                       : function == Function::maximum  ? "max"
                                                        : "min";
    return fmt::format("Reduction<Fold::{}, {}>", fold, kernel_type(compute_type(steps_[step].type)));
}

int Selector::reduce(int step) {
    const int source = value(steps_[step].operands[0], axes_[step] | schedule_.nest.reduced);
    const ElementType type = at(source).type;
    const bool is_vector = type == float32 || (chip_.has_register_api && steps_[step].function != Function::multiply);
    return add({.action = Action::reduce,
                .type = type,
                .axes = axes_[step],
                .text = reduction(step) + "::reduce(pipeline, $d, $0, tile, $f, $r, ub)",
                .operands = {source},
                .library = is_vector ? "ReduceSum" : ""});
}

int Selector::total(int step) {
    return add({.action = Action::total,
                .type = compute_type(steps_[step].type),
                .axes = axes_[step],
                .depends = schedule_.nest.all_axes() & ~schedule_.nest.reduced,
                .buffer = totals_.at(step)});
}

int Selector::gather(int number, Axes axes) {
    const Step& step = steps_[number];
    const ElementType type = stored_type(step.type);
    const int given = step.operands[0];
    int indices = value(given, axes_[given]);
    // Narrowing saturates, so an index that is out of range stays so.
    if (at(indices).type == int64) {
        indices = call(Op::cast, int32, axes_[given], "Cast($d, $0, RoundMode::CAST_NONE, $n)", {indices});
    } else if (at(indices).type != int32) {
        indices = scalar_loop(int32, axes_[given], "scalar::minimum<uint64_t>($0.GetValue(at), INT32_MAX)", {indices});
    }
    const std::string along =
        fmt::format("{{{}, {}}}", step.length.text(symbols_), step.gathered_stride.text(symbols_));
    const bool picks_rows = ((axes_[given] & last_) == 0 || schedule_.nest.sizes.back() == 1) &&
                            step.strides.back() == 1 && !schedule_.is_packed;
    if (!picks_rows && bits_of(type) != 16 && bits_of(type) != 32) throw Unschedulable{};
    return add(
        {.action = picks_rows ? Action::gather_rows : Action::gather_staged,
         .type = type,
         .axes = axes,
         .text = picks_rows
                     ? fmt::format("gather_rows(pipeline, $d, $g, $v, {}, $0, tile, $a, $f)", along)
                     : fmt::format("gather_staged(pipeline, $d, $g, $v, {}, $0, tile, $a, plan.piece, ub)", along),
         .operands = {picks_rows ? indices : spread(indices, axes)},
         .access = access_of(step)});
}

void Selector::store(const Step& store) {
    if (!is_contiguous(store, schedule_.nest.sizes, false)) throw Unschedulable{};
    const Axes axes = store.strided_axes();
    if ((axes_[store.operands[0]] & ~axes) != 0) throw Unschedulable{};
    int result = convert(value(store.operands[0], axes), stored_type(store.type));
    // It must be in the slot of every tile. A constant is written there directly.
    if (at(result).op == Op::duplicate) at(result).depends = schedule_.nest.all_axes();
    if (at(result).loads() || at(result).action == Action::total ||
        schedule_.is_guarded(schedule_.sections.back(), at(result))) {
        result = call(Op::copy, at(result).type, axes, "copy($d, $0, $n)", {result});
        at(result).depends = schedule_.nest.all_axes();
    }
    add({.action = Action::store,
         .type = at(result).type,
         .axes = axes,
         .text = "store($g, $0, $v, tile, $a)",
         .operands = {result},
         .access = access_of(store),
         .depends = schedule_.nest.all_axes()});
}

bool select_instructions(Schedule& schedule, const Names& symbols, const chip::Architecture& chip, bool keeps_values) {
    try {
        Selector(schedule, symbols, chip, keeps_values).select();
        return true;
    } catch (const Unschedulable&) {
        return false;
    }
}

}  // namespace ascrig::fuse
