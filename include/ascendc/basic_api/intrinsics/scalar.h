// The intrinsics of the scalar pipe: syncs, modes and bit counts.
#pragma once

#include "basic_api/core_sync.h"
#include "basic_api/data_copy/atomics.h"
#include "basic_api/intrinsics/pointers.h"
#include "basic_api/scalar_compute.h"
#include "utils/debug/asc_assert.h"

namespace ascrig::built_ins {

// The message has the mode in bits 4 and 5, and the flag's id in bits 8 to 11.
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t message) {
    api::set_cross_core_flag(message >> 4 & 0x3, AscendC::detail::pipe_of(pipe), message >> 8 & 0xf);
}
inline void wait_flag_dev(uint16_t flagId) { AscendC::CrossCoreWaitFlag(flagId); }

// The flags are kept by the machine, not at this address.
inline void set_ffts_base_addr(uint64_t /*address*/) {}

enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
inline void dsb(mem_dsb_t /*memories*/) { api::wait_for_scalar_accesses(); }

inline uint64_t get_ctrl() { return api::get_control(0, 63); }
inline void set_ctrl(uint64_t value) { api::set_whole_control(value); }
inline void set_atomic_none() { api::disable_atomics(); }
[[noreturn]] inline void trap() { api::trap(); }

// An offset in a core's memory, to be cast to a pointer that only intrinsics use.
constexpr uint64_t get_imm(uint64_t offset) { return offset; }

constexpr int64_t clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
constexpr int64_t bcnt0(uint64_t value) { return AscendC::GetBitCount<0>(value); }
constexpr int64_t bcnt1(uint64_t value) { return AscendC::GetBitCount<1>(value); }
constexpr int64_t sff0(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
constexpr int64_t sff1(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
constexpr uint64_t sbitset0(uint64_t value, int64_t bit) { return value & ~(uint64_t{1} << bit); }
constexpr uint64_t sbitset1(uint64_t value, int64_t bit) { return value | uint64_t{1} << bit; }

}  // namespace ascrig::built_ins
