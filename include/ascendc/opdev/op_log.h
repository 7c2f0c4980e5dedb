// Logging and early returns in aclnn functions.
#pragma once

#include <sstream>
#include <string>

#include "ascrig/api/operator_log.h"
#include "base/alog_pub.h"
#include "opdev/op_errno.h"

// The arguments of a line that is not shown are not evaluated.
#define ASCRIG_ACLNN_LOG(level, ...)                                                              \
    do {                                                                                          \
        if ((level) == DLOG_ERROR || CheckLogLevel(0, level) == 1) {                              \
            ::ascrig::host::log_for_operator(level, {__FILE__, __LINE__, __func__}, __VA_ARGS__); \
        }                                                                                         \
    } while (false)

// log/log.h has macros of these names that take an operator. The header that comes last wins.
#undef OP_LOGD
#undef OP_LOGI
#undef OP_LOGW
#undef OP_LOGE
#undef OP_LOGE_WITHOUT_REPORT
#define OP_LOGD(...) ASCRIG_ACLNN_LOG(DLOG_DEBUG, __VA_ARGS__)
#define OP_LOGI(...) ASCRIG_ACLNN_LOG(DLOG_INFO, __VA_ARGS__)
#define OP_LOGW(...) ASCRIG_ACLNN_LOG(DLOG_WARN, __VA_ARGS__)
#define OP_LOGE(status, ...) ASCRIG_ACLNN_LOG(DLOG_ERROR, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE

#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif

#undef OP_CHECK
#define OP_CHECK(condition, log, leave) \
    do {                                \
        if (!(condition)) {             \
            log;                        \
            leave;                      \
        }                               \
    } while (false)
#define OP_CHECK_NO_RETURN(condition, log) OP_CHECK(condition, log, (void)0)
#define OP_CHECK_NOTNULL(pointer) CHECK_COND((pointer) != nullptr, ACLNN_ERR_PARAM_NULLPTR, "%s is null", #pointer)
#define CHECK_RET(condition, result) OP_CHECK(condition, OP_LOGW("%s does not hold", #condition), return (result))
#define CHECK_COND(condition, result, ...) OP_CHECK(condition, OP_LOGE(result, __VA_ARGS__), return (result))
#define CHECK_RET_CODE(call, ...)                                               \
    do {                                                                        \
        const auto ascrig_status = (call);                                      \
        CHECK_COND(ascrig_status == ACLNN_SUCCESS, ascrig_status, __VA_ARGS__); \
    } while (false)
