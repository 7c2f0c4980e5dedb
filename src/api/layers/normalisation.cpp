#include "ascrig/api/layers/normalisation.h"

#include <fmt/core.h>

#include "api/layers/scratch.h"
#include "exec/layers/normalisation.h"

namespace ascrig::api::layers {
namespace {

using namespace isa;
using exec::layers::normalise_rows;
using exec::layers::WelfordDetails;

constexpr TypeSet kFloats = kF16 | kF32;
constexpr int64_t kLongestDeepRow = 2040;

// In the order of Norm.
const Op kNorms[] = {
    define_layer("LayerNorm", kFloats, kFloats, normalise_rows),
    define_layer("LayerNorm", kFloats, kFloats | kBF16, normalise_rows),
    define_layer("Normalize", kFloats, kFloats | kBF16, normalise_rows),
    define_layer("RmsNorm", kFloats, kFloats, normalise_rows),
    define_layer("DeepNorm", kFloats, kFloats, normalise_rows),
    define_layer("GroupNorm", kFloats, kFloats, exec::layers::normalise_groups),
    define_layer("BatchNorm", kFloats, kFloats, exec::layers::normalise_columns),
    define_layer("LayerNormGrad", kFloats, kFloats, exec::layers::layer_norm_gradient),
    define_layer("LayerNormGradBeta", kFloats, kFloats, exec::layers::parameter_gradients),
};
const Op kWelfordUpdate = define_layer("WelfordUpdate", kFloats, kFloats | kBF16, exec::layers::welford_update);
const Op kWelfordFinalize = define_layer("WelfordFinalize", kF32, kF32, exec::layers::welford_finalise);

class NormCall : public LayerCall {
public:
    NormCall(Norm kind, ElementType type, const NormShape& shape)
        : LayerCall(kNorms[static_cast<unsigned>(kind)], type), kind_(kind), type_(type), shape_(shape) {
        if (shape.rows == 0 || shape.stride == 0 || shape.rows_in_group == 0 || shape.rows % shape.rows_in_group != 0) {
            core.stop(Rule::parameter_range,
                      fmt::format("{}: the shape is {} x {}, in groups of {} rows", api_name(), shape.rows,
                                  shape.stride, shape.rows_in_group),
                      "fill in the tiling on the host, and check that this succeeded");
        }
        require_range(core, api_name(), "the length of a row without its padding", shape.columns, 1, shape.stride);
        expect_whole_blocks("the length of a row", shape.stride, type);
    }

    // The padding of a result is written too, and that of a source is not read.
    void add_data(const char* name, TypedTensor tensor, Role role) {
        add_matrix(name, tensor, role, {shape_.rows, role == Role::write ? shape_.stride : shape_.columns},
                   shape_.stride);
    }

