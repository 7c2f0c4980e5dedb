// Kinds of element type, and PyTorch's rules for mixing them.
#pragma once

#include <algorithm>

#include "opdev/common_types.h"

namespace op {

inline bool CheckType(DataType type, const std::initializer_list<DataType>& allowed) {
    return std::find(allowed.begin(), allowed.end(), type) != allowed.end();
}

inline bool IsComplexType(DataType type) {
    return CheckType(type, {ge::DT_COMPLEX32, ge::DT_COMPLEX64, ge::DT_COMPLEX128});
}
inline bool IsFloatingType(DataType type) {
    return CheckType(type, {ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT, ge::DT_DOUBLE}) ||
           (type >= ge::DT_HIFLOAT8 && type <= ge::DT_FLOAT4_E1M2);
}
inline bool IsIntegralType(DataType type, bool with_bool = false) {
    return CheckType(type, {ge::DT_INT8, ge::DT_UINT8, ge::DT_INT16, ge::DT_UINT16, ge::DT_INT32, ge::DT_UINT32,
                            ge::DT_INT64, ge::DT_UINT64}) ||
           (with_bool && type == ge::DT_BOOL);
}

inline size_t TypeSize(DataType type) { return std::max(ge::GetSizeByDataType(type), 0); }
inline DataType ToOpDataType(aclDataType type) {
    return type == ACL_DT_UNDEFINED ? ge::DT_UNDEFINED : static_cast<DataType>(type);
}
inline aclDataType ToAclDataType(DataType type) {
    return type == ge::DT_UNDEFINED ? ACL_DT_UNDEFINED : static_cast<aclDataType>(type);
}

bool CanCast(DataType from, DataType to);
DataType PromoteType(DataType first, DataType second);  // DT_UNDEFINED if they do not mix

}  // namespace op
