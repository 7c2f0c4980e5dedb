// Filling registers, and moving elements between them.
#pragma once

#include "basic_api/registers/types.h"

namespace AscendC::Reg {

enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };

#define ASCRIG_MOVE(Name)                                                                         \
    template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, class U,        \
              reg_detail::IfRegister<U> = 0>                                                      \
    ASCRIG_REG_INLINE void Name(U& dstReg, const U& srcReg, const MaskReg& mask) {                \
        reg_detail::run<reg_detail::Operation::move, mode>(dstReg, srcReg, {}, mask);             \
    }                                                                                             \
    template <class T = DefaultType, class U, reg_detail::IfRegister<U> = 0>                      \
    ASCRIG_REG_INLINE void Name(U& dstReg, const U& srcReg) {                                     \
        reg_detail::run<reg_detail::Operation::move>(dstReg, srcReg, {}, reg_detail::kAllActive); \
    }

#define ASCRIG_INTERLEAVE(Name, operation)                                                                          \
    template <class T = DefaultType, class U, reg_detail::IfRegister<U> = 0>                                        \
    ASCRIG_REG_INLINE void Name(U& dstReg0, U& dstReg1, const U& srcReg0, const U& srcReg1) {                       \
        ascrig::reg::interleave(reg_detail::form_of<U>(reg_detail::Operation::operation), dstReg0.reg, dstReg1.reg, \
                                srcReg0.reg, srcReg1.reg);                                                          \
    }

#define ASCRIG_REPACK(Name, operation)                                                                                \
    template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST, class S, class V, \
              reg_detail::IfRegister<S> = 0>                                                                          \
    ASCRIG_REG_INLINE void Name(S& dstReg, const V& srcReg) {                                                         \
        reg_detail::run<reg_detail::Operation::operation, MaskMergeMode::ZEROING, static_cast<int>(part)>(            \
            dstReg, srcReg, {}, reg_detail::kAllActive);                                                              \
    }

#define ASCRIG_SQUEEZE(Name)                                                                              \
    template <class T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, class U>        \
    ASCRIG_REG_INLINE void Name(U& dstReg, const U& srcReg, const MaskReg& mask) {                        \
        reg_detail::run<reg_detail::Operation::squeeze, MaskMergeMode::ZEROING, static_cast<int>(store)>( \
            dstReg, srcReg, {}, mask);                                                                    \
    }

#define ASCRIG_UNSQUEEZE(Name)                                                       \
    template <class T = DefaultType, class U>                                        \
    ASCRIG_REG_INLINE void Name(U& dstReg, const MaskReg& mask) {                    \
        reg_detail::run<reg_detail::Operation::unsqueeze>(dstReg, dstReg, {}, mask); \
    }

ASCRIG_MOVE(Move)
ASCRIG_MOVE(Copy)
ASCRIG_INTERLEAVE(Interleave, interleave)
ASCRIG_INTERLEAVE(DeInterleave, deinterleave)
ASCRIG_REPACK(Pack, pack)
ASCRIG_REPACK(UnPack, unpack)
ASCRIG_SQUEEZE(Squeeze)
ASCRIG_SQUEEZE(GatherMask)
ASCRIG_UNSQUEEZE(Unsqueeze)
ASCRIG_UNSQUEEZE(PrefixSum)

#undef ASCRIG_MOVE
#undef ASCRIG_INTERLEAVE
#undef ASCRIG_REPACK
#undef ASCRIG_SQUEEZE
#undef ASCRIG_UNSQUEEZE

template <class T = DefaultType, class U, reg_detail::IfRegister<U> = 0>
ASCRIG_REG_INLINE void Select(U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {
    reg_detail::run<reg_detail::Operation::select>(dstReg, srcReg0, {srcReg1.reg}, mask);
}

template <class T = DefaultType, class U, class S, reg_detail::IfRegister<S> = 0>
ASCRIG_REG_INLINE void Duplicate(S& dstReg, U scalarValue) {
    reg_detail::run<reg_detail::Operation::duplicate>(dstReg, dstReg, reg_detail::scalar_for<S>(scalarValue),
                                                      reg_detail::kAllActive);
}

template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U, class S,
          reg_detail::IfRegister<S> = 0, reg_detail::IfScalar<U> = 0>
ASCRIG_REG_INLINE void Duplicate(S& dstReg, U scalarValue, const MaskReg& mask) {
    reg_detail::run<reg_detail::Operation::duplicate, mode>(dstReg, dstReg, reg_detail::scalar_for<S>(scalarValue),
                                                            mask);
}

template <class T = DefaultType, HighLowPart pos = HighLowPart::LOWEST, MaskMergeMode mode = MaskMergeMode::ZEROING,
          class S, reg_detail::IfRegister<S> = 0>
ASCRIG_REG_INLINE void Duplicate(S& dstReg, const S& srcReg, const MaskReg& mask) {
    reg_detail::run<reg_detail::Operation::duplicate_lane, mode, static_cast<int>(pos)>(dstReg, srcReg, {}, mask);
}

template <class T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, class U, class S>
ASCRIG_REG_INLINE void Arange(S& dstReg, U scalarValue) {
    reg_detail::run<reg_detail::Operation::arange, MaskMergeMode::ZEROING, static_cast<int>(order)>(
        dstReg, dstReg, reg_detail::scalar_for<S>(scalarValue), reg_detail::kAllActive);
}

template <class T = DefaultType, class U = DefaultType, class S, class V, reg_detail::IfRegister<V> = 0>
ASCRIG_REG_INLINE void Gather(S& dstReg, const S& srcReg, const V& indexReg) {
    static_assert(sizeof(typename S::ActualT) == sizeof(typename V::ActualT) && sizeof(typename S::ActualT) <= 4,
                  "the indices are as wide as the elements, which have at most 32 bits");
    reg_detail::run<reg_detail::Operation::permute>(dstReg, srcReg, {indexReg.reg}, reg_detail::kAllActive);
}

// The compiler's own name for Duplicate.
inline constexpr std::integral_constant<MaskMergeMode, MaskMergeMode::ZEROING> MODE_ZEROING;
inline constexpr std::integral_constant<MaskMergeMode, MaskMergeMode::MERGING> MODE_MERGING;

template <class S, class U, MaskMergeMode mode>
ASCRIG_REG_INLINE void vdup(S& dstReg, U scalarValue, const MaskReg& mask,
                            std::integral_constant<MaskMergeMode, mode> /*mode*/) {
    Duplicate<DefaultType, mode>(dstReg, scalarValue, mask);
}

}  // namespace AscendC::Reg

using AscendC::Reg::MODE_MERGING;
using AscendC::Reg::MODE_ZEROING;
