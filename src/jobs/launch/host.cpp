#include "jobs/launch/host.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "jobs/launch/values.h"
#include "runtime/session.h"
#include "support/files.h"
#include "support/shortage.h"
#include "tensor/output.h"

namespace ascrig::jobs {
namespace {

using Bytes = std::vector<std::byte>;

constexpr FileLimit kTilingFile{64, "tiling data"};

Bytes constructed(const entry::Value& value) {
    Bytes bytes(value.bytes);
    value.construct(bytes.data());
    return bytes;
}

Bytes pointer_to(void* address) {
    Bytes bytes(sizeof address);
    std::memcpy(bytes.data(), static_cast<const void*>(&address), sizeof address);
    return bytes;
}

// Kernels take untyped data as bytes, and move the bits of any type as unsigned integers of its width.
bool can_point_to(ElementType pointee, ElementType element) {
    const bool carries_bits = pointee == ElementType::uint16 || pointee == ElementType::uint32 ||
                              pointee == ElementType::uint64 || pointee == ElementType::int8;
    return pointee == element || pointee == ElementType::opaque || pointee == ElementType::uint8 ||
           (carries_bits && bits_of(pointee) == bits_of(element));
}

class Host {
public:
    Host(const entry::Entry& entry, const LaunchRequest& request, std::vector<BoundTensor>& tensors)
        : entry_(entry), request_(request), bindings_(request.bindings), tensors_(tensors) {}
    ~Host() {
        for (void* address : temporaries_) machine_.release(address);
    }
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;

    // False if the launch stopped.
    bool run() {
        const Words names(entry_.names, entry_.names + entry_.parameter_count);
        const std::vector<Role> roles = assign_roles(entry_.kernel, names, bindings_);
        std::vector<Bytes> values(names.size());
        for (size_t at = 0; at < names.size(); ++at) {
            values[at] = argument(roles[at], names[at], entry_.parameters[at]);
        }
        std::vector<void*> arguments(values.size());
        std::ranges::transform(values, arguments.begin(), [](Bytes& value) { return value.data(); });

        machine::LaunchRequest launch;
        launch.kernel = bind_kernel([&] { entry_.call(arguments.data()); });
        launch.blocks = request_.blocks;
        launch.tiling_key = request_.tiling_key;
        const auto stream = runtime::default_stream();
        machine_.launch(*stream, launch);
        return machine_.synchronize(*stream) == machine::StreamStatus::done;
    }

private:
    Bytes argument(Role role, const std::string& name, const entry::Value& parameter) {
        if ((role == Role::tensor || role == Role::workspace) && !parameter.is_pointer) {
            throw Error(fmt::format("the parameter {0} is not a pointer: give it with --arg {0}=VALUE", name));
        }
        switch (role) {
            case Role::tensor: return pointer_to(place_tensor(name, parameter));
            case Role::workspace: return pointer_to(workspace());
            case Role::tiling: return tiling_argument(name, parameter);
            case Role::value: return value_argument(name, parameter);
            case Role::unused: break;
        }
        return constructed(parameter);
    }

    void* allocate(uint64_t bytes, const std::string& label) {
        void* address = machine_.allocate(0, bytes, label);
        if (address == nullptr) throw no_room_for(bytes, label);
        return address;
    }

    void* temporary(uint64_t bytes, const std::string& label) {
        return temporaries_.emplace_back(allocate(bytes, label));
    }

    void* workspace() {
        const uint64_t own = bindings_.workspace_bytes.value_or(0);
        return temporary(std::max(own, own + entry_.reserved_workspace_bytes), "--workspace");
    }

    void* place_tensor(const std::string& name, const entry::Value& parameter) {
        BoundTensor& tensor = *std::ranges::find(tensors_, name, &BoundTensor::name);
        if (!can_point_to(parameter.element, tensor.type.element)) {
            throw Error(fmt::format("the parameter {} points to {}, but its tensor is {}", name,
                                    name_of(parameter.element), to_string(tensor.type)));
        }
        if (tensor.address != nullptr) return tensor.address;
        tensor.address = allocate(tensor.type.bytes(), (tensor.input ? "input " : "output ") + name);
        if (tensor.input) {
            tensor.input->read(tensor.address);
            machine_.note_host_write(tensor.address, tensor.type.bytes());
        }
        return tensor.address;
    }

