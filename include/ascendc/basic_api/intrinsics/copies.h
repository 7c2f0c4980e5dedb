// The intrinsics behind DataCopy and DataCopyPad. `sid` is reserved.
#pragma once

#include "ascrig/api/copies.h"
#include "basic_api/intrinsics/pointers.h"

namespace ascrig::intrinsics {

// It converts to what the library takes, and lives as long as the call does.
class Ends {
public:
    template <class T>
    Ends(Memory to, T* dst, Memory from, const void* src)
        : dst_(tensor_in(to, dst)), src_(tensor_in(from, src)), ends_{&dst_, &src_, kElementType<T>, sizeof(T) * 8} {}
    Ends(const Ends&) = delete;

    operator const api::CopyEnds&() const { return ends_; }

private:
    TensorRef dst_;
    TensorRef src_;
    api::CopyEnds ends_;
};

}  // namespace ascrig::intrinsics

namespace ascrig::built_ins {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define ASCRIG_ENDS(T, to, from) intrinsics::Ends(Memory::to, static_cast<T*>(dst), Memory::from, src)

#define ASCRIG_BLOCK_COPY(name, to, from)                                                                              \
    inline void name(void* dst, const void* src, uint8_t /*sid*/, uint16_t nBurst, uint16_t lenBurst, uint16_t srcGap, \
                     uint16_t dstGap) {                                                                                \
        api::copy_bursts(ASCRIG_ENDS(uint8_t, to, from), {nBurst, lenBurst, srcGap, dstGap});                          \
    }
ASCRIG_BLOCK_COPY(copy_gm_to_ubuf, ub, gm)
ASCRIG_BLOCK_COPY(copy_ubuf_to_gm, gm, ub)
ASCRIG_BLOCK_COPY(copy_ubuf_to_ubuf, ub, ub)
#undef ASCRIG_BLOCK_COPY

#define ASCRIG_PADDED_COPIES(bits)                                                                                  \
    inline void copy_gm_to_ubuf_align_b##bits(void* dst, const void* src, uint8_t /*sid*/, uint16_t nBurst,         \
                                              uint32_t lenBurst, uint8_t leftPadding, uint8_t rightPadding,         \
                                              uint32_t srcGap, uint32_t dstGap) {                                   \
        api::load_padded(ASCRIG_ENDS(uint##bits##_t, ub, gm), {nBurst, lenBurst, srcGap, dstGap},                   \
                         {false, leftPadding, rightPadding, 0}, false);                                             \
    }                                                                                                               \
    inline void copy_ubuf_to_gm_align_b##bits(void* dst, const void* src, uint8_t /*sid*/, uint16_t nBurst,         \
                                              uint32_t lenBurst, uint8_t /*leftPadding*/, uint8_t /*rightPadding*/, \
                                              uint32_t srcGap, uint32_t dstGap) {                                   \
        api::store_padded(ASCRIG_ENDS(uint##bits##_t, gm, ub), {nBurst, lenBurst, srcGap, dstGap}, false);          \
    }
ASCRIG_PADDED_COPIES(8)
ASCRIG_PADDED_COPIES(16)
ASCRIG_PADDED_COPIES(32)
#undef ASCRIG_PADDED_COPIES

#undef ASCRIG_ENDS
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace ascrig::built_ins
