// aclOpExecutor: what it allocates, and running it.
#include <cstring>

#include "ascrig/launch.h"
#include "project/aclnn/status.h"
#include "project/aclnn/work.h"
#include "project/graph_types.h"
#include "runtime/acl/handles.h"
#include "runtime/session.h"

namespace ascrig::aclnn {
namespace {

aclOpExecutor& living(void* executor) {
    aclOpExecutor& object = non_null(static_cast<aclOpExecutor*>(executor), "executor");
    require(Living<aclOpExecutor>::has(&object),
            "the executor is gone: each runs once, unless aclSetAclOpExecutorRepeatable is called on it");
    return object;
}

aclnnStatus set_address(const char* function, aclOpExecutor* executor, const aclTensor* tensor, void* address) {
    return guarded(function, [&] {
        require(living(executor).work->reach.contains(non_null(tensor, "the tensor").GetStorage()) || tensor->IsEmpty(),
                "the executor was not made with this tensor");
        tensor->SetStorageAddr(&non_null(static_cast<std::byte*>(address), "addr"));
    });
}

const aclTensor* member_of(const aclTensorList* list, size_t index) {
    return list != nullptr && index < list->Size() ? (*list)[index] : nullptr;
}

}  // namespace

ge::DataType graph_type(ElementType element) { return project::graph_type_of(element); }

uint64_t span_of(const aclTensor& tensor) {
    int64_t count = tensor.IsEmpty() ? 0 : 1;
    bool fits = tensor.offset >= 0 && tensor.strides.size() == tensor.view_shape.GetDimNum();
    for (size_t axis = 0; fits && count != 0 && axis < tensor.strides.size(); ++axis) {
        int64_t distance = 0;
        fits = tensor.strides[axis] >= 0 &&
               !ge::MulOverflow(tensor.strides[axis], tensor.view_shape[axis] - 1, distance) &&
               !ge::AddOverflow(count, distance, count);
    }
    if (op::IsPrivateFormat(tensor.storage_format)) count = tensor.storage_shape.GetShapeSize();
    const int64_t bytes = ge::GetSizeInBytes(count, tensor.type);
    require(fits && bytes >= 0, "a tensor of {} with the strides {} and the offset {} has no size",
            tensor.ToString().GetString(), op::ToString(tensor.strides).GetString(), tensor.offset);
    return bytes;
}

aclTensor Work::use(const aclTensor& tensor) {
    const uint64_t span = span_of(tensor);
    uint64_t& bytes = reach[tensor.GetStorage()];
    bytes = std::max<uint64_t>(bytes, ge::GetSizeInBytes(tensor.offset, tensor.type) + span);
    return tensor;
}

std::byte* Run::address_of(const aclTensor& tensor) {
    const aclStorage& storage = *tensor.storage;
    if (!storage.is_temporary && storage.on_host.empty()) return static_cast<std::byte*>(tensor.GetData());
    void*& base = placed_[&storage];
    if (base == nullptr) {
        const std::string label = fmt::format("an executor's tensor {}", tensor.ToString().GetString());
        base = storage.is_temporary ? queue_.allocate(work_.reach.at(&storage), label)
                                    : queue_.upload(storage.on_host.data(), storage.on_host.size(), label);
    }
    return static_cast<std::byte*>(base) + ge::GetSizeInBytes(tensor.offset, tensor.type);
}

int32_t run(const char* function, void* workspace, uint64_t workspace_bytes, aclOpExecutor* executor, void* stream) {
    return guarded(function, [&] {
        const Work& work = *living(executor).work;
        const std::unique_ptr<aclOpExecutor> spent(work.is_repeatable ? nullptr : executor);
        if (work.workspace_bytes > 0) non_null(static_cast<std::byte*>(workspace), "workspace");
        require(workspace_bytes >= work.workspace_bytes, "the workspace has {} bytes, and {} were asked for",
                workspace_bytes, work.workspace_bytes);
        const auto target = runtime::acl::stream_of(stream);
        project::Queue queue(*target->queue, runtime::acl::contexts().at(target->context)->device);
        Run current(work, queue, workspace);
        for (const auto& step : work.steps) step(current);
    });
}

aclnnStatus add_ai_cpu_launch(const char* type) { not_modelled(fmt::format("{} on the AI CPU", type).c_str()); }

extern "C" {

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
    return guarded(__func__, [&] { living(executor).work->is_repeatable = true; });
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
    return guarded(__func__, [&] { delete &living(executor); });
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are the names of declarations.
#define ASCRIG_ADDRESS_SETTERS(of_tensor, of_member)                                                                 \
    aclnnStatus of_tensor(aclOpExecutor* executor, size_t /*index*/, aclTensor* tensor, void* addr) {                \
        return set_address(__func__, executor, tensor, addr);                                                        \
    }                                                                                                                \
    aclnnStatus of_member(aclOpExecutor* executor, size_t /*irIndex*/, size_t relativeIndex, aclTensorList* tensors, \
                          void* addr) {                                                                              \
        return set_address(__func__, executor, member_of(tensors, relativeIndex), addr);                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
ASCRIG_ADDRESS_SETTERS(aclSetTensorAddr, aclSetDynamicTensorAddr)
ASCRIG_ADDRESS_SETTERS(aclSetInputTensorAddr, aclSetDynamicInputTensorAddr)
ASCRIG_ADDRESS_SETTERS(aclSetOutputTensorAddr, aclSetDynamicOutputTensorAddr)

// No header of the vendor's has these: operators declare them for themselves.
void NnopbaseSetHcclServerType(void* executor, uint32_t type) {
    guarded(__func__, [&] {
        require(type < static_cast<uint32_t>(ops::HcclServerType::MAX), "{} is no server type", type);
        living(executor).work->server_type = static_cast<ops::HcclServerType>(type);
    });
}

aclnnStatus NnopbaseDisableOptionalInput(void* executor, size_t irIndex) {
    return guarded(__func__, [&] { living(executor).work->disabled_inputs.insert(irIndex); });
}

// The vendor's profiler listens to these two.
uint64_t NnopbaseMsprofSysTime() { return std::chrono::steady_clock::now().time_since_epoch().count(); }
void NnopbaseReportApiInfo(uint64_t /*beginTime*/, void* /*dfxId*/) {}

}  // extern "C"
}  // namespace ascrig::aclnn

using ascrig::aclnn::Living;

aclOpExecutor::aclOpExecutor() : work(std::make_unique<ascrig::aclnn::Work>()) { Living<aclOpExecutor>::add(this); }
aclOpExecutor::~aclOpExecutor() { Living<aclOpExecutor>::remove(this); }

uint64_t aclOpExecutor::GetWorkspaceSize() const { return work->workspace_bytes; }

aclTensor* aclOpExecutor::AllocTensor(const op::Shape& storage_shape, const op::Shape& origin_shape, op::DataType type,
                                      op::Format storage_format, op::Format origin_format) {
    aclTensor* tensor = make<aclTensor>();
    tensor->type = type;
    tensor->SetViewShape(origin_shape);
    tensor->storage_shape = storage_shape;
    tensor->original_shape = origin_shape;
    tensor->storage_format = storage_format;
    tensor->view_format = tensor->original_format = origin_format;
    tensor->storage->is_temporary = true;
    return tensor;
}

aclTensor* aclOpExecutor::CreateView(const aclTensor* tensor, const op::Shape& shape, int64_t offset) {
    op::Strides strides;
    op::ToContiguousStrides(shape, strides);
    return CreateView(tensor, shape, shape, strides, offset);
}

aclTensor* aclOpExecutor::CreateView(const aclTensor* tensor, const op::Shape& shape, const op::Shape& storage_shape,
                                     const op::Strides& strides, int64_t offset) {
    if (tensor == nullptr) return nullptr;
    aclTensor* view = make<aclTensor>(*tensor);
    view->view_shape = view->original_shape = shape;
    view->storage_shape = storage_shape;
    view->strides = strides;
    view->offset = offset;
    return view;
}

aclScalar* aclOpExecutor::AllocScalar(const void* value, op::DataType type) {
    const int64_t bytes = ge::GetSizeInBytes(1, type);
    if (value == nullptr || bytes < 0) return nullptr;
    aclScalar* scalar = make<aclScalar>(aclScalar{type, {}});
    std::memcpy(scalar->bytes, value, bytes);
    return scalar;
}

aclTensor* aclOpExecutor::AllocHostTensor(const std::vector<long double>& values, op::DataType type) {
    aclTensor* tensor = AllocTensor({static_cast<int64_t>(values.size())}, type);
    aclStorage& storage = *tensor->storage;
    const size_t width = std::clamp(ge::GetSizeByDataType(type), 1, 16);
    storage.is_temporary = false;
    storage.on_host.resize(std::max<size_t>(values.size(), 1) * width);
    storage.address = storage.on_host.data();
    for (size_t at = 0; at < values.size(); ++at) {
        if (ascrig::project::store_number(values[at], type, &storage.on_host[at * width])) continue;
        ascrig::not_modelled(
            fmt::format("numbers converted to {} on the host", ascrig::project::to_string(type)).c_str());
    }
    return tensor;
}

aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    return ascrig::aclnn::run(__func__, workspace, workspaceSize, executor, stream);
}
