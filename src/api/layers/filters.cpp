#include "ascrig/api/layers/filters.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "api/layers/scratch.h"
#include "exec/layers/filters.h"

namespace ascrig::api::layers {
namespace {

using namespace isa;
using exec::layers::FilterDetails;
using exec::layers::PhiloxDetails;

constexpr TypeSet kFloats = kF16 | kF32;
constexpr TypeSet kSteps = kFloats | kI16 | kI32;

const Op kDropOut = define_layer("DropOut", kFloats, kFloats | kBF16, exec::layers::filter);
const Op kSelect = define_layer("Select with a mask of elements", kFloats, kFloats, exec::layers::filter);
const Op kArange = define_layer("Arange", kSteps, kSteps | kI64, exec::layers::fill_progression);
const Op kPhilox = define_layer("PhiloxRandom", kNoType, kInt32s | kF32, exec::layers::fill_philox);

void issue_filter(LayerCall& call, const Masking& masking, const FilterDetails& details) {
    const Size size{masking.rows, masking.columns};
    const uint64_t choices = details.has_bit_mask ? (size.columns + 7) / 8 : size.columns;
    require_range(call.core, call.api_name(), "maskLastAxis", masking.mask_columns, choices, UINT32_MAX);
    if (size.rows == 0 || size.columns == 0) return;
    if (size.rows > 1) call.expect_whole_blocks("srcLastAxis", size.columns, masking.src.type);
    TypedTensor mask = masking.mask;
    if (mask.type == ElementType::boolean) mask.type = ElementType::uint8;
    call.add_matrix("dst", masking.dst, Role::write, size, size.columns);
    call.add_matrix("src", masking.src, Role::read, size, size.columns);
    call.add_matrix("mask", mask, Role::read, {size.rows, choices}, masking.mask_columns);
    call.expect_disjoint(FilterDetails::kDst, FilterDetails::kSrc, true);
    call.instruction.set_details(details);
    if (!details.has_bit_mask) {
        call.add_scratch(
            masking.scratch,
            layer_scratch::detour(call.core.architecture(), product_of({size.rows, size.columns}), sizeof(uint16_t)));
    }
    call.issue();
}

}  // namespace

void drop_out(const Masking& masking, uint32_t mode, float keep_probability) {
    LayerCall call(kDropOut, masking.src.type);
    require_range(call.core, call.api_name(), "dropOutMode", mode, kInferredMask, kPaddedBits);
    if (!(keep_probability > 0 && keep_probability <= 1)) {
        call.core.flag(Rule::parameter_range,
                       fmt::format("DropOut: keepProb is {}, and must be a probability above 0", keep_probability));
    }
    if (mode == kInferredMask) mode = masking.mask_columns >= masking.columns ? kPaddedBytes : kPaddedBits;
    Masking shaped = masking;
    if (mode == kDenseBytes || mode == kDenseBits) {
        shaped.columns = shaped.mask_columns = product_of({masking.rows, masking.columns});
        shaped.rows = 1;
    }
    issue_filter(call, shaped, {mode >= kDenseBits, true, 1 / keep_probability, 0});
}

void select_by_bytes(const Masking& masking, bool keeps_where_set, float replacement) {
    LayerCall call(kSelect, masking.src.type);
    call.require_type_of("mask", masking.mask, kBool | kInt8s | kInt16s | kInt32s);
    if (masking.rows > 1) call.expect_whole_blocks("maskLastAxis", masking.mask_columns, masking.mask.type);
    issue_filter(call, masking, {false, keeps_where_set, 1, replacement});
}

void fill_progression(TypedTensor dst, const void* first, const void* step, int32_t count) {
    LayerCall call(kArange, dst.type);
    expect_range(call.core, call.api_name(), "count", count, 0, INT32_MAX);
    if (count <= 0) return;
    Operand& result = call.add_vector("dst", dst, Role::write, count);
    // The documents have the first eight elements written by SetValue, which takes any address.
    if (count <= 8 && !call.core.architecture().has_register_api) result.alignment = bytes_in(dst.type);
    exec::layers::ProgressionDetails details{};
    std::memcpy(&details.first, first, bytes_in(dst.type));
    std::memcpy(&details.step, step, bytes_in(dst.type));
    call.instruction.set_details(details);
    call.issue();
}

void fill_philox(TypedTensor dst, uint32_t rounds, const uint32_t* key, const uint32_t* counter,
                 const RandomRows& rows) {
    LayerCall call(kPhilox, dst.type);
    if (rounds != 7 && rounds != 10) {
        call.core.stop(Rule::parameter_range, fmt::format("PhiloxRandom: Rounds is {}, and must be 7 or 10", rounds));
    }
    if (rows.is_strided) {
        call.expect_multiple("column", rows.columns, PhiloxDetails::kWords);
        call.expect_multiple("stride", rows.stride, PhiloxDetails::kWords);
        expect_range(call.core, call.api_name(), "column", rows.columns, 1, rows.stride);
    }
    call.add_matrix("dstLocal", dst, Role::write, {rows.rows, rows.columns}, rows.columns);
    PhiloxDetails details{{key[0], key[1]}, {}, rounds, rows.stride};
    std::copy_n(counter, PhiloxDetails::kWords, details.counter);
    call.instruction.set_details(details);
    call.issue();
}

}  // namespace ascrig::api::layers
