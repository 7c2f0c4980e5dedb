// The tensors that an intrinsic's pointers stand for. Each reaches to the end of its memory or allocation.
#pragma once

#include <cstdint>

#include "basic_api/built_ins.h"
#include "basic_api/tensors.h"

namespace ascrig::intrinsics {

inline TensorRef tensor_in(Memory memory, const volatile void* pointer) {
    if (memory != Memory::gm) return api::tensor_at(memory, reinterpret_cast<uintptr_t>(pointer));
    auto* address = static_cast<std::byte*>(const_cast<void*>(pointer));
    return {address, address, TensorRef::kUnsized, 0, 0, Memory::gm, 0};
}

}  // namespace ascrig::intrinsics
