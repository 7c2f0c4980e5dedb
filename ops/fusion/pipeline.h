// A core's UB, and every event between its pipes. Nothing is left to the compiler's automatic synchronisation.
#pragma once

#include "tiles.h"

namespace fusion {

template <class T>
using Local = AscendC::LocalTensor<T>;
template <class T>
using Global = AscendC::GlobalTensor<T>;
using Event = AscendC::HardEvent;

constexpr bool kHasRegisters = __NPU_ARCH__ == 3510;

// Between two vector instructions that touch the same bytes. The 950 orders them by itself.
__aicore__ inline void vector_barrier() {
    if constexpr (!kHasRegisters) AscendC::PipeBarrier<PIPE_V>();
}

template <class T>
__aicore__ inline Global<T> global_at(GM_ADDR address) {
    Global<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    return tensor;
}

template <class T>
struct Slots {
    Local<T> slots[2];

    __aicore__ inline const Local<T>& operator[](uint32_t slot) const { return slots[slot]; }
};

// Hands out UB from front to back. A copy hands out the same bytes again, which is how steps share their scratch.
class Arena {
public:
    __aicore__ inline Arena(AscendC::TBuf<AscendC::TPosition::VECCALC>& buffer, uint32_t bytes)
        : buffer_(buffer), end_(bytes) {}

    template <class T>
    __aicore__ inline Local<T> take(uint32_t count) {
        const uint32_t bytes = round_up(count * sizeof(T), kBlockBytes);
        next_ += bytes;
        return buffer_.template GetWithOffset<T>(bytes / sizeof(T), next_ - bytes);
    }

    template <class T>
    __aicore__ inline Slots<T> take_slots(uint32_t count) {
        return {{take<T>(count), take<T>(count)}};
    }

    __aicore__ inline Local<uint8_t> rest() const {
        return buffer_.template GetWithOffset<uint8_t>(end_ - next_, next_);
    }

private:
    AscendC::TBuf<AscendC::TPosition::VECCALC>& buffer_;
    uint32_t next_ = 0;
    uint32_t end_;
};

// While one tile is computed, the next is loaded and the last is stored. For each of the two slots:
//
//     MTE2   wait(free)  load  set(loaded)
//     V                        wait(loaded)  wait(stored)  compute  set(free)  set(computed)
//     MTE3                                                                     wait(computed)  store  set(stored)
class Pipeline {
public:
    __aicore__ inline explicit Pipeline(AscendC::TPipe& pipe) : pipe_(pipe) {
        for (uint32_t slot = 0; slot < 2; ++slot) {
            free_[slot] = pipe.AllocEventID<Event::V_MTE2>();
            loaded_[slot] = pipe.AllocEventID<Event::MTE2_V>();
            computed_[slot] = pipe.AllocEventID<Event::V_MTE3>();
            stored_[slot] = pipe.AllocEventID<Event::MTE3_V>();
            AscendC::SetFlag<Event::V_MTE2>(free_[slot]);
            AscendC::SetFlag<Event::MTE3_V>(stored_[slot]);
        }
    }

    // Returns the slot.
    __aicore__ inline uint32_t begin_loads() {
        AscendC::WaitFlag<Event::V_MTE2>(free_[slot_]);
        return slot_;
    }

    __aicore__ inline void begin_compute() {
        AscendC::SetFlag<Event::MTE2_V>(loaded_[slot_]);
        AscendC::WaitFlag<Event::MTE2_V>(loaded_[slot_]);
        AscendC::WaitFlag<Event::MTE3_V>(stored_[slot_]);
    }

    __aicore__ inline void begin_stores() {
        vector_barrier();
        AscendC::SetFlag<Event::V_MTE2>(free_[slot_]);
        AscendC::SetFlag<Event::V_MTE3>(computed_[slot_]);
        AscendC::WaitFlag<Event::V_MTE3>(computed_[slot_]);
    }

    __aicore__ inline void end_tile() {
        AscendC::SetFlag<Event::MTE3_V>(stored_[slot_]);
        slot_ ^= 1;
    }

    // For a step that leaves the vector pipe in the middle of a tile.
    template <Event kEvent>
    __aicore__ inline void fence() {
        const AscendC::TEventID id = pipe_.FetchEventID<kEvent>();
        AscendC::SetFlag<kEvent>(id);
        AscendC::WaitFlag<kEvent>(id);
    }

    // Leaves no flag raised, and UB free for the next nest.
    __aicore__ inline void drain() {
        for (uint32_t slot = 0; slot < 2; ++slot) {
            AscendC::WaitFlag<Event::V_MTE2>(free_[slot]);
            AscendC::WaitFlag<Event::MTE3_V>(stored_[slot]);
            pipe_.ReleaseEventID<Event::V_MTE2>(free_[slot]);
            pipe_.ReleaseEventID<Event::MTE2_V>(loaded_[slot]);
            pipe_.ReleaseEventID<Event::V_MTE3>(computed_[slot]);
            pipe_.ReleaseEventID<Event::MTE3_V>(stored_[slot]);
        }
        AscendC::PipeBarrier<PIPE_ALL>();
    }

private:
    AscendC::TPipe& pipe_;
    AscendC::TEventID free_[2];
    AscendC::TEventID loaded_[2];
    AscendC::TEventID computed_[2];
    AscendC::TEventID stored_[2];
    uint32_t slot_ = 0;
};

}  // namespace fusion
