// Making and combining masks.
#pragma once

#include "basic_api/registers/types.h"

namespace AscendC::Reg {

enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };

template <class T, MaskPattern mode = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne>
ASCRIG_REG_INLINE MaskReg CreateMask() {
    MaskReg mask;
    ascrig::reg::create_mask(mask, reg_detail::kWidth<T, regTrait.REG_NUM>, static_cast<ascrig::reg::Pattern>(mode));
    return mask;
}

template <class T, const RegTrait& regTrait = RegTraitNumOne>
ASCRIG_REG_INLINE MaskReg UpdateMask(uint32_t& scalarValue) {
    constexpr uint32_t kWidth = reg_detail::kWidth<T, regTrait.REG_NUM>;
    constexpr uint32_t kLanes = ascrig::reg::kBytes / kWidth;
    MaskReg mask;
    ascrig::reg::update_mask(mask, kWidth, scalarValue);
    scalarValue = scalarValue < kLanes ? 0 : scalarValue - kLanes;
    return mask;
}

template <class T>
ASCRIG_REG_INLINE MaskReg MoveMask() {
    static_assert(sizeof(T) == 2 || sizeof(T) == 4, "MoveMask takes types of 16 and 32 bits");
    MaskReg mask;
    ascrig::reg::read_vector_mask(mask, sizeof(T));
    return mask;
}

template <class T = DefaultType, int16_t offset, class U>
ASCRIG_REG_INLINE void MaskGenWithRegTensor(MaskReg& dst, const U& srcReg) {
    constexpr int kWidth = sizeof(typename U::ActualT);
    static_assert((kWidth == 2 || kWidth == 4) && offset >= 0 && offset < 8 * kWidth,
                  "offset is 0 to 15 for types of 16 bits, and 0 to 31 for those of 32");
    ascrig::reg::mask_from_register(dst, kWidth, srcReg.reg[0], offset);
}

#define ASCRIG_BINARY(Name, operation)                                                                         \
    ASCRIG_REG_INLINE void Name(MaskReg& dst, const MaskReg& src0, const MaskReg& src1, const MaskReg& mask) { \
        ascrig::reg::combine_masks(reg_detail::Operation::operation, dst, src0, src1, mask);                   \
    }
#define ASCRIG_UNARY(Name, operation)                                                      \
    ASCRIG_REG_INLINE void Name(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {   \
        ascrig::reg::combine_masks(reg_detail::Operation::operation, dst, src, src, mask); \
    }
#define ASCRIG_MOVE(Name)         \
    ASCRIG_UNARY(Name, mask_move) \
    ASCRIG_REG_INLINE void Name(MaskReg& dst, const MaskReg& src) { dst = src; }
#define ASCRIG_REPACK(Name, operation)                                                                      \
    template <HighLowPart part = HighLowPart::LOWEST>                                                       \
    ASCRIG_REG_INLINE void Name(MaskReg& dst, const MaskReg& src) {                                         \
        ascrig::reg::repack_mask(reg_detail::Operation::operation, dst, src, part == HighLowPart::HIGHEST); \
    }
#define ASCRIG_INTERLEAVE(Name, operation)                                                                  \
    template <class T>                                                                                      \
    ASCRIG_REG_INLINE void Name(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0, const MaskReg& src1) {   \
        ascrig::reg::interleave_masks(reg_detail::Operation::operation, sizeof(T), dst0, dst1, src0, src1); \
    }

ASCRIG_BINARY(And, mask_and)
ASCRIG_BINARY(MaskAnd, mask_and)
ASCRIG_BINARY(Or, mask_or)
ASCRIG_BINARY(MaskOr, mask_or)
ASCRIG_BINARY(Xor, mask_xor)
ASCRIG_BINARY(MaskXor, mask_xor)
ASCRIG_BINARY(Select, mask_select)
ASCRIG_BINARY(MaskSel, mask_select)
ASCRIG_UNARY(Not, mask_not)
ASCRIG_UNARY(MaskNot, mask_not)
ASCRIG_MOVE(Move)
ASCRIG_MOVE(MaskMov)
ASCRIG_REPACK(Pack, mask_pack)
ASCRIG_REPACK(MaskPack, mask_pack)
ASCRIG_REPACK(UnPack, mask_unpack)
ASCRIG_REPACK(MaskUnPack, mask_unpack)
ASCRIG_INTERLEAVE(Interleave, mask_interleave)
ASCRIG_INTERLEAVE(MaskInterleave, mask_interleave)
ASCRIG_INTERLEAVE(DeInterleave, mask_deinterleave)
ASCRIG_INTERLEAVE(MaskDeInterleave, mask_deinterleave)

#undef ASCRIG_BINARY
#undef ASCRIG_UNARY
#undef ASCRIG_MOVE
#undef ASCRIG_REPACK
#undef ASCRIG_INTERLEAVE

}  // namespace AscendC::Reg
