// Time stamps, and marks for the vendor's profilers. The marks are hints: they change no result.
#pragma once

#include <cstdint>
#include <ctime>

#include "ascrig/api/debug.h"
#include "basic_api/debug/switches.h"
#include "basic_api/language.h"

static inline void asc_time_stamp(uint32_t desc_id) {
    if (AscendC::detail::kStampsTime) ascrig::api::print_time_stamp(desc_id);
}

inline void asc_prof_start() {}
inline void asc_prof_stop() {}

template <auto pipe = 0>
void asc_mark_stamp(uint16_t /*idx*/) {}
template <auto pipe, uint16_t idx>
void asc_mark_stamp() {}

#define TRACE_START(...) void()
#define TRACE_STOP(...) void()

namespace AscendC {

static inline void PrintTimeStamp(uint32_t descId) { asc_time_stamp(descId); }

inline void MetricsProfStart() {}
inline void MetricsProfStop() {}

template <auto pipe>
void MarkStamp(uint16_t /*index*/) {}
template <auto pipe, uint16_t index>
void MarkStamp() {}

}  // namespace AscendC
