// The DEQSCALE and CTRL registers.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "api/contracts.h"
#include "ascrig/api/conversion.h"
#include "isa/conversions.h"

namespace ascrig::api {
namespace {

using machine::ConversionRegisters;
using Scale = ConversionRegisters::Scale;

constexpr uint64_t field_mask(unsigned first, unsigned last) { return (~uint64_t{0} >> (63 - last + first)) << first; }

constexpr unsigned kAtomicTypeShift = 6;
constexpr unsigned kAtomicOpShift = 9;
constexpr uint64_t kAtomicTypeBits = field_mask(kAtomicTypeShift, 8);
constexpr uint64_t kAtomicOpBits = field_mask(kAtomicOpShift, 10);
constexpr uint64_t kMmadReadsHifloat8 = uint64_t{1} << 45;

// By their codes in CTRL.
constexpr ElementType kAtomicTypes[] = {ElementType::opaque,  ElementType::float32, ElementType::float16,
                                        ElementType::int16,   ElementType::int32,   ElementType::int8,
                                        ElementType::bfloat16};
constexpr AtomicOp kAtomicOps[] = {AtomicOp::add, AtomicOp::max, AtomicOp::min};

struct ControlSupport {
    uint64_t settable_bits;
    bool has_reset;
    bool has_saturation_flags;
};
constexpr ControlSupport kControlSupport[chip::kArchitectureCount] = {
    {ConversionRegisters::kFloatsOverflow, false, true},
    {kAtomicTypeBits | kAtomicOpBits | kMmadReadsHifloat8 | ConversionRegisters::kFloatsOverflow |
         ConversionRegisters::kFloat8KeepsNan | ConversionRegisters::kIntegerArithmeticSaturates |
         ConversionRegisters::kIntegerCastsWrap | ConversionRegisters::kModesAreGlobal,
     true, false},
};

const ControlSupport& support(const Core& core) { return kControlSupport[core.architecture().index]; }

// The atomic mode lives with the other registers of copies, where SetAtomicAdd and its kin put it.
uint64_t read_control(const Core& core) {
    const machine::CopyRegisters& copy = core.registers.copy;
    const uint64_t stored = core.registers.conversion.control & ~kAtomicTypeBits;
    if (copy.atomic == AtomicOp::none) return stored;
    const uint64_t type = std::ranges::find(kAtomicTypes, copy.atomic_type) - kAtomicTypes;
    const uint64_t op = std::ranges::find(kAtomicOps, copy.atomic) - kAtomicOps;
    return (stored & ~kAtomicOpBits) | type << kAtomicTypeShift | op << kAtomicOpShift;
}

void write_control_bits(Core& core, const char* api_name, uint64_t mask, uint64_t bits) {
    const uint64_t control = (read_control(core) & ~mask) | (bits & mask);
    core.registers.conversion.control = control;
    if ((mask & (kAtomicTypeBits | kAtomicOpBits)) == 0) return;
    const auto type = static_cast<int64_t>((control & kAtomicTypeBits) >> kAtomicTypeShift);
    const auto op = static_cast<int64_t>((control & kAtomicOpBits) >> kAtomicOpShift);
    require_range(core, api_name, "the atomic type", type, 0, std::ssize(kAtomicTypes) - 1);
    require_range(core, api_name, "the atomic operation", op, 0, std::ssize(kAtomicOps) - 1);
    core.registers.copy.atomic_type = kAtomicTypes[type];
    core.registers.copy.atomic = type == 0 ? AtomicOp::none : kAtomicOps[op];
}

void write_control(Core& core, const char* api_name, unsigned first, unsigned last, uint64_t bits) {
    const uint64_t mask = field_mask(first, last);
    if ((mask & ~support(core).settable_bits) != 0) {
        detail::stop_for_chip(core, fmt::format("{}<{}, {}>", api_name, first, last).c_str());
    }
    write_control_bits(core, api_name, mask, bits);
}

uint64_t unsaturated_bit(Core& core, const char* api_name, bool of_floats) {
    require_feature(core, support(core).has_saturation_flags, api_name);
    return of_floats ? ConversionRegisters::kFloatsOverflow : ConversionRegisters::kIntegerCastsWrap;
}

uint64_t quantiser_bits(Core& core, float scale, int16_t offset, bool is_signed) {
    constexpr int kLeastOffset = -256;
    if (offset < kLeastOffset || offset >= -kLeastOffset) {
        core.flag(Rule::parameter_range, report::Severity::warning,
                  fmt::format("SetDeqScale: offset is {}, and only its low 9 bits count", offset),
                  "keep it within -256 to 255");
    }
    return std::bit_cast<uint64_t>(isa::Quantiser{std::bit_cast<uint32_t>(scale), 0, offset, is_signed, 0});
}

}  // namespace

void set_dequantisation_factor(uint16_t half_bits) {
    ConversionRegisters& registers = current_core().registers.conversion;
    registers.scale = Scale::factor;
    registers.dequantisation = half_bits;
}

void set_quantiser(float scale, int16_t offset, bool is_signed) {
    Core& core = current_core();
    core.registers.conversion.scale = Scale::quantiser;
    core.registers.conversion.dequantisation = quantiser_bits(core, scale, offset, is_signed);
}

void set_quantiser_table(const TensorRef& table, const float* scales, const int16_t* offsets, const bool* are_signed) {
    Core& core = current_core();
    require_memory(core, "SetDeqScale", "vdeq", table, Memory::ub);
    for (unsigned entry = 0; entry < isa::Quantiser::kTableEntries; ++entry) {
        const uint64_t bits = quantiser_bits(core, scales[entry], offsets[entry], are_signed[entry]);
        store_scalar(table, entry * sizeof bits, ElementType::uint64, sizeof bits, &bits);
    }
    core.registers.conversion.scale = Scale::table;
    core.registers.conversion.table = table;
}

uint64_t get_control(unsigned first, unsigned last) {
    return (read_control(current_core()) & field_mask(first, last)) >> first;
}

void set_control(unsigned first, unsigned last, int64_t value) {
    Core& core = current_core();
    write_control(core, "SetCtrlSpr", first, last, static_cast<uint64_t>(value) << first);
    expect_range(core, "SetCtrlSpr", "value", value, 0, static_cast<int64_t>(field_mask(first, last) >> first));
}

void set_whole_control(uint64_t value) {
    Core& core = current_core();
    const uint64_t changed = value ^ read_control(core);
    if (const uint64_t unknown = changed & ~support(core).settable_bits; unknown != 0) {
        core.stop(Rule::not_modelled, fmt::format("set_ctrl of bit {} is not modelled", std::countr_zero(unknown)));
    }
    write_control_bits(core, "set_ctrl", changed, value);
}

void reset_control(unsigned first, unsigned last) {
    Core& core = current_core();
    require_feature(core, support(core).has_reset, "ResetCtrlSpr");
    write_control(core, "ResetCtrlSpr", first, last, ConversionRegisters::kModesAreGlobal);
}

bool get_saturation(bool of_floats) {
    Core& core = current_core();
    return (core.registers.conversion.control & unsaturated_bit(core, "GetSaturationFlag", of_floats)) == 0;
}

void set_saturation(bool of_floats, bool saturates) {
    Core& core = current_core();
    const uint64_t bit = unsaturated_bit(core, "SetSaturationFlag", of_floats);
    uint64_t& control = core.registers.conversion.control;
    control = saturates ? control & ~bit : control | bit;
}

}  // namespace ascrig::api
