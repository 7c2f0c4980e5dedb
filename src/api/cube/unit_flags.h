// What unitFlag adds to an Mmad or a Fixpipe.
#pragma once

#include <fmt/core.h>

#include <cstdint>

#include "api/contracts.h"
#include "isa/matrix.h"

namespace ascrig::api {

// The work of one call on L0C, between a wait for its units and their hand-over to the other pipe.
class UnitFlags {
public:
    UnitFlags(Core& core, const char* api_name, Pipe pipe, uint8_t mode) : core_(core), pipe_(pipe), mode_(mode) {
        if (mode == 0 || mode == kKeeps || mode == kHandsOver) return;
        core.stop(Rule::parameter_range, fmt::format("{}: unitFlag is {}, and must be 0, 2 or 3", api_name, mode));
    }

    bool is_on() const { return mode_ != 0 && core_.identity().kind == CoreKind::cube; }

    // Whole fractals: the cube also writes their padding, and the fixpipe also reads it.
    void cover(const std::byte* first_row, int64_t rows, int64_t strips, int64_t strip_stride) {
        const TensorRef l0c = core_.memory(Memory::l0c);
        const int64_t bytes =
            (rows + isa::kFractalRows - 1) / isa::kFractalRows * isa::kFractalRows * isa::kStripRowBytes;
        for (int64_t strip = 0, begin = first_row - l0c.address; strip < strips; ++strip, begin += strip_stride) {
            if (begin < 0 || begin >= l0c.bytes) return;
            const int64_t first = begin / machine::kUnitBytes;
            const int64_t count = std::min(bytes, l0c.bytes - first * machine::kUnitBytes) / machine::kUnitBytes;
            units_ |= ~machine::Units() >> (units_.size() - count) << first;
        }
    }

    void await() const {
        if (is_on()) core_.await_units(pipe_, units_);
    }
    void release() const {
        if (is_on() && mode_ == kHandsOver) core_.hand_over_units(pipe_, units_);
    }

private:
    static constexpr uint8_t kKeeps = 2;
    static constexpr uint8_t kHandsOver = 3;

    Core& core_;
    Pipe pipe_;
    uint8_t mode_;
    machine::Units units_;
};

}  // namespace ascrig::api
