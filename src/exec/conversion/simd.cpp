// The common conversions on SIMD. Each goes through float, which holds its sources exactly, so it rounds once.
#include <algorithm>
#include <cstring>
#include <limits>

#include "exec/conversion/dense.h"
#include "exec/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/conversion/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "exec/float16-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascrig::exec::HWY_NAMESPACE {
namespace {

using isa::Conversion;
using FloatTag = hn::ScalableTag<float>;
using Floats = hn::Vec<FloatTag>;

constexpr FloatTag d;
constexpr hn::RebindToSigned<FloatTag> di;
constexpr size_t kLanes = hn::MaxLanes(d);
constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Half of a conversion, to or from float. `count` is a multiple of kLanes.
using Step = void (*)(const Conversion& conversion, void* to, const void* from, size_t count);

HWY_INLINE Floats to_whole(Floats values, Rounding rounding) {
    if (rounding <= Rounding::nearest_even) return hn::Round(values);
    if (rounding == Rounding::down) return hn::Floor(values);
    if (rounding == Rounding::up) return hn::Ceil(values);
    const Floats inner = hn::Trunc(values);
    if (rounding == Rounding::toward_zero) return inner;
    const Floats one_half = hn::Set(d, 0.5F);
    const Floats outer = hn::Add(inner, hn::CopySign(hn::Set(d, 1.0F), values));
    const Floats fraction = hn::Abs(hn::Sub(values, inner));
    if (rounding != Rounding::odd) return hn::IfThenElse(hn::Ge(fraction, one_half), outer, inner);
    const Floats halved = hn::Mul(inner, one_half);
    return hn::IfThenElse(hn::And(hn::Gt(fraction, hn::Zero(d)), hn::Eq(halved, hn::Trunc(halved))), outer, inner);
}

// These two round a finite value in a given direction, to one that the 16-bit type holds or one beyond its range.

HWY_INLINE Floats to_half_precision(Floats values, Rounding rounding) {
    const Floats infinity = hn::Set(d, kInfinity);
    const Floats largest = saturated_to<Float16>(d, infinity);
    const bool inwards = rounding == Rounding::toward_zero || rounding == Rounding::odd;
    const Floats least = hn::Neg(inwards || rounding == Rounding::up ? largest : infinity);
    const Floats most = inwards || rounding == Rounding::down ? largest : infinity;
    const Floats limited = hn::Min(hn::Max(values, least), most);
    // The distance between neighbouring halves is a power of two, so scaling by it is exact.
    const Floats step = hn::Mul(hn::Max(hn::And(limited, infinity), hn::Set(d, 0x1p-14F)), hn::Set(d, 0x1p-10F));
    const Floats inverse = hn::BitCast(d, hn::Sub(hn::Set(di, 254 << 23), hn::BitCast(di, step)));
    return hn::CopySign(hn::Mul(to_whole(hn::Mul(limited, inverse), rounding), step), values);
}

HWY_INLINE Floats to_bfloat16_precision(Floats values, Rounding rounding) {
    const auto bits = hn::BitCast(di, values);
    const auto lost = hn::Set(di, 0xffff);
    auto sum = bits;
    switch (rounding) {
        case Rounding::down: sum = hn::Add(bits, hn::And(hn::BroadcastSignBit(bits), lost)); break;
        case Rounding::up: sum = hn::Add(bits, hn::AndNot(hn::BroadcastSignBit(bits), lost)); break;
        case Rounding::nearest_away: sum = hn::Add(bits, hn::Set(di, 0x8000)); break;
        case Rounding::toward_zero: break;
        case Rounding::odd: sum = hn::Or(bits, hn::Add(hn::And(bits, lost), lost)); break;
        default: return values;  // storing it rounds to nearest
    }
    return hn::BitCast(d, hn::AndNot(lost, sum));
}

template <class T>
void widen(const Conversion& /*conversion*/, void* to, const void* from, size_t count) {
    const auto* const in = static_cast<const T*>(from);
    auto* const out = static_cast<float*>(to);
    for (size_t lane = 0; lane < count; lane += kLanes) {
        prefetch_after(in + lane);
        if constexpr (kIsFloat16<T>) {
            hn::StoreU(load_widened(d, in + lane), d, out + lane);
        } else if constexpr (std::is_same_v<T, int32_t>) {
            hn::StoreU(hn::ConvertTo(d, hn::LoadU(di, in + lane)), d, out + lane);
        } else {
            const auto narrow = hn::LoadU(hn::Rebind<T, FloatTag>(), in + lane);
            hn::StoreU(hn::ConvertTo(d, hn::PromoteTo(di, narrow)), d, out + lane);
        }
    }
}

template <class T>
void narrow_to_float16(const Conversion& conversion, void* to, const void* from, size_t count) {
    const auto* const in = static_cast<const float*>(from);
    auto* const out = static_cast<T*>(to);
    const Rounding rounding = conversion.rounding;
    const bool saturates = conversion.saturates;
    if (rounding <= Rounding::nearest_even && !saturates) {
        for (size_t lane = 0; lane < count; lane += kLanes) store_rounded(hn::LoadU(d, in + lane), d, out + lane);
        return;
    }
    for (size_t lane = 0; lane < count; lane += kLanes) {
        Floats values = hn::LoadU(d, in + lane);
        if (saturates) values = saturated_to<T>(d, values);
        const Floats rounded =
            std::is_same_v<T, Float16> ? to_half_precision(values, rounding) : to_bfloat16_precision(values, rounding);
        store_rounded(hn::IfThenElse(hn::Lt(hn::Abs(values), hn::Set(d, kInfinity)), rounded, values), d, out + lane);
    }
}

// It saturates.
template <class T>
void narrow_to_integer(const Conversion& conversion, void* to, const void* from, size_t count) {
    const auto* const in = static_cast<const float*>(from);
    auto* const out = static_cast<T*>(to);
    const Rounding rounding = conversion.rounding;
    const Floats least = hn::Set(d, std::numeric_limits<T>::min());
    const Floats most = hn::Set(d, std::min(static_cast<float>(std::numeric_limits<T>::max()), 0x1.fffffep30F));
    for (size_t lane = 0; lane < count; lane += kLanes) {
        const Floats values = hn::LoadU(d, in + lane);
        const Floats limited = hn::IfThenElseZero(hn::Eq(values, values), hn::Min(hn::Max(values, least), most));
        const auto whole = hn::ConvertTo(di, to_whole(limited, rounding));
        if constexpr (std::is_same_v<T, int32_t>) {
            const auto too_large = hn::RebindMask(di, hn::Gt(values, most));
            hn::StoreU(hn::IfThenElse(too_large, hn::Set(di, INT32_MAX), whole), di, out + lane);
        } else {
            const hn::Rebind<T, FloatTag> narrow;
            hn::StoreU(hn::DemoteTo(narrow, whole), narrow, out + lane);
        }
    }
}

void round_floats(const Conversion& conversion, void* to, const void* from, size_t count) {
    const Rounding rounding = conversion.rounding;
    const Floats zero = hn::Set(d, conversion.drops_negative_zero ? 0.0F : -0.0F);
    for (size_t lane = 0; lane < count; lane += kLanes) {
        const Floats values = hn::Add(hn::LoadU(d, static_cast<const float*>(from) + lane), zero);
        hn::StoreU(hn::CopySign(to_whole(values, rounding), values), d, static_cast<float*>(to) + lane);
    }
}

Step step_to_float(ElementType from) {
    switch (from) {
        case ElementType::float16: return widen<Float16>;
        case ElementType::bfloat16: return widen<BFloat16>;
        case ElementType::int8: return widen<int8_t>;
        case ElementType::uint8: return widen<uint8_t>;
        case ElementType::int16: return widen<int16_t>;
        case ElementType::int32: return widen<int32_t>;
        default: return nullptr;
    }
}

Step step_from_float(const Conversion& conversion) {
    if (conversion.rounding == Rounding::hybrid) return nullptr;
    if (conversion.to == ElementType::float16) return narrow_to_float16<Float16>;
    if (conversion.to == ElementType::bfloat16) return narrow_to_float16<BFloat16>;
    if (conversion.to == ElementType::float32) return round_floats;
    if (!conversion.saturates) return nullptr;
    switch (conversion.to) {
        case ElementType::int8: return narrow_to_integer<int8_t>;
        case ElementType::uint8: return narrow_to_integer<uint8_t>;
        case ElementType::int16: return narrow_to_integer<int16_t>;
        case ElementType::int32: return narrow_to_integer<int32_t>;
        default: return nullptr;
    }
}

// A float holds an int32_t only up to 2^24. The CPU rounds larger ones to nearest.
bool int32_reaches_float(const Conversion& conversion, const std::byte* from, uint64_t count) {
    if (conversion.to == ElementType::float32 && conversion.rounding <= Rounding::nearest_even) return true;
    if (isa::kIntegers.contains(conversion.to) && bits_of(conversion.to) < 32) return true;
    const auto* const in = reinterpret_cast<const int32_t*>(from);
    auto magnitudes = hn::Zero(di);
    uint64_t lane = 0;
    for (; lane + kLanes <= count; lane += kLanes) magnitudes = hn::Or(magnitudes, hn::Abs(hn::LoadU(di, in + lane)));
    return hn::AllTrue(di, hn::Eq(hn::ShiftRight<24>(magnitudes), hn::Zero(di))) &&
           std::all_of(in + lane, in + count, [](int32_t value) { return value >> 24 == value >> 31; });
}

bool convert(const Conversion& conversion, std::byte* to, const std::byte* from, uint64_t count) {
    const bool from_float = conversion.from == ElementType::float32;
    const Step first = from_float ? step_from_float(conversion) : step_to_float(conversion.from);
    const bool direct = from_float || conversion.to == ElementType::float32;
    const Step second = direct ? nullptr : step_from_float(conversion);
    if (first == nullptr || (!direct && (second == nullptr || conversion.from == conversion.to))) return false;
    if (conversion.from == ElementType::int32 && !int32_reaches_float(conversion, from, count)) return false;

    const size_t from_bytes = bits_of(conversion.from) / 8;
    const size_t to_bytes = bits_of(conversion.to) / 8;
    const auto run = [&](std::byte* out, const std::byte* in, size_t lanes) {
        if (direct) return first(conversion, out, in, lanes);
        HWY_ALIGN float between[256];
        for (size_t done = 0; done < lanes; done += std::size(between)) {
            const size_t chunk = std::min(std::size(between), lanes - done);
            first(conversion, between, in + done * from_bytes, chunk);
            second(conversion, out + done * to_bytes, between, chunk);
        }
    };
    const size_t whole = count & ~(kLanes - 1);
    run(to, from, whole);
    if (whole != count) {
        HWY_ALIGN std::byte in[sizeof(float) * kLanes] = {};
        HWY_ALIGN std::byte out[sizeof in];
        std::memcpy(in, from + whole * from_bytes, (count - whole) * from_bytes);
        run(out, in, kLanes);
        std::memcpy(to + whole * to_bytes, out, (count - whole) * to_bytes);
    }
    return true;
}

}  // namespace
}  // namespace ascrig::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascrig::exec {

HWY_EXPORT(convert);

bool convert_with_simd(const isa::Conversion& conversion, std::byte* to, const std::byte* from, uint64_t count) {
    return HWY_DYNAMIC_DISPATCH(convert)(conversion, to, from, count);
}

}  // namespace ascrig::exec
#endif
