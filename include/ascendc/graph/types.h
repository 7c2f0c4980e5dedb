// The element types and formats of an operator's tensors, as host code names them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "graph/ge_error_codes.h"

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;

enum DataType {
#define ASCRIG_DATA_TYPE(name, number, bits) DT_##name = (number),
#include "graph/data_types.def"
#undef ASCRIG_DATA_TYPE
    DT_MAX,
};

enum Format {
#define ASCRIG_FORMAT(name, number) FORMAT_##name = (number),
#include "graph/formats.def"
#undef ASCRIG_FORMAT
    FORMAT_END,
    FORMAT_MAX = 0xff,
};

inline constexpr int64_t UNKNOWN_DIM = -1;
inline constexpr int64_t UNKNOWN_DIM_NUM = -2;
inline const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
inline const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};

// The size of a type that is narrower than a byte is given as this plus its bits.
inline constexpr int32_t kDataTypeSizeBitOffset = 1000;
inline constexpr uint32_t kBitNumOfOneByte = 8;

// Both give -1 for a type that has no size.
int GetSizeByDataType(DataType type);
int64_t GetSizeInBytes(int64_t count, DataType type);

// A format may carry a sub-format, such as a number of groups, above its lowest byte.
constexpr int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
constexpr int32_t GetSubFormat(int32_t format) { return (format & 0xffff00) >> 8; }
constexpr bool HasSubFormat(int32_t format) { return GetSubFormat(format) > 0; }
const char* GetFormatName(Format format);

template <class Left, class Right, class Result>
bool AddOverflow(Left left, Right right, Result& result) {
    return __builtin_add_overflow(left, right, &result);
}

template <class Left, class Right, class Result>
bool MulOverflow(Left left, Right right, Result& result) {
    return __builtin_mul_overflow(left, right, &result);
}

}  // namespace ge
