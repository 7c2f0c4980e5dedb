// One input's way from GM to a whole tile in UB. It moves bits, so one version serves all types of a width.
#pragma once

#include "nddma.h"
#include "spreader.h"
#include "tile.h"

namespace broadcast {

// Each buffer remembers which window it holds, and is filled again only when a tile needs another. That is why the
// slots are not a queue's: what a queue's buffer holds is undefined once it has been freed.
template <class Bits>
class Input {
public:
    using Tensor = AscendC::LocalTensor<Bits>;

    __aicore__ inline Input(AscendC::TPipe& pipe, GM_ADDR address, const Tiling& tiling, const InputTiling& input)
        : tiling_(tiling), input_(input) {
        global_.SetGlobalBuffer(reinterpret_cast<__gm__ Bits*>(address));
        if (input.load != Load::scalar) {
            for (auto& slot : slots_) slot.allocate(pipe, tiling.capacity);
        }
        if (input.load == Load::scalar || input.load == Load::spread) whole_.allocate(pipe, tiling.capacity);
        if (input.load == Load::scalar) {
            AscendC::Duplicate(whole_.tensor, global_.GetValue(0), static_cast<int32_t>(tiling.rows));
            AscendC::PipeBarrier<PIPE_V>();
        }
        if (input.load == Load::nddma) prepare_nddma();
        if (input.load == Load::nddma && tiling.padded_line != 0) {
            // NDDMA never writes the padding between its calls, which is computed on.
            for (auto& slot : slots_) AscendC::Duplicate(slot.tensor, Bits{0}, static_cast<int32_t>(tiling.capacity));
        }
    }

    // The part that runs on MTE2.
    __aicore__ inline void load(const Window& window, uint32_t slot) {
        if (input_.load == Load::scalar || !slots_[slot].takes(window)) return;
        const Tensor& to = slots_[slot].tensor;
        const AscendC::GlobalTensor<Bits> from = global_[window.offset];
        if (input_.load == Load::copy) {
            copy_in(to, from, elements_of(tiling_, window.rows), tiling_.padded_line);
        } else if (input_.load == Load::nddma) {
            nddma_in(to, from, tiling_, input_, window.rows);
        } else {
            const bool has_lines = input_.stride[tiling_.rank - 1] != 0;
            const SpreadShapes shapes(tiling_, input_, window.rows);
            copy_in(to, from, shapes.compact_count, has_lines ? tiling_.padded_line : 0);
        }
    }

    // The part that runs on the vector pipe, once load has finished.
    __aicore__ inline const Tensor& complete(const Window& window, uint32_t slot, Spreader<Bits>& spreader) {
        if (input_.load == Load::scalar) return whole_.tensor;
        if (input_.load != Load::spread) return slots_[slot].tensor;
        const SpreadShapes shapes(tiling_, input_, window.rows);
        if (shapes.repeated_axes == 0) return slots_[slot].tensor;
        if (whole_.takes(window)) spreader.spread(whole_.tensor, slots_[slot].tensor, shapes);
        return whole_.tensor;
    }

private:
    template <AscendC::TPosition kPosition>
    struct Buffer {
        AscendC::TBuf<kPosition> memory;
        Tensor tensor;
        Window held;

        __aicore__ inline void allocate(AscendC::TPipe& pipe, uint32_t capacity) {
            pipe.InitBuffer(memory, capacity * sizeof(Bits));
            tensor = memory.template Get<Bits>();
        }

        // True if the caller must now fill the buffer with `window`.
        __aicore__ inline bool takes(const Window& window) {
            if (held.covers(window)) return false;
            held = window;
            return true;
        }
    };

    const Tiling& tiling_;
    const InputTiling& input_;
    AscendC::GlobalTensor<Bits> global_;
    Buffer<AscendC::TPosition::VECIN> slots_[kSlots];
    Buffer<AscendC::TPosition::VECCALC> whole_;
};

}  // namespace broadcast
