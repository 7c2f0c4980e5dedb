// Builds the source that the fusion compiler emits, and launches it.
#pragma once

#include "driver/build.h"
#include "fuse/compiler.h"
#include "jobs/tensor_store.h"
#include "runtime/chip_file.h"

namespace ascrig::jobs {

// `model` is the name of an NDDMA model. Throws Error.
fuse::Target fusion_target(const chip::Chip& chip, const runtime::ChipFile& file, const std::string& model);

inline fuse::OperatorName unnamed_operator() { return {"fused_op", "FusedOp"}; }

// ops/fusion, by its paths within a project.
fuse::Files fusion_headers();

// Several kernels can share one run of the compiler.
class FusedLibrary {
public:
    void add(const fuse::Compiled& compiled, const fuse::OperatorName& name, const fuse::Names& statements);
    // `request` gives the architecture and any flags. Returns the path.
    std::string build(driver::BuildRequest request) const;

private:
    fuse::Files files_ = fusion_headers();
    std::string entries_;
};

class FusedKernel {
public:
    // The tiling data begins with the plans.
    struct Tiling {
        std::vector<int64_t> data;
        fusion::Launch launch;

        fusion::Plan& plan(size_t nest) { return reinterpret_cast<fusion::Plan*>(data.data())[nest]; }
    };

    FusedKernel(const std::string& library, const fuse::Compiled& compiled, const std::string& name);

    // By the emitted host function. Throws Error if that refuses the sizes.
    Tiling tile(const fuse::Numbers& symbols) const;

    // `tensors` are the inputs and the outputs. False if a launch stopped.
    bool run(machine::Machine& machine, std::vector<void*> tensors, Tiling tiling) const;

private:
    const fuse::Compiled& compiled_;
    void (*tile_)(void* data, const int64_t* symbols, uint32_t cores, fusion::Launch* launch);
    void (*call_)(size_t launch, void* const* addresses);
};

}  // namespace ascrig::jobs
