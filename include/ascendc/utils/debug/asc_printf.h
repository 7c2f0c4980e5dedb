// printf in kernels. Host code that shares the file gets C's printf, unchanged.
#pragma once

#include <cstdio>

#include "ascrig/api/core_access.h"
#include "ascrig/api/debug.h"
#include "basic_api/debug/switches.h"
#include "basic_api/language.h"
#include "basic_api/number_types.h"

namespace AscendC {
namespace detail {

template <bool kEnabled, class... Args>
int print(bool names_core, const char* format, const Args&... args) {
    using namespace ascrig::api;
    if (!on_core()) return print_on_host(format, promoted(args)...);
    return kEnabled ? print_on_core(names_core, format, {print_argument(promoted(args))...}) : 0;
}

}  // namespace detail

template <class... Args>
static int printf(const char* fmt, Args... args) {
    return detail::print<detail::kDumps>(false, fmt, args...);
}

template <class... Args>
static int PRINTF(const char* fmt, Args... args) {
    return detail::print<detail::kDumps>(false, fmt, args...);
}

}  // namespace AscendC

// It beats C's printf, whose arguments match only the ellipsis, and yields to AscendC's, which is more specialised.
template <class Char, class... Args>
static int printf(const Char* fmt, Args... args) {
    return AscendC::detail::print<AscendC::detail::kDumps>(true, fmt, args...);
}

using AscendC::PRINTF;

namespace std {
using ::printf;
}

// No overload beats C's on a call with the format alone, so such a call is given a second argument.
#define ASCRIG_FIRST_OF(first, ...) first
#define ASCRIG_THE_ARGUMENTS(...) __VA_ARGS__
#define ASCRIG_NO_ARGUMENTS() ::ascrig::api::NoArguments()
#define printf(format, ...) \
    printf(format, ASCRIG_FIRST_OF(__VA_OPT__(ASCRIG_THE_ARGUMENTS, ) ASCRIG_NO_ARGUMENTS, )(__VA_ARGS__))
