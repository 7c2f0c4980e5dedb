#include "project/launch.h"

#include <fmt/core.h>

#include <cstring>

#include "project/graph_types.h"
#include "project/refusal.h"
#include "runtime/hccl/domains.h"
#include "runtime/session.h"
#include "support/rounding.h"
#include "support/shortage.h"

namespace ascrig::project {
namespace {

constexpr size_t kTilingAlignment = 32;

// For each output whose shape the kernel gives: its rank, then eight extents.
constexpr size_t kShapeWords = 9;
constexpr uint64_t kHasWideExtents = 0x80000000;

void* address_of(const gert::Tensor& tensor, const Parameter& parameter, Queue& queue) {
    if (tensor.GetPlacement() == gert::kOnDeviceHbm) return const_cast<void*>(tensor.GetAddr());
    return queue.upload(tensor.GetAddr(), tensor.GetSize(), "input " + parameter.name);
}

// What ListTensorDesc reads: where the pointers start, each tensor's rank, index and extents, then the pointers.
void* describe_list(const Tensors& tensors, size_t ir_index, const Parameter& parameter, Queue& queue) {
    std::vector<uint64_t> words{0};
    std::vector<uint64_t> pointers;
    while (const gert::Tensor* tensor = tensors.at(ir_index, pointers.size())) {
        const gert::Shape& shape = tensor->GetStorageShape();
        words.push_back(shape.GetDimNum() | pointers.size() << 32);
        for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) words.push_back(shape[axis]);
        if (shape.IsScalar()) words.push_back(UINT32_MAX);
        pointers.push_back(reinterpret_cast<uintptr_t>(address_of(*tensor, parameter, queue)));
    }
    words[0] = words.size() * sizeof(uint64_t);
    words.insert(words.end(), pointers.begin(), pointers.end());
    return queue.upload(words.data(), words.size() * sizeof(uint64_t), "the list " + parameter.name);
}

void add_addresses(const std::vector<Parameter>& parameters, const Tensors& tensors, Queue& queue,
                   std::vector<void*>& addresses) {
    for (size_t at = 0; at < parameters.size(); ++at) {
        const gert::Tensor* first = tensors.at(at, 0);
        if (parameters[at].presence == ops::DYNAMIC) {
            addresses.push_back(describe_list(tensors, at, parameters[at], queue));
        } else {
            addresses.push_back(first == nullptr ? nullptr : address_of(*first, parameters[at], queue));
        }
    }
}

void initialise_outputs(const Plan& plan, Queue& queue) {
    machine::Machine& machine = runtime::session_machine();
    const std::vector<Parameter>& outputs = plan.op->definition.outputs;
    for (size_t at = 0; at < outputs.size(); ++at) {
        const std::vector<ops::ScalarVar>& values = outputs[at].initial_values;
        for (size_t member = 0; !values.empty() && plan.call.outputs.at(at, member) != nullptr; ++member) {
            const gert::Tensor& tensor = *plan.call.outputs.at(at, member);
            void* address = const_cast<void*>(tensor.GetAddr());
            const long double value = values[std::min(plan.column.index, values.size() - 1)].value;
            if (tensor.GetSize() == 0) continue;
            if (value == 0) {
                machine.fill(address, 0, tensor.GetSize(), &queue.stream());
                continue;
            }
            std::vector<std::byte> bytes(tensor.GetSize());
            for (size_t offset = 0; offset < bytes.size(); offset += ge::GetSizeByDataType(tensor.GetDataType())) {
                if (store_number(value, tensor.GetDataType(), &bytes[offset])) continue;
                throw Refusal(ACLNN_ERR_PARAM_INVALID, fmt::format("InitValue cannot fill {}, which is {}",
                                                                   outputs[at].name, to_string(tensor.GetDataType())));
            }
            machine.copy(address, queue.upload(bytes.data(), bytes.size(), "InitValue"), bytes.size(), &queue.stream());
        }
    }
}

void find_contexts(const Plan& plan, machine::LaunchRequest& request) {
    const Definition& definition = plan.op->definition;
    const chip::Chip& chip = runtime::session_chip();
    if (plan.server_type == ops::HcclServerType::CCU && !chip.fabric.is_served_by_ccu) {
        throw Refusal(ACLNN_ERR_PARAM_INVALID, fmt::format("{} asks for the CCU as its HCCL server, which the {} lacks",
                                                           definition.type, chip.soc_name));
    }
    for (size_t at = 0; at < definition.groups.size(); ++at) {
        const std::string_view group = plan.call.attributes.GetStr(definition.slot_of(definition.groups[at]));
        // An operator with two groups is told by an empty name that the second is not used.
        if (group.empty() && at > 0) continue;
        request.hccl_contexts.at(at) = runtime::hccl_context(group);
        if (request.hccl_contexts.at(at) != nullptr) continue;
        throw Refusal(
            ACLNN_ERR_PARAM_INVALID,
            fmt::format(
                "the {} of {} is \"{}\", and this thread's device is in no such group: HcclGetCommName gives the name",
                definition.groups[at], definition.type, group));
    }
}

// A rank that the kernel leaves as it was tells nothing.
std::function<void()> shape_reader(const Plan& plan, const uint64_t* words, const ShapeReceiver& receive) {
    std::vector<gert::AnchorInstanceInfo> anchors;
    for (size_t at = 0; at < plan.op->definition.outputs.size(); ++at) {
        if (plan.op->definition.outputs[at].kernel_gives_shape) anchors.push_back(plan.call.outputs.anchors[at]);
    }
    return [=] {
        for (size_t at = 0; at < anchors.size(); ++at) {
            const uint64_t* record = words + at * kShapeWords;
            const uint64_t rank = record[0] & (kHasWideExtents - 1);
            if (anchors[at].GetInstanceNum() == 0 || rank >= kShapeWords) continue;
            const uint64_t mask = (record[0] & kHasWideExtents) != 0 ? UINT64_MAX : UINT32_MAX;
            gert::Shape shape;
            for (size_t axis = 0; axis < rank; ++axis) shape.AppendDim(record[1 + axis] & mask);
            receive(anchors[at].GetInstanceStart(), shape);
        }
    };
}

}  // namespace

