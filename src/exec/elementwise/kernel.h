// Kernels: loops over lanes that lie side by side. They know nothing of masks or strides.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>

#include "ascrig/op.h"
#include "exec/elementwise/details.h"

namespace ascrig::exec::elementwise {

// A vector of the widest target. No granule is larger, and a scalar reaches a kernel as this many bytes of itself.
inline constexpr size_t kVectorBytes = 64;

// Two sources of values, and Select's bits.
inline constexpr size_t kSourceCount = 3;

struct Source {
    const std::byte* address;
    size_t lane_mask;  // all ones, or 0 for a scalar

    template <class T>
    const T* at(size_t lane) const {
        return reinterpret_cast<const T*>(address) + (lane & lane_mask);
    }
};

struct Batch {
    std::byte* destination;
    Source sources[kSourceCount];
    size_t count;
    Op op;
    const ElementwiseDetails& details;
};

struct Kernel {
    void (*run)(const Batch& batch) = nullptr;
    size_t granule = 1;  // a power of two that divides every batch's count, and a repeat's lanes
};

// The SIMD kernels of one target.
class KernelTable {
public:
    // `converts` says that the destination's type is not the sources'.
    void set(std::initializer_list<Op> ops, std::initializer_list<ElementType> types, Kernel kernel,
             bool converts = false);

    const Kernel& find(Op op, ElementType type, bool converts) const { return kernels_[index_of(op, type, converts)]; }

private:
    static constexpr Op kOps[] = {
#define ASCRIG_OP(identifier, ...) Op::identifier,
#include "ascrig/ops/elementwise.def"
#undef ASCRIG_OP
    };

    static size_t index_of(Op op, ElementType type, bool converts) {
        const size_t row = static_cast<size_t>(op) - static_cast<size_t>(kOps[0]);
        return (row * kElementTypeCount + static_cast<size_t>(type)) * 2 + (converts ? 1 : 0);
    }

    std::array<Kernel, std::size(kOps) * kElementTypeCount * 2> kernels_{};
};

// Fills the table from the best target that Highway allows at this moment.
void add_simd_kernels(KernelTable& table);

// The table that instructions use. Tests fill it again for each target.
KernelTable& simd_kernels();

// Plain loops, for the types and modes that the table lacks.
Kernel plain_kernel(ElementType source_type);

}  // namespace ascrig::exec::elementwise
