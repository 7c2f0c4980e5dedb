// Broadcast within UB.
#pragma once

#include <cstdint>

#include "ascrig/api/broadcast.h"
#include "basic_api/data_copy/blocks.h"

namespace AscendC {

namespace detail {
template <int32_t dim, int32_t axis, class T>
void broadcast_axis(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,
                    const uint32_t* srcShape, const ascrig::TensorRef* scratch) {
    static_assert(dim == 1 || dim == 2, "Broadcast: dim must be 1 or 2");
    static_assert(axis == 0 || axis == 1, "Broadcast: axis must be 0 or 1");
    ascrig::api::broadcast_axis(copy_ends(dst, src), dim, axis, dstShape, srcShape, scratch);
}
}  // namespace detail

// isReuseSource only permits a change to the source, and none is made.

template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>
void Broadcast(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal, const uint32_t dstShape[],
               const uint32_t srcShape[], const LocalTensor<uint8_t>& sharedTmpBuffer) {
    detail::broadcast_axis<dim, axis>(dstLocal, srcLocal, dstShape, srcShape, &sharedTmpBuffer.ref());
}

template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>
void Broadcast(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal, const uint32_t dstShape[],
               const uint32_t srcShape[]) {
    detail::broadcast_axis<dim, axis>(dstLocal, srcLocal, dstShape, srcShape, nullptr);
}

template <class T, int32_t dim, int32_t axis, bool isReuseSource = false, class... Scratch>
void BroadCast(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal, const uint32_t dstShape[],
               const uint32_t srcShape[], const Scratch&... sharedTmpBuffer) {
    Broadcast<T, dim, axis, isReuseSource>(dstLocal, srcLocal, dstShape, srcShape, sharedTmpBuffer...);
}

struct BroadcastTiling {
    ascrig::api::BroadcastShapes shapes;
};

// The constant shapes are reserved: they may only repeat what the arguments say.

template <class T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* dstShape, const uint32_t* srcShape, bool srcInnerPad,
                            BroadcastTiling& tiling) {
    tiling.shapes = ascrig::api::make_broadcast_shapes(constRank, rank, dstShape, srcShape, srcInnerPad);
}

template <class T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr,
          bool constSrcInnerPad = false>
void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape, const uint32_t* srcShape,
               const BroadcastTiling* tiling) {
    ascrig::api::broadcast_shapes(detail::copy_ends(dst, src), tiling != nullptr ? &tiling->shapes : nullptr, constRank,
                                  dstShape, srcShape, constSrcInnerPad);
}

}  // namespace AscendC
