// The atomic mode of copies to GM, and fills of GM.
#pragma once

#include <cstdint>

#include "ascrig/api/global_stores.h"
#include "basic_api/tensors.h"
#include "basic_api/vector_params.h"

namespace AscendC {

template <class T>
void SetAtomicAdd() {
    ascrig::api::set_atomic_add(ascrig::kElementType<T>);
}
template <class T>
void SetAtomicMax() {
    ascrig::api::set_atomic_max(ascrig::kElementType<T>);
}
template <class T>
void SetAtomicMin() {
    ascrig::api::set_atomic_min(ascrig::kElementType<T>);
}
template <class T>
void SetAtomicType() {
    ascrig::api::set_atomic_type(ascrig::kElementType<T>);
}
inline void DisableDmaAtomic() { ascrig::api::disable_atomics(); }
inline void SetAtomicNone() { ascrig::api::disable_atomics(); }

enum class AtomicDtype { ATOMIC_NONE = 0, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum class AtomicOp { ATOMIC_SUM = 0 };

template <AtomicDtype type, AtomicOp op>
void SetStoreAtomicConfig() {
    ascrig::api::set_store_atomic_type(static_cast<uint16_t>(type));
}
inline void GetStoreAtomicConfig(uint16_t& atomicType, uint16_t& atomicOp) {
    atomicType = ascrig::api::store_atomic_type();
    atomicOp = static_cast<uint16_t>(AtomicOp::ATOMIC_SUM);
}

template <class T>
void Fill(const GlobalTensor<T>& gmWorkspaceAddr, uint64_t size, PrimT<T> value) {
    ascrig::api::fill_global("Fill", gmWorkspaceAddr.ref(), ascrig::kElementType<T>, size, detail::scalar_bits(value));
}
template <class T>
void InitGlobalMemory(const GlobalTensor<T>& gmWorkspaceAddr, uint64_t size, PrimT<T> value) {
    ascrig::api::fill_global("InitGlobalMemory", gmWorkspaceAddr.ref(), ascrig::kElementType<T>, size,
                             detail::scalar_bits(value));
}
template <class T>
void InitOutput(const GlobalTensor<T>& gmWorkspaceAddr, uint32_t size, PrimT<T> value = {}) {
    ascrig::api::fill_global("InitOutput", gmWorkspaceAddr.ref(), ascrig::kElementType<T>, size,
                             detail::scalar_bits(value));
}

}  // namespace AscendC
