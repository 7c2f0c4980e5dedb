// kernel<<<>>>, on ACL's streams.
#include "ascrig/launch.h"

#include "runtime/acl/handles.h"
#include "runtime/session.h"

namespace ascrig {

std::shared_ptr<machine::Stream> runtime::default_stream() {
    if (const auto context = acl::find_current_context()) {
        if (const auto stream = acl::streams().find(context->default_stream)) return stream->queue;
    }
    static const auto* const kWithoutContext = new std::shared_ptr(session_machine().create_stream(0));
    return *kWithoutContext;
}

void launch_kernel(uint64_t blocks, uint64_t dynamic_ub_bytes, void* stream, BoundKernel kernel) {
    using namespace runtime;
    machine::Machine& machine = session_machine();
    machine::LaunchRequest request;
    request.kernel = kernel;
    request.blocks = blocks;
    request.dynamic_ub_bytes = dynamic_ub_bytes;

    if (stream == nullptr) {
        const std::shared_ptr<machine::Stream> queue = default_stream();
        machine.launch(*queue, request);
        // A program written for the vendor's CPU mode uses no ACL, and has no way to wait.
        if (acl::find_current_context() == nullptr) machine.synchronize(*queue);
    } else if (const auto named = acl::streams().find(stream)) {
        machine.launch(*named->queue, request);
    } else {
        kernel.destroy(kernel.closure);
        const acl::Failure failure{ACL_ERROR_RT_STREAM_CONTEXT, "its stream was never created, or has been destroyed"};
        machine.flag(report::Rule::bad_launch, acl::remember_failure("a launch", failure));
    }
}

}  // namespace ascrig
