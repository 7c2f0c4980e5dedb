// z = x + y. It is right if its tiling is.
#include "faulty_add_tiling.h"
#include "kernel_operator.h"

template <class T>
class FaultyAddKernel {
public:
    __aicore__ inline FaultyAddKernel(AscendC::TPipe& pipe, GM_ADDR x, GM_ADDR y, GM_ADDR z,
                                      const FaultyAddTilingData& data)
        : data_(data) {
        x_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
        y_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
        z_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(z));
        pipe.InitBuffer(x_queue_, 1, data.capacity);
        pipe.InitBuffer(y_queue_, 1, data.capacity);
        pipe.InitBuffer(z_queue_, 1, data.capacity);
    }

    __aicore__ inline void process() {
        const bool is_last = AscendC::GetBlockIdx() + 1 == AscendC::GetBlockNum();
        const uint32_t tiles = is_last ? data_.tiles_on_last_core : data_.tiles_per_core;
        const uint64_t first = static_cast<uint64_t>(data_.core_stride) * AscendC::GetBlockIdx();
        for (volatile uint32_t done = 0; done < tiles; done += data_.tiles_per_turn) {
            const uint32_t size = is_last && done + 1 == tiles ? data_.tail : data_.tile;
            if (data_.tiles_per_turn != 0) add_tile(first + done * data_.tile, size);
        }
    }

private:
    using InputQueue = AscendC::TQue<AscendC::TPosition::VECIN, 1>;

    __aicore__ inline void add_tile(uint64_t first, uint32_t size) {
        if (data_.row == 0 && size != 0) add(first, first, size);
        for (uint32_t at = 0; data_.row != 0 && at < size; at += data_.row) add(first + at, 0, data_.row);
    }

    __aicore__ inline AscendC::LocalTensor<T> load(InputQueue& queue, const AscendC::GlobalTensor<T>& source,
                                                   const AscendC::DataCopyExtParams& extent) {
        AscendC::LocalTensor<T> tile = queue.AllocTensor<T>();
        AscendC::DataCopyPad(tile, source, extent, AscendC::DataCopyPadExtParams<T>(false, 0, 0, T()));
        queue.EnQue(tile);
        return queue.DeQue<T>();
    }

    __aicore__ inline void add(uint64_t first, uint64_t first_of_y, uint32_t size) {
        const AscendC::DataCopyExtParams extent(1, size * sizeof(T), 0, 0, 0);
        AscendC::LocalTensor<T> x = load(x_queue_, x_[first], extent);
        AscendC::LocalTensor<T> y = load(y_queue_, y_[first_of_y], extent);
        AscendC::LocalTensor<T> z = z_queue_.AllocTensor<T>();
        AscendC::Add(z, x, y, size);
        z_queue_.EnQue(z);
        x_queue_.FreeTensor(x);
        y_queue_.FreeTensor(y);
        z = z_queue_.DeQue<T>();
        AscendC::DataCopyPad(z_[first], z, extent);
        z_queue_.FreeTensor(z);
    }

    const FaultyAddTilingData& data_;
    AscendC::GlobalTensor<T> x_, y_, z_;
    InputQueue x_queue_, y_queue_;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> z_queue_;
};

extern "C" __global__ __aicore__ void faulty_add(GM_ADDR x, GM_ADDR y, GM_ADDR z, [[maybe_unused]] GM_ADDR workspace,
                                                 GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(FaultyAddTilingData);
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    GET_TILING_DATA(data, tiling);
    AscendC::TPipe pipe;
    FaultyAddKernel<DTYPE_X>(pipe, x, y, z, data).process();
}
