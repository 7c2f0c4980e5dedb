// Loops over single lanes: rare integer widths, integer saturation and division, complex numbers, exact roots.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "ascrig/float16.h"
#include "exec/elementwise/kernel.h"

namespace ascrig::exec::elementwise {
namespace {

// Wide enough to show that a result has left its type.
__extension__ using Wide = __int128;

// Computes in Wide, for integers of one width and sign.
class IntegerArithmetic {
public:
    IntegerArithmetic(const Batch& batch, unsigned bits, bool is_signed)
        : op_(batch.op),
          details_(batch.details),
          bits_(bits),
          least_(is_signed ? -(Wide{1} << (bits - 1)) : 0),
          most_(least_ + (Wide{1} << bits) - 1) {}

    Wide result(Wide a, Wide b, Wide old) const { return fitted(exact(a, b, old)); }

private:
    Wide exact(Wide a, Wide b, Wide old) const {
        switch (op_) {
            case Op::add:
            case Op::add_scalar: return a + b;
            case Op::sub:
            case Op::sub_scalar: return a - b;
            case Op::mul:
            case Op::mul_scalar: return product(a, b);
            case Op::div:
            case Op::div_scalar: return quotient(a, b);
            case Op::reciprocal: return quotient(1, a);
            case Op::max:
            case Op::max_scalar: return std::max(a, b);
            case Op::min:
            case Op::min_scalar: return std::min(a, b);
            case Op::abs: return std::max(a, -a);
            case Op::neg: return -a;
            case Op::relu: return relu(a);
            case Op::bit_not: return wrapped(~a);
            case Op::bit_and:
            case Op::bit_and_scalar: return a & b;
            case Op::bit_or:
            case Op::bit_or_scalar: return a | b;
            case Op::shift_left:
            case Op::shift_left_scalar: return shifted_left(a, places(b));
            case Op::shift_right:
            case Op::shift_right_scalar: return shifted_right(a, places(b));
            case Op::axpy:
            case Op::mul_add_dst: return product(a, b) + old;
            case Op::fused_mul_add: return product(a, old) + b;
            case Op::mul_add_relu: return relu(product(a, old) + b);
            case Op::add_relu: return relu(a + b);
            case Op::sub_relu: return relu(a - b);
            default: std::abort();  // no other operation has an integer type in its row and no SIMD kernel
        }
    }

    Wide wrapped(Wide value) const { return ((value - least_) & (most_ - least_)) + least_; }
    Wide fitted(Wide value) const { return details_.saturates ? std::clamp(value, least_, most_) : wrapped(value); }
    Wide relu(Wide value) const { return std::max<Wide>(fitted(value), 0); }

    Wide product(Wide a, Wide b) const {
        Wide result = 0;
        const bool overflows = __builtin_mul_overflow(a, b, &result);  // two large uint64_t
        return overflows && details_.saturates ? most_ : fitted(result);
    }

    // The documents leave division by zero open. It gives all ones here.
    Wide quotient(Wide a, Wide b) const { return b == 0 ? wrapped(-1) : a / b; }

    // A negative count acts as a very large one.
    unsigned places(Wide count) const { return count < 0 || count > bits_ ? bits_ + 1 : static_cast<unsigned>(count); }

    // A signed number keeps its sign.
    Wide shifted_left(Wide value, unsigned count) const {
        return count > bits_ ? 0 : (value < 0 ? least_ : 0) | ((value << count) & most_);
    }

    Wide shifted_right(Wide value, unsigned count) const {
        return (value >> count) + (details_.rounds_shift && count > 0 ? (value >> (count - 1)) & 1 : 0);
    }

    Op op_;
    ElementwiseDetails details_;
    unsigned bits_;
    Wide least_;
    Wide most_;
};

template <class T>
void run_integers(const Batch& batch) {
    const IntegerArithmetic arithmetic(batch, 8 * sizeof(T), std::numeric_limits<T>::is_signed);
    const bool has_second = batch.details.feeds[1] != Feed::none;
    auto* const out = reinterpret_cast<T*>(batch.destination);
    for (size_t lane = 0; lane < batch.count; ++lane) {
        const T second = has_second ? *batch.sources[1].at<T>(lane) : 0;
        out[lane] = static_cast<T>(arithmetic.result(*batch.sources[0].at<T>(lane), second, out[lane]));
    }
}

template <class Part>
struct Complex {
    Part real;
    Part imaginary;
};

Complex<double> complex_result(Op op, Complex<double> a, Complex<double> b) {
    switch (op) {
        case Op::add:
        case Op::add_scalar: return {a.real + b.real, a.imaginary + b.imaginary};
        case Op::sub:
        case Op::sub_scalar: return {a.real - b.real, a.imaginary - b.imaginary};
        case Op::mul:
        case Op::mul_scalar:
            return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
        default: {
            const double norm = b.real * b.real + b.imaginary * b.imaginary;
            const Complex<double> product = complex_result(Op::mul, a, {b.real, -b.imaginary});
            return {product.real / norm, product.imaginary / norm};
        }
    }
}

template <class Part>
Complex<double> load_complex(const Source& source, size_t lane) {
    const Complex<Part>& value = *source.at<Complex<Part>>(lane);
    return {static_cast<float>(value.real), static_cast<float>(value.imaginary)};
}

template <class Part>
void run_complex(const Batch& batch) {
    auto* const out = reinterpret_cast<Part*>(batch.destination);
    for (size_t lane = 0; lane < batch.count; ++lane) {
        const Complex<double> a = load_complex<Part>(batch.sources[0], lane);
        if (batch.op == Op::abs) {
            out[lane] = static_cast<Part>(std::hypot(a.real, a.imaginary));
        } else {
            const Complex<double> result = complex_result(batch.op, a, load_complex<Part>(batch.sources[1], lane));
            out[2 * lane] = static_cast<Part>(result.real);
            out[2 * lane + 1] = static_cast<Part>(result.imaginary);
        }
    }
}

void run_fast_inverse(const Batch& batch) {
    constexpr float kLargestServed = 0x1p126F;
    auto* const out = reinterpret_cast<float*>(batch.destination);
    for (size_t lane = 0; lane < batch.count; ++lane) {
        const float value = *batch.sources[0].at<float>(lane);
        const double root = value > kLargestServed ? 0 : std::sqrt(double{value});
        out[lane] = static_cast<float>(batch.op == Op::sqrt ? root : 1 / root);
    }
}

}  // namespace

Kernel plain_kernel(ElementType source_type) {
    switch (source_type) {
        case ElementType::int8: return {run_integers<int8_t>};
        case ElementType::uint8: return {run_integers<uint8_t>};
        case ElementType::int16: return {run_integers<int16_t>};
        case ElementType::uint16: return {run_integers<uint16_t>};
        case ElementType::int32: return {run_integers<int32_t>};
        case ElementType::uint32: return {run_integers<uint32_t>};
        case ElementType::int64: return {run_integers<int64_t>};
        case ElementType::uint64: return {run_integers<uint64_t>};
        case ElementType::complex32: return {run_complex<Float16>};
        case ElementType::complex64: return {run_complex<float>};
        default: return {run_fast_inverse};
    }
}

}  // namespace ascrig::exec::elementwise
