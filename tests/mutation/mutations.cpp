#include "mutation/mutations.h"

#include <algorithm>
#include <optional>

namespace ascrig::mutation {
namespace {

using Steps = std::vector<Step>;

constexpr uint32_t kUsableIds = 6;  // events 6 and 7 are reserved

bool is_event(Kind kind) { return kind == Kind::set_flag || kind == Kind::wait_flag; }

bool has_id(Kind kind) {
    return is_event(kind) || kind == Kind::lock || kind == Kind::unlock || kind == Kind::cross_set ||
           kind == Kind::cross_wait;
}

std::optional<Kind> second_half(Kind kind) {
    switch (kind) {
        case Kind::set_flag: return Kind::wait_flag;
        case Kind::enqueue: return Kind::dequeue;
        case Kind::lock: return Kind::unlock;
        case Kind::cross_set: return Kind::cross_wait;
        default: return std::nullopt;
    }
}

bool applies(Mutation mutation, Kind kind) {
    switch (mutation) {
        case Mutation::drop_sync:
        case Mutation::move_sync: return is_sync(kind);
        case Mutation::drop_pair: return second_half(kind).has_value();
        case Mutation::change_pipe: return has_id(kind) || kind == Kind::barrier;
        case Mutation::change_id: return has_id(kind) || kind == Kind::mmad || kind == Kind::fixpipe;
        case Mutation::shift_offset: return !is_sync(kind);
        default: return !is_sync(kind) && describe(kind).pipe != Pipe::s;
    }
}

Steps::iterator partner_of(Steps& steps, Steps::iterator first) {
    return std::find_if(first, steps.end(), [&](const Step& step) {
        const bool same_pipes = step.pipe == first->pipe && step.waiting == first->waiting;
        return step.kind == second_half(first->kind) && step.id == first->id &&
               (same_pipes || step.kind == Kind::cross_wait);
    });
}

// Past one or two steps that do work, or a few of any kind.
void move(Steps& steps, Steps::iterator step, Dice& dice) {
    const bool counts_syncs = dice.one_in(3);
    uint32_t distance = dice.between(1, counts_syncs ? 4 : 2);
    const bool forwards = dice.one_in(2);
    while (distance > 0 && step != (forwards ? steps.end() - 1 : steps.begin())) {
        const auto neighbour = forwards ? step + 1 : step - 1;
        if (counts_syncs || !is_sync(neighbour->kind)) --distance;
        std::iter_swap(step, neighbour);
        step = neighbour;
    }
}

// Only to a pipe that the call accepts.
void change_pipe(Step& step, bool on_cube, Dice& dice) {
    Pipe& changed = is_event(step.kind) && dice.one_in(2) ? step.waiting : step.pipe;
    const Step original = step;
    const auto is_accepted = [&](Pipe pipe) {
        if (is_event(step.kind)) return pipe != Pipe::all && pipe != original.pipe && pipe != original.waiting;
        if (pipe == Pipe::s && step.kind != Kind::lock && step.kind != Kind::unlock) return false;
        return pipe != original.pipe && (pipe != Pipe::all || step.kind == Kind::barrier);
    };
    do {
        changed = on_cube ? dice.pick({Pipe::mte2, Pipe::mte1, Pipe::m, Pipe::fix, Pipe::all})
                          : dice.pick({Pipe::s, Pipe::v, Pipe::mte2, Pipe::mte3, Pipe::all});
    } while (!is_accepted(changed));
}

// An element, a block, or more of either, in both directions.
int64_t some_shift(const Program& program, Dice& dice) {
    const int64_t block = program.block_elements();
    const auto size = dice.pick<int64_t>({1, 1, 3, block, block, block, 2 * block, kBlocksPerRepeat * block});
    return dice.one_in(2) ? size : -size;
}

// To another value from 1 to `most`.
void shift_within(uint32_t& value, int64_t shift, int64_t most) {
    const int64_t shifted = std::clamp<int64_t>(value + shift, 1, most);
    value = static_cast<uint32_t>(shifted != value ? shifted : std::clamp<int64_t>(value - shift, 1, most));
}

// An element, a fractal of A or B, or one of C.
int64_t some_cube_shift(Dice& dice) {
    return dice.pick({-1, 1}) *
           dice.pick<int64_t>({1, kFractalElements, 2 * int64_t{kFractalElements}, 2 * int64_t{kFractalElements}});
}

void change_cube_flag(Step& step, Dice& dice) {
    if (step.kind == Kind::mmad && (step.unit_flag == 0 || dice.one_in(3))) {
        step.accumulates = !step.accumulates;
    } else {
        step.unit_flag = step.unit_flag == 3 ? dice.pick({0, 2}) : 3;
    }
}

void shift_matrix(Step& step, Dice& dice) {
    if (step.kind == Kind::load_fractals) return shift_within(step.repeats, dice.pick({-1, 1}), UINT8_MAX);
    uint32_t& side = step.kind == Kind::mmad && dice.one_in(3) ? step.depth
                     : dice.one_in(2)                          ? step.repeats
                                                               : step.length;
    shift_within(side, dice.pick({-16, -8, -1, 1, 8, 16}), UINT8_MAX);
    step.repeats = std::max(step.repeats, 2U);  // an Mmad of one row has another layout
}

void shift_length(const Program& program, Step& step, Dice& dice) {
    if (is_cube_work(step.kind)) return shift_matrix(step, dice);
    constexpr int64_t kNoLimit = 1 << 16;
    const bool counts_blocks = step.repeats != 0 && (step.kind == Kind::copy_in || step.kind == Kind::copy_out);
    const bool is_mask = step.repeats != 0 && describe(step.kind).pipe == Pipe::v;
    if (step.kind == Kind::brcb || (step.repeats > 1 && dice.one_in(2))) {
        shift_within(step.repeats, dice.pick({-1, 1}), kNoLimit);
    } else {
        const int64_t shift = counts_blocks ? dice.pick({-1, 1, 2}) : some_shift(program, dice);
        shift_within(step.length, shift, is_mask ? program.repeat_elements() : kNoLimit);
    }
}

void apply(const Program& program, Mutation mutation, Steps& steps, Steps::iterator step, Dice dice) {
    auto partner = partner_of(steps, step);
    switch (mutation) {
        case Mutation::drop_pair:
            if (partner != steps.end()) steps.erase(partner);
            [[fallthrough]];
        case Mutation::drop_sync: steps.erase(step); break;
        case Mutation::move_sync: move(steps, step, dice); break;
        case Mutation::change_pipe:
            change_pipe(*step, program.is_cube(&steps - program.cores.data()), dice);
            if (partner == steps.end() || step->kind == Kind::cross_set || dice.one_in(5)) break;
            partner->pipe = step->pipe;
            partner->waiting = step->waiting;
            break;
        case Mutation::change_id:
            if (is_cube_work(step->kind)) return change_cube_flag(*step, dice);
            step->id = (step->id + dice.between(1, kUsableIds - 1)) % kUsableIds;
            if (partner != steps.end() && !dice.one_in(5)) partner->id = step->id;
            break;
        case Mutation::shift_offset: {
            Operand& operand = step->operands[dice.below(describe(step->kind).operands)];
            operand.offset +=
                program.tensors[operand.tensor].is_cubes() ? some_cube_shift(dice) : some_shift(program, dice);
            break;
        }
        case Mutation::shift_length: shift_length(program, *step, dice); break;
    }
}

}  // namespace

bool mutate(Program& program, Mutation mutation, Reach reach, Dice& dice) {
    Steps& chosen = program.cores[dice.below(program.cores.size())];

    // A kind is drawn first, so that a kernel's one SyncAll is hit as often as its many events.
    std::vector<Kind> kinds;
    for (const Step& step : chosen) {
        if (applies(mutation, step.kind) && std::ranges::count(kinds, step.kind) == 0) kinds.push_back(step.kind);
    }
    if (kinds.empty()) return false;
    const Kind kind = kinds[dice.below(kinds.size())];
    const uint32_t ordinal = dice.below(std::ranges::count(chosen, kind, &Step::kind));

    for (Steps& steps : program.cores) {
        if (reach == Reach::one_core && &steps != &chosen) continue;
        uint32_t seen = 0;
        const auto step =
            std::ranges::find_if(steps, [&](const Step& s) { return s.kind == kind && seen++ == ordinal; });
        // Each core gets a copy of the dice, and so makes the same slip.
        if (step != steps.end()) apply(program, mutation, steps, step, dice);
    }
    return true;
}

}  // namespace ascrig::mutation
