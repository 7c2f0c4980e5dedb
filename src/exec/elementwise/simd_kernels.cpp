// The loops round the lane functions, and the table that says which serves which operation and type.
#include <algorithm>
#include <cstring>

#include "exec/elementwise/kernel.h"
#include "exec/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/elementwise/simd_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "exec/elementwise/lane_functions-inl.h"
#include "exec/float16-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascrig::exec::HWY_NAMESPACE {
namespace {

using elementwise::Batch;
using elementwise::Kernel;
using elementwise::KernelTable;
using elementwise::Source;

static_assert(hn::MaxLanes(hn::ScalableTag<uint8_t>()) <= elementwise::kVectorBytes);

template <class T>
constexpr size_t kLanes = hn::MaxLanes(WideTag<T>());

// The lanes whose bits fill whole bytes.
template <class T>
constexpr size_t kBitGroup = std::max<size_t>(kLanes<T>, 8);

template <class Function, class T>
HWY_INLINE hn::Vec<WideTag<T>> load_source(const Source& source, size_t lane, bool flushes) {
    const WideTag<T> d;
    const auto values = load_widened(d, source.at<T>(lane));
    if constexpr (Function::kFlushes) return flushes ? lane::flushed<T>(d, values) : values;
    return values;
}

template <class T, class D>
HWY_INLINE hn::Vec<D> limited([[maybe_unused]] D d, hn::Vec<D> values, [[maybe_unused]] bool saturates) {
    if constexpr (std::is_same_v<T, Float16>) return saturates ? saturated_to<T>(d, values) : values;
    return values;
}

// Two bfloat16 are the halves of a float's lane, so whole vectors of them need no shuffle. Returns the lanes done.
template <class Function>
HWY_INLINE size_t map_bfloat16_pairs(const Batch& batch) {
    const WideTag<BFloat16> d;
    const hn::RebindToUnsigned<decltype(d)> du;
    const Source first = batch.sources[0];
    const Source second = batch.sources[1];
    if (first.lane_mask == 0 || second.lane_mask == 0) return 0;
    const auto upper = [&](auto pairs) { return hn::And(pairs, hn::Set(du, 0xffff0000)); };
    const auto apply = [&](auto a, auto b) {
        return to_upper_bfloat16(d, Function::of(hn::BitCast(d, a), hn::BitCast(d, b)));
    };
    const auto load = [&](const std::byte* from) {
        prefetch_after(from);
        return hn::LoadU(du, reinterpret_cast<const uint32_t*>(from));
    };
    std::byte* const out = batch.destination;
    const size_t lanes = batch.count - batch.count % (2 * kLanes<BFloat16>);
    for (size_t at = 0; at < lanes * sizeof(BFloat16); at += kLanes<BFloat16> * sizeof(float)) {
        const auto a = load(first.address + at);
        const auto b = load(second.address + at);
        const auto low = hn::ShiftRight<16>(apply(hn::ShiftLeft<16>(a), hn::ShiftLeft<16>(b)));
        hn::StoreU(hn::Or(upper(apply(upper(a), upper(b))), low), du, reinterpret_cast<uint32_t*>(out + at));
    }
    return lanes;
}

template <class Function, class In, class Out>
void map_lanes(const Batch& batch) {
    using lane::Form;
    const WideTag<In> d;
    const Source first = batch.sources[0];
    const Source second = batch.sources[1];
    const bool flushes = batch.details.flushes_subnormals;
    const bool saturates = batch.details.saturates;
    auto* const out = reinterpret_cast<Out*>(batch.destination);
    size_t index = 0;
    if constexpr (std::is_same_v<In, BFloat16> && std::is_same_v<Out, In> && Function::kForm == Form::binary &&
                  !Function::kFlushes && HWY_TARGET != HWY_SCALAR) {
        index = map_bfloat16_pairs<Function>(batch);
    }
    for (const size_t count = batch.count; index < count; index += kLanes<In>) {
        prefetch_after(first.at<In>(index));
        if constexpr (Function::kForm != Form::unary) prefetch_after(second.at<In>(index));
        auto result = load_source<Function, In>(first, index, flushes);
        if constexpr (Function::kForm == Form::unary) {
            result = Function::of(result);
        } else if constexpr (Function::kForm == Form::binary) {
            result = Function::of(result, load_source<Function, In>(second, index, flushes));
        } else {
            // The device does not fuse: it rounds and saturates the product before it adds.
            constexpr bool kOfBoth = Function::kForm == Form::product_of_both;
            const auto other = load_widened(d, second.at<In>(index));
            const auto old = load_widened(d, out + index);
            const auto product = limited<Out>(d, hn::Mul(result, kOfBoth ? other : old), saturates);
            result = Function::of(rounded_to<Out>(d, product), kOfBoth ? old : other);
        }
        if constexpr (Function::kFlushes) result = flushes ? lane::flushed<Out>(d, result) : result;
        store_rounded(limited<Out>(d, result, saturates), d, out + index);
    }
}

template <class T>
void compare_lanes(const Batch& batch) {
    const WideTag<T> d;
    const Source first = batch.sources[0];
    const Source second = batch.sources[1];
    // A comparison that accepts NaN is the negation of one that does not.
    const uint64_t negation = (batch.details.accepted_orders & order::kUnordered) != 0 ? ~uint64_t{0} : 0;
    const uint64_t orders = batch.details.accepted_orders ^ negation;
    const auto less = hn::FirstN(d, (orders & order::kLess) != 0 ? kLanes<T> : 0);
    const auto equal = hn::FirstN(d, (orders & order::kEqual) != 0 ? kLanes<T> : 0);
    const auto greater = hn::FirstN(d, (orders & order::kGreater) != 0 ? kLanes<T> : 0);
    std::byte* const out = batch.destination;
    for (size_t group = 0, count = batch.count; group < count; group += kBitGroup<T>) {
        uint64_t bits = negation;
        for (size_t offset = 0; offset < kBitGroup<T>; offset += kLanes<T>) {
            const auto a = load_widened(d, first.at<T>(group + offset));
            const auto b = load_widened(d, second.at<T>(group + offset));
            const auto apart = hn::Or(hn::And(hn::Lt(a, b), less), hn::And(hn::Gt(a, b), greater));
            uint64_t own = 0;
            hn::StoreMaskBits(d, hn::Or(apart, hn::And(hn::Eq(a, b), equal)), reinterpret_cast<uint8_t*>(&own));
            bits ^= own << offset;
        }
        std::memcpy(out + group / 8, &bits, kBitGroup<T> / 8);
    }
}

template <class T>
void select_lanes(const Batch& batch) {
    const WideTag<T> d;
    const Source first = batch.sources[0];
    const Source second = batch.sources[1];
    const std::byte* const selector = batch.sources[2].address;
    auto* const out = reinterpret_cast<T*>(batch.destination);
    for (size_t group = 0, count = batch.count; group < count; group += kBitGroup<T>) {
        uint64_t bits = 0;
        std::memcpy(&bits, selector + group / 8, kBitGroup<T> / 8);
        for (size_t offset = 0; offset < kBitGroup<T>; offset += kLanes<T>) {
            const size_t index = group + offset;
            const uint64_t own = bits >> offset;
            const auto takes_first = hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&own));
            hn::StoreU(hn::IfThenElse(takes_first, hn::LoadU(d, first.at<T>(index)), hn::LoadU(d, second.at<T>(index))),
                       d, out + index);
        }
    }
}