    // The entry describes the assignments that name a field, in their order.
    Bytes filled(const std::string& parameter, const entry::Value& type) const {
        Bytes bytes = constructed(type);
        const entry::Field* next = entry_.fields;
        for (const Assignment& assignment : bindings_.assignments) {
            const entry::Field field = assignment.field.empty() ? entry::Field{0, 1, type.element} : *next++;
            if (assignment.parameter == parameter) store(assignment, field, bytes.data());
        }
        return bytes;
    }

    Bytes value_argument(const std::string& name, const entry::Value& parameter) const {
        if (!parameter.is_pointer) return filled(name, parameter);
        for (const Assignment& assignment : bindings_.assignments) {
            const bool is_null = assignment.field.empty() && driver::is_one_of(assignment.value, {"0", "nullptr"});
            if (assignment.parameter == name && !is_null) {
                throw Error(fmt::format("the parameter {} is a pointer: give it a tensor with --in or --out", name));
            }
        }
        return pointer_to(nullptr);
    }

    Bytes tiling_argument(const std::string& name, const entry::Value& parameter) {
        Bytes data = filled("", entry_.tiling);
        if (const std::string& file = bindings_.tiling.file; !file.empty()) {
            const std::string contents =
                bindings_.tiling.bytes ? *bindings_.tiling.bytes : read_file(file, kTilingFile);
            const auto* first = reinterpret_cast<const std::byte*>(contents.data());
            data.assign(first, first + contents.size());
        }
        if (!parameter.is_pointer) {
            if (data.size() == parameter.bytes) return data;
            throw Error(fmt::format("--tiling gives {} bytes, but the parameter {} has {}", data.size(), name,
                                    parameter.bytes));
        }
        void* address = temporary(data.size(), "tiling data");
        machine_.copy(address, data.data(), data.size());
        return pointer_to(address);
    }

    const entry::Entry& entry_;
    const LaunchRequest& request_;
    const Bindings& bindings_;
    std::vector<BoundTensor>& tensors_;
    machine::Machine& machine_ = runtime::session_machine();
    std::vector<void*> temporaries_;
};

}  // namespace

std::vector<BoundTensor> open_tensors(const Bindings& bindings) {
    std::vector<BoundTensor> tensors;
    for (const tensor::Spec& spec : bindings.inputs) {
        tensor::Input input(spec);
        tensors.push_back({spec.name, input.type(), std::move(input), std::nullopt});
    }
    std::vector<tensor::Output> outputs;
    for (const tensor::Spec& spec : bindings.outputs) {
        auto tensor = std::ranges::find(tensors, spec.name, &BoundTensor::name);
        if (tensor == tensors.end()) tensor = tensors.insert(tensor, {spec.name, spec.declared_type(), {}, {}});
        spec.require_agreement(tensor->type);
        tensor->output_path = spec.path_for(0);
        outputs.push_back({spec.path_for(0), tensor->type, nullptr});
    }
    tensor::check_outputs(outputs);
    return tensors;
}

const entry::Entry& load_entry(const std::string& library) {
    void* handle = dlopen(library.c_str(), RTLD_NOW);
    const void* entry = handle == nullptr ? nullptr : dlsym(handle, entry::kSymbol);
    if (entry == nullptr) throw Error(fmt::format("cannot load the kernel: {}", dlerror()));
    return *static_cast<const entry::Entry*>(entry);
}

bool run_entry(const entry::Entry& entry, const LaunchRequest& request, std::vector<BoundTensor>& tensors) {
    return Host(entry, request, tensors).run();
}

int act_as_host(const std::string& library, const LaunchRequest& request, std::vector<BoundTensor>& tensors) try {
    if (!run_entry(load_entry(library), request, tensors)) return EXIT_FAILURE;
    std::vector<tensor::Output> outputs;
    for (const BoundTensor& tensor : tensors) {
        if (tensor.output_path) outputs.push_back({*tensor.output_path, tensor.type, tensor.address});
    }
    tensor::write_outputs(outputs);
    return EXIT_SUCCESS;
} catch (const Error& error) {
    runtime::end_session(error);
}

}  // namespace ascrig::jobs
