#include "project/plan.h"

#include <fmt/core.h>

#include <mutex>

#include "ascrig/template_key.h"
#include "project/graph_types.h"
#include "project/kernel_loader.h"
#include "project/refusal.h"
#include "runtime/acl/handles.h"
#include "runtime/session.h"

namespace ascrig::project {
namespace {

constexpr size_t kTilingCapacity = 256 << 10;

// Projects' host functions often keep state in globals, so ranks take turns.
std::recursive_mutex host_code;

// Calls `copy(input, output)` for each output whose `leader` names an input that is present.
template <class Leader, class Copy>
void follow(const Definition& definition, Call& call, Leader leader, Copy copy) {
    for (size_t at = 0; at < definition.outputs.size(); ++at) {
        const Parameter* followed = find_parameter(definition.inputs, leader(definition.outputs[at]));
        const gert::AnchorInstanceInfo& anchor = call.outputs.anchors[at];
        for (size_t member = 0; followed != nullptr && member < anchor.GetInstanceNum(); ++member) {
            const gert::Tensor* input = call.inputs.at(followed - definition.inputs.data(), member);
            if (input != nullptr) copy(*input, call.outputs.present[anchor.GetInstanceStart() + member]);
        }
    }
}

// Inference functions are written for graphs, in which no output is absent.
Call with_every_output(const Call& call) {
    Call whole = call;
    whole.outputs = {};
    for (const gert::AnchorInstanceInfo& anchor : call.outputs.anchors) {
        const auto first = call.outputs.present.begin() + anchor.GetInstanceStart();
        whole.outputs.add(anchor.GetInstanceNum() == 0 ? std::vector<gert::Tensor>(1)
                                                       : std::vector(first, first + anchor.GetInstanceNum()));
    }
    return whole;
}

// Calls `take(inferred, output)` for each output that is present.
template <class Take>
void take_results(const Call& whole, Call& call, Take take) {
    for (size_t at = 0; at < call.outputs.anchors.size(); ++at) {
        const gert::AnchorInstanceInfo& anchor = call.outputs.anchors[at];
        for (size_t member = 0; member < anchor.GetInstanceNum(); ++member) {
            take(*whole.outputs.at(at, member), call.outputs.present[anchor.GetInstanceStart() + member]);
        }
    }
}

int32_t asks_for_determinism() {
    const auto context = runtime::acl::find_current_context();
    return context == nullptr ? 0 : static_cast<int32_t>(context->options[ACL_OPT_DETERMINISTIC]);
}

void run_tiling(const Definition& definition, Plan& plan) {
    const auto require = [&](bool condition, std::string_view problem) {
        if (!condition)
            throw Refusal(ACLNN_ERR_INNER_TILING_ERROR, fmt::format("the tiling of {} {}", definition.type, problem));
    };
    const HostFunctions& functions = definition.functions;
    require(functions.tiling != nullptr, "is missing: no SetTiling or IMPL_OP_OPTILING names one");
    // Tilings keep this pointer, in compile info that they cache for one.
    static fe::PlatFormInfos platform{runtime::session_chip()};
    const std::scoped_lock lock(host_code);
    const std::shared_ptr<void> compile_info = functions.make_compile_info ? functions.make_compile_info() : nullptr;
    if (functions.parse != nullptr) {
        gert::TilingParseContext parsing(plan.call, &platform, compile_info.get());
        require(functions.parse(&parsing) == ge::GRAPH_SUCCESS, "failed in its TilingParse function");
    }
    std::vector<std::byte> data(kTilingCapacity);
    gert::TilingContext context(plan.call, &platform, compile_info.get(), {data.data(), data.size()},
                                asks_for_determinism());
    const ge::graphStatus status = functions.tiling(&context);
    flush_tiling_data();
    require(status == ge::GRAPH_SUCCESS, "refused the call");

    plan.blocks = context.GetBlockDim();
    plan.tiling_key = context.GetTilingKey();
    const size_t bytes = context.GetRawTilingData()->GetDataSize();
    require(plan.blocks >= 1 && plan.blocks <= machine::Machine::kMaxBlocks,
            fmt::format("asks for {} blocks: SetBlockDim takes 1 to {}", plan.blocks, machine::Machine::kMaxBlocks));
    require(plan.tiling_key != key::kInvalid, "chose template arguments that have no key");
    require(bytes <= data.size(), fmt::format("has {} bytes of data, and there is room for {}", bytes, data.size()));
    plan.tiling_data.assign(data.begin(), data.begin() + bytes);
    // The kernel gets only the first.
    if (const size_t count = context.GetWorkspaceNum(); count > 0)
        plan.workspace_bytes = *context.GetWorkspaceSizes(count);
}

}  // namespace

void infer_types(const Definition& definition, Call& call) {
    const auto is_unknown = [](const gert::Tensor& tensor) { return tensor.GetDataType() == ge::DT_UNDEFINED; };
    if (definition.functions.infer_type == nullptr || std::ranges::none_of(call.outputs.present, is_unknown)) return;
    Call inferred = with_every_output(call);
    gert::InferDataTypeContext context(inferred);
    const std::scoped_lock lock(host_code);
    if (definition.functions.infer_type(&context) != ge::GRAPH_SUCCESS) {
        throw Refusal(ACLNN_ERR_INNER_INFERSHAPE_ERROR,
                      fmt::format("the InferDataType of {} refused the call", definition.type));
    }
    take_results(inferred, call, [&](const gert::Tensor& result, gert::Tensor& output) {
        if (is_unknown(output)) output.SetDataType(result.GetDataType());
    });
}

bool infer_shapes(const Definition& definition, Call& call) {
    size_t followers = 0;
    follow(
        definition, call,
        [&](const Parameter& output) {
            return output.shape_follows.empty() && !definition.functions.infer_shape ? output.name
                                                                                     : output.shape_follows;
        },
        [&](const gert::Tensor& input, gert::Tensor& output) {
            output.GetShape() = input.GetShape();
            ++followers;
        });
    // Where there are both, the function has the last word.
    if (definition.functions.infer_shape == nullptr) return followers == call.outputs.present.size();
    Call inferred = with_every_output(call);
    gert::InferShapeContext context(inferred);
    const std::scoped_lock lock(host_code);
    if (definition.functions.infer_shape(&context) != ge::GRAPH_SUCCESS) {
        throw Refusal(ACLNN_ERR_INNER_INFERSHAPE_ERROR,
                      fmt::format("the InferShape of {} refused the call", definition.type));
    }
    take_results(inferred, call, [](const gert::Tensor& result, gert::Tensor& output) {
        output.MutableOriginShape() = output.MutableStorageShape() = result.GetOriginShape();
    });
    return true;
}

Plan make_plan(std::shared_ptr<const Operator> op, Call call) {
    Plan plan;
    plan.op = std::move(op);
    plan.call = std::move(call);
    const Definition& definition = plan.op->definition;
    plan.server_type = definition.server_type;
    plan.column = match_column(definition, plan.call);
    const std::vector<gert::Tensor>& outputs = plan.call.outputs.present;
    plan.launches = definition.launches_for_empty_outputs || outputs.empty() ||
                    std::ranges::any_of(outputs, [](const gert::Tensor& output) { return output.GetShapeSize() != 0; });
    if (plan.launches) run_tiling(definition, plan);
    return plan;
}

KernelOrder order_for(const Operator& op, const Column& column, const chip::Chip& chip, uint64_t tiling_key) {
    const Definition& definition = op.definition;
    std::vector<std::string> parameters;
    parameters.reserve(definition.inputs.size() + definition.outputs.size());
    for (const Parameter& input : definition.inputs) parameters.push_back(input.name);
    for (const Parameter& output : definition.outputs) parameters.push_back(output.name);
    if (std::ranges::any_of(definition.outputs, &Parameter::kernel_gives_shape)) parameters.emplace_back("shape_out");
    parameters.insert(parameters.end(), {"workspace", "tiling"});
    const auto keyed = definition.struct_by_key.find(tiling_key);
    return {op.kernel,
            definition.type,
            definition.kernel_name,
            chip.architecture.number,
            tiling_key,
            parameters,
            macros_of(definition, column),
            definition.structs,
            keyed == definition.struct_by_key.end() ? definition.default_struct : keyed->second};
}

void load_kernel(Plan& plan) {
    if (plan.launches)
        plan.kernel = load_kernel(order_for(*plan.op, plan.column, runtime::session_chip(), plan.tiling_key));
}

}  // namespace ascrig::project
