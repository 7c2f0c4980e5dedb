// The CTRL register: saturation and atomic modes.
#pragma once

#include <cstdint>

#include "ascrig/api/conversion.h"
#include "basic_api/vector_params.h"

namespace AscendC {
namespace detail {
template <int8_t startBit, int8_t endBit>
constexpr void require_bit_range() {
    static_assert(0 <= startBit && startBit <= endBit && endBit < 64,
                  "CTRL has bits 0 to 63, and startBit comes first");
}
}  // namespace detail

template <int8_t startBit, int8_t endBit>
int64_t GetCtrlSpr() {
    detail::require_bit_range<startBit, endBit>();
    return static_cast<int64_t>(ascrig::api::get_control(startBit, endBit));
}

template <int8_t startBit, int8_t endBit>
void SetCtrlSpr(int64_t value) {
    detail::require_bit_range<startBit, endBit>();
    ascrig::api::set_control(startBit, endBit, value);
}

template <int8_t startBit, int8_t endBit>
void ResetCtrlSpr() {
    detail::require_bit_range<startBit, endBit>();
    ascrig::api::reset_control(startBit, endBit);
}

enum class SaturationMode : uint8_t { FLOAT, CAST };

template <SaturationMode mode>
bool GetSaturationFlag() {
    return ascrig::api::get_saturation(mode == SaturationMode::FLOAT);
}

template <SaturationMode mode>
void SetSaturationFlag(bool enableSat) {
    ascrig::api::set_saturation(mode == SaturationMode::FLOAT, enableSat);
}

// The vendor's own helpers, as far as its documents show them in use.
struct AscendCUtils {
    static void SetOverflow(uint64_t ctrlValue) { SetCtrlSpr<48, 48>(ctrlValue != 0 ? 1 : 0); }

    template <class T, bool isSetMask = true, class... Mask>
    static void SetMask([[maybe_unused]] Mask... mask) {
        if constexpr (isSetMask) SetVectorMask<T>(mask...);
    }
    template <class T>
    static void SetMaskCount() {
        AscendC::SetMaskCount();
    }
    template <class T>
    static void SetMaskNorm() {
        AscendC::SetMaskNorm();
    }
    static void ResetMask() { AscendC::ResetMask(); }
};

}  // namespace AscendC
