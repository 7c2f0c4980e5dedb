// How an HCCL call fails: its body throws as an ACL call's does, and `call` turns that into an HcclResult.
#pragma once

#include "hccl/hccl.h"
#include "runtime/hccl/domains.h"
#include "runtime/session.h"

namespace ascrig::runtime::hccl {

template <class T>
T* non_null(T* pointer, const char* parameter) {
    acl::require(pointer != nullptr, HCCL_E_PTR, "{} is null", parameter);
    return pointer;
}

inline Member member_of(HcclComm comm) { return members().at(non_null(comm, "comm")); }

template <class Body>
HcclResult call(const char* function, const Body& body) {
    try {
        body();
        return HCCL_SUCCESS;
    } catch (const acl::Failure& failure) {
        session_machine().flag(report::Rule::acl_error, acl::remember_failure(function, failure));
        return failure.code < HCCL_E_RESERVED ? static_cast<HcclResult>(failure.code) : HCCL_E_PARA;
    } catch (const comm::JoinFailure& failure) {
        session_machine().flag(failure.rule, acl::remember_failure(function, {ACL_ERROR_FAILURE, failure.message}));
        if (failure.rule == report::Rule::acl_error) return HCCL_E_SYSCALL;
        return failure.rule == report::Rule::rank_lost ? HCCL_E_TIMEOUT : HCCL_E_PARA;
    }
}

}  // namespace ascrig::runtime::hccl