template <class Function, class In, class Out = In>
constexpr Kernel kMap = {map_lanes<Function, In, Out>, kLanes<In>};

template <class Function, class... Types>
void add(KernelTable& table, std::initializer_list<Op> ops) {
    (table.set(ops, {kElementType<Types>}, kMap<Function, Types>), ...);
}

// One kernel serves the signed and the unsigned integers of a width.
template <class Function, class... Types>
void add_signless(KernelTable& table, std::initializer_list<Op> ops) {
    (table.set(ops, {kElementType<Types>, kElementType<std::make_signed_t<Types>>}, kMap<Function, Types>), ...);
}

template <class... Types>
void add_comparisons(KernelTable& table) {
    (table.set({Op::compare, Op::compare_scalar, Op::compare_to_register}, {kElementType<Types>},
               {compare_lanes<Types>, kBitGroup<Types>}),
     ...);
}

template <class Bits>
void add_selection(KernelTable& table, std::initializer_list<ElementType> types) {
    table.set({Op::select}, types, {select_lanes<Bits>, kBitGroup<Bits>});
}

void add_arithmetic(KernelTable& table) {
    add<lane::Add, float, Float16, BFloat16>(table, {Op::add, Op::add_scalar});
    add<lane::Sub, float, Float16, BFloat16>(table, {Op::sub, Op::sub_scalar});
    add<lane::Mul, float, Float16, BFloat16>(table, {Op::mul, Op::mul_scalar});
    add_signless<lane::Add, uint16_t, uint32_t, uint64_t>(table, {Op::add, Op::add_scalar});
    add_signless<lane::Sub, uint16_t, uint32_t, uint64_t>(table, {Op::sub, Op::sub_scalar});
    add_signless<lane::Mul, uint16_t, uint32_t>(table, {Op::mul, Op::mul_scalar});
    add<lane::Div, float, Float16>(table, {Op::div, Op::div_scalar});
    add<lane::Max, float, Float16, BFloat16, int16_t, int32_t>(table, {Op::max, Op::max_scalar});
    add<lane::Min, float, Float16, BFloat16, int16_t, int32_t>(table, {Op::min, Op::min_scalar});
    add<lane::LeakyRelu, float, Float16>(table, {Op::leaky_relu});
    add<lane::Prelu, float, Float16>(table, {Op::prelu});
    add<lane::Abs, float, Float16, int16_t, int32_t>(table, {Op::abs});
    add<lane::Neg, float, Float16, int16_t, int32_t>(table, {Op::neg});
    add<lane::Relu, float, Float16, int32_t>(table, {Op::relu});
    add<lane::Exp, float, Float16>(table, {Op::exp});
    add<lane::Ln, float, Float16>(table, {Op::ln});
    add<lane::Sqrt, float, Float16>(table, {Op::sqrt});
    add<lane::Rsqrt, float, Float16>(table, {Op::rsqrt});
    add<lane::Reciprocal, float, Float16>(table, {Op::reciprocal});
}

