// Sends an operation to its kind, and takes one on a pair of registers apart.
#include "api/contracts.h"
#include "registers/operations.h"

namespace ascrig::reg {
namespace {

void compute_single(Form form, Register& dst, const Register& first, Second second, const Mask& mask) {
    switch (isa::describe(form.operation).kind) {
        case isa::RegisterKind::arithmetic: return compute_arithmetic(form, dst, first, second, mask);
        case isa::RegisterKind::conversion: return compute_conversion(form, dst, first, second, mask);
        default: return compute_shuffle(form, dst, first, second, mask);
    }
}

void compute_pair(Form form, Register* dst, const Register* first, Second second, const Mask& mask) {
    const Operation operation = form.operation;
    const unsigned part = width_of(form.is_pair ? form.type : form.result) / 2;
    const bool fills = operation == Operation::duplicate || operation == Operation::arange;
    const bool has_second = !takes_scalar(operation) && second.lanes != nullptr;
    const Halves firsts = fills ? Halves() : Halves(first, form.is_pair, part);
    const Halves seconds = has_second ? Halves(second.lanes, true, part) : Halves();
    Halves results = form.merges || accumulates(operation) ? Halves(dst, form.result_is_pair, part) : Halves();
    // The narrow side of a conversion has just been laid out.
    if (operation == Operation::cast) form.variant &= ~kLayoutBits;
    for (const bool high : {false, true}) {
        Mask half;
        unpack_mask(half, mask, high);
        Second own = second;
        if (has_second) own.lanes = &seconds.of[high];
        const bool in_second_half = form.variant != 0;
        if (operation == Operation::arange && high != in_second_half) own.scalar += kBytes / (2 * part);
        const Register& source = firsts.of[operation == Operation::duplicate_lane ? in_second_half : high];
        compute_single(form, results.of[high], source, own, half);
    }
    results.split(dst, form.result_is_pair, part);
}

}  // namespace

void require_type(Form form) {
    const isa::RegisterOperation& operation = isa::describe(form.operation);
    if (!operation.types.contains(form.type)) {
        api::require_type(api::current_core(), operation.api_name, form.type, operation.types);
    }
}

void compute(Form form, Register* dst, const Register* first, Second second, const Mask& mask) {
    count(form, dst, first, second);
    require_type(form);
    if (isa::describe(form.operation).kind == isa::RegisterKind::reduction) {
        compute_reduction(form, dst, first, mask);
    } else if (form.is_pair || form.result_is_pair) {
        if (form.operation == Operation::pack || form.operation == Operation::unpack) form.variant = 0;
        if (form.operation == Operation::pack) return assign(*dst, *first);
        compute_pair(form, dst, first, second, mask);
    } else {
        compute_single(form, *dst, *first, second, mask);
        // The moduli of complex numbers lie side by side.
        if (form.operation == Operation::abs && form.type != form.result) {
            unzip(*dst, *dst, kZeros, width_of(form.result), false);
        }
    }
}

}  // namespace ascrig::reg
