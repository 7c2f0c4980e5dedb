// Arithmetic and comparison, element by element. Most of it is done by the kernels of the instructions on tensors.
#include <cmath>

#include "ascrig/float16.h"
#include "exec/elementwise/kernel.h"
#include "registers/operations.h"
#include "registers/simd.h"

namespace ascrig::reg {
namespace {

namespace elementwise = exec::elementwise;

Op tensor_op_of(Operation operation) {
    switch (operation) {
        case Operation::add:
        case Operation::add_scalar: return Op::add;
        case Operation::sub: return Op::sub;
        case Operation::mul:
        case Operation::mul_scalar: return Op::mul;
        case Operation::div: return Op::div;
        case Operation::max:
        case Operation::max_scalar: return Op::max;
        case Operation::min:
        case Operation::min_scalar: return Op::min;
        case Operation::prelu:
        case Operation::leaky_relu: return Op::prelu;
        case Operation::abs: return Op::abs;
        case Operation::neg: return Op::neg;
        case Operation::relu: return Op::relu;
        case Operation::exp: return Op::exp;
        case Operation::ln: return Op::ln;
        case Operation::sqrt: return Op::sqrt;
        case Operation::abs_sub: return Op::abs_sub;
        case Operation::axpy:
        case Operation::mul_add_dst: return Op::mul_add_dst;
        case Operation::shift_left: return Op::shift_left;
        case Operation::shift_right: return Op::shift_right;
        case Operation::shift_left_scalar: return Op::shift_left_scalar;
        case Operation::shift_right_scalar: return Op::shift_right_scalar;
        default: return Op::compare;
    }
}

bool saturates(ElementType type) {
    const machine::ConversionRegisters& modes = unit().modes.conversion;
    if (type == ElementType::float16) return modes.float_arithmetic_saturates();
    return isa::kIntegers.contains(type) && modes.integer_arithmetic_saturates();
}

// A register, or a scalar in every element.
class SecondSource {
public:
    SecondSource(Form form, Second second) {
        if (takes_scalar(form.operation)) {
            std::fill(std::begin(scalars_), std::end(scalars_), repeated(second.scalar, width_of(form.type)));
            source = {reinterpret_cast<const std::byte*>(scalars_), 0};
        } else if (second.lanes != nullptr) {
            lineage = Lineage(*second.lanes);
            source = {second.lanes->bytes, ~size_t{0}};
        }
    }

