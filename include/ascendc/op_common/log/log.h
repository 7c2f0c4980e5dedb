// How an operator's host code logs and checks. An operator is named by a string or by its context.
#pragma once

// Host code relies on getting these through this header.
#include <cinttypes>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#include "ascrig/api/operator_log.h"
#include "base/alog_pub.h"
#include "base/err_msg.h"
#include "exe_graph/runtime/shape.h"
#include "graph/ge_error_codes.h"
#include "graph/types.h"
#include "graph/utils/type_utils.h"
#include "op_common/log/invalid_arguments.h"
#include "op_common/op_host/util/opbase_export.h"
#include "securec.h"

constexpr int32_t OP_MODULE_ID = OP;

namespace Ops::Base {

inline const char* GetSafeStr(const char* text) { return text == nullptr ? "nil" : text; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }

inline const char* GetOpInfo(const char* name) { return GetSafeStr(name); }
inline std::string GetOpInfo(const std::string& name) { return name; }
template <class Context>
auto GetOpInfo(const Context* context) -> decltype(std::string(context->GetNodeName())) {
    return GetSafeStr(context == nullptr ? nullptr : context->GetNodeName());
}

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

inline std::string ToString(const gert::Shape& shape) {
    std::string text = "[";
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        text += (axis == 0 ? "" : ", ") + std::to_string(shape.GetDim(axis));
    }
    return text + "]";
}

inline std::string ToString(const std::vector<const gert::Shape*>& shapes) {
    std::string text;
    for (const gert::Shape* shape : shapes) text += (text.empty() ? "" : ", ") + ToString(*shape);
    return "[" + text + "]";
}

}  // namespace Ops::Base

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

// The arguments of a line that is not shown are not evaluated.
#define OpLogSub(moduleId, level, opName, ...)                                                                         \
    do {                                                                                                               \
        if ((level) == DLOG_ERROR || CheckLogLevel(moduleId, level) == 1) {                                            \
            ::ascrig::host::log_for_operator(                                                                          \
                level, {__FILE__, __LINE__, ::Ops::Base::GetSafeStr(::Ops::Base::GetOpInfo(opName))}, "" __VA_ARGS__); \
        }                                                                                                              \
    } while (false)
#define OpLogErrSub OpLogSub

#define D_OP_LOGD(opName, ...) OpLogSub(OP_MODULE_ID, DLOG_DEBUG, opName, __VA_ARGS__)
#define D_OP_LOGI(opName, ...) OpLogSub(OP_MODULE_ID, DLOG_INFO, opName, __VA_ARGS__)
#define D_OP_LOGW(opName, ...) OpLogSub(OP_MODULE_ID, DLOG_WARN, opName, __VA_ARGS__)
#define D_OP_LOGE(opName, ...) OpLogSub(OP_MODULE_ID, DLOG_ERROR, opName, __VA_ARGS__)

// opdev/op_log.h has macros of these names that take no operator. The header that comes last wins, as with CANN's.
#undef OP_LOGD
#undef OP_LOGI
#undef OP_LOGW
#undef OP_LOGE
#undef OP_LOGE_WITHOUT_REPORT
#define OP_LOGD(opName, ...) D_OP_LOGD(opName, __VA_ARGS__)
#define OP_LOGI(opName, ...) D_OP_LOGI(opName, __VA_ARGS__)
#define OP_LOGW(opName, ...) D_OP_LOGW(opName, __VA_ARGS__)
#define OP_LOGE(opName, ...) D_OP_LOGE(opName, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(opName, ...) D_OP_LOGE(opName, __VA_ARGS__)

#define OP_CHECK_IF(condition, log, return_expr) \
    do {                                         \
        if (condition) {                         \
            log;                                 \
            return_expr;                         \
        }                                        \
    } while (false)

#define OP_CHECK_NULL_WITH_CONTEXT(context, ptr)                                                          \
    OP_CHECK_IF((ptr) == nullptr,                                                                         \
                D_OP_LOGE((context) == nullptr ? nullptr : (context)->GetNodeName(), "%s is null", #ptr), \
                return ge::GRAPH_FAILED)
