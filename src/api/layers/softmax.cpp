#include "ascrig/api/layers/softmax.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/layers/scratch.h"
#include "exec/layers/softmax.h"
#include "isa/footprints.h"

namespace ascrig::api::layers {
namespace {

using namespace isa;
using Details = exec::layers::SoftmaxDetails;
using Result = Details::Result;

constexpr TypeSet kFloats = kF16 | kF32;
constexpr uint64_t kFractalColumns = 16;
constexpr uint64_t kRepeatFloats = kRepeatBytes / sizeof(float);

struct Function {
    Op op;
    Result result;
};

// In the order of SoftmaxKind.
const Function kFunctions[] = {
    {define_layer("SoftMax", kFloats, kFloats, exec::layers::softmax), Result::probability},
    {define_layer("SimpleSoftMax", kFloats, kFloats, exec::layers::softmax_of_statistics), Result::probability},
    {define_layer("LogSoftMax", kFloats, kFloats, exec::layers::softmax), Result::logarithm},
    {define_layer("SoftmaxFlash", kFloats, kFloats, exec::layers::softmax), Result::probability},
    {define_layer("SoftmaxFlashV2", kFloats, kFloats, exec::layers::softmax), Result::exponential},
    {define_layer("SoftmaxFlashV3", kF16, kF16, exec::layers::softmax_with_shift), Result::exponential},
    {define_layer("SoftmaxGrad", kFloats, kFloats, exec::layers::softmax_gradient), {}},
    {define_layer("SoftmaxGradFront", kFloats, kFloats, exec::layers::softmax_gradient), {}},
};
const Op kAdjust = define_layer("AdjustSoftMaxRes", kFloats, kFloats, exec::layers::replace_rows);

class SoftmaxCall : public LayerCall {
public:
    SoftmaxCall(Op op, ElementType type, const SoftmaxForm& form, const SoftmaxShape& shape)
        : LayerCall(op, type), form_(form), shape_(shape), type_(type) {
        if (shape.rows == 0 || shape.columns == 0) {
            core.stop(Rule::parameter_range,
                      fmt::format("{}: the shape is {} x {}", api_name(), shape.rows, shape.columns),
                      "pass a SoftMaxShapeInfo, or give the source its shape with SetShapeInfo");
        }
        require_range(core, api_name(), "oriSrcK", shape.valid_columns, 1, shape.columns);
        expect_range(core, api_name(), "oriSrcM", shape.valid_rows, 0, shape.rows);
        expect_whole_blocks("srcK", shape.columns, type);
        if (form.is_nz) require_multiple("srcK", kFractalColumns);
        if (form.is_basic_block && !core.architecture().has_register_api && shape.columns % kRepeatFloats != 0) {
            core.flag(Rule::parameter_range, report::Severity::warning,
                      fmt::format("{}: isBasicBlock needs rows of a multiple of 64 elements, and srcK is {}",
                                  api_name(), shape.columns),
                      {});
        }
    }

    Size valid() const { return {shape_.valid_rows, shape_.valid_columns}; }

    void require_multiple(const char* name, uint64_t unit) {
        if (shape_.columns % unit == 0) return;
        core.stop(Rule::parameter_range,
                  fmt::format("{}: {} is {}, and must be a multiple of {}", api_name(), name, shape_.columns, unit));
    }

    void add_data(const char* name, TypedTensor tensor, Role role) {
        if (!form_.is_nz) return void(add_matrix(name, tensor, role, {shape_.rows, shape_.columns}, shape_.columns));
        Footprint& footprint = add(name, *tensor.ref, tensor.type, role, kFractalColumns).footprint;
        const auto run = static_cast<int64_t>(footprint.run);
        add_axes(footprint, {{shape_.columns / kFractalColumns, run * shape_.rows}, {shape_.rows, run}});
    }

    // All elements of a row's block are equal, so only the first is read.
    void add_statistic(const char* name, TypedTensor tensor, Role role, bool is_used = true) {
        if (!is_used) tensor = {};
        require_type_of(name, tensor, TypeSet(type_) | kF32);
        const uint64_t stride = form_.has_dense_statistics ? 1 : elements_in_block(tensor.type);
        add_matrix(name, tensor, role, {shape_.rows, role == Role::write ? stride : 1}, stride);
    }

