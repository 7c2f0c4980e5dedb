#include "ascrig/api/layers/sorting.h"

#include <algorithm>

#include "api/layers/scratch.h"
#include "exec/layers/sorting.h"
#include "isa/shuffles.h"

namespace ascrig::api::layers {
namespace {

using namespace isa;
using Details = exec::layers::SortDetails;
using exec::layers::sort_rows;

constexpr TypeSet kFloats = kF16 | kF32;
constexpr TypeSet kOrdered = kFloats | kBF16 | kIntegers;
constexpr int64_t kLongestRow = 4096;

const Op kSortRuns = define_layer("Sort", kFloats, kFloats, exec::layers::sort_into_records);
const Op kMergeRuns = define_layer("Sort", kFloats, kFloats, exec::layers::sort_records);
const Op kExtract = define_layer("Extract", kFloats, kFloats, exec::layers::split_records);
const Op kRadixSort = define_layer("Sort with RADIX_SORT", kNoType, kOrdered, sort_rows);
const Op kMergeSort = define_layer("Sort with MERGE_SORT", kNoType, kFloats, sort_rows);
const Op kRadixTop = define_layer("TopK with RADIX_SELECT", kNoType, kOrdered, sort_rows);
const Op kMergeTop = define_layer("TopK", kFloats, kFloats, sort_rows);

uint64_t record_count(LayerCall& call, int32_t repeats) {
    expect_range(call.core, call.api_name(), "repeatTime", repeats, 0, UINT8_MAX);
    return uint64_t{kSortedRunLength} * std::max(repeats, 0);
}

void add_records(LayerCall& call, const char* name, TypedTensor tensor, Role role, uint64_t count) {
    const uint64_t length = kRecordBytes / bytes_in(tensor.type);
    call.add_matrix(name, tensor, role, {count, length}, length);
}

void add_column(LayerCall& call, const char* name, TypedTensor tensor, Role role, uint64_t count) {
    call.add_matrix(name, tensor, role, {count, 1}, 1);
}

}  // namespace

// The merges come after the sources have been read, so their scratch may lie on those.
void sort_into_records(TypedTensor dst, TypedTensor scores, TypedTensor indices, ScratchTensor scratch, int32_t repeats,
                       bool sorts_all) {
    LayerCall runs(kSortRuns, dst.type);
    const uint64_t count = record_count(runs, repeats);
    if (count == 0) return;
    add_records(runs, "dst", dst, Role::write, count);
    add_column(runs, "concat", scores, Role::read, count);
    add_column(runs, "index", indices, Role::read, count);
    runs.issue();
    if (!sorts_all || count == kSortedRunLength) return;
    LayerCall merges(kMergeRuns, dst.type);
    add_records(merges, "dst", dst, Role::update, count);
    merges.add_scratch(scratch, layer_scratch::full_sort(count));
    merges.issue();
}

void split_records(TypedTensor scores, TypedTensor indices, TypedTensor records, int32_t repeats) {
    LayerCall call(kExtract, scores.type);
    const uint64_t count = record_count(call, repeats);
    if (count == 0) return;
    add_column(call, "dstValue", scores, Role::write, count);
    add_column(call, "dstIndex", indices, Role::write, count);
    add_records(call, "sorted", records, Role::read, count);
    call.issue();
}

void sort_elements(const SortForm& form, const SortTensors& tensors, uint32_t count) {
    LayerCall call(form.uses_radix ? kRadixSort : kMergeSort, tensors.src.type);
    call.require_type_of("dstIndexTensor", tensors.dst_indices, form.uses_radix ? kInt32s | kInt64s : kU32);
    if (!form.uses_radix) call.expect_multiple("calCount", count, kSortedRunLength);
    if (count == 0) return;
    call.add_vector("dstTensor", tensors.dst, Role::write, count);
    call.add_vector("dstIndexTensor", tensors.dst_indices, Role::write, count);
    call.add_vector("srcTensor", tensors.src, Role::read, count);
    call.add_vector("srcIndexTensor", tensors.indices, Role::read, count);
    call.add_vector("finishLocal", {}, Role::control, 0);
    call.expect_apart(Details::kDst, Details::kSrc);
    call.expect_apart(Details::kDstIndices, Details::kIndices);
    call.instruction.set_details(Details{count, form.descends, false});
    call.add_scratch(tensors.scratch, layer_scratch::sort(form, count, bytes_in(tensors.src.type)));
    call.issue();
}

void keep_top(const SortForm& form, const SortTensors& tensors, const TopShape& shape, TypedTensor finished) {
    LayerCall call(form.uses_radix ? kRadixTop : kMergeTop, tensors.src.type);
    Core& core = call.core;
    require_range(core, call.api_name(), "outter", shape.rows, 0, INT32_MAX);
    require_range(core, call.api_name(), "n", shape.columns, 1, shape.stride);
    require_range(core, call.api_name(), "k", shape.kept, 1, shape.stride);
    call.expect_multiple("inner", shape.stride, kSortedRunLength);
    if (shape.is_small || !form.uses_radix) {
        expect_range(core, call.api_name(), "inner", shape.stride, kSortedRunLength,
                     shape.is_small ? kSortedRunLength : kLongestRow);
    }
    if (shape.rows == 0) return;
    const auto rows = static_cast<uint64_t>(shape.rows);
    const auto kept = static_cast<uint64_t>(shape.kept);
    const uint64_t columns = std::max<uint64_t>(shape.columns, kept);
    const auto add_result = [&](const char* name, TypedTensor tensor) {
        call.add_matrix(name, tensor, Role::write, {rows, kept},
                        shape.is_small ? kept : round_up(kept, elements_in_block(tensor.type)));
    };
    add_result("dstValueLocal", tensors.dst);
    add_result("dstIndexLocal", tensors.dst_indices);
    call.add_matrix("srcLocal", tensors.src, Role::read, {rows, columns}, shape.stride);
    call.add_matrix("srcIndexLocal", tensors.indices, Role::read, {shape.is_small ? rows : 1, columns}, shape.stride);
    call.add_vector("finishLocal", finished, Role::control, rows).alignment = 1;
    call.expect_apart(Details::kDst, Details::kSrc);
    call.instruction.set_details(Details{static_cast<uint32_t>(shape.columns), form.descends, true});
    call.add_scratch(tensors.scratch,
                     layer_scratch::top(form, {rows, static_cast<uint64_t>(shape.stride)}, shape.is_small));
    call.issue();
}

}  // namespace ascrig::api::layers
