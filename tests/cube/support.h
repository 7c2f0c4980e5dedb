// Matrices for the cube's tests, laid out by the documents' formulas and put there behind the machine's back.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "kernel_operator.h"
#include "machine/core.h"
#include "support/rig.h"

namespace ascrig::test {

inline const chip::Chip* const kBothChips[] = {&ascend_910b(), &ascend_950()};

inline int round_up(int value, int unit) { return (value + unit - 1) / unit * unit; }

inline int roll(std::mt19937& random, int least, int most) {
    return std::uniform_int_distribution<int>(least, most)(random);
}

inline Outcome on_cube(Rig& rig, const std::function<void()>& kernel) { return rig.run(1, kernel, KernelKind::cube); }

inline Outcome on_cube(const chip::Chip& chip, const std::function<void()>& kernel, RigOptions options = {}) {
    Rig rig(chip, options);
    return on_cube(rig, kernel);
}

// All of a memory, poisoned.
template <class T>
AscendC::LocalTensor<T> whole(Memory memory) {
    const uint32_t bytes = machine::current_core().architecture().bytes_of(memory);
    return AscendC::LocalTensor<T>(api::place_tensor(memory, 0, 0, bytes));
}

template <class T>
T* raw(const AscendC::LocalTensor<T>& tensor) {
    return reinterpret_cast<T*>(tensor.ref().address);
}

template <class T>
AscendC::GlobalTensor<T> global(T* address) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(address);
    return tensor;
}

// In strips of `width` columns, each of `rows` rows.
inline int nz_index(int row, int column, int rows, int width = 16) {
    return (column / width * rows + row) * width + column % width;
}

template <AscendC::HardEvent kEvent>
void sync() {
    AscendC::SetFlag<kEvent>(0);
    AscendC::WaitFlag<kEvent>(0);
}

}  // namespace ascrig::test
