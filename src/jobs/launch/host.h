// What a host program would do for a kernel: allocate, upload, launch, wait, download.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ascrig/kernel_entry.h"
#include "jobs/launch/launch.h"
#include "tensor/input.h"

namespace ascrig::jobs {

struct BoundTensor {
    std::string name;
    tensor::TensorType type;
    std::optional<tensor::Input> input;
    std::optional<std::string> output_path;
    void* address = nullptr;  // once it is in GM
};

// Reads the inputs' headers and tries the outputs' paths. Throws Error.
std::vector<BoundTensor> open_tensors(const Bindings& bindings);

// Builds the library that exports the kernel's entry, and returns its path. Throws Error.
std::string build_kernel(const LaunchRequest& request, const std::vector<BoundTensor>& tensors,
                         driver::BuildRequest build);

const entry::Entry& load_entry(const std::string& library);  // throws Error

// Places the tensors that have no address, launches and waits. False if the launch stopped. Throws Error.
bool run_entry(const entry::Entry& entry, const LaunchRequest& request, std::vector<BoundTensor>& tensors);

// Takes over this process's session, and returns the code to exit with.
int act_as_host(const std::string& library, const LaunchRequest& request, std::vector<BoundTensor>& tensors);

}  // namespace ascrig::jobs
