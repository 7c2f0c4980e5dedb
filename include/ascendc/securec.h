// The bounds-checked C functions that CANN ships as libc_sec.
#pragma once

// NOLINTBEGIN(modernize-deprecated-headers, modernize-use-using): C includes this too
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int errno_t;
// NOLINTEND(modernize-deprecated-headers, modernize-use-using)

#define EOK 0
#define EINVAL_AND_RESET 150
#define ERANGE_AND_RESET 162
#define EOVERLAP_AND_RESET 182
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL
#define SECUREC_STRING_MAX_LEN 0x7fffffffUL

#ifdef __cplusplus
extern "C" {
#endif

// A destination that is null, or whose size is 0 or above the limit, is left alone: EINVAL or ERANGE. After any other
// failure it is cleared, or by memset_s filled.
errno_t memset_s(void* dest, size_t destMax, int c, size_t count);
errno_t memcpy_s(void* dest, size_t destMax, const void* src, size_t count);
errno_t memmove_s(void* dest, size_t destMax, const void* src, size_t count);
errno_t strcpy_s(char* strDest, size_t destMax, const char* strSrc);
errno_t strncpy_s(char* strDest, size_t destMax, const char* strSrc, size_t count);
errno_t strcat_s(char* strDest, size_t destMax, const char* strSrc);
errno_t strncat_s(char* strDest, size_t destMax, const char* strSrc, size_t count);

// These return the length, or -1 if the text does not fit. The first two then leave it empty, the others cut short.
int sprintf_s(char* strDest, size_t destMax, const char* format, ...);
int vsprintf_s(char* strDest, size_t destMax, const char* format, va_list argList);
int snprintf_s(char* strDest, size_t destMax, size_t count, const char* format, ...);
int vsnprintf_s(char* strDest, size_t destMax, size_t count, const char* format, va_list argList);

#ifdef __cplusplus
}
#endif
