// From UB to registers.
#pragma once

#include "basic_api/registers/types.h"

namespace AscendC::Reg {
namespace reg_detail {

// A distribution's value says what it does.
constexpr int distribution(Spread spread, int width) { return static_cast<int>(spread) << 8 | width; }

template <class U, class Distribution>
constexpr ascrig::reg::Transfer transfer_of(Distribution dist) {
    constexpr uint8_t kOwnWidth = kWidth<typename U::ActualT, U::REG_NUM>;
    const auto width = static_cast<uint8_t>(dist);
    if (U::REG_NUM == 2) return {Spread::interleaved, kOwnWidth};
    return {static_cast<Spread>(static_cast<int>(dist) >> 8), width != 0 ? width : kOwnWidth};
}

template <class T, class U, class Index>
constexpr Form indexed_form(Operation operation) {
    Form form = form_of<Index, U>(operation, {}, sizeof(typename U::ActualT));
    form.type = ascrig::kElementType<T>;
    return form;
}

constexpr Spread spread_of(MaskDist dist) {
    return dist == MaskDist::DIST_NORM ? Spread::normal
           : dist == MaskDist::DIST_US ? Spread::upsampled
                                       : Spread::downsampled;
}

}  // namespace reg_detail

#define ASCRIG_DIST(name, spread, width) DIST_##name = reg_detail::distribution(reg_detail::Spread::spread, width)

enum class LoadDist {
    ASCRIG_DIST(NORM, normal, 0),
    ASCRIG_DIST(BRC_B8, broadcast, 1),
    ASCRIG_DIST(BRC_B16, broadcast, 2),
    ASCRIG_DIST(BRC_B32, broadcast, 4),
    ASCRIG_DIST(US_B8, upsampled, 1),
    ASCRIG_DIST(US_B16, upsampled, 2),
    ASCRIG_DIST(DS_B8, downsampled, 1),
    ASCRIG_DIST(DS_B16, downsampled, 2),
    ASCRIG_DIST(UNPACK_B8, halves, 2),
    ASCRIG_DIST(UNPACK_B16, halves, 4),
    ASCRIG_DIST(UNPACK_B32, halves, 8),
    ASCRIG_DIST(UNPACK4_B8, quarters, 4),
    ASCRIG_DIST(BLK, block, 1),
    ASCRIG_DIST(E2B_B16, to_blocks, 2),
    ASCRIG_DIST(E2B_B32, to_blocks, 4),
    ASCRIG_DIST(DINTLV_B8, interleaved, 1),
    ASCRIG_DIST(DINTLV_B16, interleaved, 2),
    ASCRIG_DIST(DINTLV_B32, interleaved, 4),
};

enum class StoreDist {
    ASCRIG_DIST(NORM, normal, 0),
    ASCRIG_DIST(NORM_B8, normal, 1),
    ASCRIG_DIST(NORM_B16, normal, 2),
    ASCRIG_DIST(NORM_B32, normal, 4),
    ASCRIG_DIST(FIRST_ELEMENT_B8, broadcast, 1),
    ASCRIG_DIST(FIRST_ELEMENT_B16, broadcast, 2),
    ASCRIG_DIST(FIRST_ELEMENT_B32, broadcast, 4),
    ASCRIG_DIST(PACK_B16, halves, 2),
    ASCRIG_DIST(PACK_B32, halves, 4),
    ASCRIG_DIST(PACK_B64, halves, 8),
    ASCRIG_DIST(PACK4_B32, quarters, 4),
    ASCRIG_DIST(INTLV_B8, interleaved, 1),
    ASCRIG_DIST(INTLV_B16, interleaved, 2),
    ASCRIG_DIST(INTLV_B32, interleaved, 4),
};

#undef ASCRIG_DIST

namespace reg_detail {

template <LoadDist dist, class U>
ASCRIG_REG_INLINE void load(U& dst, const void* address) {
    constexpr auto kTransfer = transfer_of<U>(dist);
    static_assert(kTransfer.spread != Spread::interleaved || U::REG_NUM == 2, "this LoadDist takes two registers");
    ascrig::reg::load(kTransfer, *dst.reg, dst.reg + 1, address);
}

template <LoadDist dist, class U>
ASCRIG_REG_INLINE void load(U& dst0, U& dst1, const void* address) {
    constexpr auto kTransfer = transfer_of<U>(dist);
    static_assert(kTransfer.spread == Spread::interleaved && U::REG_NUM == 1, "this load takes one register");
    ascrig::reg::load(kTransfer, *dst0.reg, dst1.reg, address);
}

}  // namespace reg_detail

#define ASCRIG_ALIGNED_LOADS(Name)                                                                                   \
    template <class T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, class U, reg_detail::IfRegister<U> = 0>    \
    ASCRIG_REG_INLINE void Name(U& dstReg, const T* srcAddr, AddrReg offset = {}) {                                  \
        reg_detail::load<dist>(dstReg, reg_detail::plus(srcAddr, offset));                                           \
    }                                                                                                                \
    template <class T = DefaultType, PostLiteral postMode, LoadDist dist = LoadDist::DIST_NORM, class U,             \
              reg_detail::IfRegister<U> = 0>                                                                         \
    ASCRIG_REG_INLINE void Name(U& dstReg, T*& srcAddr, int32_t postUpdateStride) {                                  \
        reg_detail::load<dist>(dstReg, reg_detail::step<postMode>(srcAddr, postUpdateStride * sizeof(T)));           \
    }                                                                                                                \
    template <class T = DefaultType, LoadDist dist, class U, reg_detail::IfRegister<U> = 0>                          \
    ASCRIG_REG_INLINE void Name(U& dstReg0, U& dstReg1, const T* srcAddr, AddrReg offset = {}) {                     \
        reg_detail::load<dist>(dstReg0, dstReg1, reg_detail::plus(srcAddr, offset));                                 \
    }                                                                                                                \
    template <class T = DefaultType, PostLiteral postMode, LoadDist dist, class U, reg_detail::IfRegister<U> = 0>    \
    ASCRIG_REG_INLINE void Name(U& dstReg0, U& dstReg1, T*& srcAddr, int32_t postUpdateStride) {                     \
        reg_detail::load<dist>(dstReg0, dstReg1, reg_detail::step<postMode>(srcAddr, postUpdateStride * sizeof(T))); \
    }                                                                                                                \
    template <class T = DefaultType, DataCopyMode dataMode, class U, reg_detail::IfRegister<U> = 0>                  \
    ASCRIG_REG_INLINE void Name(U& dstReg, const T* srcAddr, uint32_t dataBlockStride, const MaskReg& mask) {        \
        ascrig::reg::load_blocks(*dstReg.reg, srcAddr, dataBlockStride, mask);                                       \
    }                                                                                                                \
    template <class T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, class U,                           \
              reg_detail::IfRegister<U> = 0>                                                                         \
    ASCRIG_REG_INLINE void Name(U& dstReg, T*& srcAddr, uint32_t dataBlockStride, uint32_t repeatStride,             \
                                const MaskReg& mask) {                                                               \
        const int64_t bytes = static_cast<int16_t>(repeatStride) * int64_t{ascrig::kBlockBytes};                     \
        ascrig::reg::load_blocks(*dstReg.reg, reg_detail::step<postMode>(srcAddr, bytes), dataBlockStride, mask);    \
    }                                                                                                                \
    template <class T, MaskDist dist = MaskDist::DIST_NORM>                                                          \
    ASCRIG_REG_INLINE void Name(MaskReg& mask, const T* srcAddr, AddrReg offset = {}) {                              \
        ascrig::reg::load_mask(reg_detail::spread_of(dist), mask, reg_detail::plus(srcAddr, offset));                \
    }                                                                                                                \
    template <class T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>                                    \
    ASCRIG_REG_INLINE void Name(MaskReg& mask, T*& srcAddr, int32_t offset) {                                        \
        ascrig::reg::load_mask(reg_detail::spread_of(dist), mask, reg_detail::step<postMode>(srcAddr, offset));      \
    }

#define ASCRIG_UNALIGNED_LOADS(Name)                                                                                \
    template <class T>                                                                                              \
    ASCRIG_REG_INLINE void Name##Pre(UnalignRegForLoad& ureg, const T* /*srcAddr*/, AddrReg /*areg*/ = {}) {        \
        ascrig::reg::prime_unaligned(ureg);                                                                         \
    }                                                                                                               \
    template <class T = DefaultType, class U, reg_detail::IfRegister<U> = 0>                                        \
    ASCRIG_REG_INLINE void Name(U& dstReg, UnalignRegForLoad& ureg, const T* srcAddr, AddrReg areg = {},            \
                                uint32_t /*inc*/ = 0) {                                                             \
        ascrig::reg::load_unaligned(reg_detail::kPairWidth<U>, dstReg.reg, &ureg, reg_detail::plus(srcAddr, areg)); \
    }                                                                                                               \
    template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U,                 \
              reg_detail::IfRegister<U> = 0>                                                                        \
    ASCRIG_REG_INLINE void Name(U& dstReg, UnalignRegForLoad& ureg, T*& srcAddr, uint32_t postUpdateStride) {       \
        ascrig::reg::load_unaligned(reg_detail::kPairWidth<U>, dstReg.reg, &ureg,                                   \
                                    reg_detail::step<postMode>(srcAddr, postUpdateStride * sizeof(T)));             \
    }

