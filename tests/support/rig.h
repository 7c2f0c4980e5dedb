// Runs a lambda as a kernel on a machine of its own.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ascrig/launch.h"
#include "check/checker.h"
#include "chip/chip.h"
#include "machine/machine.h"
#include "report/report.h"

namespace ascrig::test {

using chip::ascend_910b;
using chip::ascend_950;

struct RigOptions {
    bool check = true;     // contract findings, as Core::flag gives them
    bool observe = false;  // the checker's races and memory rules too: the kernel then needs its real syncs
    bool auto_sync = true;
    unsigned threads = 1;
    check::CheckerSettings checker{};
};

struct Outcome {
    std::vector<report::Finding> findings;  // of every launch so far
    std::string output;

    // "out-of-bounds,deadlock"; empty for a clean run. Compare it whole.
    std::string rules() const;
    // Every finding as the user would see it.
    std::string text() const;
};

class Rig {
public:
    explicit Rig(const chip::Chip& chip = ascend_910b(), RigOptions options = {});

    // GM that the host may also read and write directly between launches.
    template <class T>
    T* allocate(uint64_t count) {
        return static_cast<T*>(machine_->allocate(0, count * sizeof(T)));
    }
    template <class T>
    T* upload(const std::vector<T>& values) {
        T* address = allocate<T>(values.size());
        machine_->copy(address, values.data(), values.size() * sizeof(T));
        return address;
    }

    // Waits for the launch. Use EXPECT inside the kernel, never ASSERT or an exception.
    Outcome run(uint32_t blocks, const std::function<void()>& kernel, KernelKind kind = KernelKind::vector);
    Outcome run(const std::function<void()>& kernel) { return run(1, kernel); }

    void launch(machine::Stream& stream, uint32_t blocks, const std::function<void()>& kernel,
                KernelKind kind = KernelKind::vector);
    Outcome outcome() const;

    machine::Machine& machine() { return *machine_; }
    machine::Stream& stream() { return *stream_; }

private:
    std::string output_;
    std::unique_ptr<machine::Machine> machine_;
    std::shared_ptr<machine::Stream> stream_;
};

// Inside a kernel: puts values into a LocalTensor, or takes them out, behind the machine's back.
template <class Tensor, class T>
void poke(const Tensor& tensor, const std::vector<T>& values) {
    auto* const address = reinterpret_cast<void*>(tensor.GetPhyAddr());
    if (!values.empty()) std::memcpy(address, values.data(), values.size() * sizeof(T));
}
template <class T, class Tensor>
std::vector<T> peek(const Tensor& tensor, uint64_t count) {
    const auto* first = reinterpret_cast<const T*>(tensor.GetPhyAddr());
    return {first, first + count};
}

}  // namespace ascrig::test
