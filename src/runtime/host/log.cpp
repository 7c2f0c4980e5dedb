#include <fmt/core.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "ascrig/api/operator_log.h"
#include "base/alog_pub.h"
#include "base/err_msg.h"
#include "runtime/acl/calls.h"

namespace ascrig::host {
namespace {

bool is_shown(int32_t level) {
    const char* setting = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
    const std::string_view digit = setting == nullptr ? "" : setting;
    const int32_t least = digit.size() == 1 && digit >= "0" && digit <= "4" ? digit[0] - '0' : DLOG_ERROR;
    return (level == DLOG_EVENT ? DLOG_INFO : level) >= least;
}

std::string formatted(const char* format, va_list arguments) {
    char* letters = nullptr;
    if (format == nullptr || vasprintf(&letters, format, arguments) < 0) return {};
    std::string text = letters;
    std::free(letters);
    if (text.ends_with('\n')) text.pop_back();
    return text;
}

void show(int32_t level, const std::string& text) {
    constexpr const char* kNames[] = {"DEBUG", "INFO", "WARNING", "ERROR"};
    if (!is_shown(level)) return;
    std::fputs(fmt::format("[{}] {}\n", level > DLOG_ERROR ? "EVENT" : kNames[level], text).c_str(), stderr);
}

}  // namespace

void log_for_operator(int32_t level, const LogPlace& place, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const std::string text = fmt::format("{}: {}", place.operator_name, formatted(format, arguments));
    va_end(arguments);
    show(level, fmt::format("{}:{}: {}", place.file, place.line, text));
    if (level == DLOG_ERROR) runtime::acl::remember_message(text);
}

void report_error(const char* code, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    runtime::acl::remember_message(fmt::format("{}: {}", code, formatted(format, arguments)));
    va_end(arguments);
}

void report_error_fields(const char* code, const std::vector<const char*>& keys,
                         const std::vector<const char*>& values) {
    std::string text = code;
    for (size_t index = 0; index < std::min(keys.size(), values.size()); ++index) {
        text += fmt::format("{} {} = {}", index == 0 ? ':' : ',', keys[index], values[index]);
    }
    runtime::acl::remember_message(text);
}

extern "C" {

int32_t CheckLogLevel(int32_t /*moduleId*/, int32_t logLevel) { return is_shown(logLevel) ? 1 : 0; }

int32_t AlogCheckDebugLevel(uint32_t /*moduleId*/, int32_t level) { return is_shown(level) ? 1 : 0; }

void DlogRecord(int32_t /*moduleId*/, int32_t level, const char* fmt, ...) {
    va_list arguments;
    va_start(arguments, fmt);
    show(level, formatted(fmt, arguments));
    va_end(arguments);
}

int32_t AlogRecord(uint32_t /*moduleId*/, uint32_t /*logType*/, int32_t level, const char* fmt, ...) {
    va_list arguments;
    va_start(arguments, fmt);
    show(level, formatted(fmt, arguments));
    va_end(arguments);
    return 0;
}

}  // extern "C"
}  // namespace ascrig::host
