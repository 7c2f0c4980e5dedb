#include "runtime/acl/calls.h"

#include <pthread.h>

#include <utility>

#include "runtime/session.h"

namespace ascrig::runtime::acl {
namespace {

constexpr size_t kLongestMessages = 4096;

struct ThreadErrors {
    aclError last = ACL_SUCCESS;
    std::string messages;  // the newest first
    std::string handed_out;
};

// Not a thread_local object, which `exit` would destroy before the static destructors that may still call ACL.
ThreadErrors& thread_errors() {
    static const pthread_key_t kKey = [] {
        pthread_key_t key{};
        pthread_key_create(&key, [](void* errors) { delete static_cast<ThreadErrors*>(errors); });
        return key;
    }();
    if (pthread_getspecific(kKey) == nullptr) pthread_setspecific(kKey, new ThreadErrors);
    return *static_cast<ThreadErrors*>(pthread_getspecific(kKey));
}

// Correct programs meet the others, or have been told of them by a finding.
bool is_misuse(aclError code) {
    switch (code) {
        case ACL_ERROR_REPEAT_INITIALIZE:
        case ACL_ERROR_RT_STREAM_SYNC_TIMEOUT:
        case ACL_ERROR_RT_EVENT_SYNC_TIMEOUT:
        case ACL_ERROR_RT_REPORT_TIMEOUT:
        case ACL_ERROR_RT_AICORE_EXCEPTION:
        case ACL_ERROR_RT_SYS_DMA: return false;
        default: return true;
    }
}

}  // namespace

void remember_message(const std::string& message) {
    ThreadErrors& errors = thread_errors();
    const bool keeps_older = !errors.messages.empty() && errors.messages.size() < kLongestMessages;
    errors.messages = keeps_older ? message + "\n" + errors.messages : message;
}

std::string remember_failure(const char* function, const Failure& failure) {
    std::string message = fmt::format("{} failed with error {}: {}", function, failure.code, failure.cause);
    thread_errors().last = failure.code;
    remember_message(message);
    return message;
}

aclError note_failure(const char* function, const Failure& failure) {
    const std::string message = remember_failure(function, failure);
    if (is_misuse(failure.code)) session_machine().flag(report::Rule::acl_error, message);
    return failure.code;
}

machine::Machine::Limit limit_of(int32_t timeout) {
    require(timeout >= -1, ACL_ERROR_RT_PARAM_INVALID, "timeout is {}; give milliseconds, or -1 for none", timeout);
    if (timeout == -1) return std::nullopt;
    return std::chrono::milliseconds(timeout);
}

void require_done(machine::StreamStatus status, aclError timeout_code) {
    require(status != machine::StreamStatus::busy, timeout_code, "the work was not done in time");
    require(status != machine::StreamStatus::faulted, ACL_ERROR_RT_AICORE_EXCEPTION, "a kernel has faulted");
}

extern "C" {

const char* aclGetRecentErrMsg() {
    ThreadErrors& errors = thread_errors();
    errors.handed_out = std::exchange(errors.messages, {});
    return errors.handed_out.empty() ? nullptr : errors.handed_out.c_str();
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel /*level*/) { return thread_errors().last; }

aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) { return std::exchange(thread_errors().last, ACL_SUCCESS); }

}  // extern "C"
}  // namespace ascrig::runtime::acl
