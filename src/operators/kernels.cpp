// Compiled once for each __NPU_ARCH__, with ASCRIG_KERNELS as the name of that architecture's function.
#include "operators/kernels.h"

#include <vector>

#include "broadcast/steps.h"

namespace ascrig::operators {
namespace {

template <class Step, class... Types>
void add_operator(std::vector<Kernel>& kernels, const char* name) {
    (kernels.push_back({name,
                        kElementType<Types>,
                        {sizeof(Types), sizeof(broadcast::ComputeType<Types>), broadcast::kTemporariesOf<Step>,
                         broadcast::kWorksInPlace<Step>},
                        broadcast::binary_kernel<Types, Step>}),
     ...);
}

}  // namespace

std::span<const Kernel> ASCRIG_KERNELS() {
    static const std::vector<Kernel> kKernels = [] {
        std::vector<Kernel> kernels;
        add_operator<broadcast::Add, float, half, bfloat16_t, int32_t>(kernels, "add");
        add_operator<broadcast::Sub, float, half, bfloat16_t, int32_t>(kernels, "sub");
        add_operator<broadcast::Mul, float, half, bfloat16_t, int32_t>(kernels, "mul");
        add_operator<broadcast::Div, float, half, bfloat16_t>(kernels, "div");
        add_operator<broadcast::Maximum, float, half, bfloat16_t, int32_t>(kernels, "maximum");
        add_operator<broadcast::Minimum, float, half, bfloat16_t, int32_t>(kernels, "minimum");
        return kernels;
    }();
    return kKernels;
}

}  // namespace ascrig::operators