#define ASCRIG_GATHERS(Name)                                                                            \
    template <class T0 = DefaultType, class T1, class T2 = DefaultType, class T3, class T4>             \
    ASCRIG_REG_INLINE void Name(T3& dstReg, const T1* baseAddr, const T4& index, const MaskReg& mask) { \
        constexpr auto kForm = reg_detail::indexed_form<T1, T3, T4>(reg_detail::Operation::gather);     \
        ascrig::reg::gather(kForm, dstReg.reg, baseAddr, index.reg, mask);                              \
    }                                                                                                   \
    template <class T = DefaultType, class U, class S>                                                  \
    ASCRIG_REG_INLINE void Name##B(U& dstReg, const T* baseAddr, const S& index, const MaskReg& mask) { \
        ascrig::reg::gather_blocks(sizeof(T), *dstReg.reg, baseAddr, *index.reg, mask);                 \
    }

ASCRIG_ALIGNED_LOADS(LoadAlign)
ASCRIG_ALIGNED_LOADS(DataCopy)
ASCRIG_UNALIGNED_LOADS(LoadUnAlign)
ASCRIG_UNALIGNED_LOADS(DataCopyUnAlign)
ASCRIG_GATHERS(Gather)
ASCRIG_GATHERS(DataCopyGather)

#undef ASCRIG_ALIGNED_LOADS
#undef ASCRIG_UNALIGNED_LOADS
#undef ASCRIG_GATHERS

template <class T = DefaultType, class U>
ASCRIG_REG_INLINE void Load(U& dstReg, const T* srcAddr) {
    ascrig::reg::load_unaligned(reg_detail::kPairWidth<U>, dstReg.reg, nullptr, srcAddr);
}

}  // namespace AscendC::Reg
