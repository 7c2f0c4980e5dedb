// The body of OP_LOGE and its kin.
#pragma once

#include <cstdint>

namespace ascrig::host {

struct LogPlace {
    const char* file;
    int line;
    const char* operator_name;
};

// An error is also kept for aclGetRecentErrMsg, whatever the level that is shown.
void log_for_operator(int32_t level, const LogPlace& place, const char* format, ...);

}  // namespace ascrig::host
