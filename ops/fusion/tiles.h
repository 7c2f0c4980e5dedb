// Walks one core's share of a nest's tiles.
#pragma once

#include "kernel_operator.h"
#include "layout.h"

namespace fusion {

struct Space {
    int32_t rank;
    int64_t size[kMaxRank];
    uint32_t alignment;  // of the last axis in UB, in elements
    Axes accumulated;    // reduced axes whose tiles an inner loop walks
};

// It is the Box of the current tile.
class Tiles : public Box {
public:
    Box full;  // the largest

    __aicore__ inline Tiles(const Space& space, const Plan& plan) : Box{space.rank, {}, 0}, space_(space) {
        for (int32_t axis = 0; axis < rank; ++axis) {
            extent[axis] = space.size[axis] == 0 ? 1 : smaller(plan.tile[axis], space.size[axis]);
            counts_[axis] = ceil_div(space.size[axis], extent[axis]);
            (has_axis(space.accumulated, axis) ? inner_tiles_ : outer_tiles_) *= counts_[axis];
        }
        pitch = round_up(extent[rank - 1], space.alignment);
        full = *this;

        const int64_t core = AscendC::GetBlockIdx();
        const int64_t cores = smaller(plan.cores, AscendC::GetBlockNum());
        if (outer_tiles_ != 0 && outer_tiles_ <= cores) parts_ = smaller(plan.parts, cores / outer_tiles_);
        if (parts_ > 1) {
            // Cores with no part still come to the exchanges.
            part_ = core / outer_tiles_;
            next_ = core % outer_tiles_;
            end_ = next_ + 1;
        } else {
            next_ = share(outer_tiles_, core, cores);
            end_ = share(outer_tiles_, core + 1, cores);
        }
    }

    __aicore__ inline bool next() {
        if (next_ == end_) return false;
        move_to(next_++, ~space_.accumulated);
        return true;
    }

    // The inner loop: for (tile.rewind(); tile.next_inner();).
    __aicore__ inline void rewind() {
        next_inner_ = share(inner_tiles_, part_, parts_);
        end_inner_ = share(inner_tiles_, part_ + 1, parts_);
        is_fresh_ = true;
    }

    __aicore__ inline bool next_inner() {
        if (next_inner_ == end_inner_) return false;
        move_to(next_inner_++, space_.accumulated);
        return true;
    }

    // Whether a value that depends on these axes differs from that of the last tile.
    __aicore__ inline bool moved(Axes axes) const { return (changes_ & (axes | kReshaped)) != 0; }
    // The same for a double buffer, whose slot was filled two tiles ago.
    __aicore__ inline bool stale(Axes axes) const { return ((changes_ | earlier_changes_) & (axes | kReshaped)) != 0; }

    __aicore__ inline int64_t offset(const View& view) const {
        int64_t sum = view.offset;
        for (int32_t axis = 0; axis < rank; ++axis) sum += start_[axis] * view.stride[axis];
        return sum;
    }

    __aicore__ inline int64_t part() const { return part_; }
    __aicore__ inline int64_t parts() const { return parts_; }
    __aicore__ inline int64_t outer_tile() const { return next_ - 1; }

private:
    static constexpr Axes kReshaped = 1U << kMaxRank;

    __aicore__ inline void move_to(int64_t number, Axes axes) {
        earlier_changes_ = changes_;
        changes_ = is_fresh_ ? kReshaped : 0;
        is_fresh_ = false;
        for (int32_t axis = rank - 1; axis >= 0; --axis) {
            if (!has_axis(axes, axis)) continue;
            const int64_t start = number % counts_[axis] * full.extent[axis];
            const uint32_t length = smaller(full.extent[axis], space_.size[axis] - start);
            number /= counts_[axis];
            changes_ |= (start != start_[axis] ? 1U << axis : 0) | (length != extent[axis] ? kReshaped : 0);
            start_[axis] = start;
            extent[axis] = length;
        }
        pitch = round_up(extent[rank - 1], space_.alignment);
    }

    Space space_;
    int64_t counts_[kMaxRank] = {};
    int64_t start_[kMaxRank] = {};
    int64_t outer_tiles_ = 1;
    int64_t inner_tiles_ = 1;
    int64_t parts_ = 1;
    int64_t part_ = 0;
    int64_t next_ = 0;
    int64_t end_ = 0;
    int64_t next_inner_ = 0;
    int64_t end_inner_ = 0;
    Axes changes_ = 0;
    Axes earlier_changes_ = 0;
    bool is_fresh_ = true;
};

}  // namespace fusion
