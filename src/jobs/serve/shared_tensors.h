// Tensors in a file that Python maps too. Each is an allocation of its own, with guards, whose pages are the file's.
#pragma once

#include <map>

#include "jobs/tensor_store.h"

namespace ascrig::jobs {

class SharedTensors final : public TensorStore {
public:
    explicit SharedTensors(int descriptor) : descriptor_(descriptor) {}

    // Python has put the inputs below this offset, so the outputs go above it.
    void begin_call(uint64_t inputs_end) { end_ = inputs_end; }
    // What the call did not use is released. The rest is kept, since a new mapping costs a fault for each page.
    void end_call();

    // The spec's path is the tensor's offset. Inputs at one offset are one allocation.
    PlacedTensor input(const tensor::Spec& spec, unsigned rank) override;
    void* output(const std::string& name, const tensor::TensorType& type, unsigned rank) override;

    uint64_t end() const { return end_; }
    uint64_t offset_of(const void* address) const;

private:
    struct Mapping {
        void* address = nullptr;
        uint64_t bytes = 0;
        unsigned device = 0;
        std::string label;
        bool is_used = false;
    };

    void* map(uint64_t offset, uint64_t bytes, unsigned device, const std::string& label);

    int descriptor_;
    uint64_t end_ = 0;
    std::map<uint64_t, Mapping> mappings_;  // by offset
};

}  // namespace ascrig::jobs
