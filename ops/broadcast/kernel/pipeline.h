// Moves tiles through a core, double buffered: while one is computed, the next is loaded and the last is stored.
#pragma once

#include "input.h"
#include "spreader.h"
#include "tile.h"

namespace broadcast {

// Needs no help from the compiler's automatic synchronisation. For each slot:
//
//     MTE2   wait(free)  load  set(loaded)
//     V                        wait(loaded)  spread, compute  set(free)  EnQue
//     MTE3                                                               DeQue  store
template <class Bits>
class Pipeline {
public:
    struct Operands {
        AscendC::LocalTensor<Bits> z;
        AscendC::LocalTensor<Bits> x;
        AscendC::LocalTensor<Bits> y;
        int32_t count;  // with the padding, if lines have any
    };

    __aicore__ inline Pipeline(AscendC::TPipe& pipe, GM_ADDR x, GM_ADDR y, GM_ADDR z, const Tiling& tiling)
        : pipe_(pipe),
          tiling_(tiling),
          x_(pipe, x, tiling, tiling.x),
          y_(pipe, y, tiling, tiling.y),
          spreader_(pipe, tiling) {
        z_.SetGlobalBuffer(reinterpret_cast<__gm__ Bits*>(z));
        pipe.InitBuffer(results_, kSlots, tiling.capacity * sizeof(Bits));
        for (uint32_t slot = 0; slot < kSlots; ++slot) {
            loaded_[slot] = pipe.AllocEventID<kLoaded>();
            free_[slot] = pipe.AllocEventID<kFree>();
            AscendC::SetFlag<kFree>(free_[slot]);
        }
    }

    // Leaves no flag raised for the next kernel.
    __aicore__ inline void drain() {
        for (uint32_t slot = 0; slot < kSlots; ++slot) {
            AscendC::WaitFlag<kFree>(free_[slot]);
            pipe_.ReleaseEventID<kFree>(free_[slot]);
            pipe_.ReleaseEventID<kLoaded>(loaded_[slot]);
        }
    }

    __aicore__ inline Operands fetch(const Tile& tile) {
        AscendC::WaitFlag<kFree>(free_[slot_]);
        x_.load(tile.x, slot_);
        y_.load(tile.y, slot_);
        AscendC::SetFlag<kLoaded>(loaded_[slot_]);
        AscendC::WaitFlag<kLoaded>(loaded_[slot_]);
        const AscendC::LocalTensor<Bits>& x = x_.complete(tile.x, slot_, spreader_);
        const AscendC::LocalTensor<Bits>& y = y_.complete(tile.y, slot_, spreader_);
        const auto count = static_cast<int32_t>(tile.z.rows * tiling_.ub_stride[tiling_.split_axis]);
        return {results_.template AllocTensor<Bits>(), x, y, count};
    }

    __aicore__ inline void store(const Tile& tile, const AscendC::LocalTensor<Bits>& computed) {
        AscendC::PipeBarrier<PIPE_V>();  // the next tile overwrites the buffers that have no second slot
        AscendC::SetFlag<kFree>(free_[slot_]);
        slot_ = (slot_ + 1) % kSlots;
        results_.EnQue(computed);
        AscendC::LocalTensor<Bits> result = results_.template DeQue<Bits>();
        copy_out(z_[tile.z.offset], result, elements_of(tiling_, tile.z.rows), tiling_.padded_line);
        results_.FreeTensor(result);
    }

private:
    static constexpr AscendC::HardEvent kLoaded = AscendC::HardEvent::MTE2_V;
    static constexpr AscendC::HardEvent kFree = AscendC::HardEvent::V_MTE2;

    AscendC::TPipe& pipe_;
    const Tiling& tiling_;
    Input<Bits> x_;
    Input<Bits> y_;
    Spreader<Bits> spreader_;
    AscendC::GlobalTensor<Bits> z_;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> results_;
    AscendC::TEventID loaded_[kSlots];
    AscendC::TEventID free_[kSlots];
    uint32_t slot_ = 0;
};

}  // namespace broadcast
