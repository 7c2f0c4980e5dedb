#pragma once

#include <cstdint>

namespace ascrig::exec {

// A source may be a lazy load's GM. Reaching past the tile's end keeps memory busy while the kernel goes to the next.
[[gnu::always_inline]] inline void prefetch_after(const void* source) {
    constexpr uintptr_t kDistance = 4096;
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(source) + kDistance));
}

}  // namespace ascrig::exec
