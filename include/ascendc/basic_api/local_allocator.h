// Static tensors, laid end to end.
#pragma once

#include <cstdint>

#include "basic_api/tensors.h"

namespace AscendC {

template <Hardware hard = Hardware::UB>
class LocalMemAllocator {
public:
    uint32_t GetCurAddr() const { return next_; }

    template <TPosition pos, class DataType>
    LocalTensor<DataType> Alloc(uint32_t tileSize) {
        static_assert(GetPhyType(pos) == hard, "the position is not in this allocator's memory");
        const LocalTensor<DataType> tensor(pos, next_, tileSize);
        next_ += (tensor.ref().bytes + ascrig::kBlockBytes - 1) / ascrig::kBlockBytes * ascrig::kBlockBytes;
        return tensor;
    }
    template <TPosition pos, class DataType, uint32_t tileSize>
    LocalTensor<DataType> Alloc() {
        return Alloc<pos, DataType>(tileSize);
    }
    template <class DataType>
    LocalTensor<DataType> Alloc(uint32_t tileSize) {
        return Alloc<kDefaultPositions[static_cast<unsigned>(hard)], DataType>(tileSize);
    }
    template <class DataType, uint32_t tileSize>
    LocalTensor<DataType> Alloc() {
        return Alloc<DataType>(tileSize);
    }

private:
    static constexpr TPosition kDefaultPositions[static_cast<unsigned>(Hardware::MAX)] = {
        TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
        TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};

    uint32_t next_ = 0;
};

}  // namespace AscendC
