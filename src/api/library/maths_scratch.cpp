#include "api/library/maths_scratch.h"

#include <fmt/core.h>

#include <algorithm>

namespace ascrig::api {
namespace {

uint64_t bytes_for(ScratchFactor factor, uint64_t data_bytes) {
    return factor.copies * ((data_bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes) + factor.extra_bytes;
}

}  // namespace

void ScratchFactor::get_range(int64_t elements, uint32_t element_bytes, uint32_t& most, uint32_t& least) const {
    const uint64_t data_bytes = std::clamp<int64_t>(elements, 0, INT32_MAX) * uint64_t{element_bytes};
    least = bytes_for(*this, kRepeatBytes);
    most = std::clamp<uint64_t>(bytes_for(*this, data_bytes), least, UINT32_MAX);
}

void add_factored_scratch(LibraryCall& call, const TensorRef* given, ScratchFactor factor, uint64_t data_bytes) {
    const uint64_t most = bytes_for(factor, data_bytes);
    // Registers can hold what lies between the steps, and kernels for such a chip leave no UB for it.
    if (call.core.architecture().has_register_api) {
        if (given != nullptr && given->memory != Memory::none) call.add_scratch(given, {0, most});
        return;
    }
    // The least size is that of a whole repeat. A shorter call may well do with less.
    const auto documented = static_cast<int64_t>(bytes_for(factor, kRepeatBytes));
    const auto least = static_cast<int64_t>(std::min<uint64_t>(most, documented));
    call.add_scratch(given, {static_cast<uint64_t>(least), most});
    if (given != nullptr && least > 0 && given->bytes >= least && given->bytes < documented) {
        call.core.flag(Rule::scratch_size, report::Severity::warning,
                       fmt::format("{}: sharedTmpBuffer has {} bytes, and the documents ask for at least {}",
                                   call.api_name(), given->bytes, documented),
                       "size it with the function's Get*TmpSize on the host");
    }
}

}  // namespace ascrig::api
