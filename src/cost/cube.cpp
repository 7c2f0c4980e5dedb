// The cube and the moves around it, at the rates of the vendor's table of theoretical performance.
#include <algorithm>
#include <cmath>

#include "cost/instruction.h"
#include "isa/fixpipe.h"
#include "isa/matrix.h"
#include "isa/operations.h"

namespace ascrig::cost {
namespace {

constexpr double kSmallPathBytesPerCycle = 32;  // to the bias table, the fixpipe buffer and the MX scales
constexpr double kUbToL1BytesPerCycle = 128;    // assumed

Cost product_cost(const Instruction& instruction, const chip::CubeRates& rates) {
    const auto& product = instruction.details<isa::MatrixDetails>();
    const ElementType type = instruction.operands[1].type;
    double depth_per_cycle = 8.0 * kBlockBytes / bits_of(type);
    if (type == ElementType::float32 && product.dropped_bits == 0) depth_per_cycle = rates.float_depth;
    const auto fractals = [](int64_t lines) { return std::ceil(static_cast<double>(lines) / isa::kFractalRows); };
    const auto depth = static_cast<double>(std::min(product.left.depth, product.right.depth));
    const double cycles =
        fractals(product.left.lines) * fractals(product.right.lines) * std::ceil(depth / depth_per_cycle);
    const double multiplies = static_cast<double>(product.left.lines * product.right.lines) * depth;
    return {.cycles = cycles,
            .operations = 2 * multiplies,
            .peak_cycles = multiplies / (isa::kFractalRows * isa::kFractalRows * depth_per_cycle)};
}

double bytes_per_cycle(const Instruction& instruction, const chip::CubeRates& rates) {
    switch (instruction.operands[0].tensor.memory) {
        case Memory::l0a: return rates.left_bytes_per_cycle;
        case Memory::l0b:
            return instruction.op == Op::load_squares ? std::min(rates.right_bytes_per_cycle, 128.0)
                                                      : rates.right_bytes_per_cycle;
        case Memory::l1:
        case Memory::ub: return kUbToL1BytesPerCycle;
        default: return kSmallPathBytesPerCycle;
    }
}

}  // namespace

double latency_of(Pipe pipe, const chip::Rates& rates) {
    if (pipe == Pipe::s || pipe == Pipe::v) return 0;
    return pipe == Pipe::m ? rates.cube.latency : rates.cube.load_latency;
}

Cost cube_cost(const Instruction& instruction, const chip::Rates& rates) {
    const isa::Family family = isa::describe(instruction.op).family;
    if (family == isa::Family::matrix) return product_cost(instruction, rates.cube);
    if (family == isa::Family::fixpipe) {
        const auto& details = instruction.details<isa::FixpipeDetails>();
        const double sums = static_cast<double>(details.source.columns) * details.rows * details.matrices;
        // Into another memory of the chip, what is written sets the pace.
        const bool leaves_chip = instruction.operands[0].tensor.memory == Memory::gm;
        const int64_t bytes =
            leaves_chip ? isa::kAccumulatorBytes : std::max<int64_t>(details.destination.element_bytes, 2);
        return {.cycles = sums * static_cast<double>(bytes) / rates.cube.fixpipe_bytes_per_cycle};
    }
    if (instruction.operand_count == 0) return {.cycles = 1};
    const double bytes = bytes_of(instruction.operands[0].footprint, instruction.lanes);
    return {.cycles = std::max(1.0, bytes / bytes_per_cycle(instruction, rates.cube))};
}

}  // namespace ascrig::cost
