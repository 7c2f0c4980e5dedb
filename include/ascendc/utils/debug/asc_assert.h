// Assertions and traps. Like the vendor's, this header replaces C's assert, which a later <cassert> brings back.
#pragma once

#include <cassert>

#include "ascrig/launch.h"
#include "utils/debug/asc_printf.h"

namespace AscendC {

enum class LogLevel : uint8_t { KERNEL_DEBUG = 0, KERNEL_INFO, KERNEL_WARN, KERNEL_ERROR };

[[noreturn]] inline void Trap() { ascrig::api::trap(); }

struct CheckLocalMemoryIAParam {
    uint8_t enableBit = 0;
    uint32_t startAddr = 0;
    uint32_t endAddr = 0;
    bool isScalarRead = false;
    bool isScalarWrite = false;
    bool isVectorRead = false;
    bool isVectorWrite = false;
    bool isMteRead = false;
    bool isMteWrite = false;
    bool isEnable = false;
    uint32_t reserved = 0;
};

inline void CheckLocalMemoryIA(const CheckLocalMemoryIAParam& checkParams) {
    if (checkParams.isEnable) ascrig::not_modelled("CheckLocalMemoryIA");
}

namespace detail {

template <class... Args>
[[noreturn]] void fail_assertion(const char* condition, const char* file, int line, const char* format = "",
                                 Args... args) {
    ascrig::api::fail_assertion(condition, file, line, format,
                                {ascrig::api::print_argument(ascrig::api::promoted(args))...});
}

template <class... Args>
void log(LogLevel level, const char* file, int line, const char* format, Args... args) {
    constexpr const char* kLevels[] = {"DEBUG", "INFO", "WARN", "ERROR"};
    print<true>(false, "[%s] %s:%d: ", kLevels[static_cast<int>(level)], file, line);
    print<true>(false, format, args...);
    print<true>(false, "\n");
}

}  // namespace detail
}  // namespace AscendC

[[noreturn]] inline void __trap() { ascrig::api::trap(); }

#define ASCRIG_ASSERT(condition, text, ...)                                                   \
    (static_cast<bool>(condition) || (!::AscendC::detail::kDumps && ::ascrig::api::on_core()) \
         ? void()                                                                             \
         : ::AscendC::detail::fail_assertion(text, __FILE__, __LINE__ __VA_OPT__(, ) __VA_ARGS__))

#define ascendc_assert(condition, ...) ASCRIG_ASSERT(condition, #condition, __VA_ARGS__)

#undef assert
#ifdef NDEBUG
#define assert(...) void()
#else
#define assert(condition, ...) ASCRIG_ASSERT(condition, #condition, __VA_ARGS__)
#endif

// The device skips these three; the vendor's CPU mode runs them, and so does ascrig.

#ifndef ASSERT
#define ASSERT(condition) ASCRIG_ASSERT(condition, #condition, )
#endif

#define ASCENDC_ASSERT(condition, ...)                                         \
    do {                                                                       \
        if (!(condition)) {                                                    \
            __VA_ARGS__;                                                       \
            ::AscendC::detail::fail_assertion(#condition, __FILE__, __LINE__); \
        }                                                                      \
    } while (false)

#define KERNEL_LOG(level, ...) ::AscendC::detail::log(::AscendC::LogLevel::level, __FILE__, __LINE__, __VA_ARGS__)
