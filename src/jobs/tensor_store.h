// Where a job's tensors lie in GM. Failures throw Error.
#pragma once

#include "machine/machine.h"
#include "tensor/input.h"

namespace ascrig::jobs {

struct PlacedTensor {
    tensor::TensorType type;
    void* address;
};

class TensorStore {
public:
    virtual ~TensorStore() = default;

    virtual PlacedTensor input(const tensor::Spec& spec, unsigned rank) = 0;
    // Its bytes are zero, and count as unwritten.
    virtual void* output(const std::string& name, const tensor::TensorType& type, unsigned rank) = 0;
};

// The command line's: inputs are files or random values. Its allocations last as long as the process.
class FileTensors final : public TensorStore {
public:
    PlacedTensor input(const tensor::Spec& spec, unsigned rank) override;
    void* output(const std::string& name, const tensor::TensorType& type, unsigned rank) override;
};

// Throws Error unless the tensors fit both the chip's GM and this host.
void check_room(const chip::Chip& chip, const std::vector<tensor::TensorType>& tensors);

void* allocate_in_gm(machine::Machine& machine, uint64_t bytes, const std::string& label, unsigned device = 0);

// Into a new allocation of the session's machine.
void* load_into_gm(tensor::Input& input, unsigned device = 0);

}  // namespace ascrig::jobs
