// Vectors of half and bfloat16, computed on as floats. For files that are compiled once for each Highway target.
//
// Highway's own conversions are used only where the CPU has an instruction: in some versions the others truncate,
// or lose infinities. `D` is a tag of floats, and `T` is Float16, BFloat16 or D's own lane type.
#if defined(ASCRIG_EXEC_FLOAT16_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASCRIG_EXEC_FLOAT16_INL_H
#undef ASCRIG_EXEC_FLOAT16_INL_H
#else
#define ASCRIG_EXEC_FLOAT16_INL_H
#endif

#include <hwy/highway.h>

#include <cstdint>
#include <type_traits>

#include "ascrig/float16.h"

HWY_BEFORE_NAMESPACE();
namespace ascrig::exec::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
inline constexpr bool kIsFloat16 = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;

// The lanes in which elements of type T are computed on.
template <class T>
using WideTag = hn::ScalableTag<std::conditional_t<kIsFloat16<T>, float, T>>;

template <class D>
using Bits16 = hn::Vec<hn::Rebind<uint16_t, D>>;

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3 || (HWY_TARGET == HWY_NEON && HWY_ARCH_ARM_A64)

template <class D>
HWY_INLINE hn::Vec<D> from_half(D d, Bits16<D> bits) {
    return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), bits));
}

template <class D>
HWY_INLINE Bits16<D> to_half(D /*d*/, hn::Vec<D> values) {
    return hn::BitCast(hn::Rebind<uint16_t, D>(), hn::DemoteTo(hn::Rebind<hwy::float16_t, D>(), values));
}

#else

template <class D>
HWY_NOINLINE hn::Vec<D> from_half(D d, Bits16<D> bits) {
    const hn::RebindToSigned<D> di;
    const auto wide = hn::PromoteTo(di, bits);
    const auto magnitude = hn::ShiftLeft<13>(hn::And(wide, hn::Set(di, 0x7fff)));
    const auto rebiased = hn::BitCast(di, hn::Mul(hn::BitCast(d, magnitude), hn::Set(d, 0x1p112F)));
    const auto not_finite = hn::IfThenElseZero(hn::Gt(magnitude, hn::Set(di, 0x7bff << 13)), hn::Set(di, 0x7f800000));
    // A NaN becomes quiet, as by the CPU's instruction: hypot(inf, NaN) tells the two kinds apart.
    const auto quiet = hn::IfThenElseZero(hn::Gt(magnitude, hn::Set(di, 0x7c00 << 13)), hn::Set(di, 0x400000));
    const auto sign = hn::ShiftLeft<31>(hn::ShiftRight<15>(wide));
    return hn::BitCast(d, hn::Or(hn::Or(rebiased, not_finite), hn::Or(quiet, sign)));
}

template <class D>
HWY_NOINLINE Bits16<D> to_half(D d, hn::Vec<D> values) {
    const hn::RebindToSigned<D> di;
    const auto sign = hn::And(hn::ShiftRight<16>(hn::BitCast(di, values)), hn::Set(di, 0x8000));
    const auto magnitude = hn::BitCast(di, hn::Abs(values));
    const auto capped = hn::Min(magnitude, hn::BitCast(di, hn::Set(d, 0x1p16F)));
    // The floats from 0.5 on are as far apart as subnormal halves, so the addition rounds.
    const auto offset = hn::Set(d, 0.5F);
    const auto subnormal = hn::Sub(hn::BitCast(di, hn::Add(hn::BitCast(d, capped), offset)), hn::BitCast(di, offset));
    const auto odd = hn::And(hn::ShiftRight<13>(capped), hn::Set(di, 1));
    const auto normal = hn::ShiftRight<13>(hn::Add(hn::Add(capped, odd), hn::Set(di, 0xfff - (112 << 23))));
    const auto number = hn::IfThenElse(hn::Lt(capped, hn::BitCast(di, hn::Set(d, 0x1p-14F))), subnormal, normal);
    const auto result = hn::IfThenElse(hn::Gt(magnitude, hn::Set(di, 0x7f800000)), hn::Set(di, 0x7e00), number);
    return hn::DemoteTo(hn::Rebind<uint16_t, D>(), hn::Or(result, sign));
}

#endif

// To nearest, ties to even. The bfloat16 is the upper half of each lane, and the lower half holds nothing.
template <class D>
HWY_INLINE hn::Vec<hn::RebindToUnsigned<D>> to_upper_bfloat16(D d, hn::Vec<D> values) {
    const hn::RebindToUnsigned<D> du;
    const auto quiet_nan = hn::BitCast(d, hn::Set(du, 0x7fc00000));
    const auto bits = hn::BitCast(du, hn::IfThenElse(hn::Eq(values, values), values, quiet_nan));
    return hn::Add(hn::Add(bits, hn::Set(du, 0x7fff)), hn::And(hn::ShiftRight<16>(bits), hn::Set(du, 1)));
}

template <class D, class T>
HWY_INLINE hn::Vec<D> load_widened(D d, const T* from) {
    if constexpr (kIsFloat16<T>) {
        const auto bits = hn::LoadU(hn::Rebind<uint16_t, D>(), reinterpret_cast<const uint16_t*>(from));
        if constexpr (std::is_same_v<T, Float16>) return from_half(d, bits);
        return hn::BitCast(d, hn::ShiftLeft<16>(hn::PromoteTo(hn::RebindToUnsigned<D>(), bits)));
    } else {
        return hn::LoadU(d, from);
    }
}

// Rounds to nearest, ties to even; what is too large becomes an infinity.
template <class D, class T>
HWY_INLINE void store_rounded(hn::Vec<D> values, D d, T* to) {
    if constexpr (std::is_same_v<T, Float16>) {
        hn::StoreU(to_half(d, values), hn::Rebind<uint16_t, D>(), reinterpret_cast<uint16_t*>(to));
    } else if constexpr (std::is_same_v<T, BFloat16>) {
        const hn::Rebind<uint16_t, D> d16;
        const auto bits = hn::BitCast(hn::RebindToSigned<D>(), hn::ShiftRight<16>(to_upper_bfloat16(d, values)));
        hn::StoreU(hn::DemoteTo(d16, bits), d16, reinterpret_cast<uint16_t*>(to));
    } else {
        hn::StoreU(values, d, to);
    }
}

// What store_rounded and then load_widened would give.
template <class T, class D>
HWY_INLINE hn::Vec<D> rounded_to(D d, hn::Vec<D> values) {
    if constexpr (std::is_same_v<T, Float16>) {
        return from_half(d, to_half(d, values));
    } else if constexpr (std::is_same_v<T, BFloat16>) {
        return hn::BitCast(d, hn::ShiftLeft<16>(hn::ShiftRight<16>(to_upper_bfloat16(d, values))));
    } else {
        return values;
    }
}

// The device's saturation mode: NaN becomes 0, and what T cannot hold becomes its largest finite number.
template <class T, class D>
HWY_INLINE hn::Vec<D> saturated_to(D d, hn::Vec<D> values) {
    static_assert(kIsFloat16<T>);
    const auto largest = hn::Set(d, std::is_same_v<T, Float16> ? 0x1.ffcp15F : 0x1.fep127F);
    return hn::IfThenElseZero(hn::Eq(values, values), hn::Min(hn::Max(values, hn::Neg(largest)), largest));
}

}  // namespace ascrig::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
