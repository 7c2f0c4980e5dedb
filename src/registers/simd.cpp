// Shortcuts, for operands with nothing unwritten and the core's usual modes. A register is a few vectors of the host,
// so each is straight code that costs little more than its call.
#include "registers/simd.h"

#include <cmath>
#include <numbers>

#include "exec/conversion/dense.h"
#include "registers/operations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "registers/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "exec/elementwise/lane_functions-inl.h"
#include "exec/float16-inl.h"
#include "registers/moves-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascrig::reg::HWY_NAMESPACE {
namespace {

namespace simd = exec::HWY_NAMESPACE;
namespace lane = simd::lane;

using FloatTag = hn::ScalableTag<float>;
using Table = Kernel[kOperationCount][kElementTypeCount];

// The last step of a shortcut whose mask has gaps.
HWY_NOINLINE void keep_active(Form form, Register& dst, const std::byte* result, const Mask& mask, unsigned width) {
    blend(dst.bytes, result, form.merges ? dst.bytes : kZeros.bytes, filled(mask.bits, width));
}

// Calls write(bytes) for the result, and puts its active elements into `dst`. False if that needs the general way.
template <class Write>
HWY_INLINE bool produce(Form form, Register& dst, const Register* first, Second second, uint32_t stamp,
                        const Mask& mask, unsigned width, const Write& write) {
    stamp = std::max(stamp, mask.trace.stamp);
    if (stamp >= Trace::kDoubtful) return false;
    const bool is_full = mask.full_from <= width;
    std::byte* result = dst.bytes;
    if (!is_full && form.merges) {
        stamp = std::max(stamp, dst.trace.stamp);
        if (stamp >= Trace::kDoubtful) return false;
        result = unit().scratch;
    }
    write(result);
    dst.trace.stamp = stamp;
    count(form, &dst, first, second);
    if (!is_full) keep_active(form, dst, result, mask, width);
    return true;
}

template <class T>
HWY_INLINE bool has_usual_modes() {
    if constexpr (std::is_same_v<T, Float16>) return !unit().modes.conversion.float_arithmetic_saturates();
    if constexpr (std::is_integral_v<T>) return !unit().modes.conversion.integer_arithmetic_saturates();
    return true;
}

#if HWY_TARGET == HWY_AVX3

// Within 1 ULP like SLEEF's, in half its instructions and with no call: exp(x) = 2^k exp(r), by a Taylor series in r.
HWY_INLINE simd::Floats exponential(simd::Floats x) {
    const hn::ScalableTag<float> d;
    const auto constant = [&](double value) { return hn::Set(d, static_cast<float>(value)); };
    // In this order of operands, a NaN stays.
    const simd::Floats limited{
        _mm512_maskz_min_ps(UINT16_MAX, constant(128).raw, _mm512_maskz_max_ps(UINT16_MAX, constant(-128).raw, x.raw))};
    constexpr double kRounder = 0x1.8p23;
    const auto k = hn::Sub(hn::MulAdd(limited, constant(std::numbers::log2e), constant(kRounder)), constant(kRounder));
    constexpr double kHighLn2 = 0x1.62e4p-1;
    const auto r =
        hn::NegMulAdd(k, constant(std::numbers::ln2 - kHighLn2), hn::NegMulAdd(k, constant(kHighLn2), limited));
    const auto square = hn::Mul(r, r);
    const auto terms = [&](double even, double odd) { return hn::MulAdd(r, constant(1 / odd), constant(1 / even)); };
    const auto tail = hn::MulAdd(square, hn::MulAdd(square, terms(720, 5040), terms(24, 120)), terms(2, 6));
    return {_mm512_maskz_scalef_ps(UINT16_MAX, hn::Add(hn::MulAdd(square, tail, r), constant(1)).raw, k.raw)};
}

#else

HWY_INLINE simd::Floats exponential(simd::Floats x) { return simd::sleef_exp(x); }

#endif

struct Exp : lane::Function<lane::Form::unary, true> {
    static HWY_INLINE simd::Floats of(simd::Floats x) { return exponential(x); }
};

struct ExpSub : lane::Function<lane::Form::binary> {
    static HWY_INLINE simd::Floats of(simd::Floats a, simd::Floats b) { return exponential(hn::Sub(a, b)); }
};

void exp_sub(std::byte* to, const std::byte* first, const std::byte* second, bool flushes) {
    const hn::ScalableTag<float> d;
    for (unsigned index = 0; index < kBytes / sizeof(float); index += hn::MaxLanes(d)) {
        const auto result = ExpSub::of(hn::LoadU(d, reinterpret_cast<const float*>(first) + index),
                                       hn::LoadU(d, reinterpret_cast<const float*>(second) + index));
        hn::StoreU(flushes ? lane::flushed<float>(d, result) : result, d, reinterpret_cast<float*>(to) + index);
    }
}

// A branch that is hardly ever taken keeps the test out of the chain of dependent operations.
template <class T, class D>
HWY_INLINE hn::Vec<D> without_subnormals(D d, hn::Vec<D> values) {
    const auto flushed = lane::flushed<T>(d, values);
    if (HWY_LIKELY(hn::AllFalse(d, hn::Gt(hn::Abs(values), hn::Abs(flushed))))) return values;
    asm volatile("");
    return flushed;
}

template <class T>
HWY_INLINE T scalar_of(Second second) {
    return element<T>(reinterpret_cast<const std::byte*>(&second.scalar), 0);
}

enum class Sources { one, two, one_and_scalar, two_and_dst };

// Function::of takes the sources in that order.
template <class Function, class T, Sources kSources>
void map(Form form, Register* dst, const Register* first, Second second, const Mask& mask) {
    constexpr bool kHasSecond = kSources == Sources::two || kSources == Sources::two_and_dst;
    uint32_t stamp = first->trace.stamp;
    if constexpr (kHasSecond) stamp = std::max(stamp, second.lanes->trace.stamp);
    if constexpr (kSources == Sources::two_and_dst) stamp = std::max(stamp, dst->trace.stamp);
    const auto write = [&](std::byte* to) ASCRIG_IN_LINE {
        const simd::WideTag<T> d;
        const auto read = [&](const Register* source, unsigned index) ASCRIG_IN_LINE {
            const auto values = simd::load_widened(d, reinterpret_cast<const T*>(source->bytes) + index);
            if constexpr (Function::kFlushes && !std::is_same_v<Function, Exp>) return without_subnormals<T>(d, values);
            return values;
        };
        auto scalar = hn::Zero(d);
        if constexpr (kSources == Sources::one_and_scalar) scalar = hn::Set(d, scalar_of<T>(second));
        ASCRIG_UNROLLED
        for (unsigned index = 0; index < kBytes / sizeof(T); index += hn::MaxLanes(d)) {
            auto result = read(first, index);
            if constexpr (kSources == Sources::one) result = Function::of(result);
            if constexpr (kSources == Sources::two) result = Function::of(result, read(second.lanes, index));
            if constexpr (kSources == Sources::one_and_scalar) result = Function::of(result, scalar);
            if constexpr (kSources == Sources::two_and_dst) {
                result = Function::of(result, read(second.lanes, index), read(dst, index));
            }
            if constexpr (Function::kFlushes) result = without_subnormals<T>(d, result);
            simd::store_rounded(result, d, reinterpret_cast<T*>(to) + index);
        }
    };
    if ((Function::kFlushes && form.variant != 0) || !has_usual_modes<T>() ||
        !produce(form, *dst, first, second, stamp, mask, sizeof(T), write)) {
        compute(form, dst, first, second, mask);
    }
}

void duplicate(Form form, Register* dst, const Register* first, Second second, const Mask& mask) {
    const unsigned width = width_of(form.type);
    const bool of_lane = form.operation == Operation::duplicate_lane;
    const auto write = [&](std::byte* to) ASCRIG_IN_LINE {
        fill_bytes(to, repeated(of_lane ? element<uint64_t>(first->bytes, 0) : second.scalar, width));
    };
    if (form.is_pair || form.variant != 0 ||
        !produce(form, *dst, first, second, of_lane ? first->trace.stamp : 0, mask, width, write)) {
        compute(form, dst, first, second, mask);
    }
}

void move(Form form, Register* dst, const Register* first, Second second, const Mask& mask) {
    const auto write = [&](std::byte* to) ASCRIG_IN_LINE { copy_bytes(to, first->bytes); };
    if (form.is_pair || !produce(form, *dst, first, second, first->trace.stamp, mask, width_of(form.type), write)) {
        compute(form, dst, first, second, mask);
    }
}

template <class T>
void select(Form form, Register* dst, const Register* first, Second second, const Mask& mask) {
    const uint32_t stamp = std::max({first->trace.stamp, second.lanes->trace.stamp, mask.trace.stamp});
    if (stamp >= Trace::kDoubtful) return compute(form, dst, first, second, mask);
    blend(dst->bytes, first->bytes, second.lanes->bytes, filled(mask.bits, sizeof(T)));
    dst->trace.stamp = stamp;
    count(form, dst, first, second);
}

#if ASCRIG_HAS_WIDE_VECTORS

template <class Narrow>
void widen(Form form, Register* dst, const Register* first, Second second, const Mask& mask) {
    const int place = form.variant & 1;
    const auto write = [&](std::byte* to) ASCRIG_IN_LINE {
        const hn::RebindToSigned<FloatTag> di;
        ASCRIG_UNROLLED
        for (unsigned index = 0; index < kWords; index += kWordStep) {
            const auto bits = hn::ShiftRightSame(hn::LoadU(kWordTag, words(first->bytes) + index), 16 * place);
            auto values = hn::ShiftLeft<16>(bits);
            if constexpr (std::is_same_v<Narrow, Float16>) {
                const auto low = hn::BitCast(di, hn::And(bits, hn::Set(kWordTag, UINT16_MAX)));
                values = hn::BitCast(kWordTag,
                                     simd::from_half(FloatTag(), hn::DemoteTo(hn::Rebind<uint16_t, FloatTag>(), low)));
            }
            hn::StoreU(values, kWordTag, words(to) + index);
        }
    };
    if (form.result != ElementType::float32 || (place != 0 && mask.full_from > sizeof(Narrow)) ||
        !produce(form, *dst, first, second, first->trace.stamp, mask, sizeof(float), write)) {
        compute(form, dst, first, second, mask);
    }
}

// Any rounding and saturation of floats to 16 bits, and to integers of 32.
void narrow(Form form, Register* dst, const Register* first, Second second, const Mask& mask) {
    const auto write = [&](std::byte* to) ASCRIG_IN_LINE {
        alignas(64) std::byte dense[kBytes];
        exec::convert_dense(conversion_of(form), dense, first->bytes, kWords);
        if (form.result == ElementType::int32) return copy_bytes(to, dense);
        ASCRIG_UNROLLED
        for (unsigned index = 0; index < kWords; index += kWordStep) {
            hn::StoreU(hn::ShiftLeftSame(load_halves(dense, index), 16 * (form.variant & 1)), kWordTag,
                       words(to) + index);
        }
    };
    if (!(isa::kF16 | isa::kBF16 | isa::kI32).contains(form.result) || form.merges ||
        !produce(form, *dst, first, second, first->trace.stamp, mask, sizeof(float), write)) {
        compute(form, dst, first, second, mask);
    }
}

// Sums follow the device's tree. An extreme is found by the same one, and then its place.
void reduce_floats(Form form, Register* dst, const Register* first, Second second, const Mask& mask) {
    const uint32_t stamp = std::max(first->trace.stamp, mask.trace.stamp);
    if (stamp >= Trace::kDoubtful) return compute(form, dst, first, second, mask);
    const FloatTag d;
    const auto fold = static_cast<Fold>(form.variant);
    const float neutral = fold == Fold::sum ? 0 : fold == Fold::max ? -INFINITY : INFINITY;
    alignas(64) std::byte terms[kBytes];
    fill_bytes(terms, repeated(std::bit_cast<uint32_t>(neutral), sizeof neutral));
    blend(terms, first->bytes, terms, filled(mask.bits, sizeof(float)));

    const auto pair_up = [&](simd::Floats low, simd::Floats high) ASCRIG_IN_LINE {
        const auto even = hn::ConcatEven(d, high, low);
        const auto odd = hn::ConcatOdd(d, high, low);
        return fold == Fold::sum   ? hn::Add(even, odd)
               : fold == Fold::max ? lane::Max::of(even, odd)
                                   : lane::Min::of(even, odd);
    };
    simd::Floats level[kWords / kWordStep];
    for (unsigned part = 0; part < std::size(level); ++part)
        level[part] = hn::LoadU(d, reinterpret_cast<float*>(terms) + part * kWordStep);
    for (unsigned parts = std::size(level) / 2; parts != 0; parts /= 2) {
        for (unsigned part = 0; part < parts; ++part) level[part] = pair_up(level[2 * part], level[2 * part + 1]);
    }
    for (unsigned lanes = kWordStep; lanes > 1; lanes /= 2) level[0] = pair_up(level[0], level[0]);
    const float result = hn::GetLane(level[0]);
    if (std::isnan(result)) return compute(form, dst, first, second, mask);

    const auto bits = std::bit_cast<uint32_t>(result);
    intptr_t place = fold == Fold::sum ? 0 : -1;
    for (unsigned index = 0; place < 0; index += kWordStep) {
        const intptr_t found =
            hn::FindFirstTrue(kWordTag, hn::Eq(hn::LoadU(kWordTag, words(terms) + index), hn::Set(kWordTag, bits)));
        if (found >= 0) place = index + found;
    }
    fill_bytes(dst->bytes, 0);
    const hn::ScalableTag<uint64_t> d64;
    hn::StoreU(hn::IfThenElseZero(hn::FirstN(d64, 1), hn::Set(d64, static_cast<uint64_t>(place) << 32 | bits)), d64,
               reinterpret_cast<uint64_t*>(dst->bytes));
    dst->trace.stamp = stamp;
    count(form, dst, first, second);
}

#endif

struct Xor : lane::Function<lane::Form::binary> {
    template <class V>
    static HWY_INLINE V of(V a, V b) {
        return hn::Xor(a, b);
    }
};

template <bool kAddsDst>
struct Fused {
    static constexpr bool kFlushes = false;

