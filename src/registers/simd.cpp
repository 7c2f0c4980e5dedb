// Shortcuts, for operands with nothing unwritten and the core's usual modes. A register is a few vectors of the host,
// so each is straight code that costs little more than its call.
#include "registers/simd.h"

#include <numbers>

#include "registers/operations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "registers/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "exec/elementwise/lane_functions-inl.h"
#include "exec/float16-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascrig::reg::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace simd = exec::HWY_NAMESPACE;
namespace lane = simd::lane;

using Table = Kernel[kOperationCount][kElementTypeCount];

constexpr hn::ScalableTag<uint8_t> kByteTag;
constexpr unsigned kStep = hn::MaxLanes(kByteTag);

#define ASCRIG_UNROLLED _Pragma("GCC unroll 8")

HWY_INLINE const uint8_t* as_bytes(const std::byte* bytes) { return reinterpret_cast<const uint8_t*>(bytes); }
HWY_INLINE uint8_t* as_bytes(std::byte* bytes) { return reinterpret_cast<uint8_t*>(bytes); }

HWY_INLINE void copy_bytes(std::byte* to, const std::byte* from) {
    ASCRIG_UNROLLED
    for (unsigned at = 0; at < kBytes; at += kStep)
        hn::StoreU(hn::LoadU(kByteTag, as_bytes(from + at)), kByteTag, as_bytes(to + at));
}

void copy(std::byte* to, const std::byte* from) { copy_bytes(to, from); }

void blend(std::byte* to, const std::byte* chosen, const std::byte* other, const Bits& selected) {
    ASCRIG_UNROLLED
    for (unsigned at = 0; at < kBytes; at += kStep) {
        const uint64_t bits = field(selected, at, kStep);
        const auto takes_chosen = hn::LoadMaskBits(kByteTag, reinterpret_cast<const uint8_t*>(&bits));
        hn::StoreU(hn::IfThenElse(takes_chosen, hn::LoadU(kByteTag, as_bytes(chosen + at)),
                                  hn::LoadU(kByteTag, as_bytes(other + at))),
                   kByteTag, as_bytes(to + at));
    }
}

// The compiler makes vector code of these two.
template <class T>
void zip(std::byte* HWY_RESTRICT to, const std::byte* first, const std::byte* second) {
    for (size_t index = 0; index < kBytes / 2 / sizeof(T); ++index) {
        reinterpret_cast<T*>(to)[2 * index] = reinterpret_cast<const T*>(first)[index];
        reinterpret_cast<T*>(to)[2 * index + 1] = reinterpret_cast<const T*>(second)[index];
    }
}

template <class T, unsigned kPlace>
void unzip(std::byte* HWY_RESTRICT to, const std::byte* first, const std::byte* second) {
    constexpr size_t kHalf = kBytes / 2 / sizeof(T);
    struct Two {
        T of[2];
    };
    for (size_t index = 0; index < kHalf; ++index) {
        reinterpret_cast<T*>(to)[index] = reinterpret_cast<const Two*>(first)[index].of[kPlace];
    }
    for (size_t index = 0; index < kHalf; ++index) {
        reinterpret_cast<T*>(to)[kHalf + index] = reinterpret_cast<const Two*>(second)[index].of[kPlace];
    }
}

HWY_INLINE bool is_whole_access(const machine::RegisterUnit& own, const void* address, unsigned bytes) {
    const uint64_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(own.ub);
    return offset < own.ub_bytes && offset + bytes <= own.ub_bytes && offset % std::min(bytes, kBlockBytes) == 0;
}

void load_register(Transfer transfer, Register& dst, Register* second, const void* address) {
    machine::RegisterUnit& own = unit();
    auto* const from = static_cast<std::byte*>(const_cast<void*>(address));
    if (transfer.spread != Spread::normal || !is_whole_access(own, address, kBytes)) {
        return load_any(transfer, dst, second, address, __builtin_return_address(0));
    }
    copy_bytes(dst.bytes, from);
    if (own.next_tile < own.next_tile_end) {
        ASCRIG_UNROLLED
        for (unsigned line = 0; line < kBytes; line += 64) __builtin_prefetch(own.next_tile + line, 0, 2);
        own.next_tile += kBytes;
    }
    count(Operation::load);
    dst.trace.stamp = 0;
    if (own.watcher != nullptr)
        own.watcher->loaded({Operation::load, kBytes, from, &dst, __builtin_return_address(0)}, dst.trace);
}

void store_register(Transfer transfer, void* address, const Register& src, const Register* second, const Mask* mask) {
    machine::RegisterUnit& own = unit();
    if (transfer.spread != Spread::normal || src.trace.stamp >= Trace::kDoubtful ||
        mask->trace.stamp > src.trace.stamp || mask->full_from > transfer.width ||
        !is_whole_access(own, address, kBytes)) {
        return store_any(transfer, address, src, second, mask, __builtin_return_address(0));
    }
    auto* const to = static_cast<std::byte*>(address);
    copy_bytes(to, src.bytes);
    count(Operation::store);
    if (own.watcher != nullptr)
        own.watcher->stored({Operation::store, kBytes, to, &src, __builtin_return_address(0)}, nullptr, src.trace);
}

