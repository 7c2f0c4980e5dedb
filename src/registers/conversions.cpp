// Cast, Truncate and MulsCast. A narrow element lies in one of the places of a wide one.
#include <fmt/core.h>

#include "api/contracts.h"
#include "exec/conversion/dense.h"
#include "registers/operations.h"

namespace ascrig::reg {
namespace {

using machine::ConversionRegisters;

void require_pair(Form form) {
    const auto is = [&](ElementType from, ElementType to) { return form.type == from && form.result == to; };
    if (is(ElementType::float8_e8m0, ElementType::bfloat16) || is(ElementType::bfloat16, ElementType::float8_e8m0))
        return;
    api::Core& core = api::current_core();
    if (isa::cast_roundings(core.architecture(), form.type, form.result) != 0) return;
    const isa::TypeSet targets = isa::conversion_targets(core.architecture(), Op::cast, form.type);
    core.stop(api::Rule::chip_lacks_type,
              fmt::format("Cast does not take {} to {} on the {}", name_of(form.type), name_of(form.result),
                          core.architecture().family),
              targets.empty() ? "" : fmt::format("it takes it to {}", targets.names()));
}

Bits shifted_down(const Bits& bits, unsigned places) {
    return make_bits([&](unsigned word) { return bits.words[word] >> places; });
}

void convert(Form form, Register& dst, const Register& src, const Mask& mask) {
    const bool widens = bits_of(form.result) > bits_of(form.type);
    const ElementType narrow_type = widens ? form.type : form.result;
    // Values of 4 bits go two at a time.
    const unsigned together = bits_of(narrow_type) < 8 ? 2 : 1;
    const unsigned narrow = width_of(narrow_type);
    const unsigned wide = together * width_of(widens ? form.result : form.type);
    const unsigned place = (form.variant & kLayoutBits) % (wide / narrow);
    const Bits own_bytes =
        make_bits([&](unsigned word) { return leaders(wide).words[word] * ((1U << narrow) - 1) << place * narrow; });

    const Lineage source(src);
    Lineage steering(mask);
    Mask own_mask = mask;
    Register dense;
    const Register* from = &src;
    if (widens) {
        for (unsigned step = 1; step < wide / narrow; step *= 2, from = &dense) {
            unzip(dense, *from, kZeros, narrow, (place & step) != 0);
        }
        set_mask(own_mask, shifted_down(mask.bits, place * narrow),
                 steering.with(shifted_down(steering.unwritten, place * narrow)));
    }
    Register result;
    result.trace.stamp = 0;
    exec::convert_dense(conversion_of(form), result.bytes, from->bytes, together * kBytes / wide);

    Selection selection(own_mask, wide);
    if (!widens) {
        for (unsigned step = wide / narrow / 2; step != 0; step /= 2) {
            const bool is_second = (place & step) != 0;
            zip(result, is_second ? kZeros : result, is_second ? result : kZeros, narrow, false);
        }
        selection.bytes = selection.bytes & own_bytes;
    }
    source.with(touched(widens ? source.unwritten & own_bytes : source.unwritten, wide)).give(result.trace);
    deliver(dst, result, selection, form.merges);
}

}  // namespace

// The trait's SatMode counts only while CTRL[60] is clear.
isa::Conversion conversion_of(Form form) {
    const uint64_t control = unit().modes.conversion.control;
    const auto saturates_unless = [&](uint64_t bit) {
        const bool is_global = (control & ConversionRegisters::kModesAreGlobal) != 0;
        return is_global ? (control & bit) == 0 : (form.variant & kSaturates) != 0;
    };
    isa::Conversion conversion{form.type, form.result, form.rounding};
    if ((isa::kIntegers | isa::kI4).contains(form.result)) {
        const bool widens = isa::kIntegers.contains(form.type) && bits_of(form.result) > bits_of(form.type);
        conversion.saturates = widens || saturates_unless(ConversionRegisters::kIntegerCastsWrap);
    } else if (form.result != ElementType::float32 && form.result != form.type) {
        conversion.saturates = saturates_unless(ConversionRegisters::kFloatsOverflow);
        conversion.keeps_nan =
            (control & ConversionRegisters::kFloat8KeepsNan) != 0 && isa::kOcpF8.contains(form.result);
    }
    return conversion;
}

void compute_conversion(Form form, Register& dst, const Register& first, Second second, const Mask& mask) {
    if (form.operation != Operation::truncate) require_pair(form);
    if (form.operation != Operation::muls_cast) return convert(form, dst, first, mask);
    Register product;
    compute_arithmetic({Operation::mul_scalar, form.type, form.type, 0, {}, false, false, false}, product, first,
                       second, kAllActive);
    convert(form, dst, product, mask);
}

}  // namespace ascrig::reg