    elementwise::Source source{kZeros.bytes, 0};
    Lineage lineage;

private:
    alignas(elementwise::kVectorBytes) uint64_t scalars_[elementwise::kVectorBytes / sizeof(uint64_t)];
};

void run_kernel(Op op, Form form, std::byte* result, const std::byte* first, elementwise::Source second,
                uint8_t accepted_orders = 0) {
    exec::ElementwiseDetails details{};
    details.source_type = form.type;
    details.feeds[0] = details.feeds[1] = exec::Feed::lanes;
    details.accepted_orders = accepted_orders;
    details.saturates = op != Op::compare && saturates(form.result);
    details.flushes_subnormals = (form.variant & kKeepsSubnormals) == 0;
    const elementwise::Kernel& simd = elementwise::simd_kernels().find(op, form.type, false);
    const bool is_plain = simd.run == nullptr || (details.saturates && isa::kIntegers.contains(form.type));
    const size_t count = kBytes / width_of(form.type);
    (is_plain ? elementwise::plain_kernel(form.type) : simd)
        .run({result, {{first, ~size_t{0}}, second}, count, op, details});
}

template <class T>
T rounded(double value, bool saturates) {
    if constexpr (std::is_same_v<T, Float16>) {
        if (saturates) value = std::isnan(value) ? 0 : std::clamp(value, -65504.0, 65504.0);
    }
    return static_cast<T>(value);
}

// The operations that the instructions on tensors lack: fused products and two logarithms.
template <class T>
void run_floats(Form form, std::byte* result, const std::byte* first, const std::byte* second) {
    const bool limits = saturates(form.type);
    const float least_normal = form.variant != 0 ? 0 : std::is_same_v<T, Float16> ? 0x1p-14F : 0x1p-126F;
    for (unsigned lane = 0; lane < kBytes / sizeof(T); ++lane) {
        const float a = element<T>(first, lane);
        double value = 0;
        if (form.operation == Operation::log2 || form.operation == Operation::log10) {
            const double argument = std::abs(a) < least_normal ? 0 : a;
            value = form.operation == Operation::log2 ? std::log2(argument) : std::log10(argument);
        } else {
            float factor = element<T>(second, lane);
            float term = element<T>(result, lane);
            if (form.operation == Operation::mul_dst_add) std::swap(factor, term);
            value = std::is_same_v<T, float> ? std::fma(a, factor, term) : double{a} * factor + term;
        }
        set_element(result, lane, rounded<T>(value, limits));
    }
}

void run_logic(Operation operation, std::byte* result, const std::byte* first, const std::byte* second) {
    for (unsigned word = 0; word < kBytes / sizeof(uint64_t); ++word) {
        const auto a = element<uint64_t>(first, word);
        const auto b = element<uint64_t>(second, word);
        set_element(result, word,
                    operation == Operation::bit_not   ? ~a
                    : operation == Operation::bit_and ? a & b
                    : operation == Operation::bit_or  ? a | b
                                                      : a ^ b);
    }
}

void run(Form form, std::byte* result, const std::byte* first, elementwise::Source second) {
    using enum Operation;
    const Operation operation = form.operation;
    const bool is_integer = isa::kIntegers.contains(form.type);
    if (operation >= bit_not && operation <= bit_xor) return run_logic(operation, result, first, second.address);
    if (operation == abs_sub && is_integer) {
        run_kernel(Op::sub, form, result, first, second);
        return run_kernel(Op::abs, form, result, result, second);
    }
    if ((operation == exp || operation == exp_sub) && form.type == ElementType::float32) {
        return primitives.exp_sub(result, first, second.address, operation == exp && form.variant == 0);
    }
    const bool is_fused = (operation == mul_add_dst || operation == mul_dst_add) && !is_integer;
    if (!is_fused && operation != log2 && operation != log10) {
        return run_kernel(tensor_op_of(operation), form, result, first, second);
    }
    if (form.type == ElementType::float32) return run_floats<float>(form, result, first, second.address);
    if (form.type == ElementType::float16) return run_floats<Float16>(form, result, first, second.address);
    run_floats<BFloat16>(form, result, first, second.address);
}

// Of every other half, to floats.
void widening_exp_sub(Form form, Register& dst, const Register& first, const Register& second, const Mask& mask) {
    Form cast = form;
    cast.operation = Operation::cast;
    cast.merges = false;
    Register floats[2];
    compute_conversion(cast, floats[0], first, {}, kAllActive);
    compute_conversion(cast, floats[1], second, {}, kAllActive);
    form.type = form.result;
    compute_arithmetic(form, dst, floats[0], {&floats[1]}, mask);
}

// In the order of CMPMODE.
uint8_t accepted_orders(uint8_t mode) {
    using namespace exec::order;
    constexpr uint8_t kOrders[] = {kLess,          kGreater,          kEqual,
                                   kLess | kEqual, kGreater | kEqual, kLess | kGreater | kUnordered};
    return kOrders[mode];
}

void compare_single(Form form, Mask& dst, const Register& first, Second second, const Mask& mask) {
    const unsigned width = width_of(form.type);
    const SecondSource other(form, second);
    const Selection selection(mask, width);
    const Lineage sources = Lineage(first).within(selection.bytes) | other.lineage.within(selection.bytes);
    Bits results{};
    run_kernel(Op::compare, form, reinterpret_cast<std::byte*>(results.words), first.bytes, other.source,
               accepted_orders(form.variant));
    const Lineage lineage = sources.with(touched(sources.unwritten, width)) | selection.lineage;
    set_mask(dst, to_leaders(results, width) & selection.bytes, lineage.within(leaders(width)));
}

Lineage lineage_of_words(const Register& first, const Register& second) {
    const Lineage both = Lineage(first) | Lineage(second);
    return both.with(touched(both.unwritten, sizeof(uint32_t)));
}

// Whether each byte of a result comes from the same byte of the sources, apart from a few bits that are shifted in.
bool keeps_bytes_apart(Operation operation, Second second) {
    switch (operation) {
        case Operation::bit_not:
        case Operation::bit_and:
        case Operation::bit_or:
        case Operation::bit_xor: return true;
        case Operation::shift_left_scalar:
        case Operation::shift_right_scalar: return second.scalar <= 4;
        default: return false;
    }
}

}  // namespace

void compute_arithmetic(Form form, Register& dst, const Register& first, Second second, const Mask& mask) {
    if (form.operation == Operation::exp_sub && form.type != form.result) {
        return widening_exp_sub(form, dst, first, *second.lanes, mask);
    }
    const unsigned width = width_of(form.type);
    const SecondSource other(form, second);
    const uint32_t stamp = std::max({first.trace.stamp, mask.trace.stamp, other.lineage.stamp});
    if (stamp < Trace::kDoubtful && !other.lineage.is_doubtful() && mask.full_from <= width &&
        form.type == form.result && !accumulates(form.operation)) {
        run(form, dst.bytes, first.bytes, other.source);
        dst.trace.stamp = stamp;
        return;
    }
    const Selection selection(mask, width);
    Lineage lineage = Lineage(first).within(selection.bytes) | other.lineage.within(selection.bytes);
    Register result;
    if (accumulates(form.operation)) {
        lineage = lineage | Lineage(dst).within(selection.bytes);
        assign(result, dst);
    }
    run(form, result.bytes, first.bytes, other.source);
    if (form.type != form.result) {
        result.trace.stamp = 0;
        zip(result, result, kZeros, width_of(form.result), false);
    }
    lineage.with(touched(lineage.unwritten, keeps_bytes_apart(form.operation, second) ? 1 : width)).give(result.trace);
    deliver(dst, result, selection, form.merges);
}

void compare(Form form, Mask& dst, const Register* first, Second second, const Mask& mask) {
    count(form, &dst, first, second);
    require_type(form);
    if (!form.is_pair) return compare_single(form, dst, *first, second, mask);
    const unsigned part = width_of(form.type) / 2;
    const bool has_second = !takes_scalar(form.operation);
    const Halves firsts(first, true, part);
    const Halves seconds = has_second ? Halves(second.lanes, true, part) : Halves();
    Mask results[2];
    for (const bool high : {false, true}) {
        unpack_mask(results[high], mask, high);
        compare_single(form, results[high], firsts.of[high], has_second ? Second{&seconds.of[high]} : second,
                       results[high]);
    }
    pack_masks(dst, results[0], results[1]);
}

// A subtraction adds the complement, so its carry says that nothing was borrowed.
void add_with_carry(Form form, Mask& carry, Register& dst, const Register& first, const Register& second,
                    const Mask* carry_in, const Mask& mask) {
    constexpr unsigned kWidth = sizeof(uint32_t);
    count(form, &dst, &first, {&second});
    require_type(form);
    const bool subtracts = form.operation == Operation::sub_with_carry;
    const Selection selection(mask, kWidth);
    Lineage lineage = lineage_of_words(first, second);
    if (carry_in != nullptr) lineage = lineage | Selection(*carry_in, kWidth).lineage;
    Register result;
    Bits carries{};
    for (unsigned lane = 0; lane < kBytes / kWidth; ++lane) {
        const auto term = element<uint32_t>(second.bytes, lane);
        const bool carried = carry_in != nullptr ? has(carry_in->bits, lane * kWidth) : subtracts;
        const uint64_t sum = uint64_t{element<uint32_t>(first.bytes, lane)} + (subtracts ? ~term : term) + carried;
        set_element(result.bytes, lane, static_cast<uint32_t>(sum));
        add_field(carries, lane * kWidth, sum >> 32);
    }
    lineage.give(result.trace);
    deliver(dst, result, selection, false);
    set_mask(carry, carries & selection.bytes, Lineage(dst).within(leaders(kWidth)));
}

void multiply_wide(Form form, Register& low, Register& high, const Register& first, const Register& second,
                   const Mask& mask) {
    count(form, &low, &first, {&second});
    require_type(form);
    const Lineage lineage = lineage_of_words(first, second);
    Register results[2];
    for (unsigned lane = 0; lane < kBytes / sizeof(uint32_t); ++lane) {
        const uint64_t product =
            form.type == ElementType::int32
                ? int64_t{element<int32_t>(first.bytes, lane)} * element<int32_t>(second.bytes, lane)
                : uint64_t{element<uint32_t>(first.bytes, lane)} * element<uint32_t>(second.bytes, lane);
        set_element(results[0].bytes, lane, static_cast<uint32_t>(product));
        set_element(results[1].bytes, lane, static_cast<uint32_t>(product >> 32));
    }
    const Selection selection(mask, sizeof(uint32_t));
    for (Register& result : results) lineage.give(result.trace);
    deliver(low, results[0], selection, false);
    deliver(high, results[1], selection, false);
}

}  // namespace ascrig::reg
