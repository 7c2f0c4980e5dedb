// The errors of log/log.h that say what is wrong with an argument. Each part is a C string or a std::string.
#pragma once

#include <string>

#define ASCRIG_TEXT(part) ::std::string(part).c_str()
#define ASCRIG_LOG_EXPECTED(op, quality, name, given, expected)                                             \
    D_OP_LOGE(op, "%s has the " quality " %s, where %s is expected", ASCRIG_TEXT(name), ASCRIG_TEXT(given), \
              ASCRIG_TEXT(expected))
#define ASCRIG_LOG_REASON(op, quality, name, given, reason) \
    D_OP_LOGE(op, "%s cannot have the " quality " %s: %s", ASCRIG_TEXT(name), ASCRIG_TEXT(given), ASCRIG_TEXT(reason))

#define OP_LOGE_FOR_INVALID_SHAPE(op, ...) ASCRIG_LOG_EXPECTED(op, "shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(op, ...) ASCRIG_LOG_EXPECTED(op, "rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(op, ...) ASCRIG_LOG_EXPECTED(op, "size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(op, ...) ASCRIG_LOG_EXPECTED(op, "format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(op, ...) ASCRIG_LOG_EXPECTED(op, "type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(op, ...) ASCRIG_LOG_EXPECTED(op, "value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(op, ...) ASCRIG_LOG_EXPECTED(op, "length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(op, ...) ASCRIG_LOG_EXPECTED(op, "strides", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(op, name, given, expected) \
    ASCRIG_LOG_EXPECTED(op, "tensor count", name, ::std::to_string(given), expected)

#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(op, ...) ASCRIG_LOG_REASON(op, "shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(op, ...) ASCRIG_LOG_REASON(op, "shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(op, ...) ASCRIG_LOG_REASON(op, "rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(op, ...) ASCRIG_LOG_REASON(op, "ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(op, ...) ASCRIG_LOG_REASON(op, "size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(op, ...) ASCRIG_LOG_REASON(op, "sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(op, ...) ASCRIG_LOG_REASON(op, "format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(op, ...) ASCRIG_LOG_REASON(op, "formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(op, ...) ASCRIG_LOG_REASON(op, "type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(op, ...) ASCRIG_LOG_REASON(op, "types", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(op, ...) ASCRIG_LOG_REASON(op, "value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(op, ...) ASCRIG_LOG_REASON(op, "values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(op, ...) ASCRIG_LOG_REASON(op, "length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(op, ...) ASCRIG_LOG_REASON(op, "tensor counts", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(op, name, reason) \
    D_OP_LOGE(op, "%s is invalid: %s", ASCRIG_TEXT(name), ASCRIG_TEXT(reason))

#define OP_LOGE_WITH_INVALID_ATTR(op, ...) ASCRIG_LOG_EXPECTED(op, "value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(op, ...) ASCRIG_LOG_EXPECTED(op, "length", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(op, name) D_OP_LOGE(op, "%s is required", ASCRIG_TEXT(name))
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(op, ...) ASCRIG_LOG_EXPECTED(op, "type", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(op, ...) ASCRIG_LOG_EXPECTED(op, "format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(op, index, ...) \
    ASCRIG_LOG_EXPECTED(op, "shape", "input " + ::std::to_string(index), __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(op, index, ...) \
    ASCRIG_LOG_EXPECTED(op, "size", "input " + ::std::to_string(index), __VA_ARGS__)
