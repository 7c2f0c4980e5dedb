// A binary operator with NumPy's broadcasting, for a host program:
//
//     const broadcast::Operator<float, broadcast::Add> add({8192, 4096}, {8192, 1});
//     add.launch(x, y, z, stream);
#pragma once

#include "host/plan.h"
#include "kernel/binary.h"
#include "steps.h"

namespace broadcast {

template <class T, class Step>
class Operator {
public:
    // Plans for the current chip. Throws Refusal.
    Operator(const Shape& x, const Shape& y, const Options& options = {})
        : plan_(make_plan(x, y, {sizeof(T), sizeof(ComputeType<T>), kTemporariesOf<Step>, kWorksInPlace<Step>},
                          platform_of(*platform_ascendc::PlatformAscendCManager::GetInstance()), options)) {}

    const Plan& plan() const { return plan_; }

    // The tensors are packed, in device memory. z has the shape plan().output and overlaps neither input.
    void launch(void* x, void* y, void* z, void* stream) const {
        const Tiling& tiling = plan_.tiling;
        if (tiling.cores == 0) return;
        // clang-format off
        binary_kernel<T, Step><<<tiling.cores, nullptr, stream>>>(
            static_cast<uint8_t*>(x), static_cast<uint8_t*>(y), static_cast<uint8_t*>(z), tiling);
        // clang-format on
    }

private:
    Plan plan_;
};

}  // namespace broadcast
