// z = x + y, for tensors of one shape. Two buffers in each queue let loading, computing and storing overlap.
#include "add_custom_tiling.h"
#include "kernel_operator.h"

template <class T>
class AddCustomKernel {
public:
    __aicore__ inline AddCustomKernel(AscendC::TPipe& pipe, GM_ADDR x, GM_ADDR y, GM_ADDR z,
                                      const AddCustomTilingData& data)
        : count_(data.count), tile_size_(data.tile_size) {
        x_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x), count_);
        y_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y), count_);
        z_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(z), count_);
        pipe.InitBuffer(x_queue_, 2, tile_size_ * sizeof(T));
        pipe.InitBuffer(y_queue_, 2, tile_size_ * sizeof(T));
        pipe.InitBuffer(z_queue_, 2, tile_size_ * sizeof(T));
    }

    __aicore__ inline void process() {
        const uint64_t step = tile_size_ * AscendC::GetBlockNum();
        for (uint64_t first = tile_size_ * AscendC::GetBlockIdx(); first < count_; first += step) {
            const uint32_t size = count_ - first < tile_size_ ? count_ - first : tile_size_;
            load(x_queue_, x_[first], size);
            load(y_queue_, y_[first], size);
            compute(size);
            store(first, size);
        }
    }

private:
    using InputQueue = AscendC::TQue<AscendC::TPosition::VECIN, 1>;

    __aicore__ inline void load(InputQueue& queue, const AscendC::GlobalTensor<T>& source, uint32_t size) {
        AscendC::LocalTensor<T> tile = queue.AllocTensor<T>();
        AscendC::DataCopyPad(tile, source, AscendC::DataCopyExtParams(1, size * sizeof(T), 0, 0, 0),
                             AscendC::DataCopyPadExtParams<T>(false, 0, 0, T()));
        queue.EnQue(tile);
    }

    __aicore__ inline void compute(uint32_t size) {
        AscendC::LocalTensor<T> x = x_queue_.DeQue<T>();
        AscendC::LocalTensor<T> y = y_queue_.DeQue<T>();
        AscendC::LocalTensor<T> z = z_queue_.AllocTensor<T>();
        AscendC::Add(z, x, y, size);
        z_queue_.EnQue(z);
        x_queue_.FreeTensor(x);
        y_queue_.FreeTensor(y);
    }

    __aicore__ inline void store(uint64_t first, uint32_t size) {
        AscendC::LocalTensor<T> z = z_queue_.DeQue<T>();
        AscendC::DataCopyPad(z_[first], z, AscendC::DataCopyExtParams(1, size * sizeof(T), 0, 0, 0));
        z_queue_.FreeTensor(z);
    }

    uint64_t count_;
    uint64_t tile_size_;
    AscendC::GlobalTensor<T> x_, y_, z_;
    InputQueue x_queue_, y_queue_;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> z_queue_;
};

extern "C" __global__ __aicore__ void add_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, [[maybe_unused]] GM_ADDR workspace,
                                                 GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(AddCustomTilingData);
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    GET_TILING_DATA(data, tiling);
    AscendC::TPipe pipe;
    AddCustomKernel<DTYPE_X>(pipe, x, y, z, data).process();
}
