#include "securec.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>

namespace {

errno_t check_destination(const void* destination, size_t size) {
    if (size == 0 || size > SECUREC_MEM_MAX_LEN) return ERANGE;
    return destination == nullptr ? EINVAL : EOK;
}

bool overlap(const void* first, const void* second, size_t bytes) {
    const auto [low, high] = std::minmax({reinterpret_cast<uintptr_t>(first), reinterpret_cast<uintptr_t>(second)});
    return low != high && high - low < bytes;
}

errno_t reset(void* destination, size_t bytes, errno_t cause) {
    memset(destination, 0, bytes);
    return cause;
}

// Puts at most `count` letters of `source` after the first `kept` of `destination`.
errno_t put_text(char* destination, size_t size, size_t kept, const char* source, size_t count) {
    if (source == nullptr || kept == size) return reset(destination, 1, EINVAL_AND_RESET);
    const size_t length = strnlen(source, std::min(count, size));
    if (kept + length >= size) return reset(destination, 1, ERANGE_AND_RESET);
    if (overlap(destination + kept, source, length + 1)) return reset(destination, 1, EOVERLAP_AND_RESET);
    memmove(destination + kept, source, length);
    destination[kept + length] = '\0';
    return EOK;
}

}  // namespace

errno_t memset_s(void* dest, size_t destMax, int c, size_t count) {
    if (const errno_t fault = check_destination(dest, destMax)) return fault;
    memset(dest, c, std::min(count, destMax));
    return count > destMax ? ERANGE_AND_RESET : EOK;
}

errno_t memmove_s(void* dest, size_t destMax, const void* src, size_t count) {
    if (const errno_t fault = check_destination(dest, destMax)) return fault;
    if (src == nullptr) return reset(dest, destMax, EINVAL_AND_RESET);
    if (count > destMax) return reset(dest, destMax, ERANGE_AND_RESET);
    memmove(dest, src, count);
    return EOK;
}

errno_t memcpy_s(void* dest, size_t destMax, const void* src, size_t count) {
    const errno_t fault = memmove_s(dest, destMax, src, count);
    return fault == EOK && overlap(dest, src, count) ? reset(dest, destMax, EOVERLAP_AND_RESET) : fault;
}

errno_t strncpy_s(char* strDest, size_t destMax, const char* strSrc, size_t count) {
    if (const errno_t fault = check_destination(strDest, destMax)) return fault;
    return put_text(strDest, destMax, 0, strSrc, count);
}

errno_t strncat_s(char* strDest, size_t destMax, const char* strSrc, size_t count) {
    if (const errno_t fault = check_destination(strDest, destMax)) return fault;
    return put_text(strDest, destMax, strnlen(strDest, destMax), strSrc, count);
}

errno_t strcpy_s(char* strDest, size_t destMax, const char* strSrc) {
    return strncpy_s(strDest, destMax, strSrc, destMax);
}

errno_t strcat_s(char* strDest, size_t destMax, const char* strSrc) {
    return strncat_s(strDest, destMax, strSrc, destMax);
}

int vsnprintf_s(char* strDest, size_t destMax, size_t count, const char* format, va_list argList) {
    if (check_destination(strDest, destMax) != EOK) return -1;
    strDest[0] = '\0';
    if (format == nullptr) return -1;
    const size_t longest = std::min(count, destMax - 1);
    const int length = vsnprintf(strDest, longest + 1, format, argList);
    return length >= 0 && static_cast<size_t>(length) <= longest ? length : -1;
}

int vsprintf_s(char* strDest, size_t destMax, const char* format, va_list argList) {
    const int length = vsnprintf_s(strDest, destMax, destMax, format, argList);
    if (length < 0 && check_destination(strDest, destMax) == EOK) strDest[0] = '\0';
    return length;
}

int snprintf_s(char* strDest, size_t destMax, size_t count, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf_s(strDest, destMax, count, format, arguments);
    va_end(arguments);
    return length;
}

int sprintf_s(char* strDest, size_t destMax, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsprintf_s(strDest, destMax, format, arguments);
    va_end(arguments);
    return length;
}
