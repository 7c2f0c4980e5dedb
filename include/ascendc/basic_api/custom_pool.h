// EXTERN_IMPL_BUFPOOL, which makes a kernel's own class a TBufPool that places its buffers itself.
#pragma once

#include "basic_api/tpipe.h"

namespace AscendC::detail {

template <TPosition pos, uint32_t kBuffers>
struct CustomPool : TBufPool<pos, kBuffers> {
    ascrig::api::Pool& state() { return this->pool_; }

    uint8_t handles[kBuffers];  // only their addresses matter
    uint8_t handles_taken = 0;
};

}  // namespace AscendC::detail

#define EXTERN_IMPL_BUFPOOL(EXT_BUFPOOL, POSITION, BUFID_SIZE)                                  \
public:                                                                                         \
    void Init() { ascrig_pool.handles_taken = 0; }                                              \
    void Reset() {                                                                              \
        ascrig_pool.Reset();                                                                    \
        Init();                                                                                 \
    }                                                                                           \
    ::AscendC::TBufHandle GetBufHandle(uint8_t offset) { return ascrig_pool.handles + offset; } \
    uint32_t GetCurAddr() { return ascrig_pool.state().cursor; }                                \
    void SetCurAddr(uint32_t curAddr) { ascrig_pool.state().cursor = curAddr; }                 \
    uint8_t GetCurBufSize() { return ascrig_pool.handles_taken; }                               \
    void SetCurBufSize(uint8_t curBufSize) { ascrig_pool.handles_taken = curBufSize; }          \
    operator ::AscendC::detail::BufferSource&() { return ascrig_pool; }                         \
    ::AscendC::detail::CustomPool<POSITION, BUFID_SIZE> ascrig_pool;
