// Small things that test kernels share.
#pragma once

#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "kernel_operator.h"
#include "report/report.h"

namespace ascrig::test {

template <class T>
AscendC::GlobalTensor<T> global(T* address) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(address);
    return tensor;
}

template <class T>
AscendC::LocalTensor<T> local(uint32_t offset_bytes, uint32_t count) {
    return {AscendC::TPosition::VECCALC, offset_bytes, count};
}

// Sets an event and waits for it.
template <AscendC::HardEvent kEvent>
ASCRIG_AT_CALLER void sync() {
    AscendC::SetFlag<kEvent>(0);
    AscendC::WaitFlag<kEvent>(0);
}

template <class T>
std::vector<T> ramp(size_t count, T first = 0) {
    std::vector<T> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

// The text after "// @" on each of a finding's lines, so that a test names lines without counting them.
std::vector<std::string> marks_of(const report::Finding& finding);

}  // namespace ascrig::test
