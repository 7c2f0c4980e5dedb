// What an executor has to do: launches and copies, in order.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "opdev/op_executor.h"
#include "project/launch.h"

namespace ascrig::aclnn {

struct Work;

// One run of an executor.
class Run {
public:
    Run(const Work& work, project::Queue& queue, void* workspace) : work_(work), queue_(queue), workspace_(workspace) {}

    const Work& work() const { return work_; }
    project::Queue& queue() const { return queue_; }
    void* workspace() const { return workspace_; }

    // In GM. A temporary tensor is allocated, and one on the host uploaded, at its first use.
    std::byte* address_of(const aclTensor& tensor);

private:
    const Work& work_;
    project::Queue& queue_;
    void* workspace_;
    std::map<const aclStorage*, void*> placed_;
};

struct Work {
    // They hold copies of their tensors, which share the memory: a program may destroy its own after the first call.
    std::vector<std::function<void(Run&)>> steps;
    std::map<const aclStorage*, uint64_t> reach;  // how many bytes of each the steps use
    uint64_t workspace_bytes = 0;
    bool is_repeatable = false;
    std::set<size_t> disabled_inputs;
    std::optional<ops::HcclServerType> server_type;

    // Notes that a step uses the tensor, and gives the copy for it to hold. Throws Refusal if it has no size.
    aclTensor use(const aclTensor& tensor);
};

// From the first element of a view to the end of its last. Throws Refusal.
uint64_t span_of(const aclTensor& tensor);

// Adds a step that copies elements between views of one shape, converting them if the types differ. Throws Refusal.
void add_copy(const aclTensor& from, const aclTensor& to, Work& work);

// `tensor` itself, or a temporary copy.
const aclTensor* made_contiguous(const aclTensor* tensor, aclOpExecutor& executor);

}  // namespace ascrig::aclnn