void add_logic(KernelTable& table) {
    add_signless<lane::And, uint16_t, uint32_t>(table, {Op::bit_and, Op::bit_and_scalar});
    add_signless<lane::Or, uint16_t, uint32_t>(table, {Op::bit_or, Op::bit_or_scalar});
    add_signless<lane::Not, uint16_t, uint32_t>(table, {Op::bit_not});
    table.set({Op::bit_not}, {ElementType::float16}, kMap<lane::Not, uint16_t>);
    table.set({Op::bit_not}, {ElementType::float32}, kMap<lane::Not, uint32_t>);
    add<lane::ShiftLeft, int16_t, uint16_t, int32_t, uint32_t>(table, {Op::shift_left_scalar});
    add<lane::ShiftRight, int16_t, uint16_t, int32_t, uint32_t>(table, {Op::shift_right_scalar});
}

void add_compounds(KernelTable& table) {
    add<lane::MulAddDst, float, Float16, BFloat16>(table, {Op::mul_add_dst, Op::axpy});
    table.set({Op::mul_add_dst, Op::axpy}, {ElementType::float16}, kMap<lane::MulAddDst, Float16, float>, true);
    add<lane::FusedMulAdd, float, Float16, BFloat16>(table, {Op::fused_mul_add});
    add<lane::MulAddRelu, float, Float16>(table, {Op::mul_add_relu});
    add<lane::AddRelu, float, Float16, int16_t>(table, {Op::add_relu});
    add<lane::SubRelu, float, Float16, int16_t>(table, {Op::sub_relu});
    add<lane::AbsSub, float, Float16>(table, {Op::abs_sub});
    add<lane::ExpSub, float, Float16>(table, {Op::exp_sub});
    table.set({Op::exp_sub}, {ElementType::float16}, kMap<lane::ExpSub, Float16, float>, true);
    table.set({Op::exp_sub}, {ElementType::float32}, kMap<lane::ExpSub, float, Float16>, true);
}

void add_kernels(KernelTable& table) {
    using enum ElementType;
    add_arithmetic(table);
    add_logic(table);
    add_compounds(table);
    add_comparisons<float, Float16, BFloat16, double, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t,
                    uint64_t>(table);
    add_selection<uint8_t>(table, {int8, uint8});
    add_selection<uint16_t>(table, {int16, uint16, float16, bfloat16});
    add_selection<uint32_t>(table, {int32, uint32, float32, complex32});
    add_selection<uint64_t>(table, {int64, uint64, complex64});
}

}  // namespace
}  // namespace ascrig::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascrig::exec {

HWY_EXPORT(add_kernels);

void elementwise::add_simd_kernels(KernelTable& table) { HWY_DYNAMIC_DISPATCH(add_kernels)(table); }

}  // namespace ascrig::exec
#endif
