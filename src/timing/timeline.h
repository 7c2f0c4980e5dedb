// The slices of one pipe of one core, within a limit: the first are kept as they are, and later ones in groups.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "report/profile.h"

namespace ascrig::timing {

class SliceList {
public:
    void add(const report::Slice& slice, size_t limit);
    std::vector<report::Slice> take() { return std::move(slices_); }

private:
    std::vector<report::Slice> slices_;
    std::vector<float> longest_;  // the busy time of the instruction that names each
    uint32_t group_ = 1;
};

}  // namespace ascrig::timing
