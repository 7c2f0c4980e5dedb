#include "api/lanes.h"

#include <algorithm>

namespace ascrig::api {
namespace {

constexpr int64_t kMaskRegisterBits = 128;
// Twice as many as a UB has blocks. Only strides of 0 or an empty mask keep more in bounds, and they would run for
// minutes.
constexpr int64_t kMostLaneRepeats = 1 << 14;

uint64_t low_bits(int64_t count) { return count >= 64 ? ~uint64_t{0} : count <= 0 ? 0 : (uint64_t{1} << count) - 1; }

void write_length(machine::MaskRegisters& mask, int64_t length, uint32_t per_repeat) {
    if (mask.counts) {
        mask.low = length;
        mask.high = 0;
        return;
    }
    // The documents say that a longer mask acts as a full one.
    const int64_t leading = static_cast<int64_t>(std::min<uint64_t>(length, per_repeat));
    mask.low = low_bits(leading);
    mask.high = low_bits(leading - 64);
}

void mask_lanes(Lanes& lanes, const uint64_t (&words)[Lanes::kMaskWords], int32_t repeats) {
    lanes.count = uint64_t{lanes.per_repeat} * repeats;
    lanes.masked = false;
    for (int64_t word = 0; word < Lanes::kMaskWords; ++word) {
        const uint64_t existing = low_bits(lanes.per_repeat - 64 * word);
        lanes.mask[word] = words[word] & existing;
        lanes.masked |= lanes.mask[word] != existing;
    }
}

}  // namespace

void set_lanes_from_registers(Core& core, Instruction& instruction, const LaneSpec& spec) {
    const char* api_name = isa::describe(instruction.op).api_name;
    machine::MaskRegisters& mask = core.registers.mask;
    Lanes& lanes = instruction.lanes;
    if (spec.sets_mask) {
        switch (spec.form) {
            case LaneSpec::Form::count: detail::stop_for_range(core, api_name, "count", spec.count, 0, INT32_MAX);
            case LaneSpec::Form::leading: write_length(mask, spec.count, lanes.per_repeat); break;
            case LaneSpec::Form::bits:
                mask.low = spec.bits[0];
                mask.high = lanes.per_repeat > 64 && !mask.counts ? spec.bits[1] : 0;
                break;
        }
    }
    if (mask.counts) {
        require_range(core, api_name, "the count in the mask register", static_cast<int64_t>(mask.low), 0,
                      kMostLaneRepeats * lanes.per_repeat);
        lanes.count = mask.low;
        lanes.masked = false;
        return;
    }
    const int32_t repeats = spec.form == LaneSpec::Form::count ? 1 : spec.repeats;
    if (repeats < 0 || repeats > kMostLaneRepeats)
        detail::stop_for_range(core, api_name, "repeatTime", repeats, 0, UINT8_MAX);
    // 8-bit lanes outnumber the register's bits. A leading mask reaches them all, and so does a full register.
    const bool leading = spec.sets_mask && spec.form == LaneSpec::Form::leading;
    const bool full = (mask.low & mask.high) == ~uint64_t{0};
    const int64_t reach = leading ? static_cast<int64_t>(std::min<uint64_t>(spec.count, lanes.per_repeat))
                                  : (full ? lanes.per_repeat : 0);
    mask_lanes(lanes,
               {mask.low, mask.high, low_bits(reach - kMaskRegisterBits), low_bits(reach - kMaskRegisterBits - 64)},
               repeats);
    if (leading && repeats == 1) {
        lanes.count = reach;
        lanes.masked = false;
    }
}

void set_mask_counts(bool counts) { current_core().registers.mask.counts = counts; }

void set_mask_bits(uint64_t high, uint64_t low) {
    machine::MaskRegisters& mask = current_core().registers.mask;
    mask.high = high;
    mask.low = low;
}

void set_mask_length(int64_t length, ElementType type) {
    write_length(current_core().registers.mask, length, kRepeatBytes * 8 / bits_of(type));
}

}  // namespace ascrig::api
