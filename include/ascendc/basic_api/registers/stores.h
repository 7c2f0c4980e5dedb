// From registers to UB.
#pragma once

#include "basic_api/registers/loads.h"

namespace AscendC::Reg {
namespace reg_detail {

template <StoreDist dist, class U>
ASCRIG_REG_INLINE void store(void* address, const U& src, const MaskReg& mask) {
    constexpr auto kTransfer = transfer_of<U>(dist);
    static_assert(kTransfer.spread != Spread::interleaved || U::REG_NUM == 2, "this StoreDist takes two registers");
    ascrig::reg::store(kTransfer, address, *src.reg, src.reg + 1, &mask);
}

template <StoreDist dist, class U>
ASCRIG_REG_INLINE void store(void* address, const U& src0, const U& src1) {
    constexpr auto kTransfer = transfer_of<U>(dist);
    static_assert(kTransfer.spread == Spread::interleaved && U::REG_NUM == 1, "this store takes one register");
    ascrig::reg::store(kTransfer, address, *src0.reg, src1.reg, nullptr);
}

}  // namespace reg_detail

#define ASCRIG_ALIGNED_STORES(Name)                                                                                    \
    template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U, reg_detail::IfRegister<U> = 0>    \
    ASCRIG_REG_INLINE void Name(T* dstAddr, const U& srcReg, const MaskReg& mask) {                                    \
        reg_detail::store<dist>(dstAddr, srcReg, mask);                                                                \
    }                                                                                                                  \
    template <class T = DefaultType, PostLiteral postMode, StoreDist dist = StoreDist::DIST_NORM, class U,             \
              reg_detail::IfRegister<U> = 0>                                                                           \
    ASCRIG_REG_INLINE void Name(T*& dstAddr, const U& srcReg, int32_t postUpdateStride, const MaskReg& mask) {         \
        reg_detail::store<dist>(reg_detail::step<postMode>(dstAddr, postUpdateStride * sizeof(T)), srcReg, mask);      \
    }                                                                                                                  \
    template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U, reg_detail::IfRegister<U> = 0>    \
    ASCRIG_REG_INLINE void Name(T* dstAddr, const U& srcReg, AddrReg offset, const MaskReg& mask) {                    \
        reg_detail::store<dist>(reg_detail::plus(dstAddr, offset), srcReg, mask);                                      \
    }                                                                                                                  \
    template <class T = DefaultType, StoreDist dist, class U, reg_detail::IfRegister<U> = 0>                           \
    ASCRIG_REG_INLINE void Name(T* dstAddr, const U& srcReg0, const U& srcReg1, const MaskReg& /*mask*/) {             \
        reg_detail::store<dist>(dstAddr, srcReg0, srcReg1);                                                            \
    }                                                                                                                  \
    template <class T = DefaultType, StoreDist dist, class U, reg_detail::IfRegister<U> = 0>                           \
    ASCRIG_REG_INLINE void Name(T* dstAddr, const U& srcReg0, const U& srcReg1, AddrReg offset,                        \
                                const MaskReg& /*mask*/) {                                                             \
        reg_detail::store<dist>(reg_detail::plus(dstAddr, offset), srcReg0, srcReg1);                                  \
    }                                                                                                                  \
    template <class T = DefaultType, DataCopyMode dataMode, class U, reg_detail::IfRegister<U> = 0>                    \
    ASCRIG_REG_INLINE void Name(T* dstAddr, const U& srcReg, uint32_t dataBlockStride, const MaskReg& mask) {          \
        ascrig::reg::store_blocks(sizeof(T), dstAddr, *srcReg.reg, dataBlockStride, mask);                             \
    }                                                                                                                  \
    template <class T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, class U,                             \
              reg_detail::IfRegister<U> = 0>                                                                           \
    ASCRIG_REG_INLINE void Name(T*& dstAddr, const U& srcReg, uint32_t dataBlockStride, uint32_t repeatStride,         \
                                const MaskReg& mask) {                                                                 \
        const int64_t bytes = static_cast<int16_t>(repeatStride) * int64_t{ascrig::kBlockBytes};                       \
        ascrig::reg::store_blocks(sizeof(T), reg_detail::step<postMode>(dstAddr, bytes), *srcReg.reg, dataBlockStride, \
                                  mask);                                                                               \
    }                                                                                                                  \
    template <class T, MaskDist dist = MaskDist::DIST_NORM>                                                            \
    ASCRIG_REG_INLINE void Name(T* dstAddr, const MaskReg& mask, AddrReg offset = {}) {                                \
        ascrig::reg::store_mask(reg_detail::spread_of(dist), reg_detail::plus(dstAddr, offset), mask);                 \
    }                                                                                                                  \
    template <class T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>                                      \
    ASCRIG_REG_INLINE void Name(T*& dstAddr, const MaskReg& mask, int32_t offset) {                                    \
        ascrig::reg::store_mask(reg_detail::spread_of(dist), reg_detail::step<postMode>(dstAddr, offset), mask);       \
    }

#define ASCRIG_UNALIGNED_STORES(Name)                                                                                \
    template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U,                  \
              reg_detail::IfRegister<U> = 0>                                                                         \
    ASCRIG_REG_INLINE void Name(T*& dstAddr, const U& srcReg, UnalignRegForStore& ureg, uint32_t postUpdateStride) { \
        const uint64_t bytes = postUpdateStride * sizeof(T);                                                         \
        ascrig::reg::store_unaligned(reg_detail::kPairWidth<U>, dstAddr, srcReg.reg, &ureg, bytes);                  \
        reg_detail::step<postMode>(dstAddr, bytes);                                                                  \
    }                                                                                                                \
    template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U,                  \
              reg_detail::IfRegister<U> = 0>                                                                         \
    ASCRIG_REG_INLINE void Name(T* dstAddr, const U& srcReg, UnalignRegForStore& ureg, AddrReg areg) {               \
        ascrig::reg::store_unaligned(0, reg_detail::plus(dstAddr, areg), srcReg.reg, &ureg, ascrig::reg::kBytes);    \
    }                                                                                                                \
    template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U,                  \
              reg_detail::IfRegister<U> = 0>                                                                         \
    ASCRIG_REG_INLINE void Name(T* dstAddr, const U& srcReg, UnalignRegForStore& ureg) {                             \
        ascrig::reg::store_squeezed(dstAddr, *srcReg.reg, ureg, postMode == PostLiteral::POST_MODE_UPDATE);          \
    }                                                                                                                \
    template <class T>                                                                                               \
    ASCRIG_REG_INLINE void Name(T*& dstAddr, const MaskReg& mask, UnalignRegForStore& ureg) {                        \
        static_assert(sizeof(T) == 2 || sizeof(T) == 4, "a mask is stored unaligned for types of 16 and 32 bits");   \
        ascrig::reg::store_mask_unaligned(sizeof(T), dstAddr, mask, ureg);                                           \
        dstAddr = reg_detail::plus_bytes(dstAddr, sizeof mask.bits / sizeof(T));                                     \
    }                                                                                                                \
    template <class T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE>                                         \
    ASCRIG_REG_INLINE void Name##Post(T*& dstAddr, UnalignRegForStore& ureg, int32_t postUpdateStride) {             \
        ascrig::reg::finish_unaligned(ureg);                                                                         \
        reg_detail::step<postMode>(dstAddr, postUpdateStride * sizeof(T));                                           \
    }                                                                                                                \
    template <class T>                                                                                               \
    ASCRIG_REG_INLINE void Name##Post(T* /*dstAddr*/, UnalignRegForStore& ureg, AddrReg /*areg*/ = {}) {             \
        ascrig::reg::finish_unaligned(ureg);                                                                         \
    }

