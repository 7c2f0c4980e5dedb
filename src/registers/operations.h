// The general ways to carry out an operation: for any type, mask and trace. Each shortcut falls back on one of them.
#pragma once

#include "isa/conversions.h"
#include "registers/values.h"

namespace ascrig::reg {

// The variant of a reduction, in the order of ReduceType.
enum class Fold : uint8_t { sum, max, min };

// A Kernel for everything.
void compute(Form form, Register* dst, const Register* first, Second second, const Mask& mask);
void require_type(Form form);

// One for each isa::RegisterKind, on single registers.
void compute_arithmetic(Form form, Register& dst, const Register& first, Second second, const Mask& mask);
void compute_conversion(Form form, Register& dst, const Register& first, Second second, const Mask& mask);
void compute_shuffle(Form form, Register& dst, const Register& first, Second second, const Mask& mask);
// This one takes pairs too.
void compute_reduction(Form form, Register* dst, const Register* src, const Mask& mask);

isa::Conversion conversion_of(Form form);

void load_any(Transfer transfer, Register& dst, Register* second, const void* address, const void* caller);
void store_any(Transfer transfer, void* address, const Register& src, const Register* second, const Mask* mask,
               const void* caller);

constexpr bool takes_scalar(Operation operation) {
    using enum Operation;
    return (operation >= add_scalar && operation <= leaky_relu) || operation == axpy ||
           operation == shift_left_scalar || operation == shift_right_scalar || operation == compare_scalar ||
           operation == muls_cast || operation == duplicate || operation == arange;
}

[[gnu::always_inline]] inline void count(Form form, const void* result, const Register* first, Second second) {
    count(form.operation, result, first, takes_scalar(form.operation) ? nullptr : second.lanes, form.type,
          form.is_pair || form.result_is_pair ? 2 : 1);
}

constexpr bool accumulates(Operation operation) {
    return operation == Operation::axpy || operation == Operation::mul_add_dst || operation == Operation::mul_dst_add;
}

}  // namespace ascrig::reg