HWY_NOINLINE void clear_inactive(Register& dst, const Mask& mask, unsigned width) {
    blend(dst.bytes, dst.bytes, kZeros.bytes, filled(mask.bits, width));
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

enum class Sources { one, two, one_and_scalar, two_and_dst };

// Function::of takes the sources in that order.
template <class Function, class T, Sources kSources>
void map(Form form, Register* dst, const Register* first, Second second, const Mask& mask) {
    constexpr bool kHasSecond = kSources == Sources::two || kSources == Sources::two_and_dst;
    uint32_t stamp = std::max(first->trace.stamp, mask.trace.stamp);
    if constexpr (kHasSecond) stamp = std::max(stamp, second.lanes->trace.stamp);
    if constexpr (kSources == Sources::two_and_dst) stamp = std::max(stamp, dst->trace.stamp);
    if (stamp >= Trace::kDoubtful || (mask.full_from > sizeof(T) && form.merges) ||
        (Function::kFlushes && form.variant != 0) || !has_usual_modes<T>()) {
        return compute(form, dst, first, second, mask);
    }
    const simd::WideTag<T> d;
    const auto read = [&](const Register* source, unsigned index) {
        const auto values = simd::load_widened(d, reinterpret_cast<const T*>(source->bytes) + index);
        if constexpr (Function::kFlushes && !std::is_same_v<Function, Exp>) return without_subnormals<T>(d, values);
        return values;
    };
    auto scalar = hn::Zero(d);
    if constexpr (kSources == Sources::one_and_scalar) {
        scalar = hn::Set(d, element<T>(reinterpret_cast<const std::byte*>(&second.scalar), 0));
    }
    ASCRIG_UNROLLED
    for (unsigned index = 0; index < kBytes / sizeof(T); index += hn::MaxLanes(d)) {
        auto result = read(first, index);
        if constexpr (kSources == Sources::one) result = Function::of(result);
        if constexpr (kSources == Sources::two) result = Function::of(result, read(second.lanes, index));
        if constexpr (kSources == Sources::one_and_scalar) result = Function::of(result, scalar);
        if constexpr (kSources == Sources::two_and_dst)
            result = Function::of(result, read(second.lanes, index), read(dst, index));
        if constexpr (Function::kFlushes) result = without_subnormals<T>(d, result);
        simd::store_rounded(result, d, reinterpret_cast<T*>(dst->bytes) + index);
    }
    dst->trace.stamp = stamp;
    count(form.operation);
    if (mask.full_from > sizeof(T)) clear_inactive(*dst, mask, sizeof(T));
}

void duplicate(Form form, Register* dst, const Register* first, Second second, const Mask& mask) {
    const unsigned width = width_of(form.type);
    if (mask.trace.stamp >= Trace::kDoubtful || mask.full_from > width || form.is_pair) {
        return compute(form, dst, first, second, mask);
    }
    const hn::ScalableTag<uint64_t> d;
    const auto values = hn::Set(d, repeated(second.scalar, width));
    ASCRIG_UNROLLED
    for (unsigned index = 0; index < kBytes / sizeof(uint64_t); index += hn::MaxLanes(d)) {
        hn::StoreU(values, d, reinterpret_cast<uint64_t*>(dst->bytes) + index);
    }
    dst->trace.stamp = mask.trace.stamp;
    count(form.operation);
}

template <class T>
void select(Form form, Register* dst, const Register* first, Second second, const Mask& mask) {
    const uint32_t stamp = std::max({first->trace.stamp, second.lanes->trace.stamp, mask.trace.stamp});
    if (stamp >= Trace::kDoubtful) return compute(form, dst, first, second, mask);
    blend(dst->bytes, first->bytes, second.lanes->bytes, filled(mask.bits, sizeof(T)));
    dst->trace.stamp = stamp;
    count(form.operation);
}

template <bool kAddsDst>
struct Fused {
    static constexpr bool kFlushes = false;

    template <class V>
    static HWY_INLINE V of(V first, V second, V old) {
        return kAddsDst ? hn::MulAdd(first, second, old) : hn::MulAdd(old, first, second);
    }
};

template <class Function, Sources kSources, class... Types>
void add(Table& table, Operation operation) {
    ((table[static_cast<unsigned>(operation)][static_cast<unsigned>(kElementType<Types>)] =
          map<Function, Types, kSources>),
     ...);
}

template <class Function, class... Types>
void add_both(Table& table, Operation operation, Operation with_scalar) {
    add<Function, Sources::two, Types...>(table, operation);
    add<Function, Sources::one_and_scalar, Types...>(table, with_scalar);
}

void add_arithmetic([[maybe_unused]] Table& table) {
    // Narrower vectors gain less than the compiler's time for them is worth.
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON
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
    for (unsigned type = 0; type < kElementTypeCount; ++type) {
        table[static_cast<unsigned>(Operation::duplicate)][type] = duplicate;
        Kernel& selects = table[static_cast<unsigned>(Operation::select)][type];
        if (bits_of(ElementType(type)) == 16) selects = select<uint16_t>;
        if ((isa::kF32 | isa::kInt32s).contains(ElementType(type))) selects = select<uint32_t>;
    }
    add_arithmetic(table);
}

#undef ASCRIG_UNROLLED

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
