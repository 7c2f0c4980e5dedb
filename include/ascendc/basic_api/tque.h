// Queues, which hand buffers from one pipe to another, and plain scratch buffers.
#pragma once

#include <cstdint>

#include "ascrig/api/queues.h"
#include "basic_api/pipe_sync.h"
#include "basic_api/tensors.h"

namespace AscendC {

// Only bufferLen and bufferNumber apply to these chips, and they repeat what InitBuffer is told.
struct TQueConfig {
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    bool enableLoopQueue = false;
};

using TBufHandle = uint8_t*;

namespace detail {

class BufferSource;

constexpr TPosition queue_source(TPosition position) {
    switch (position) {
        case TPosition::A2: return TPosition::A1;
        case TPosition::B2: return TPosition::B1;
        case TPosition::C2:
        case TPosition::C2PIPE2GM: return TPosition::C1;
        case TPosition::CO1:
        case TPosition::VECOUT:
        case TPosition::VECCALC: return position;
        default: return TPosition::GM;
    }
}

constexpr TPosition queue_target(TPosition position) {
    return position == TPosition::VECOUT || position == TPosition::CO1 ? TPosition::GM : position;
}

constexpr TPosition buffer_position(TPosition source, TPosition target) {
    return GetPhyType(target) == Hardware::GM || source == TPosition::CO1 ? source : target;
}

// The pipe that fills a buffer on this path, and the one that uses it.
constexpr ascrig::api::PipePair queue_pipes(TPosition source, TPosition target) {
    using ascrig::Pipe;
    switch (GetPhyType(buffer_position(source, target))) {
        case Hardware::UB:
            if (GetPhyType(source) == Hardware::GM) return {Pipe::mte2, Pipe::v};
            if (GetPhyType(target) == Hardware::GM) return {Pipe::v, Pipe::mte3};
            if (source == TPosition::VECIN && target == TPosition::VECOUT) return {Pipe::mte2, Pipe::mte3};
            return {Pipe::v, Pipe::v};
        case Hardware::L1:
            if (GetPhyType(target) == Hardware::GM) return {Pipe::mte2, Pipe::mte3};
            return {GetPhyType(source) == Hardware::UB ? Pipe::mte3 : Pipe::mte2, Pipe::mte1};
        case Hardware::L0C: return {Pipe::m, Pipe::fix};
        case Hardware::FIXBUF: return {Pipe::fix, Pipe::fix};
        default: return {GetPhyType(source) == Hardware::GM ? Pipe::mte2 : Pipe::mte1, Pipe::m};
    }
}

}  // namespace detail

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
public:
    template <class T>
    LocalTensor<T> AllocTensor() {
        return LocalTensor<T>(ascrig::api::alloc_tensor(queue_));
    }
    template <class T>
    void AllocTensor(LocalTensor<T>& tensor) {
        tensor = AllocTensor<T>();
    }

    template <class T>
    ASCRIG_AT_CALLER bool EnQue(const LocalTensor<T>& tensor) {
        return ascrig::api::enqueue(queue_, tensor.ref(), queue_.pipes);
    }
    template <TPosition srcUserPos, TPosition dstUserPos, class T>
    ASCRIG_AT_CALLER bool EnQue(const LocalTensor<T>& tensor) {
        return ascrig::api::enqueue(queue_, tensor.ref(), detail::queue_pipes(srcUserPos, dstUserPos));
    }

    template <class T>
    LocalTensor<T> DeQue() {
        return LocalTensor<T>(ascrig::api::dequeue(queue_));
    }
    template <class T>
    void DeQue(LocalTensor<T>& tensor) {
        tensor = DeQue<T>();
    }
    // The buffer remembers the positions that its EnQue named.
    template <TPosition srcUserPos, TPosition dstUserPos, class T>
    LocalTensor<T> DeQue() {
        return DeQue<T>();
    }

    template <class T>
    ASCRIG_AT_CALLER void FreeTensor(const LocalTensor<T>& tensor) {
        ascrig::api::free_tensor(queue_, tensor.ref());
    }

    bool VacantInQue() const { return queue_.queued < depth; }
    bool HasTensorInQue() const { return queue_.queued > 0; }
    int32_t GetTensorCountInQue() const { return queue_.queued; }
    bool HasIdleBuffer() const { return ascrig::api::has_idle_buffer(queue_); }
    void FreeAllEvent() { ascrig::api::free_all_events(queue_); }

    // For a class with EXTERN_IMPL_BUFPOOL. The second call says all that the first does.
    void InitStartBufHandle(TBufHandle /*startBufhandle*/, uint8_t /*num*/, uint32_t /*len*/) {}
    template <class Pool>
    void InitBufHandle(Pool* bufPool, uint32_t index, TBufHandle /*bufhandle*/, uint32_t curPoolAddr, uint32_t len) {
        ascrig::api::add_pooled_buffer(bufPool->ascrig_pool.state(), queue_, index == 0, curPoolAddr, len);
    }

private:
    friend class detail::BufferSource;
    static constexpr TPosition kPosition = detail::buffer_position(src, dst);

    ascrig::api::Queue queue_{detail::queue_pipes(src, dst), detail::memory_of(kPosition),
                              static_cast<uint8_t>(kPosition), depth};
};

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue : public TQueBind<detail::queue_source(pos), detail::queue_target(pos), depth, mask> {};

// A queue in L1 that is filled from `source`.
template <TPosition source, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<source, TPosition::TSCM, depth, mask>;

template <TPosition pos = TPosition::LCM>
class TBuf {
public:
    template <class T>
    LocalTensor<T> Get() const {
        return LocalTensor<T>(scratch_);
    }
    template <class T>
    LocalTensor<T> Get(uint32_t len) const {
        return GetWithOffset<T>(len, 0);
    }
    template <class T>
    LocalTensor<T> GetWithOffset(uint32_t size, uint32_t bufOffset) const {
        return LocalTensor<T>(
            ascrig::api::part_of_scratch(scratch_, bufOffset, (size * ascrig::kElementBits<PrimT<T>> + 7) / 8));
    }

    void InitStartBufHandle(TBufHandle /*startBufhandle*/, uint8_t /*num*/, uint32_t /*len*/) {}
    template <class Pool>
    void InitBufHandle(Pool* bufPool, uint32_t /*index*/, TBufHandle /*bufhandle*/, uint32_t curPoolAddr,
                       uint32_t len) {
        scratch_ = ascrig::api::place_pooled_scratch(bufPool->ascrig_pool.state(), static_cast<uint8_t>(pos),
                                                     curPoolAddr, len);
    }

    // A TBuf answers to a queue's calls too, with no synchronisation.
    template <class T>
    LocalTensor<T> AllocTensor() const {
        return Get<T>();
    }
    template <class T>
    void EnQue(const LocalTensor<T>& /*tensor*/) const {}
    template <class T>
    LocalTensor<T> DeQue() const {
        return Get<T>();
    }
    template <class T>
    void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}

private:
    friend class detail::BufferSource;

    ascrig::TensorRef scratch_;
};

}  // namespace AscendC
