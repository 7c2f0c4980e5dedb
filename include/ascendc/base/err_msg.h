// Errors that host code reports for the user, who reads them with aclGetRecentErrMsg.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

using char_t = char;

namespace ascrig::host {

void report_error(const char* code, const char* format, ...);
void report_error_fields(const char* code, const std::vector<const char*>& keys = {},
                         const std::vector<const char*>& values = {});

}  // namespace ascrig::host

#define REPORT_INNER_ERR_MSG(...) ::ascrig::host::report_error(__VA_ARGS__)
#define REPORT_PREDEFINED_ERR_MSG(...) ::ascrig::host::report_error_fields(__VA_ARGS__)
#ifndef REPORT_INNER_ERROR
#define REPORT_INNER_ERROR REPORT_INNER_ERR_MSG
#endif
#ifndef REPORT_CALL_ERROR
#define REPORT_CALL_ERROR REPORT_INNER_ERR_MSG
#endif
