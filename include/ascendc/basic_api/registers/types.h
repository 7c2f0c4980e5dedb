// Registers, and the settings that their operations take.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascrig/api/registers.h"
#include "basic_api/conversion.h"
#include "basic_api/elementwise/compare.h"
#include "basic_api/number_types.h"
#include "basic_api/reduction.h"

// A finding names the return address of the library's call, so that has to lie in the kernel's own code.
#define ASCRIG_REG_INLINE [[gnu::always_inline]] inline

namespace AscendC {
namespace Reg {

using AscendC::ReduceType;

enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class HighLowPart { LOWEST, HIGHEST };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK };

struct DefaultType {};

struct RegTrait {
    int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne{1};
inline constexpr RegTrait RegTraitNumTwo{2};

template <class T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
    using ActualT = T;
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = regTrait.REG_NUM;

    // Not defaulted, so that `= {}` does not clear 256 bytes and a copy is not passed on the stack.
    ASCRIG_REG_INLINE RegTensor() {}
    ASCRIG_REG_INLINE RegTensor(const RegTensor& other) { *this = other; }
    ASCRIG_REG_INLINE RegTensor& operator=(const RegTensor& other) {
        for (int part = 0; part < REG_NUM && this != &other; ++part) ascrig::reg::assign(reg[part], other.reg[part]);
        return *this;
    }

    ascrig::reg::Register reg[REG_NUM];
};

struct MaskReg : ascrig::reg::Mask {
    ASCRIG_REG_INLINE MaskReg() {}
};

struct AddrReg {
    uint32_t bytes = 0;
};

struct UnalignReg : ascrig::reg::Unaligned {};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

template <class T>
ASCRIG_REG_INLINE AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0, uint32_t stride1 = 0,
                                        uint16_t index2 = 0, uint32_t stride2 = 0, uint16_t index3 = 0,
                                        uint32_t stride3 = 0) {
    return {(index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3) * uint32_t{sizeof(T)}};
}

namespace reg_detail {

using ascrig::reg::Form;
using ascrig::reg::kAllActive;
using ascrig::reg::Operation;
using ascrig::reg::Second;
using ascrig::reg::Spread;

// Keeps masks and scalars from the overloads that take registers.
template <class U>
using IfRegister = decltype(U::REG_NUM);
template <class U>
using IfScalar = std::enable_if_t<sizeof(U) <= sizeof(uint64_t), int>;

// The bytes of a register that one element takes.
template <class T, int kRegisters = 1>
inline constexpr unsigned kWidth = sizeof(T) / kRegisters;

// For the unaligned accesses.
template <class U>
inline constexpr unsigned kPairWidth = U::REG_NUM == 2 ? sizeof(typename U::ActualT) : 0;

template <class Dst, class Src = Dst>
constexpr Form form_of(Operation operation, MaskMergeMode mode = MaskMergeMode::ZEROING, int variant = 0,
                       RoundMode rounding = RoundMode::UNKNOWN) {
    return {operation,
            ascrig::kElementType<typename Src::ActualT>,
            ascrig::kElementType<typename Dst::ActualT>,
            static_cast<uint8_t>(variant),
            rounding == RoundMode::UNKNOWN ? ascrig::Rounding::unspecified : static_cast<ascrig::Rounding>(rounding),
            mode == MaskMergeMode::MERGING,
            Src::REG_NUM == 2,
            Dst::REG_NUM == 2};
}

template <class U, class Scalar>
ASCRIG_REG_INLINE Second scalar_for(Scalar value) {
    using T = typename U::ActualT;
    Second second;
    second.scalar = 0;
    if constexpr (std::is_constructible_v<T, Scalar>) {
        const auto converted = static_cast<T>(value);
        __builtin_memcpy(&second.scalar, &converted, sizeof converted);
    } else {
        __builtin_memcpy(&second.scalar, &value, sizeof value);
    }
    return second;
}

template <Operation operation, MaskMergeMode mode = MaskMergeMode::ZEROING, int variant = 0,
          RoundMode rounding = RoundMode::UNKNOWN, class Dst, class Src>
ASCRIG_REG_INLINE void run(Dst& dst, const Src& first, Second second, const ascrig::reg::Mask& mask) {
    constexpr Form kForm = form_of<Dst, Src>(operation, mode, variant, rounding);
    ascrig::reg::kernels[static_cast<int>(operation)][static_cast<int>(kForm.type)](kForm, dst.reg, first.reg, second,
                                                                                    mask);
}

template <class T>
ASCRIG_REG_INLINE T* plus_bytes(T* address, int64_t bytes) {
    return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(address) + bytes);
}

// Offsets are 32 bits wide on the device, so kernels step backwards with unsigned ones too.
template <class T>
ASCRIG_REG_INLINE T* plus(T* address, AddrReg offset) {
    return plus_bytes(address, static_cast<int32_t>(offset.bytes));
}

// The address of this access. With POST_MODE_UPDATE, `address` moves on for the next.
template <PostLiteral postMode, class T>
ASCRIG_REG_INLINE T* step(T*& address, int64_t bytes) {
    T* const first = address;
    T* const moved = plus_bytes(address, static_cast<int32_t>(bytes));
    if constexpr (postMode == PostLiteral::POST_MODE_NORMAL) return moved;
    address = moved;
    return first;
}

}  // namespace reg_detail
}  // namespace Reg

namespace MicroAPI = Reg;

}  // namespace AscendC
