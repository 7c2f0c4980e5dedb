#include "ascrig/api/mmad.h"

#include <fmt/core.h>

#include "api/contracts.h"
#include "api/cube/unit_flags.h"
#include "isa/footprints.h"
#include "isa/matrix.h"
#include "support/rounding.h"

namespace ascrig::api {
namespace {

using isa::kFractalBytes;
using isa::kFractalRows;

constexpr int64_t kLargestSize = 4095;
constexpr int64_t kFloatMantissaBits = 23;
constexpr uint16_t kAccumulatorAlignment = 1024;
constexpr uint16_t kBiasAlignment = 64;

int64_t blocks_of(int64_t depth, ElementType type) { return parts_of(depth * bits_of(type), kBlockBytes * 8); }

void require_operands(Core& core, Op op, const MatrixArg& c, const MatrixArg& a, const MatrixArg& b) {
    const char* api_name = isa::describe(op).api_name;
    require_type(core, op, a.type);
    require_type(core, op, b.type);
    const auto both_in = [&](isa::TypeSet types) { return types.contains(a.type) && types.contains(b.type); };
    const ElementType sum = both_in(isa::kI4 | isa::kI8) ? ElementType::int32 : ElementType::float32;
    if (a.type != b.type && !both_in(isa::kOcpF8) && !both_in(isa::kF4)) {
        core.stop(Rule::chip_lacks_type,
                  fmt::format("{} cannot multiply {} by {}", api_name, name_of(a.type), name_of(b.type)),
                  "give fm and filter the same type");
    }
    if (c.type != sum) {
        core.stop(Rule::chip_lacks_type,
                  fmt::format("{} accumulates {} in {}, and dst is {}", api_name, name_of(a.type), name_of(sum),
                              name_of(c.type)),
                  "convert on the way out of L0C, with Fixpipe's quantPre");
    }
    require_memory(core, api_name, "dst", *c.tensor, Memory::l0c);
    require_memory(core, api_name, "fm", *a.tensor, Memory::l0a);
    require_memory(core, api_name, "filter", *b.tensor, Memory::l0b);
}

void check_sizes(Core& core, Op op, const MmadSpec& spec) {
    const char* api_name = isa::describe(op).api_name;
    require_range(core, api_name, "m", spec.m, 0, kLargestSize);
    require_range(core, api_name, "n", spec.n, 0, kLargestSize);
    require_range(core, api_name, "k", spec.k, 0, kLargestSize);
    if (op == Op::mmad_mx && spec.k % (2 * isa::kElementsPerScale) != 0) {
        core.flag(Rule::parameter_range, fmt::format("MmadMx: k is {}, and must be a multiple of 64", spec.k),
                  "round k up, and fill the rest of both matrices with zeros");
    }
}

// Nz for the left factor and Zn for the right one come to the same: the lines run fastest.
isa::Factor lines_first(int64_t lines, int64_t depth) {
    const int64_t fractals = parts_of(lines, kFractalRows);
    return {fractals * kFractalRows, depth, kFractalBytes, fractals * kFractalBytes};
}

isa::Factor left_factor(const Core& core, Op op, ElementType type, const MmadSpec& spec) {
    const bool is_nz = core.architecture().cube.left_is_nz;
    const bool allows_gemv = op != Op::mmad_sparse && (spec.allows_gemv || !core.architecture().cube.can_disable_gemv);
    if (spec.m == 1 && allows_gemv) return {1, spec.k, 0, kBlockBytes};
    if (is_nz) return lines_first(spec.m, spec.k);
    int64_t blocks = blocks_of(spec.k, type);
    if (spec.pads_k_to_16 && type == ElementType::float32) blocks += blocks % 2;
    return {parts_of(spec.m, kFractalRows) * kFractalRows, spec.k, blocks * kFractalBytes, kFractalBytes};
}

void add_factor(Instruction& instruction, const char* name, const MatrixArg& matrix, const isa::Factor& factor) {
    Operand& operand = instruction.add(name, *matrix.tensor, matrix.type, Role::read, 0);
    operand.alignment = instruction.op == Op::mmad_mx && bits_of(matrix.type) == 8 ? 2 * kFractalBytes : kFractalBytes;
    const int64_t blocks = blocks_of(factor.depth, matrix.type);
    if (factor.lines == 1) {
        operand.footprint.run = parts_of(factor.depth * bits_of(matrix.type), 8);
    } else if (factor.line_stride <= blocks * kFractalBytes) {
        operand.footprint.run = factor.lines * blocks * kBlockBytes;
    } else {
        operand.footprint.run = blocks * kFractalBytes;
        isa::add_axes(operand.footprint, {{static_cast<uint64_t>(factor.lines / kFractalRows), factor.line_stride}});
    }
}

// What a store beside L0A or L0B keeps for `matrix`, at a fraction of its offset.
void add_companion(Core& core, Instruction& instruction, const char* name, const TensorRef& matrix, Memory store,
                   int64_t fraction, int64_t bytes) {
    const int64_t offset = (matrix.address - core.memory(matrix.memory).address) / fraction;
    instruction.add(name, core.memory(store).advanced(offset), ElementType::uint8, Role::read, bytes).alignment = 1;
}

int64_t scale_bytes(const isa::Factor& factor) {
    return parts_of(factor.lines, kFractalRows) * factor.scale_pairs() * kBlockBytes;
}

void add_bias(Core& core, Instruction& instruction, const MatrixArg* bias, int64_t columns) {
    const char* api_name = isa::describe(instruction.op).api_name;
    const ElementType type = instruction.operands[0].type;
    const TensorRef table = bias != nullptr ? *bias->tensor : core.memory(Memory::bias);
    require_memory(core, api_name, "bias", table, Memory::bias);
    if (bias != nullptr && bias->type != type) {
        core.flag(
            Rule::chip_lacks_type, report::Severity::warning,
            fmt::format("{} reads its bias as {}, and the tensor is {}", api_name, name_of(type), name_of(bias->type)),
            "give the tensor in the bias table the type of dst");
    }
    instruction.add("bias", table, type, Role::read, columns * isa::kAccumulatorBytes).alignment = kBiasAlignment;
}

}  // namespace

void mmad(Op op, const MatrixArg& c, const MatrixArg& a, const MatrixArg& b, const MatrixArg* bias,
          const MmadSpec& spec) {
    Core& core = current_core();
    const char* api_name = isa::describe(op).api_name;
    require_operands(core, op, c, a, b);
    check_sizes(core, op, spec);
    UnitFlags units(core, api_name, Pipe::m, spec.unit_flag);
    Instruction instruction(op, Pipe::m);
    if (spec.m == 0 || spec.n == 0 || spec.k == 0) {
        instruction.set_details(isa::MatrixDetails{});
        return core.issue(instruction);
    }
    if (bias != nullptr && spec.addend == Addend::zero) {
        core.flag(Rule::parameter_range, report::Severity::warning,
                  fmt::format("{} is given a bias, and cmatrixInitVal makes it start from zero instead", api_name),
                  "set cmatrixInitVal to false");
    }

    const machine::CubeRegisters& modes = core.registers.cube;
    const int64_t dropped_bits = modes.hf32 ? kFloatMantissaBits - core.architecture().cube.hf32_mantissa_bits : 0;
    const auto& details = instruction.set_details(isa::MatrixDetails{
        .left = left_factor(core, op, a.type, spec),
        .right = lines_first(spec.n, op == Op::mmad_sparse ? parts_of(spec.k, 2) : spec.k),
        .strip_stride = parts_of(spec.m, kFractalRows) * kFractalRows * isa::kStripRowBytes,
        .addend = spec.addend,
        .dropped_bits = static_cast<uint8_t>(dropped_bits),
        .ties_to_even = modes.hf32_ties_to_even,
        .saturates = c.type == ElementType::float32 && core.registers.conversion.cube_saturates(),
    });
    const int64_t strips = details.right.lines / isa::kStripColumns;
    const Role role = spec.addend == Addend::accumulator ? Role::update : Role::write;
    Operand& result = instruction.add("dst", *c.tensor, c.type, role, strips * details.strip_stride);
    result.alignment = kAccumulatorAlignment;
    if (details.left.lines == 1) {
        result.footprint.run = isa::kStripRowBytes;
        isa::add_axes(result.footprint, {{static_cast<uint64_t>(strips), details.strip_stride}});
    }
    add_factor(instruction, "fm", a, details.left);
    add_factor(instruction, "filter", b, details.right);
    if (op == Op::mmad_mx) {
        add_companion(core, instruction, "fm's scales", *a.tensor, Memory::l0a_scales, isa::kBytesPerScaleByte,
                      scale_bytes(details.left));
        add_companion(core, instruction, "filter's scales", *b.tensor, Memory::l0b_scales, isa::kBytesPerScaleByte,
                      scale_bytes(details.right));
    } else if (op == Op::mmad_sparse) {
        add_companion(core, instruction, "filter's indices", *b.tensor, Memory::sparse_index, isa::kBytesPerIndexByte,
                      static_cast<int64_t>(instruction.operands[2].footprint.run) / isa::kBytesPerIndexByte);
    }
    if (spec.addend == Addend::bias) add_bias(core, instruction, bias, spec.n);

    if (units.is_on()) units.cover(c.tensor->address, strips * details.strip_stride / isa::kStripRowBytes, 1, 0);
    units.await();
    core.issue(instruction);
    units.release();
}

void set_hf32(bool enabled) { current_core().registers.cube.hf32 = enabled; }

void set_hf32_rounding(bool ties_to_even) { current_core().registers.cube.hf32_ties_to_even = ties_to_even; }

}  // namespace ascrig::api
