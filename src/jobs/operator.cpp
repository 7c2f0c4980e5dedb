#include "jobs/operator.h"

#include <fmt/format.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <cstdlib>

#include "broadcast/host/plan.h"
#include "jobs/fused.h"
#include "jobs/operator_summary.h"
#include "operators/kernels.h"
#include "runtime/session.h"
#include "tensor/input.h"
#include "tensor/output.h"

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

void check_names(const char* option, const std::vector<tensor::Spec>& specs, const Names& known) {
    for (const tensor::Spec& spec : specs) {
        if (std::ranges::count(known, spec.name) == 0) {
            throw Error(fmt::format("{} {}: the operator has no such tensor, only {}", option, spec.name,
                                    fmt::join(known, " and ")));
        }
        if (std::ranges::count(specs, spec.name, &tensor::Spec::name) > 1) {
            throw Error(fmt::format("{} {} is given twice", option, spec.name));
        }
    }
}

tensor::Input open_input(const OperatorRequest& request, std::string_view name) {
    const auto spec = std::ranges::find(request.inputs, name, &tensor::Spec::name);
    if (spec == request.inputs.end()) throw Error(fmt::format("the input {0} is missing: give --in {0}={0}.npy", name));
    return tensor::Input(*spec);
}

uint8_t* allocate(machine::Machine& machine, const tensor::TensorType& type, const std::string& label) {
    void* address = machine.allocate(0, std::max<uint64_t>(type.bytes(), 1), label);
    if (address == nullptr) throw Error(fmt::format("out of memory for {}, {}", label, tensor::to_string(type)));
    return static_cast<uint8_t*>(address);
}

uint8_t* load(machine::Machine& machine, tensor::Input& input) {
    uint8_t* address = allocate(machine, input.type(), "input " + input.name());
    input.read(address);
    machine.note_host_write(address, input.type().bytes());
    return address;
}

// False if the kernel was found at fault.
bool launch(machine::Machine& machine, const Kernel& kernel, const broadcast::Tiling& tiling, uint8_t* x, uint8_t* y,
            uint8_t* z) {
    if (tiling.cores == 0) return true;
    machine::LaunchRequest request;
    request.kernel = bind_kernel([=] { kernel.run(x, y, z, tiling); });
    request.blocks = tiling.cores;
    request.fallback.name = kernel.name;
    const std::shared_ptr<machine::Stream> stream = machine.create_stream(0);
    machine.launch(*stream, request);
    machine.synchronize(*stream);
    return machine.report().verdict == Verdict::clean;
}

void run(const OperatorRequest& request) {
    const chip::Chip& chip = runtime::session_chip();
    const std::vector<Kernel> kernels = kernels_named(request.name, chip);
    const broadcast::Options options{path_named(request.path)};
    check_names("--in", request.inputs, {"x", "y"});
    check_names("--out", request.outputs, {"z"});
    tensor::Input x = open_input(request, "x");
    tensor::Input y = open_input(request, "y");
    const Kernel kernel = kernel_for(kernels, x.type().element, y.type().element);

    const broadcast::Platform platform = broadcast::platform_of(platform_ascendc::PlatformAscendC(nullptr));
    const broadcast::Plan plan =
        broadcast::make_plan(x.type().shape, y.type().shape, kernel.workload, platform, options);
    tensor::Output z{{}, {kernel.element, plan.output}, nullptr};
    for (const tensor::Spec& spec : request.outputs) {
        spec.require_agreement(z.type);
        z.path = spec.path_for(0);
    }
    tensor::check_outputs({&z, 1});
    if (request.explain) std::fputs(broadcast::explain(plan).c_str(), stderr);
    check_room(chip, {x.type(), y.type(), z.type});

    machine::Machine& machine = runtime::session_machine();
    uint8_t* const x_address = load(machine, x);
    uint8_t* const y_address = load(machine, y);
    uint8_t* const z_address = allocate(machine, z.type, "output z");
    if (!launch(machine, kernel, plan.tiling, x_address, y_address, z_address)) return;
    z.data = z_address;
    tensor::write_outputs({&z, 1});
    if (z.path.empty()) std::fputs(summarise("z", z.type, z.data).c_str(), stdout);
}

}  // namespace

// GM is mapped as it is touched, so a host that is too small would otherwise show only by killing the process.
void check_room(const chip::Chip& chip, const std::vector<tensor::TensorType>& tensors) {
    constexpr double kGibibyte = 1 << 30;
    double needed = 0;
    for (const tensor::TensorType& type : tensors) needed += type.bytes();
    const auto require = [&](double available, std::string_view memory) {
        if (needed <= available) return;
        throw Error(fmt::format("the tensors take {:.1f} GiB, which exceeds the {:.1f} GiB of {}", needed / kGibibyte,
                                available / kGibibyte, memory));
    };
    require(chip.gm_bytes, fmt::format("GM on the {}", chip.soc_name));
    struct sysinfo host {};
    if (sysinfo(&host) == 0) require(1.0 * (host.totalram + host.totalswap) * host.mem_unit, "memory on this host");
}

std::string operator_names() {
    Names names;
    for (const Kernel& kernel : kernels_for(chip::ascend_910b())) names.emplace_back(kernel.name);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    names.insert(names.end(), std::begin(kFusedOperators), std::end(kFusedOperators));
    return fmt::to_string(fmt::join(names, ", "));
}

void run_operator(const OperatorRequest& request) {
    setenv("ASCRIG_OPTIONS", runtime::to_environment(request.options).c_str(), 1);
    try {
        run(request);
    } catch (const Error& error) {
        runtime::end_session(error);
    } catch (const std::exception& refusal) {
        runtime::end_session(Error(refusal.what()));
    }
    std::exit(EXIT_SUCCESS);
}

}  // namespace ascrig::jobs
