// Calling a register function, and what it can do beside computing.
#pragma once

#include "basic_api/debug/switches.h"
#include "basic_api/registers/types.h"

#undef __VEC_SCOPE__
#define __VEC_SCOPE__ if (const ::ascrig::reg::Scope ascrig_scope; ascrig_scope.runs())

template <auto funcPtr, class... Args>
inline void asc_vf_call(Args&&... args) {
    if constexpr (((std::is_trivially_copyable_v<std::decay_t<Args>> &&
                    !std::is_array_v<std::remove_reference_t<Args>>)&&...)) {
        auto call = [=]() mutable { funcPtr(args...); };
        const auto run = [](void* closure) { (*static_cast<decltype(call)*>(closure))(); };
        if (ascrig::reg::defer_if_stalled(run, &call, sizeof call)) return;
    }
    __VEC_SCOPE__ { funcPtr(args...); }
}

template <class T, class U, AscendC::Reg::reg_detail::IfRegister<U> = 0>
static void asc_dump_reg(const U& input, uint32_t desc, uint32_t dump_size) {
    if (AscendC::detail::kDumps) ascrig::reg::dump(input.reg[0], ascrig::kElementType<T>, desc, dump_size);
}

template <class T, class U, AscendC::Reg::reg_detail::IfRegister<U> = 0>
static void asc_dump(const U& input, uint32_t desc, uint32_t dump_size) {
    asc_dump_reg<T>(input, desc, dump_size);
}

namespace AscendC {

using ::asc_vf_call;

template <auto funcPtr, class... Args>
ASCRIG_REG_INLINE void VF_CALL(Args&&... args) {
    asc_vf_call<funcPtr>(args...);
}

enum class SpecialPurposeReg { AR };

template <SpecialPurposeReg spr>
int64_t GetSpr() {
    return ascrig::reg::address_register();
}

template <SpecialPurposeReg spr>
void ClearSpr() {
    asc_vf_call<ascrig::reg::clear_address_register>();
}

namespace Reg {

using AscendC::ClearSpr;
using AscendC::GetSpr;

enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };

template <MemType src, MemType dst>
ASCRIG_REG_INLINE void LocalMemBar() {
    constexpr bool kAfterStores = src == MemType::VEC_STORE || src == MemType::VEC_ALL;
    constexpr bool kAfterLoads = src == MemType::VEC_LOAD || src == MemType::VEC_ALL;
    constexpr bool kBeforeStores = dst == MemType::VEC_STORE || dst == MemType::VEC_ALL;
    constexpr bool kBeforeLoads = dst == MemType::VEC_LOAD || dst == MemType::VEC_ALL;
    ascrig::reg::fence({kAfterStores && kBeforeLoads, kAfterLoads && kBeforeStores, kAfterStores && kBeforeStores});
}

}  // namespace Reg
}  // namespace AscendC
