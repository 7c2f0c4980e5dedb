// The macros that turn debugging output on and off. Each translation unit has its own setting, so the functions that
// read one are static.
#pragma once

namespace AscendC::detail {

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
constexpr bool kDumps = false;
#else
constexpr bool kDumps = true;
#endif

#ifdef ASCENDC_TIME_STAMP_ON
constexpr bool kStampsTime = true;
#else
constexpr bool kStampsTime = false;
#endif

}  // namespace AscendC::detail
