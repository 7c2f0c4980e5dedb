#include "ascrig/api/layers/quantisation.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/layers/scratch.h"
#include "exec/layers/quantisation.h"

namespace ascrig::api::layers {
namespace {

using namespace isa;
using Details = exec::layers::RescalingDetails;
using exec::layers::rescale;

constexpr TypeSet kFloats = kF16 | kBF16 | kF32;
constexpr TypeSet kBytes = kI8 | kHiF8 | kOcpF8;
constexpr TypeSet kQuantised = kBytes | kF4;
constexpr TypeSet kPowersOfTwo{ElementType::float8_e8m0};
constexpr uint64_t kGroupUnit = 32;

struct Function {
    Op op;
    TypeSet results[chip::kArchitectureCount];
    TypeSet scales;
    bool adds_first;
};

// In the order of Rescaler. The source's type chooses the operation.
const Function kFunctions[] = {
    {define_layer("AscendQuant", kF16 | kF32, kFloats, rescale), {kI8, kQuantised}, kFloats, false},
    {define_layer("AscendDequant", kI32, kI32 | kF32, rescale), {kFloats, kFloats}, kFloats | kU64, false},
    {define_layer("AscendAntiQuant", kI8 | kI4, kQuantised, rescale),
     {kF16 | kBF16, kFloats},
     kFloats | kPowersOfTwo,
     true},
    {define_layer("Quantize", kNoType, kFloats, rescale), {kNoType, kQuantised}, kFloats, false},
    {define_layer("Dequantize", kNoType, kI32 | kF32, rescale), {kNoType, kFloats}, kFloats | kU64, false},
    {define_layer("AntiQuantize", kNoType, kQuantised, rescale), {kNoType, kFloats}, kFloats | kPowersOfTwo, true},
};

// A mode that the result's type lacks falls back on that type's default.
Rounding rounding_for(ElementType type, Rounding wanted) {
    if (kHiF8.contains(type)) return wanted == Rounding::hybrid ? wanted : Rounding::nearest_away;
    const bool has_modes = (kI8 | kF4).contains(type);
    return has_modes && wanted != Rounding::unspecified && wanted < Rounding::odd ? wanted : Rounding::nearest_even;
}

struct Plan {
    Size size;
    Size group;
    uint64_t valid_columns = size.columns;
    uint64_t dst_stride = size.columns;
    ElementType working_type = ElementType::float32;
    Rounding rounding = Rounding::nearest_even;
    ScratchNeed need = {};
};

class RescalingCall : public LayerCall {
public:
    explicit RescalingCall(const Rescaling& rescaling)
        : LayerCall(function_of(rescaling).op, rescaling.src.type), rescaling_(rescaling) {
        require_type_of("dst", rescaling.dst, function_of(rescaling).results[core.architecture().index]);
        require_type_of("the scale", rescaling.scale.tensor, function_of(rescaling).scales);
        require_type_of("the offset", rescaling.offset.tensor, function_of(rescaling).scales);
    }

    void issue_as(const Plan& plan) {
        if (plan.size.rows == 0 || plan.valid_columns == 0) return;
        const bool has_float4 = kF4.contains(rescaling_.dst.type) || kF4.contains(rescaling_.src.type);
        const Factor offset = has_float4 ? Factor{} : rescaling_.offset;
        const auto groups = [](uint64_t count, uint64_t size) { return (count + size - 1) / size; };
        const uint64_t factors =
            product_of({groups(plan.size.rows, plan.group.rows), groups(plan.valid_columns, plan.group.columns)});
        if (plan.size.columns % 2 != 0 && std::min(bits_of(rescaling_.dst.type), bits_of(rescaling_.src.type)) < 8) {
            core.stop(Rule::parameter_range, fmt::format("{}: rows of {} elements of 4 bits are not whole bytes",
                                                         api_name(), plan.size.columns));
        }
        add_matrix("dst", rescaling_.dst, Role::write, plan.size, plan.dst_stride);
        add_matrix("src", rescaling_.src, Role::read, plan.size, plan.size.columns);
        add_factors("scale", rescaling_.scale.tensor, factors);
        add_factors("offset", offset.tensor, factors);
        if (rescaling_.function == Rescaler::ascend_quant) {
            expect_disjoint(Details::kDst, Details::kSrc, true);
        } else {
            expect_apart(Details::kDst, Details::kSrc);
        }
        const ElementType result = rescaling_.dst.type;
        instruction.set_details(Details{plan.group,
                                        plan.valid_columns,
                                        rescaling_.scale.value,
                                        offset.value,
                                        function_of(rescaling_).adds_first,
                                        plan.working_type,
                                        {rounding_for(result, plan.rounding), kQuantised.contains(result)}});
        add_scratch(rescaling_.scratch, plan.need);
        issue();
    }

private:
    static const Function& function_of(const Rescaling& rescaling) {
        return kFunctions[static_cast<unsigned>(rescaling.function)];
    }

    // A scale of 64 bits is a float in its low half.
    void add_factors(const char* name, TypedTensor tensor, uint64_t count) {
        if (tensor.type == ElementType::uint64) {
            add_matrix(name, {tensor.ref, ElementType::float32}, Role::read, {count, 1}, 2);
        } else {
            add_vector(name, tensor, Role::read, count);
        }
    }

