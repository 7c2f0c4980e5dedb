// The beginning and the end of a register function, and what it does to the core beside moving data.
#include <fmt/core.h>

#include <vector>

#include "api/contracts.h"
#include "api/core_state.h"
#include "ascrig/api/debug.h"
#include "machine/running_core.h"
#include "registers/simd.h"
#include "registers/values.h"

namespace ascrig::reg {
namespace {

using machine::RunningCore;

RunningCore& core_with_registers() {
    api::Core& core = api::current_core();
    api::require_feature(core, core.architecture().has_register_api, "the register API");
    [[maybe_unused]] static const bool kHasKernels = (choose_kernels(), true);
    return *RunningCore::on_this_thread();
}

// The caller's variables will be gone by the time that a queued function runs.
bool points_into_stack(const std::vector<uint64_t>& words) {
    const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    return std::ranges::any_of(words, [&](uint64_t word) { return word - frame < machine::Fiber::kStackBytes; });
}

}  // namespace

Scope::Scope() {
    if (unit().is_in_function()) return;
    runs_ = is_outermost_ = core_with_registers().begin_function();
}

Scope::~Scope() {
    if (is_outermost_) RunningCore::on_this_thread()->end_function();
}

bool defer_if_stalled(void (*run)(void* closure), const void* closure, size_t bytes) {
    if (unit().is_in_function()) return false;
    RunningCore& core = core_with_registers();
    if (!core.is_vector_pipe_stalled()) return false;
    std::vector<uint64_t> copy(bytes / sizeof(uint64_t) + 1);
    std::memcpy(copy.data(), closure, bytes);
    if (points_into_stack(copy)) return false;
    core.defer_function([run, copy = std::move(copy)]() mutable { run(copy.data()); });
    return true;
}

void* place_array(size_t declaration, size_t bytes) {
    api::Core& core = api::current_core();
    api::CoreState& state = api::state_of(core);
    for (const api::CoreState::Array& array : state.arrays) {
        if (array.declaration == declaration && array.bytes == bytes) return array.tensor.address;
    }
    const int64_t end = state.arrays.empty() ? core.architecture().bytes_of(Memory::ub)
                                             : state.arrays.back().tensor.address - core.memory(Memory::ub).address;
    const int64_t room = end - state.cursors[static_cast<unsigned>(Memory::ub)];
    if (static_cast<int64_t>(bytes) > room) {
        core.stop(api::Rule::capacity, fmt::format("a __ubuf__ array needs {} bytes, and UB has {} left", bytes, room));
    }
    core.expose_memories();
    const TensorRef tensor = api::place_tensor(Memory::ub, 0, (end - bytes) / kBlockBytes * kBlockBytes, bytes);
    state.arrays.push_back({declaration, bytes, tensor});
    return tensor.address;
}

void fence(Fence orders) {
    count(Operation::fence);
    if (unit().watcher != nullptr) unit().watcher->fenced(orders);
}

void clear_address_register() {
    count(Operation::clear_address_register);
    unit().address_register = 0;
    unit().squeezed_bytes = 0;
}

int64_t address_register() {
    core_with_registers().finish(Pipe::v);
    return static_cast<int64_t>(unit().address_register);
}

void dump(const Register& src, ElementType type, uint32_t label, uint32_t elements) {
    Register settled;
    deliver(settled, src, Selection(kAllActive, 1), false);
    api::dump_register(settled.bytes, type, label, elements);
}

}  // namespace ascrig::reg
