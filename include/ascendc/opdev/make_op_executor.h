// CREATE_EXECUTOR and its kin. Published aclnn functions rely on this header's opening of namespace std.
#pragma once

#include "opdev/op_executor.h"

using namespace std;

namespace op {
inline ge::AscendString ToString(const std::string& text) { return text.c_str(); }
}  // namespace op
