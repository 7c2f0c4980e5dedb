#include "exec/library/running_sums.h"

#include <vector>

#include "exec/library/floats.h"

namespace ascrig::exec {
namespace {

// Accumulates `steps` slices of `width` floats each.
void accumulate(float* values, size_t steps, size_t width, bool by_halves) {
    const auto add = [&](size_t to, size_t from) {
        for (size_t lane = 0; lane < width; ++lane) values[to * width + lane] += values[from * width + lane];
    };
    if (!by_halves) {
        for (size_t step = 1; step < steps; ++step) add(step, step - 1);
        return;
    }
    // In each round, the upper half of every group takes the total of its lower half.
    for (size_t half = 1; half < steps; half *= 2) {
        for (size_t step = half; step < steps; ++step) {
            if ((step & half) != 0) add(step, step / half * half - 1);
        }
    }
}

}  // namespace

void execute_running_sums(const Instruction& instruction) {
    const auto& details = instruction.details<RunningSumDetails>();
    const Operand& destination = instruction.operands[0];
    std::vector<float> values(instruction.lanes.count);
    load_floats(values.data(), instruction.operands[1].footprint.base, destination.type, values.size());
    if (details.along_rows) {
        for (size_t row = 0; row < details.rows; ++row) {
            accumulate(&values[row * details.columns], details.columns, 1, details.by_halves);
        }
    } else {
        accumulate(values.data(), details.rows, details.columns, details.by_halves);
    }
    store_floats(destination.footprint.base, destination.type, values.data(), values.size());
}

}  // namespace ascrig::exec
