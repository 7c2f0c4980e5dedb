// Appends steps to one core of a Program. Where the API offers a choice of forms, the dice make it.
#pragma once

#include <cstdint>
#include <vector>

#include "mutation/dice.h"
#include "mutation/program.h"

namespace ascrig::mutation {

class Writer {
public:
    Writer(Program& program, size_t core, Dice& dice) : program_(program), steps_(program.cores[core]), dice_(dice) {}

    void put(const Step& step) { steps_.push_back(step); }

    void load(const Operand& dst, const Operand& src, uint32_t count) {
        copy({Kind::copy_in, {dst, src}, count}, Kind::pad_in);
    }
    void store(const Operand& dst, const Operand& src, uint32_t count, bool atomic = false) {
        copy({.kind = Kind::copy_out, .operands = {dst, src}, .length = count, .atomic = atomic}, Kind::pad_out);
    }

    // Duplicate, Adds or Add on consecutive elements.
    void compute(Kind kind, const std::array<Operand, 3>& operands, uint32_t count) {
        if (dice_.one_in(2)) return put({kind, operands, count});
        const uint32_t lanes = program_.repeat_elements();
        if (count >= lanes) put({kind, operands, lanes, count / lanes});
        if (count % lanes == 0) return;
        Step tail{kind, operands, count % lanes, 1};
        for (Operand& operand : tail.operands) operand.offset += count - count % lanes;
        put(tail);
    }

    // Of at most one repeat.
    void sum(Operand dst, const Operand& src, uint32_t count) {
        dst.repeat_stride = 1;
        put({Kind::sum_repeats, {dst, src}, count, 1});
    }

    void sync(Kind kind, Pipe pipe, uint32_t id = 0) { put({.kind = kind, .pipe = pipe, .id = id}); }
    void set(Pipe from, Pipe to, uint32_t id) { put({.kind = Kind::set_flag, .pipe = from, .waiting = to, .id = id}); }
    void wait(Pipe from, Pipe to, uint32_t id) {
        put({.kind = Kind::wait_flag, .pipe = from, .waiting = to, .id = id});
    }

    // Orders two pipes at this point, unless the compiler or the chip is sure to.
    void order(Pipe from, Pipe to) {
        const bool within_vector = from == Pipe::v && to == Pipe::v;
        const bool is_given = within_vector ? program_.auto_sync || program_.is_950
                                            : program_.auto_sync && (from == Pipe::s || to == Pipe::s);
        if (is_given && !dice_.one_in(5)) return;
        if (dice_.one_in(12)) return sync(Kind::barrier, Pipe::all);
        if (from == to) return sync(Kind::barrier, from);
        set(from, to, kPassingEventId);
        wait(from, to, kPassingEventId);
    }

    // Returns a new variable.
    uint32_t alloc(uint32_t queue) {
        program_.tensors.push_back({Home::queue, program_.queues[queue].elements, queue});
        const auto tensor = static_cast<uint32_t>(program_.tensors.size() - 1);
        pass(Kind::alloc, tensor);
        return tensor;
    }
    void pass(Kind kind, uint32_t tensor) { put({.kind = kind, .id = tensor}); }

private:
    static constexpr uint32_t kPassingEventId = 3;  // kernels keep the lower ones for their buffers

    void copy(Step step, Kind padded) {
        const uint32_t block = program_.block_elements();
        if (step.length % block != 0 || dice_.one_in(4)) {
            step.kind = padded;
            step.repeats = 1;
        } else if (dice_.one_in(3)) {
            step.length /= block;
            step.repeats = 1;
        }
        put(step);
    }

    Program& program_;
    std::vector<Step>& steps_;
    Dice& dice_;
};

}  // namespace ascrig::mutation
