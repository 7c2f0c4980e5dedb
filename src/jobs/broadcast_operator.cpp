#include "jobs/broadcast_operator.h"

#include <fmt/format.h>

#include <algorithm>

#include "jobs/fused.h"
#include "runtime/session.h"

namespace ascrig::jobs {
namespace {

using operators::Kernel;
using Names = std::vector<std::string_view>;

std::span<const Kernel> kernels_for(const chip::Chip& chip) {
    constexpr decltype(&operators::kernels_2201) kTables[chip::kArchitectureCount] = {operators::kernels_2201,
                                                                                      operators::kernels_3510};
    return kTables[chip.architecture.index]();
}

std::vector<Kernel> kernels_named(const std::string& name, const chip::Chip& chip) {
    std::vector<Kernel> kernels;
    std::ranges::copy_if(kernels_for(chip), std::back_inserter(kernels),
                         [&](const Kernel& kernel) { return kernel.name == name; });
    if (kernels.empty()) throw Error(fmt::format("there is no operator \"{}\": use one of {}", name, operator_names()));
    return kernels;
}

Kernel kernel_for(const std::vector<Kernel>& kernels, ElementType x, ElementType y) {
    const char* name = kernels.front().name;
    if (x != y) {
        throw Error(fmt::format("{} needs inputs of one type, but x is {} and y is {}", name, tensor::short_name(x),
                                tensor::short_name(y)));
    }
    Names types;
    for (const Kernel& kernel : kernels) {
        if (kernel.element == x) return kernel;
        types.push_back(tensor::short_name(kernel.element));
    }
    throw Error(fmt::format("{} does not support the type {}: use one of {}", name, tensor::short_name(x),
                            fmt::join(types, ", ")));
}

broadcast::Path path_named(const std::string& name) {
    Names names;
    for (const broadcast::Path path : broadcast::kPaths) {
        if (name == broadcast::name_of(path)) return path;
        names.emplace_back(broadcast::name_of(path));
    }
    throw Error(fmt::format("--path: there is no path \"{}\": use one of {}", name, fmt::join(names, ", ")));
}

}  // namespace

BroadcastOperator::BroadcastOperator(const std::string& name, const std::string& path)
    : kernels_(kernels_named(name, runtime::session_chip())), options_{path_named(path)} {}

tensor::TensorType BroadcastOperator::plan(const tensor::TensorType& x, const tensor::TensorType& y) {
    kernel_ = kernel_for(kernels_, x.element, y.element);
    const broadcast::Platform platform = broadcast::platform_of(platform_ascendc::PlatformAscendC(nullptr));
    plan_ = broadcast::make_plan(x.shape, y.shape, kernel_.workload, platform, options_);
    return {kernel_.element, plan_.output};
}

bool BroadcastOperator::run(void* x, void* y, void* z) const {
    if (plan_.tiling.cores == 0) return true;
    machine::LaunchRequest request;
    request.kernel = bind_kernel([=, this] {
        kernel_.run(static_cast<uint8_t*>(x), static_cast<uint8_t*>(y), static_cast<uint8_t*>(z), plan_.tiling);
    });
    request.blocks = plan_.tiling.cores;
    request.fallback.name = kernel_.name;
    machine::Machine& machine = runtime::session_machine();
    const std::shared_ptr<machine::Stream> stream = machine.create_stream(0);
    machine.launch(*stream, request);
    return machine.synchronize(*stream) == machine::StreamStatus::done;
}

std::string operator_names() {
    Names names;
    for (const Kernel& kernel : kernels_for(chip::ascend_910b())) names.emplace_back(kernel.name);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    names.insert(names.end(), std::begin(kFusedOperators), std::end(kFusedOperators));
    return fmt::to_string(fmt::join(names, ", "));
}

}  // namespace ascrig::jobs
