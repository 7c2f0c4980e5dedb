// The kernels of the built-in operators: the sources in ops/, compiled with ascrig for each architecture.
#pragma once

#include <cstdint>
#include <span>

#include "ascrig/element_type.h"
#include "broadcast/host/tiler.h"

namespace ascrig::operators {

struct Kernel {
    const char* name;
    ElementType element;
    broadcast::Workload workload;
    void (*run)(uint8_t* x, uint8_t* y, uint8_t* z, broadcast::Tiling tiling);
};

// One for each operator and type. Each architecture's are in a library of their own that exports nothing else, since
// its inline functions differ from the other's under the same names.
[[gnu::visibility("default")]] std::span<const Kernel> kernels_2201();
[[gnu::visibility("default")]] std::span<const Kernel> kernels_3510();

}  // namespace ascrig::operators