    template <class V>
    static HWY_INLINE V of(V first, V second, V old) {
        return kAddsDst ? hn::MulAdd(first, second, old) : hn::MulAdd(old, first, second);
    }
};

Kernel& kernel_of(Table& table, Operation operation, ElementType type) {
    return table[static_cast<unsigned>(operation)][static_cast<unsigned>(type)];
}

template <class Function, Sources kSources, class... Types>
void add(Table& table, Operation operation) {
    ((kernel_of(table, operation, kElementType<Types>) = map<Function, Types, kSources>), ...);
}

template <class Function, class... Types>
void add_both(Table& table, Operation operation, Operation with_scalar) {
    add<Function, Sources::two, Types...>(table, operation);
    add<Function, Sources::one_and_scalar, Types...>(table, with_scalar);
}

void add_arithmetic([[maybe_unused]] Table& table) {
#if ASCRIG_HAS_WIDE_VECTORS
    kernel_of(table, Operation::cast, ElementType::float16) = widen<Float16>;
    kernel_of(table, Operation::cast, ElementType::bfloat16) = widen<BFloat16>;
    kernel_of(table, Operation::cast, ElementType::float32) = narrow;
    kernel_of(table, Operation::reduce, ElementType::float32) = reduce_floats;
    add<lane::And, Sources::two, uint16_t, int32_t, uint32_t>(table, Operation::bit_and);
    add<lane::Or, Sources::two, uint16_t, int32_t, uint32_t>(table, Operation::bit_or);
    add<Xor, Sources::two, uint32_t>(table, Operation::bit_xor);
    add<lane::ShiftLeft, Sources::one_and_scalar, int32_t, uint32_t>(table, Operation::shift_left_scalar);
    add<lane::ShiftRight, Sources::one_and_scalar, int32_t, uint32_t>(table, Operation::shift_right_scalar);
    add_both<lane::Add, float, Float16, int16_t, uint16_t, int32_t, uint32_t>(table, Operation::add,
                                                                              Operation::add_scalar);
    add_both<lane::Mul, float, Float16, int32_t, uint32_t>(table, Operation::mul, Operation::mul_scalar);
    add_both<lane::Max, float, Float16, int32_t>(table, Operation::max, Operation::max_scalar);
    add_both<lane::Min, float, int32_t>(table, Operation::min, Operation::min_scalar);
    add<lane::Sub, Sources::two, float, Float16, int32_t, uint32_t>(table, Operation::sub);
    add<lane::Div, Sources::two, float>(table, Operation::div);
    add<lane::Abs, Sources::one, float>(table, Operation::abs);
    add<lane::Neg, Sources::one, float>(table, Operation::neg);
    add<Exp, Sources::one, float>(table, Operation::exp);
    add<lane::Sqrt, Sources::one, float>(table, Operation::sqrt);
    add<ExpSub, Sources::two, float>(table, Operation::exp_sub);
#if HWY_NATIVE_FMA
    add<Fused<true>, Sources::two_and_dst, float>(table, Operation::mul_add_dst);
    add<Fused<false>, Sources::two_and_dst, float>(table, Operation::mul_dst_add);
#endif
#endif
}

void fill_tables(Table& table) {
    primitives = {copy,
                  blend,
                  exp_sub,
                  {zip<uint8_t>, zip<uint16_t>, zip<uint32_t>, zip<uint64_t>},
                  {{unzip<uint8_t, 0>, unzip<uint8_t, 1>},
                   {unzip<uint16_t, 0>, unzip<uint16_t, 1>},
                   {unzip<uint32_t, 0>, unzip<uint32_t, 1>},
                   {unzip<uint64_t, 0>, unzip<uint64_t, 1>}}};
    load = load_register;
    store = store_register;
    for (auto& row : table) std::ranges::fill(row, compute);
    for (unsigned number = 0; number < kElementTypeCount; ++number) {
        const auto type = static_cast<ElementType>(number);
        kernel_of(table, Operation::duplicate, type) = kernel_of(table, Operation::duplicate_lane, type) = duplicate;
        kernel_of(table, Operation::move, type) = move;
        if (bits_of(type) == 16) kernel_of(table, Operation::select, type) = select<uint16_t>;
        if ((isa::kF32 | isa::kInt32s).contains(type)) kernel_of(table, Operation::select, type) = select<uint32_t>;
    }
    add_arithmetic(table);
}

}  // namespace
}  // namespace ascrig::reg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascrig::reg {
namespace {

Kernel table[kOperationCount][kElementTypeCount];

HWY_EXPORT(fill_tables);

// Until a register function chooses, so that an operation outside any finds a kernel too.
[[gnu::constructor]] void use_baseline() { HWY_STATIC_DISPATCH(fill_tables)(table); }

}  // namespace

constinit const Kernel (*const kernels)[kElementTypeCount] = table;
constinit Primitives primitives{};
constinit decltype(load) load = nullptr;
constinit decltype(store) store = nullptr;

void choose_kernels() { HWY_DYNAMIC_DISPATCH(fill_tables)(table); }

}  // namespace ascrig::reg
#endif