Queue::~Queue() {
    for (void* allocation : allocations_) runtime::session_machine().release_in_order(stream_, allocation);
}

void* Queue::allocate(uint64_t bytes, const std::string& label) {
    void* address = runtime::session_machine().allocate(device_, std::max<uint64_t>(bytes, 1), label);
    if (address == nullptr) {
        throw Refusal(ACLNN_ERR_RUNTIME_ERROR, no_room_for(bytes, label).what());
    }
    return allocations_.emplace_back(address);
}

void* Queue::upload(const void* data, uint64_t bytes, const std::string& label) {
    // The vendor's runtime pads what it uploads, and kernels copy whole blocks of it.
    std::vector<std::byte> padded(round_up(bytes, kTilingAlignment));
    void* address = allocate(padded.size(), label);
    if (bytes == 0) return address;
    std::memcpy(padded.data(), data, bytes);
    runtime::session_machine().copy(address, padded.data(), padded.size());
    return address;
}

void launch(const Plan& plan, void* workspace, Queue& queue, const ShapeReceiver& receive_shape) {
    if (!plan.launches) return;
    const Definition& definition = plan.op->definition;
    machine::LaunchRequest request;
    request.blocks = plan.blocks;
    request.tiling_key = plan.tiling_key;
    find_contexts(plan, request);

    std::vector<void*> addresses;
    add_addresses(definition.inputs, plan.call.inputs, queue, addresses);
    add_addresses(definition.outputs, plan.call.outputs, queue, addresses);
    const std::vector<uint64_t> unset(
        kShapeWords * std::ranges::count_if(definition.outputs, &Parameter::kernel_gives_shape), UINT32_MAX);
    void* shapes = unset.empty() ? nullptr : queue.upload(unset.data(), unset.size() * sizeof(uint64_t), "shape_out");
    if (shapes != nullptr) addresses.push_back(shapes);
    if (workspace == nullptr) workspace = queue.allocate(0, "the workspace, of which tiling asked for no bytes");
    addresses.push_back(workspace);
    addresses.push_back(queue.upload(plan.tiling_data.data(), plan.tiling_data.size(), "tiling data"));
    initialise_outputs(plan, queue);

    request.kernel = bind_kernel([kernel = plan.kernel, addresses] { kernel(addresses.data()); });
    machine::Machine& machine = runtime::session_machine();
    machine.launch(queue.stream(), request);
    if (shapes != nullptr && receive_shape) {
        machine.call(queue.stream(), shape_reader(plan, static_cast<const uint64_t*>(shapes), receive_shape));
    }
}

}  // namespace ascrig::project
