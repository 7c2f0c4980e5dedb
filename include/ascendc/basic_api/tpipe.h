// TPipe and TBufPool, which give queues and buffers their memory.
#pragma once

#include <cstdint>

#include "ascrig/api/queues.h"
#include "ascrig/launch.h"
#include "basic_api/tque.h"

namespace AscendC {

namespace detail {

// Never defined: it makes get<0>(tuple) a call of a template in C++17, which then finds the tuple's own.
template <class Never>
void get();

// What TPipe and TBufPool share. A TPipe has no pool.
class BufferSource {
public:
    template <TPosition src, TPosition dst, int32_t depth, auto mask>
    bool InitBuffer(TQueBind<src, dst, depth, mask>& que, uint8_t num, uint32_t len) {
        ascrig::api::init_queue(own_pool(), que.queue_, num, len);
        return true;
    }

    template <TPosition pos>
    bool InitBuffer(TBuf<pos>& buf, uint32_t len) {
        buf.scratch_ = ascrig::api::init_scratch(own_pool(), memory_of(pos), static_cast<uint8_t>(pos), len);
        return true;
    }

    // Each buffer at an address of the kernel's choice, as a tuple of offset and length.
    template <TPosition src, TPosition dst, int32_t depth, auto mask, template <class...> class Tuple, class Offset,
              class Length, class... More>
    bool InitBuffer(TQueBind<src, dst, depth, mask>& que, const Tuple<Offset, Length>& addr0, const More&... addrs) {
        ascrig::api::add_queue_buffer_at(que.queue_, true, get<0>(addr0), get<1>(addr0));
        (ascrig::api::add_queue_buffer_at(que.queue_, false, get<0>(addrs), get<1>(addrs)), ...);
        return true;
    }

    bool InitBufPool(BufferSource& bufPool, uint32_t len) {
        ascrig::api::init_pool(own_pool(), bufPool.pool_, len, nullptr);
        return true;
    }
    bool InitBufPool(BufferSource& bufPool, uint32_t len, BufferSource& shareBuf) {
        ascrig::api::init_pool(own_pool(), bufPool.pool_, len, &shareBuf.pool_);
        return true;
    }

protected:
    BufferSource(ascrig::Memory memory, uint32_t most_buffers) : pool_{memory, most_buffers} {}

    ascrig::api::Pool* own_pool() { return pool_.memory == ascrig::Memory::none ? nullptr : &pool_; }

    ascrig::api::Pool pool_;
};

}  // namespace detail

class TPipe : public detail::BufferSource {
public:
    TPipe() : BufferSource(ascrig::Memory::none, 0) { Init(); }
    ~TPipe() { Destroy(); }
    TPipe(const TPipe&) = delete;
    TPipe& operator=(const TPipe&) = delete;

    void Init() { ascrig::api::open_pipe(this); }
    void Destroy() { ascrig::api::close_pipe(this, true); }
    void DestroyWithoutPipeAll() { ascrig::api::close_pipe(this, false); }
    void Reset() { ascrig::api::reset_pipe(); }

    TEventID FetchEventID(HardEvent evt) { return ascrig::api::find_event_id(detail::pipes_of(evt), false); }
    template <HardEvent evt>
    TEventID FetchEventID() {
        return FetchEventID(evt);
    }
    template <HardEvent evt>
    TEventID AllocEventID() {
        return ascrig::api::find_event_id(detail::pipes_of(evt), true);
    }
    template <HardEvent evt>
    void ReleaseEventID(TEventID id) {
        ascrig::api::release_event_id(detail::pipes_of(evt), id);
    }

    uint8_t* GetBaseAddr(int8_t logicPos) {
        ascrig::api::expose_memories();
        const ascrig::Memory memory = detail::memory_of(static_cast<TPosition>(logicPos));
        return reinterpret_cast<uint8_t*>(ascrig::api::tensor_at(memory, 0).address);
    }

    template <class... Arguments>
    void InitSpmBuffer(const Arguments&... /*arguments*/) {
        ascrig::not_modelled("TPipe::InitSpmBuffer");
    }
    template <class T, class Size>
    void WriteSpmBuffer(const LocalTensor<T>& /*writeBuffer*/, const Size& /*size*/, int32_t /*writeOffset*/ = 0) {
        ascrig::not_modelled("TPipe::WriteSpmBuffer");
    }
    template <class T, class Size>
    void ReadSpmBuffer(const LocalTensor<T>& /*readBuffer*/, const Size& /*size*/, int32_t /*readOffset*/ = 0) {
        ascrig::not_modelled("TPipe::ReadSpmBuffer");
    }
};

inline constexpr uint32_t defaultBufIDSize = 4;

template <TPosition pos, uint32_t bufIDSize = defaultBufIDSize>
class TBufPool : public detail::BufferSource {
public:
    TBufPool() : BufferSource(detail::memory_of(pos), bufIDSize) {}

    void Reset() { ascrig::api::reset_pool(pool_); }
};

inline TPipe* GetTPipePtr() { return static_cast<TPipe*>(ascrig::api::current_pipe()); }

template <class T, TPosition pos>
bool PopStackBuffer(LocalTensor<T>& popLocal) {
    popLocal = LocalTensor<T>(ascrig::api::rest_of_memory(detail::memory_of(pos), static_cast<uint8_t>(pos)));
    return popLocal.ref().bytes > 0;
}

}  // namespace AscendC

using AscendC::GetTPipePtr;