    const Rescaling& rescaling_;
};

Size group_of(RescalingCall& call, const Policy& policy) {
    const Size all{policy.rows, policy.columns};
    switch (policy.sharing) {
        case Sharing::tensor: return all;
        case Sharing::channel: return {all.rows, 1};
        case Sharing::token: return {1, all.columns};
        case Sharing::group: break;
        case Sharing::reserved:
            call.core.stop(Rule::parameter_range, fmt::format("{}: this policy is reserved", call.api_name()));
    }
    require_range(call.core, call.api_name(), "kDim", policy.group_axis, 0, 1);
    require_range(call.core, call.api_name(), "groupSize", policy.group_size, 1, UINT32_MAX);
    call.expect_multiple("groupSize", policy.group_size, kGroupUnit);
    return policy.group_axis == 0 ? Size{policy.group_size, 1} : Size{1, policy.group_size};
}

}  // namespace

void rescale_by_policy(const Rescaling& rescaling, const Policy& policy) {
    RescalingCall call(rescaling);
    Core& core = call.core;
    if (!core.architecture().has_register_api) {
        require_feature(core, false, fmt::format("{} with a policy", call.api_name()).c_str());
    }
    if ((policy.sharing == Sharing::tensor) != (rescaling.scale.tensor.ref == nullptr)) {
        core.stop(Rule::parameter_range,
                  fmt::format("{}: the scale is a scalar for PER_TENSOR, and otherwise a tensor", call.api_name()));
    }
    if (policy.rows > 1) {
        call.expect_whole_blocks(
            "n", policy.columns,
            bits_of(rescaling.src.type) < bits_of(rescaling.dst.type) ? rescaling.src.type : rescaling.dst.type);
    }
    call.issue_as(
        {.size = {policy.rows, policy.columns}, .group = group_of(call, policy), .rounding = policy.rounding});
}

void quantise(const Rescaling& rescaling, uint32_t channels, uint32_t offset_channels, uint32_t count) {
    RescalingCall call(rescaling);
    Plan plan{{1, count}, {1, count}};
    if (rescaling.scale.tensor.ref != nullptr) {
        if (channels == 0) return;
        call.expect_multiple("scaleCount", channels, kGroupUnit);
        expect_range(call.core, call.api_name(), "offsetCount", offset_channels, channels, channels);
        call.expect_multiple("calCount", count, channels);
        plan = {{count / channels, channels}, {count / channels, 1}};
    }
    if (rescaling.dst.type == ElementType::int8 && rescaling.src.type != ElementType::bfloat16) {
        plan.working_type = ElementType::float16;
    }
    plan.need = layer_scratch::detour(call.core.architecture(), count, sizeof(uint16_t));
    call.issue_as(plan);
}

void dequantise(const Rescaling& rescaling, uint32_t rows, uint32_t stride, uint32_t columns, bool folds_single_row) {
    RescalingCall call(rescaling);
    require_range(call.core, call.api_name(), "calCount", columns, 1, stride);
    call.expect_whole_blocks("n", stride, rescaling.src.type);
    const uint64_t block = elements_in_block(rescaling.dst.type);
    if (folds_single_row && rows == 1 && columns % block == 0 && stride % columns == 0) {
        rows = stride / columns;
        stride = columns;
    }
    Plan plan{{rows, stride}, {rows, 1}, columns, round_up(stride, block)};
    // A single row has no padding to speak of: what follows it may be anything.
    if (rows == 1) plan.size.columns = std::min<uint64_t>(stride, round_up(columns, block));
    if (rescaling.dst.type != ElementType::float32) {
        plan.need = layer_scratch::detour(call.core.architecture(), product_of({rows, columns}), sizeof(float));
    }
    call.issue_as(plan);
}

void antiquantise(const Rescaling& rescaling, uint32_t k, bool is_transposed, uint32_t groups) {
    RescalingCall call(rescaling);
    const ElementType type = rescaling.src.type;
    require_memory(call.core, call.api_name(), "src", *rescaling.src.ref, Memory::ub);
    const int64_t count = std::max<int64_t>(rescaling.src.ref->bytes, 0) * 8 / bits_of(type);
    require_range(call.core, call.api_name(), "k", k, 1, std::max<int64_t>(count, 1));
    require_range(call.core, call.api_name(), "the number of scales along K", groups, 0, k);
    if (is_transposed) call.expect_whole_blocks("k", k, type);
    const uint64_t n = count / k;
    const uint64_t shared = kF4.contains(type) ? kGroupUnit : round_up(k, std::max(groups, 1U)) / std::max(groups, 1U);
    Plan plan = is_transposed ? Plan{{n, k}, {1, shared}} : Plan{{k, n}, {shared, 1}};
    if (rescaling.dst.type == ElementType::float16 && !kF4.contains(type)) {
        plan.working_type = ElementType::float16;
    } else {
        plan.need = layer_scratch::detour(call.core.architecture(), count, sizeof(float));
    }
    call.issue_as(plan);
}

}  // namespace ascrig::api::layers