    void issue_with(ScratchTensor scratch) {
        add_scratch(scratch, layer_scratch::norm(core.architecture(), kind_, shape_, bytes_in(type_)));
        issue();
    }

private:
    Norm kind_;
    ElementType type_;
    const NormShape& shape_;
};

void add_welford_operands(LayerCall& call, const WelfordTensors& tensors, uint64_t results, uint64_t sources) {
    call.require_type_of("inputMean", tensors.in_mean, kF32);
    call.add_vector("outputMean", tensors.mean, Role::write, results);
    call.add_vector("outputVariance", tensors.variance, Role::write, results);
    call.add_vector("inputMean", tensors.in_mean, Role::read, sources);
    call.add_vector("inputVariance", tensors.in_variance, Role::read, sources);
    call.expect_disjoint(WelfordDetails::kMean, WelfordDetails::kInMean, true);
    call.expect_disjoint(WelfordDetails::kSquares, WelfordDetails::kInSquares, true);
}

}  // namespace

void normalise(const Normalisation& norm, const NormShape& shape) {
    using Details = exec::layers::NormalisationDetails;
    NormCall call(norm.kind, norm.src.type, shape);
    Core& core = call.core;
    const bool has_registers = core.architecture().has_register_api;
    if (norm.kind == Norm::layer_with_rstd && !norm.gives_reciprocal) {
        require_feature(core, has_registers, "LayerNorm with isOutputRstd off");
    }
    if (norm.kind == Norm::deep) expect_range(core, call.api_name(), "H", shape.stride, 1, kLongestDeepRow);
    call.require_type_of("gamma", norm.gamma, TypeSet(norm.src.type) | kF32);
    call.require_type_of("beta", norm.beta, TypeSet(norm.src.type) | kF32);
    const uint64_t statistics = norm.kind == Norm::batch ? shape.columns : shape.rows / shape.rows_in_group;
    const uint64_t weights = shape.channels != 0 ? shape.channels : shape.columns;
    const auto add_statistic = [&](const char* name, TypedTensor tensor, Role role) {
        Operand& operand = call.add_vector(name, tensor, role, statistics);
        if (norm.kind == Norm::of_statistics && shape.rows == 1 && has_registers) operand.alignment = sizeof(float);
    };
    call.add_data("output", norm.dst, Role::write);
    add_statistic("outputMean", norm.mean, Role::write);
    add_statistic(norm.gives_reciprocal ? "outputRstd" : "outputVariance", norm.spread, Role::write);
    call.add_data("inputX", norm.src, Role::read);
    call.add_data("gxLocal", norm.residual, Role::read);
    call.add_vector("gamma", norm.gamma, Role::read, weights);
    call.add_vector("beta", norm.beta, Role::read, weights);
    add_statistic("inputMean", norm.in_mean, Role::read);
    add_statistic("inputVariance", norm.in_variance, Role::read);
    if (norm.kind == Norm::layer_with_rstd || norm.kind == Norm::of_statistics) {
        call.expect_apart(Details::kDst, Details::kSrc);
    } else {
        call.expect_disjoint(Details::kDst, Details::kSrc, true);
    }
    call.expect_disjoint(Details::kDst, Details::kGamma);
    call.instruction.set_details(
        Details{norm.epsilon, norm.alpha, norm.kind != Norm::rms, norm.gives_reciprocal, shape.rows_in_group});
    call.issue_with(norm.scratch);
}

void layer_norm_gradient(const NormGradient& gradient, const NormShape& shape) {
    NormCall call(Norm::layer_gradient, gradient.src.type, shape);
    call.add_data("outputPdX", gradient.dst, Role::write);
    call.add_data("resForGamma", gradient.normalised, Role::write);
    call.add_data("inputDy", gradient.dy, Role::read);
    call.add_data("inputX", gradient.src, Role::read);
    call.add_vector("inputVariance", gradient.variance, Role::read, shape.rows);
    call.add_vector("inputMean", gradient.mean, Role::read, shape.rows);
    call.add_vector("inputGamma", gradient.gamma, Role::read, shape.columns);
    call.instruction.set_details(exec::layers::NormGradientDetails{gradient.epsilon});
    call.issue_with(gradient.scratch);
}

void parameter_gradients(TypedTensor of_gamma, TypedTensor of_beta, TypedTensor normalised, TypedTensor dy,
                         ScratchTensor scratch, const NormShape& shape) {
    NormCall call(Norm::parameter_gradients, dy.type, shape);
    call.add_vector("outputPdGamma", of_gamma, Role::write, shape.stride);
    call.add_vector("outputPdBeta", of_beta, Role::write, shape.stride);
    call.add_data("resForGamma", normalised, Role::read);
    call.add_data("inputDy", dy, Role::read);
    call.issue_with(scratch);
}

void welford_update(const WelfordTensors& tensors, const WelfordStep& step) {
    LayerCall call(kWelfordUpdate, tensors.third.type);
    require_range(call.core, call.api_name(), "rnLength", step.rows, 1, 1);
    require_range(call.core, call.api_name(), "abComputeLength", step.changed_length, 1, step.length);
    call.expect_whole_blocks("abLength", step.length, tensors.third.type);
    const uint64_t count = step.copies_rest ? step.length : step.changed_length;
    add_welford_operands(call, tensors, count, count);
    call.add_vector("inputX", tensors.third, Role::read, step.changed_length);
    call.instruction.set_details(WelfordDetails{step.changed_length, 0, 0, step.reciprocal_of_count, 0, false});
    if (!step.reuses_source) {
        call.add_scratch(tensors.scratch,
                         layer_scratch::detour(call.core.architecture(), step.changed_length, sizeof(float)));
    }
    call.issue();
}

void welford_finalise(const WelfordTensors& tensors, const WelfordTotals& totals) {
    LayerCall call(kWelfordFinalize, ElementType::float32);
    Core& core = call.core;
    if (totals.is_corrected)
        require_feature(core, core.architecture().has_register_api, "WelfordFinalize with isCorrection");
    require_range(core, call.api_name(), "abLength", totals.length, 1, UINT32_MAX);
    call.expect_whole_blocks("abLength", totals.length, ElementType::float32);
    const bool has_counts = tensors.third.ref != nullptr;
    if (!has_counts) {
        expect_range(core, call.api_name(), "headCountLength + tailCountLength",
                     int64_t{totals.head_length} + totals.tail_length, totals.length, totals.length);
    }
    add_welford_operands(call, tensors, 1, totals.length);
    call.add_vector("counts", tensors.third, Role::read, totals.length);
    const bool is_even = !has_counts && totals.tail_length == 0;
    call.instruction.set_details(WelfordDetails{
        is_even ? totals.length : totals.head_length, is_even ? totals.rounds : totals.head_count, totals.tail_count,
        is_even ? totals.reciprocal_of_length : totals.reciprocal_of_total, totals.variance_factor, !is_even});
    call.add_scratch(tensors.scratch, layer_scratch::detour(core.architecture(), totals.length, sizeof(float)));
    call.issue();
}

}  // namespace ascrig::api::layers
