// Lowers Cast and the calls that compute and then cast.
#include "ascrig/api/conversion.h"

#include <fmt/core.h>

#include <bit>

#include "api/elementwise/overlap.h"
#include "api/lanes.h"
#include "exec/conversion/scalar.h"
#include "isa/conversions.h"

namespace ascrig::api {
namespace {

using isa::Conversion;
using isa::ConversionDetails;
using isa::only;
using machine::ConversionRegisters;
using report::Severity;
using Scale = ConversionRegisters::Scale;

constexpr const char* kRoundModeNames[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                           "CAST_ROUND", "CAST_TRUNC", "CAST_ODD",   "CAST_HYBRID"};
constexpr isa::RoundingSet kDirected =
    only(Rounding::nearest_even) | only(Rounding::down) | only(Rounding::up) | only(Rounding::nearest_away);

const char* api_name_of(Op op) { return isa::describe(op).api_name; }

[[noreturn]] void stop_for_pair(Core& core, Op op, ElementType from, ElementType to) {
    require_type(core, op, from);
    core.stop(Rule::chip_lacks_type,
              fmt::format("{} does not convert {} to {} on the {}", api_name_of(op), name_of(from), name_of(to),
                          core.architecture().family),
              fmt::format("it converts {} to {}", name_of(from),
                          isa::conversion_targets(core.architecture(), op, from).names()));
}

void require_pair(Core& core, Op op, ElementType from, ElementType to) {
    require_type(core, op, from);
    if (!isa::conversion_targets(core.architecture(), op, from).contains(to)) stop_for_pair(core, op, from, to);
}

void require_count_form(Core& core, Op op, ElementType from, ElementType to, const LaneSpec& spec) {
    if (spec.form == LaneSpec::Form::count) return;
    core.stop(Rule::chip_lacks_type,
              fmt::format("{} from {} to {} has no form with a mask", api_name_of(op), name_of(from), name_of(to)),
              "pass a count instead");
}

void flag_rounding(Core& core, const char* api_name, ElementType from, ElementType to, Rounding asked,
                   isa::RoundingSet listed) {
    const auto index = static_cast<unsigned>(asked);
    require_range(core, api_name, "roundMode", index, 0, std::size(kRoundModeNames) - 1);
    if (core.is_checked()) {
        std::string names;
        for (unsigned mode = 0; mode < std::size(kRoundModeNames); ++mode) {
            if ((listed >> mode & 1) != 0) names.append(names.empty() ? "" : ", ").append(kRoundModeNames[mode]);
        }
        // The documents define CAST_NONE for every pair, and say that a register's exact conversion ignores its mode.
        const bool unclear = asked == Rounding::unspecified ||
                             (listed == only(Rounding::unspecified) && core.architecture().has_register_api);
        core.flag(Rule::parameter_range, unclear ? Severity::warning : Severity::error,
                  fmt::format("{}: the {} has no {} from {} to {}", api_name, core.architecture().family,
                              kRoundModeNames[index], name_of(from), name_of(to)),
                  fmt::format("use {}", names));
    }
}

void expect_rounding(Core& core, const char* api_name, ElementType from, ElementType to, Rounding asked,
                     isa::RoundingSet listed) {
    if (asked > Rounding::hybrid || (listed & only(asked)) == 0) flag_rounding(core, api_name, from, to, asked, listed);
}

// Captures the saturation modes of the CTRL register.
Conversion conversion_of(const Core& core, ElementType from, ElementType to, Rounding rounding) {
    const uint64_t control = core.registers.conversion.control;
    const bool global = (control & ConversionRegisters::kModesAreGlobal) != 0;
    Conversion conversion{from, to, rounding};
    if ((isa::kIntegers | isa::kI4).contains(to)) {
        const bool widens = isa::kIntegers.contains(from) && bits_of(to) > bits_of(from);
        conversion.saturates = !global || widens || (control & ConversionRegisters::kIntegerCastsWrap) == 0;
    } else if (!(isa::kF32 | isa::kF64 | isa::kC64).contains(to) && from != to) {
        conversion.saturates = !global || (control & ConversionRegisters::kFloatsOverflow) == 0;
        conversion.keeps_nan = (control & ConversionRegisters::kFloat8KeepsNan) != 0 &&
                               (to == ElementType::float8_e4m3 || to == ElementType::float8_e5m2);
    }
    conversion.drops_negative_zero = !core.architecture().has_register_api;
    return conversion;
}

void expect_scale(Core& core, Op op, Scale needed) {
    constexpr const char* kForms[] = {"", "SetDeqScale(half)", "SetDeqScale(float, int16_t, bool)",
                                      "SetDeqScale(LocalTensor, VdeqInfo)"};
    const Scale set = core.registers.conversion.scale;
    if (set == needed || !core.is_checked()) return;
    // On a device, an earlier kernel may well have left a factor of 1.
    core.flag(Rule::dequant_scale, set == Scale::unset && needed == Scale::factor ? Severity::warning : Severity::error,
              fmt::format("{} takes its scale from {}, but {}", api_name_of(op), kForms[static_cast<unsigned>(needed)],
                          set == Scale::unset ? "that was never called"
                                              : fmt::format("{} came last", kForms[static_cast<unsigned>(set)])),
              "call it first");
}

void expect_whole_bytes(Core& core, const Lanes& lanes) {
    constexpr uint64_t kEvenBits = 0x5555555555555555;
    const bool splits = lanes.masked && (((lanes.mask[0] ^ lanes.mask[0] >> 1) | (lanes.mask[1] ^ lanes.mask[1] >> 1)) &
                                         kEvenBits) != 0;
    if (!splits && lanes.count % 2 == 0) return;
    core.flag(Rule::parameter_range, "Cast: the count or mask splits a byte of 4-bit elements",
              "make it even, or set mask bits in pairs");
}

// Starts an instruction with its lanes and its destination.
void begin(Core& core, Instruction& instruction, const VectorArg& dst, ElementType from, const LaneSpec& spec) {
    set_lanes(core, instruction, spec, std::max(bits_of(from), bits_of(dst.type)));
    add_lane_operand(core, instruction, "dst", spec, dst, Role::write);
}

void add_source(Core& core, Instruction& instruction, const char* name, const VectorArg& src, const LaneSpec& spec) {
    const Operand& source = add_lane_operand(core, instruction, name, spec, src, Role::read);
    if (!core.is_checked() || instruction.lanes.count <= instruction.lanes.per_repeat) return;
    const Footprint& written = instruction.operands[0].footprint;
    const Footprint& read = source.footprint;
    const bool trails = written.layout == Layout::contiguous && read.layout == Layout::contiguous &&
                        written.base <= read.base && written.base + written.run <= read.base + read.run;
    // Converting in place is common, and sound as long as the results stay behind the reads.
    if (trails || !elementwise::feeds_later_repeat(core, written, read, instruction.lanes)) return;
    core.flag(Rule::operand_overlap,
              fmt::format("{}: dst overwrites elements of {} before they are read", api_name_of(instruction.op), name),
              "write the result to another buffer");
}

// For the operations that multiply by SetDeqScale's half: their products reach the conversion as floats.
void set_dequantisation(Core& core, Instruction& instruction) {
    expect_scale(core, instruction.op, Scale::factor);
    instruction.scalar = core.registers.conversion.dequantisation;
    instruction.set_details(
        ConversionDetails{conversion_of(core, ElementType::float32, ElementType::float16, Rounding::nearest_even)});
}

void convert(Core& core, Op op, const VectorArg& dst, const VectorArg& src, Rounding rounding, const LaneSpec& spec) {
    Instruction instruction(op, Pipe::v);
    begin(core, instruction, dst, src.type, spec);
    add_source(core, instruction, "src", src, spec);
    if (op == Op::cast_scaled || op == Op::dequantise) {
        set_dequantisation(core, instruction);
    } else {
        instruction.set_details(ConversionDetails{conversion_of(core, src.type, dst.type, rounding)});
    }
    if (std::min(bits_of(src.type), bits_of(dst.type)) < 8) expect_whole_bytes(core, instruction.lanes);
    core.issue(instruction);
}

void quantise(Core& core, const VectorArg& dst, const VectorArg& src, bool uses_table, bool second_half,
              const LaneSpec& spec) {
    const ConversionRegisters& registers = core.registers.conversion;
    const char* api_name = api_name_of(Op::quantise);
    if (uses_table && registers.table.memory == Memory::none) {
        core.stop(Rule::dequant_scale, "CastDequant: isVecDeq is true, but SetDeqScale was given no table",
                  "call SetDeqScale(LocalTensor, VdeqInfo) first, or pass false for isVecDeq");
    }
    expect_scale(core, Op::quantise, uses_table ? Scale::table : Scale::quantiser);
    const bool is_signed = std::bit_cast<isa::Quantiser>(registers.dequantisation).is_signed;
    if (!uses_table && registers.scale == Scale::quantiser && is_signed != (dst.type == ElementType::int8)) {
        core.flag(Rule::dequant_scale, fmt::format("{}: dst is {}, but SetDeqScale's signMode is {}", api_name,
                                                   name_of(dst.type), is_signed));
    }
    Instruction instruction(Op::quantise, Pipe::v);
    set_lanes(core, instruction, spec, bits_of(src.type));
    require_range(core, api_name, "the number of elements", instruction.lanes.count, 0,
                  core.architecture().bytes_of(Memory::ub));
    require_memory(core, api_name, "dst", *dst.tensor, Memory::ub);
    // No layout but a list describes half blocks under a mask.
    instruction.add("dst", *dst.tensor, dst.type, Role::write, 0).late = true;
    add_lane_operand(core, instruction, "src", spec, src, Role::read);
    if (uses_table) {
        instruction.add("vdeq", registers.table, ElementType::uint64, Role::read,
                        isa::Quantiser::kTableEntries * sizeof(isa::Quantiser));
    }
    instruction.scalar = registers.dequantisation;
    instruction.set_details(ConversionDetails{{src.type, dst.type},
                                              second_half ? kBlockBytes / 2 : 0,
                                              dst.block_stride * kBlockBytes,
                                              dst.repeat_stride * kBlockBytes});
    core.issue(instruction);
}

}  // namespace

void cast(const VectorArg& dst, const VectorArg& src, Rounding rounding, const LaneSpec& lanes) {
    constexpr isa::TypeSet kCountOnly = isa::kC32 | isa::kC64 | isa::kF64;
    Core& core = current_core();
    const isa::RoundingSet listed = isa::cast_roundings(core.architecture(), src.type, dst.type);
    if (listed == 0) stop_for_pair(core, Op::cast, src.type, dst.type);
    if (kCountOnly.contains(src.type) || kCountOnly.contains(dst.type)) {
        require_count_form(core, Op::cast, src.type, dst.type, lanes);
    }
    expect_rounding(core, "Cast", src.type, dst.type, rounding, listed);
    const bool scaled = src.type == ElementType::int32 && dst.type == ElementType::float16;
    convert(core, scaled ? Op::cast_scaled : Op::cast, dst, src, rounding, lanes);
}

void truncate(const VectorArg& dst, const VectorArg& src, Rounding rounding, int64_t count) {
    Core& core = current_core();
    require_type(core, Op::truncate, src.type);
    expect_rounding(core, "Truncate", src.type, dst.type, rounding, kDirected | only(Rounding::toward_zero));
    convert(core, Op::truncate, dst, src, rounding, LaneSpec::first(count));
}

void cast_dequantise(const VectorArg& dst, const VectorArg& src, bool uses_table, bool second_half,
                     const LaneSpec& lanes) {
    Core& core = current_core();
    require_type(core, "CastDequant", src.type, isa::kI16 | isa::kI32);
    const Op op = src.type == ElementType::int16 ? Op::quantise : Op::dequantise;
    require_pair(core, op, src.type, dst.type);
    if (op == Op::quantise) return quantise(core, dst, src, uses_table, second_half, lanes);
    convert(core, op, dst, src, Rounding::nearest_even, lanes);
}

void combine_and_cast(Op op, const VectorArg& dst, const VectorArg& src0, const VectorArg& src1,
                      const LaneSpec& lanes) {
    Core& core = current_core();
    require_pair(core, op, src0.type, dst.type);
    if (src0.type == ElementType::int64 && (op == Op::mul_cast || dst.type == ElementType::int32)) {
        require_count_form(core, op, src0.type, dst.type, lanes);
    }
    Instruction instruction(op, Pipe::v);
    begin(core, instruction, dst, src0.type, lanes);
    add_source(core, instruction, "src0", src0, lanes);
    add_source(core, instruction, "src1", src1, lanes);
    if (op == Op::add_dequantise_relu) {
        set_dequantisation(core, instruction);
    } else {
        instruction.set_details(ConversionDetails{conversion_of(core, src0.type, dst.type, Rounding::nearest_even)});
    }
    core.issue(instruction);
}

void scale_and_cast(const VectorArg& dst, const VectorArg& src, float factor, const VectorArg* factor_tensor,
                    int64_t count) {
    Core& core = current_core();
    require_pair(core, Op::muls_cast, src.type, dst.type);
    const LaneSpec spec = LaneSpec::first(count);
    Instruction instruction(Op::muls_cast, Pipe::v);
    begin(core, instruction, dst, src.type, spec);
    add_source(core, instruction, "src", src, spec);
    if (factor_tensor != nullptr) {
        require_type(core, Op::muls_cast, factor_tensor->type);
        require_memory(core, "MulsCast", "scalar", *factor_tensor->tensor, Memory::ub);
        instruction
            .add("scalar", *factor_tensor->tensor, ElementType::float32, Role::read, count == 0 ? 0 : sizeof factor)
            .alignment = sizeof factor;
    }
    instruction.scalar = std::bit_cast<uint32_t>(factor);
    instruction.set_details(ConversionDetails{conversion_of(core, src.type, dst.type, Rounding::nearest_away)});
    core.issue(instruction);
}

uint64_t cast_scalar(float value, ElementType to, Rounding rounding) {
    const bool to_half = to == ElementType::float16;
    if (on_core()) {
        expect_rounding(current_core(), "the scalar Cast", ElementType::float32, to, rounding,
                        to_half ? only(Rounding::odd) : kDirected);
    }
    return exec::convert_value({ElementType::float32, to, rounding, !to_half}, std::bit_cast<uint32_t>(value));
}

}  // namespace ascrig::api
