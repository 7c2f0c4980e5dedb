// Checks of an aclnn function's arguments. Each logs what is wrong, and then does its last argument.
#pragma once

#include "opdev/op_executor.h"

#define ASCRIG_REQUIRE_ARGUMENT(condition, leave, ...) \
    if (!(condition)) {                                \
        OP_LOGE(ACLNN_ERR_PARAM_INVALID, __VA_ARGS__); \
        leave;                                         \
    }
#define ASCRIG_TEXT(value) ::op::ToString(value).GetString()
#define ASCRIG_REQUIRE_TYPE(tensor, condition, wanted, leave)                                                    \
    ASCRIG_REQUIRE_ARGUMENT(condition, leave, "%s is %s, not %s", #tensor, ASCRIG_TEXT((tensor)->GetDataType()), \
                            ASCRIG_TEXT(wanted))
#define ASCRIG_REQUIRE_RANK(tensor, relation, rank, leave)                                                  \
    ASCRIG_REQUIRE_ARGUMENT((tensor)->GetViewShape().GetDimNum() relation static_cast<size_t>(rank), leave, \
                            "%s is %s, and its number of axes must be " #relation " %zu", #tensor,          \
                            ASCRIG_TEXT((tensor)->GetViewShape()), static_cast<size_t>(rank))
#define ASCRIG_REQUIRE_BROADCAST(tensor, condition, shape, leave)                                    \
    ASCRIG_REQUIRE_ARGUMENT(condition, leave, "%s is %s, which does not broadcast with %s", #tensor, \
                            ASCRIG_TEXT((tensor)->GetViewShape()), ASCRIG_TEXT(shape))

#define OP_CHECK_NULL(pointer, leave) ASCRIG_REQUIRE_ARGUMENT((pointer) != nullptr, leave, "%s is null", #pointer)
#define OP_CHECK_COMM_INPUT(workspaceSize, executor)             \
    OP_CHECK_NULL(workspaceSize, return ACLNN_ERR_PARAM_NULLPTR) \
    OP_CHECK_NULL(executor, return ACLNN_ERR_PARAM_NULLPTR)

#define OP_CHECK_DTYPE_NOT_SUPPORT(tensor, types, leave) \
    ASCRIG_REQUIRE_TYPE(tensor, ::op::CheckType((tensor)->GetDataType(), types), types, leave)
#define OP_CHECK_DTYPE_NOT_MATCH(tensor, type, leave) \
    ASCRIG_REQUIRE_TYPE(tensor, (tensor)->GetDataType() == (type), type, leave)
#define OP_CHECK_DTYPE_NOT_SAME(tensor, other, leave) OP_CHECK_DTYPE_NOT_MATCH(tensor, (other)->GetDataType(), leave)
#define OP_CHECK_RESULT_DTYPE_CAST_FAILED(from, to, leave)                                                \
    ASCRIG_REQUIRE_ARGUMENT(::op::CanCast(from, to), leave, "%s cannot be cast to %s", ASCRIG_TEXT(from), \
                            ASCRIG_TEXT(to))

#define OP_CHECK_WRONG_DIMENSION(tensor, rank, leave) ASCRIG_REQUIRE_RANK(tensor, ==, rank, leave)
#define OP_CHECK_MAX_DIM(tensor, rank, leave) ASCRIG_REQUIRE_RANK(tensor, <=, rank, leave)
#define OP_CHECK_MIN_DIM(tensor, rank, leave) ASCRIG_REQUIRE_RANK(tensor, >=, rank, leave)

#define OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, shape, leave)                            \
    ASCRIG_REQUIRE_ARGUMENT((tensor)->GetViewShape() == (shape), leave, "%s is %s, not %s", #tensor, \
                            ASCRIG_TEXT((tensor)->GetViewShape()), ASCRIG_TEXT(shape))
#define OP_CHECK_SHAPE_NOT_EQUAL(tensor, other, leave) \
    OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, (other)->GetViewShape(), leave)
#define OP_CHECK_BROADCAST_WITH_SHAPE(tensor, shape, leave) \
    ASCRIG_REQUIRE_BROADCAST(tensor, ::op::CheckBroadcastShape((tensor)->GetViewShape(), shape), shape, leave)
#define OP_CHECK_BROADCAST(tensor, other, leave) OP_CHECK_BROADCAST_WITH_SHAPE(tensor, (other)->GetViewShape(), leave)
#define OP_CHECK_BROADCAST_AND_INFER_SHAPE(tensor, other, result, leave)                                           \
    ASCRIG_REQUIRE_BROADCAST(tensor,                                                                               \
                             ::op::BroadcastInferShape((tensor)->GetViewShape(), (other)->GetViewShape(), result), \
                             (other)->GetViewShape(), leave)
#define OP_CHECK_TENSORLIST_SIZE_EQUAL(list, other, leave) \
    ASCRIG_REQUIRE_ARGUMENT((list)->Size() == (other)->Size(), leave, "%s and %s differ in length", #list, #other)

// These two take the condition of failure.
#define OP_CHECK_INFERSHAPE(failed, leave, ...) ASCRIG_REQUIRE_ARGUMENT(!(failed), leave, __VA_ARGS__)
#define OP_CHECK_ADD_TO_LAUNCHER_LIST_AICORE OP_CHECK_INFERSHAPE
