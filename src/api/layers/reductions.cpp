#include "ascrig/api/layers/reductions.h"

#include <algorithm>

#include "api/layers/scratch.h"
#include "exec/layers/reductions.h"

namespace ascrig::api::layers {
namespace {

using namespace isa;
using Details = exec::layers::AxisReductionDetails;
using Fold = Details::Fold;
using exec::layers::reduce_axis;

constexpr TypeSet kFloats = kF16 | kF32;
constexpr TypeSet kOrdered = kFloats | kBF16 | kIntegers;

struct PatternFunction {
    Op op;
    Fold fold;
};

// In the order of PatternFold. ReduceAny and ReduceAll take only zeros and ones.
const PatternFunction kPatternFunctions[] = {
    {define_layer("ReduceSum with a pattern", kF32, kF32 | kInt32s | kInt64s, reduce_axis), Fold::sum},
    {define_layer("ReduceMean", kF32, kF32, reduce_axis), Fold::mean},
    {define_layer("ReduceProd", kF32, kF32, reduce_axis), Fold::product},
    {define_layer("ReduceMax with a pattern", kFloats, kOrdered, reduce_axis), Fold::max},
    {define_layer("ReduceMin with a pattern", kFloats, kOrdered, reduce_axis), Fold::min},
    {define_layer("ReduceAny", kU8 | kF32, kU8 | kF32, reduce_axis), Fold::max},
    {define_layer("ReduceAll", kU8 | kF32, kU8 | kF32, reduce_axis), Fold::min},
};
const Op kSum = define_layer("Sum", kFloats, kFloats, reduce_axis);
const Op kMean = define_layer("Mean", kFloats, kFloats, reduce_axis);
const Op kXorSum = define_library_function("ReduceXorSum", Flow::all, kI16, kI16, exec::layers::sum_xors);

void add_operands(LayerCall& call, TypedTensor dst, TypedTensor src, Size size, uint64_t stride,
                  const Details& details) {
    Operand& results = call.add_vector("dstTensor", dst, Role::write, details.joins_rows ? size.columns : size.rows);
    if (!details.joins_rows) results.alignment = bytes_in(dst.type);
    call.add_matrix("srcTensor", src, Role::read, size, stride);
    call.expect_apart(Details::kDst, Details::kSrc);
    call.instruction.set_details(details);
}

}  // namespace

void reduce_by_pattern(const PatternReduction& reduction) {
    const auto& [op, fold] = kPatternFunctions[static_cast<unsigned>(reduction.fold)];
    const ElementType type = reduction.src.type;
    LayerCall call(op, type);
    const chip::Architecture& chip = call.core.architecture();
    const Size size{reduction.shape[0], reduction.shape[1]};
    if (size.rows == 0 || size.columns == 0) return;
    const uint64_t padded = round_up(size.columns, elements_in_block(type));
    if (!reduction.has_padded_rows && !chip.has_register_api)
        call.expect_whole_blocks("srcShape[1]", size.columns, type);
    add_operands(call, reduction.dst, reduction.src, size, reduction.has_padded_rows ? padded : size.columns,
                 {fold, reduction.joins_rows, ElementType::float32});
    const ScratchNeed need = layer_scratch::pattern_reduction(chip, size, bytes_in(type), reduction.joins_rows, false);
    if (!reduction.reuses_source) {
        call.add_scratch(reduction.scratch, need);
    } else if (need.least != 0 && reduction.dst.ref->address != reduction.src.ref->address) {
        // However the device folds the source, the partial results end up at its start.
        call.add("srcTensor", *reduction.src.ref, type, Role::scratch, std::min(size.columns, elements_in_block(type)));
    }
    call.issue();
}

void sum_rows(const RowSums& sums) {
    LayerCall call(sums.gives_means ? kMean : kSum, sums.src.type);
    require_type(call.core, call.instruction.op, sums.sum_type);
    expect_range(call.core, call.api_name(), "n", sums.columns, 1, sums.stride);
    if (sums.rows == 0 || sums.columns == 0) return;
    if (sums.rows > 1) call.expect_whole_blocks("inner", sums.stride, sums.src.type);
    add_operands(call, sums.dst, sums.src, {sums.rows, sums.columns}, std::max(sums.stride, sums.columns),
                 {sums.gives_means ? Fold::mean : Fold::sum, false, sums.sum_type});
    call.add_scratch(sums.scratch, layer_scratch::row_sums(call.core.architecture(), sums.columns,
                                                           bytes_in(sums.src.type), bytes_in(sums.sum_type)));
    call.issue();
}

void sum_xors(TypedTensor dst, TypedTensor src0, TypedTensor src1, ScratchTensor scratch, uint32_t count,
              bool reuses_source) {
    LayerCall call(kXorSum, dst.type);
    call.add_vector("dstTensor", dst, Role::write, 1);
    call.add_vector("src0Tensor", src0, Role::read, count);
    call.add_vector("src1Tensor", src1, Role::read, count);
    call.expect_apart(0, 1);
    call.expect_apart(0, 2);
    call.add_scratch(scratch, layer_scratch::xor_sum(call.core.architecture(), count, reuses_source));
    call.issue();
}

}  // namespace ascrig::api::layers
