// How an ACL call fails: its body throws Failure, and `call` turns that into the vendor's error code.
#pragma once

#include <fmt/core.h>

#include <new>
#include <string>

#include "acl/acl.h"
#include "machine/machine.h"
#include "support/shortage.h"

namespace ascrig::runtime::acl {

struct Failure {
    aclError code;
    std::string cause;
};

template <class... Arguments>
void require(bool condition, aclError code, fmt::format_string<const Arguments&...> cause,
             const Arguments&... arguments) {
    if (!condition) throw Failure{code, fmt::format(cause, arguments...)};
}

template <class T>
T* non_null(T* pointer, const char* parameter) {
    require(pointer != nullptr, ACL_ERROR_INVALID_PARAM, "{} is null", parameter);
    return pointer;
}

// Keeps it for aclGetRecentErrMsg.
void remember_message(const std::string& message);

// Keeps the failure for aclGetRecentErrMsg and aclrtGetLastError. Returns its message.
std::string remember_failure(const char* function, const Failure& failure);

// Remembers the failure, and warns of it if it is a misuse. Returns its code.
aclError note_failure(const char* function, const Failure& failure);

template <class Body>
aclError call(const char* function, const Body& body) {
    try {
        body();
        return ACL_SUCCESS;
    } catch (const Failure& failure) {
        return note_failure(function, failure);
    } catch (const std::bad_alloc& problem) {
        return note_failure(function, {ACL_ERROR_BAD_ALLOC, message_of(problem)});
    }
}

// A timeout parameter: milliseconds, or -1 for none.
machine::Machine::Limit limit_of(int32_t timeout);

// Fails unless a wait ended with all its work done.
void require_done(machine::StreamStatus status, aclError timeout_code);

}  // namespace ascrig::runtime::acl
