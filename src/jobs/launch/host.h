// What a host program would do for a kernel: allocate, upload, launch, wait, download.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/launch/launch.h"
#include "tensor/input.h"

namespace ascrig::jobs {

struct BoundTensor {
    std::string name;
    tensor::TensorType type;
    std::optional<tensor::Input> input;
    std::optional<std::string> output_path;
};

// Reads the inputs' headers and tries the outputs' paths. Throws Error.
std::vector<BoundTensor> open_tensors(const Bindings& bindings);

// Takes over this process's session, and returns the code to exit with.
int act_as_host(const std::string& library, const LaunchRequest& request, std::vector<BoundTensor>& tensors);

}  // namespace ascrig::jobs