#define ASCRIG_SCATTER(Name)                                                                         \
    template <class T = DefaultType, class U = DefaultType, class S, class V>                        \
    ASCRIG_REG_INLINE void Name(T* baseAddr, const S& srcReg, const V& index, const MaskReg& mask) { \
        constexpr auto kForm = reg_detail::indexed_form<T, S, V>(reg_detail::Operation::scatter);    \
        ascrig::reg::scatter(kForm, baseAddr, srcReg.reg, index.reg, mask);                          \
    }

ASCRIG_ALIGNED_STORES(StoreAlign)
ASCRIG_ALIGNED_STORES(DataCopy)
ASCRIG_UNALIGNED_STORES(StoreUnAlign)
ASCRIG_UNALIGNED_STORES(DataCopyUnAlign)
ASCRIG_SCATTER(Scatter)
ASCRIG_SCATTER(DataCopyScatter)

#undef ASCRIG_ALIGNED_STORES
#undef ASCRIG_UNALIGNED_STORES
#undef ASCRIG_SCATTER

template <class T = DefaultType, class U>
ASCRIG_REG_INLINE void Store(T* dstAddr, const U& srcReg,
                             uint32_t count = U::REG_NUM * ascrig::reg::kBytes / sizeof(T)) {
    ascrig::reg::store_unaligned(reg_detail::kPairWidth<U>, dstAddr, srcReg.reg, nullptr, count * sizeof(T));
}

}  // namespace AscendC::Reg
