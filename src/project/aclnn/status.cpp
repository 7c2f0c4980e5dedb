#include "project/aclnn/status.h"

#include "runtime/acl/calls.h"
#include "runtime/session.h"

namespace ascrig::aclnn {

int32_t guarded(const char* function, const std::function<void()>& body) {
    using runtime::acl::note_failure;
    try {
        body();
        return ACLNN_SUCCESS;
    } catch (const Refusal& refusal) {
        return note_failure(function, {refusal.status(), refusal.what()});
    } catch (const runtime::acl::Failure& failure) {
        return note_failure(function, {ACLNN_ERR_RUNTIME_ERROR, failure.cause});
    } catch (const Error& error) {
        // Such as a kernel that does not compile, which no program could have met on a device.
        runtime::end_session(error);
    } catch (const std::exception& problem) {
        return note_failure(function, {ACLNN_ERR_INNER, problem.what()});
    }
}

}  // namespace ascrig::aclnn