    void issue_with(ScratchTensor scratch) {
        const Size round{std::min(shape_.rows, shape_.rows_at_once), shape_.columns};
        add_scratch(scratch, layer_scratch::softmax(core.architecture(), form_.kind, round, bytes_in(type_)));
        issue();
    }

private:
    const SoftmaxForm& form_;
    const SoftmaxShape& shape_;
    ElementType type_;
};

void check_mean_shift(SoftmaxCall& call, const SoftmaxForm& form, const SoftmaxShape& shape, const MeanShift& shift) {
    using exec::layers::kMeanParts;
    require_range(call.core, call.api_name(), "splitMeanCnt", shift.parts, kMeanParts, kMeanParts);
    require_range(call.core, call.api_name(), "srcK", shape.columns, kMeanParts * kRepeatFloats, UINT32_MAX);
    call.require_multiple("srcK", kRepeatFloats);
    call.expect_multiple("srcM", shape.rows, kBlocksPerRepeat);
    expect_range(call.core, call.api_name(), "oriSrcK", shape.valid_columns, shape.columns, shape.columns);
    if (form.updates) expect_range(call.core, call.api_name(), "loopCnt", shift.tile_count, 1, UINT32_MAX);
}

}  // namespace

void softmax(const SoftmaxForm& form, const SoftmaxShape& shape, const SoftmaxTensors& tensors,
             const MeanShift& shift) {
    const auto& [op, result] = kFunctions[static_cast<unsigned>(form.kind)];
    SoftmaxCall call(op, tensors.src.type, form, shape);
    const bool shifts = form.kind == SoftmaxKind::flash_v3;
    if (shifts) check_mean_shift(call, form, shape, shift);
    if (!shifts && tensors.extra.ref != nullptr && !form.has_dense_statistics) {
        call.core.stop(Rule::parameter_range, "SoftmaxFlashV2 with outReduceMax does nothing in SOFTMAX_NORMAL mode",
                       "set the config's mode to SOFTMAX_OUTPUT_WITHOUT_BRC");
    }
    const bool reads_statistics = form.updates || form.kind == SoftmaxKind::simple;
    call.add_data("dstTensor", tensors.dst, Role::write);
    call.add_statistic("sumTensor", tensors.sum, Role::write);
    call.add_statistic("maxTensor", tensors.max, Role::write);
    call.add_statistic("expMaxTensor", tensors.exp_max, Role::write, form.updates);
    call.add_statistic(shifts ? "meanTensor" : "outReduceMax", tensors.extra, Role::write, shifts || form.updates);
    call.add_data("srcTensor", tensors.src, Role::read);
    call.add_statistic("inSumTensor", tensors.in_sum, Role::read, reads_statistics);
    call.add_statistic("inMaxTensor", tensors.in_max, Role::read, reads_statistics);
    call.add_statistic("inMeanTensor", tensors.in_mean, Role::read, form.updates);
    call.expect_disjoint(Details::kDst, Details::kSrc, true);
    call.expect_disjoint(Details::kSum, Details::kMax);
    call.instruction.set_details(Details{call.valid(), result, form.updates, shift.tile_count, shift.alpha});
    call.issue_with(tensors.scratch);
}

void softmax_gradient(const SoftmaxForm& form, const SoftmaxShape& shape, const SoftmaxTensors& tensors,
                      TypedTensor gradient, bool stops_at_sum) {
    SoftmaxCall call(kFunctions[static_cast<unsigned>(form.kind)].op, tensors.src.type, form, shape);
    if (stops_at_sum) {
        call.add_statistic("dstTensor", tensors.dst, Role::write);
    } else {
        call.add_data("dstTensor", tensors.dst, Role::write);
    }
    call.add_data("gradTensor", gradient, Role::read);
    call.add_data("srcTensor", tensors.src, Role::read);
    call.instruction.set_details(exec::layers::SoftmaxGradientDetails{call.valid(), stops_at_sum});
    call.issue_with(tensors.scratch);
}

bool replace_rows(const SoftmaxForm& form, const SoftmaxShape& shape, TypedTensor rows, TypedTensor max,
                  uint32_t wanted_bits, float replacement) {
    using Replacement = exec::layers::RowReplacementDetails;
    SoftmaxCall call(kAdjust, rows.type, form, shape);
    call.require_type_of("maxTensor", max, kFloats);
    call.add_data("softMaxRes", rows, Role::update);
    const uint64_t stride = form.has_dense_statistics ? 1 : elements_in_block(max.type);
    const uint64_t count = std::min(shape.valid_rows, shape.rows);
    call.add_matrix("maxTensor", max, Role::read, {count, 1}, stride);
    const Replacement details = call.instruction.set_details(Replacement{wanted_bits, replacement});
    call.issue();
    if (!call.core.has_pipe(Pipe::v) || count == 0) return false;
    call.core.finish(Pipe::v);
    const uint64_t step = stride * bytes_in(max.type);
    const std::byte* maxima = call.core.peek(*max.ref, (count - 1) * step + bytes_in(max.type), call.api_name());
    for (uint64_t row = 0; row < count; ++row) {
        if (is_wanted(details, maxima + row * step, max.type)) return true;
    }
    return false;
}

}  // namespace ascrig::api::layers
