// Python's calls of bare kernels.
#include <fmt/core.h>

#include "jobs/launch/entry_source.h"
#include "jobs/launch/host.h"
#include "jobs/serve/call.h"
#include "runtime/interruptions.h"

namespace ascrig::jobs {
namespace {

LaunchRequest kernel_of(const Call& call) {
    LaunchRequest launch;
    launch.files = call.request.all("file");
    launch.kernel = call.request.text("name");
    launch.build = call.build_options();
    launch.options = call.options;
    return launch;
}

Bindings bindings_of(const Call& call) {
    const Message& request = call.request;
    Bindings bindings;
    bindings.inputs = call.specs("in");
    bindings.outputs = call.specs("out");
    for (const std::string& argument : request.all("argument")) bindings.add_argument(argument);
    if (request.has("tiling")) bindings.set_tiling(request.text("tiling"));
    if (request.has("tiling_bytes")) {
        bindings.tiling.file = "bytes";
        bindings.tiling.bytes = from_hexadecimal(request.text("tiling_bytes"));
    }
    if (request.has("workspace")) bindings.workspace_bytes = request.number("workspace");
    return bindings;
}

// A worker serves one kernel, which is built for each set of types and bindings.
const entry::Entry& entry_for(const LaunchRequest& launch, const std::vector<BoundTensor>& tensors) {
    static auto* const kEntries = new std::map<Words, const entry::Entry*>;
    Words key = launch.bindings.shape();
    key.push_back(std::to_string(launch.tiling_key));
    for (const BoundTensor& tensor : tensors) key.emplace_back(tensor::short_name(tensor.type.element));
    const entry::Entry*& entry = (*kEntries)[key];
    if (entry == nullptr) {
        const runtime::UntimedWork building;
        entry = &load_entry(build_kernel(launch, tensors, kernel_build_request(launch)));
    }
    return *entry;
}

}  // namespace

void describe_kernel(Call& call) {
    const runtime::UntimedWork building;
    const LaunchRequest launch = kernel_of(call);
    for (const std::string& name : parameter_names(kernel_build_request(launch), launch.kernel))
        call.reply.add("parameter", name);
}

void call_kernel(Call& call) {
    LaunchRequest launch = kernel_of(call);
    launch.blocks = call.request.number("blocks");
    launch.tiling_key = call.request.number("tiling_key");
    launch.bindings = bindings_of(call);
    std::vector<BoundTensor> tensors;
    for (const tensor::Spec& spec : launch.bindings.inputs) {
        const auto [type, address] = call.tensors.input(spec, 0);
        tensors.push_back({spec.name, type, {}, {}, address});
    }
    for (const tensor::Spec& spec : launch.bindings.outputs) {
        const tensor::TensorType type = spec.declared_type();
        tensors.push_back({spec.name, type, {}, {}, call.tensors.output(spec.name, type, 0)});
        call.give_output(spec.name, {type, tensors.back().address});
    }
    if (!call.only_plans()) call.has_stopped = !run_entry(entry_for(launch, tensors), launch, tensors);
}

}  // namespace ascrig::jobs
