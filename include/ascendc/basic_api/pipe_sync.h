// Events, barriers and mutexes between the pipes of one core.
#pragma once

#include <cstdint>

#include "ascrig/api/sync.h"

// Such a function leaves the kernel's own line as the library's return address, which is all that a sync records.
#define ASCRIG_AT_CALLER [[gnu::always_inline]] inline

enum pipe_t : uint8_t { PIPE_S = 0, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
enum event_t : int32_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {
namespace detail {

constexpr ascrig::Pipe pipe_of(pipe_t pipe) {
    if (pipe == PIPE_ALL) return ascrig::Pipe::all;
    return pipe == PIPE_FIX ? ascrig::Pipe::fix : static_cast<ascrig::Pipe>(pipe);
}

constexpr uint8_t event_code(pipe_t from, pipe_t to) { return from * 16 + to; }

}  // namespace detail

using TEventID = int8_t;
using MutexID = uint8_t;

enum class HardEvent : uint8_t {
    MTE2_MTE1 = detail::event_code(PIPE_MTE2, PIPE_MTE1),
    MTE1_MTE2 = detail::event_code(PIPE_MTE1, PIPE_MTE2),
    MTE1_M = detail::event_code(PIPE_MTE1, PIPE_M),
    M_MTE1 = detail::event_code(PIPE_M, PIPE_MTE1),
    MTE2_V = detail::event_code(PIPE_MTE2, PIPE_V),
    V_MTE2 = detail::event_code(PIPE_V, PIPE_MTE2),
    MTE3_V = detail::event_code(PIPE_MTE3, PIPE_V),
    V_MTE3 = detail::event_code(PIPE_V, PIPE_MTE3),
    M_V = detail::event_code(PIPE_M, PIPE_V),
    V_M = detail::event_code(PIPE_V, PIPE_M),
    V_V = detail::event_code(PIPE_V, PIPE_V),
    MTE3_MTE1 = detail::event_code(PIPE_MTE3, PIPE_MTE1),
    MTE1_MTE3 = detail::event_code(PIPE_MTE1, PIPE_MTE3),
    MTE1_V = detail::event_code(PIPE_MTE1, PIPE_V),
    MTE2_M = detail::event_code(PIPE_MTE2, PIPE_M),
    M_MTE2 = detail::event_code(PIPE_M, PIPE_MTE2),
    V_MTE1 = detail::event_code(PIPE_V, PIPE_MTE1),
    M_FIX = detail::event_code(PIPE_M, PIPE_FIX),
    FIX_M = detail::event_code(PIPE_FIX, PIPE_M),
    MTE3_MTE2 = detail::event_code(PIPE_MTE3, PIPE_MTE2),
    MTE2_MTE3 = detail::event_code(PIPE_MTE2, PIPE_MTE3),
    S_V = detail::event_code(PIPE_S, PIPE_V),
    V_S = detail::event_code(PIPE_V, PIPE_S),
    S_MTE2 = detail::event_code(PIPE_S, PIPE_MTE2),
    MTE2_S = detail::event_code(PIPE_MTE2, PIPE_S),
    S_MTE3 = detail::event_code(PIPE_S, PIPE_MTE3),
    MTE3_S = detail::event_code(PIPE_MTE3, PIPE_S),
    MTE2_FIX = detail::event_code(PIPE_MTE2, PIPE_FIX),
    FIX_MTE2 = detail::event_code(PIPE_FIX, PIPE_MTE2),
    FIX_S = detail::event_code(PIPE_FIX, PIPE_S),
    M_S = detail::event_code(PIPE_M, PIPE_S),
    FIX_MTE3 = detail::event_code(PIPE_FIX, PIPE_MTE3),
    MTE1_FIX = detail::event_code(PIPE_MTE1, PIPE_FIX),
    FIX_MTE1 = detail::event_code(PIPE_FIX, PIPE_MTE1),
    FIX_FIX = detail::event_code(PIPE_FIX, PIPE_FIX),
    FIX_V = detail::event_code(PIPE_FIX, PIPE_V),
    V_FIX = detail::event_code(PIPE_V, PIPE_FIX),
    MTE3_FIX = detail::event_code(PIPE_MTE3, PIPE_FIX),
    MAX = 255,
};

namespace detail {

constexpr ascrig::api::PipePair pipes_of(HardEvent event) {
    const auto code = static_cast<uint8_t>(event);
    return {pipe_of(static_cast<pipe_t>(code / 16)), pipe_of(static_cast<pipe_t>(code % 16))};
}

}  // namespace detail

template <HardEvent event>
ASCRIG_AT_CALLER void SetFlag(int32_t eventID) {
    ascrig::api::set_flag(detail::pipes_of(event), eventID);
}

template <HardEvent event>
void WaitFlag(int32_t eventID) {
    ascrig::api::wait_flag(detail::pipes_of(event), eventID);
}

template <pipe_t pipe>
void PipeBarrier() {
    ascrig::api::pipe_barrier(detail::pipe_of(pipe));
}

template <pipe_t src, pipe_t dst>
class TQueSync {
public:
    ASCRIG_AT_CALLER void SetFlag(TEventID id) { ascrig::api::set_flag(kPipes, id); }
    void WaitFlag(TEventID id) { ascrig::api::wait_flag(kPipes, id); }

private:
    static constexpr ascrig::api::PipePair kPipes{detail::pipe_of(src), detail::pipe_of(dst)};
};

class Mutex {
public:
    template <pipe_t pipe>
    ASCRIG_AT_CALLER static void Lock(MutexID id) {
        ascrig::api::lock_mutex(detail::pipe_of(pipe), id);
    }
    template <pipe_t pipe>
    ASCRIG_AT_CALLER static void Unlock(MutexID id) {
        ascrig::api::unlock_mutex(detail::pipe_of(pipe), id);
    }
};

inline MutexID AllocMutexID() { return ascrig::api::reserve_mutex_id(); }
inline void ReleaseMutexID(MutexID id) { ascrig::api::release_mutex_id(id); }

}  // namespace AscendC

// The compiler's own spellings, which production kernels mix in.
inline void pipe_barrier(pipe_t pipe) { ascrig::api::pipe_barrier(AscendC::detail::pipe_of(pipe)); }
ASCRIG_AT_CALLER void set_flag(pipe_t from, pipe_t to, int32_t id) {
    ascrig::api::set_flag({AscendC::detail::pipe_of(from), AscendC::detail::pipe_of(to)}, id);
}
inline void wait_flag(pipe_t from, pipe_t to, int32_t id) {
    ascrig::api::wait_flag({AscendC::detail::pipe_of(from), AscendC::detail::pipe_of(to)}, id);
}
