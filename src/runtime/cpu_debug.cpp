#include <algorithm>
#include <atomic>

#include "ascrig/api/workspace.h"
#include "runtime/session.h"
#include "support/shortage.h"
#include "tikicpulib.h"

namespace ascrig::cpu_debug {
namespace {

std::atomic<KernelKind> kernel_kind{KernelKind::mix_1_2};
std::atomic<uint64_t> tiling_key{0};

KernelKind kind_of(KernelMode mode) {
    switch (mode) {
        case KernelMode::AIC_MODE: return KernelKind::cube;
        case KernelMode::AIV_MODE: return KernelKind::vector;
        case KernelMode::MIX_AIC_1_1: return KernelKind::mix_1_1;
        case KernelMode::MIX_MODE: break;
    }
    return KernelKind::mix_1_2;
}

}  // namespace

void set_tiling_key(uint64_t key) { tiling_key = key; }

void run(const char* name, uint64_t blocks, BoundKernel kernel) {
    machine::LaunchRequest request;
    request.kernel = kernel;
    request.blocks = blocks;
    request.tiling_key = tiling_key;
    request.fallback.name = name;
    request.fallback.kind = kernel_kind;
    machine::Machine& machine = runtime::session_machine();
    const std::shared_ptr<machine::Stream> stream = runtime::default_stream();
    const api::BareWorkspaces bare_workspaces;
    machine.launch(*stream, request);
    machine.synchronize(*stream);
}

}  // namespace ascrig::cpu_debug

namespace AscendC {

void* GmAlloc(size_t size) {
    ascrig::machine::Machine& machine = ascrig::runtime::session_machine();
    const size_t bytes = std::max<size_t>(size, 1);
    void* memory = machine.allocate(0, bytes);
    if (memory == nullptr) {
        ascrig::runtime::end_session(ascrig::no_room_for(size, "GmAlloc"));
    }
    machine.note_host_write(memory, bytes);
    return memory;
}

void GmFree(void* ptr) {
    ascrig::machine::Machine& machine = ascrig::runtime::session_machine();
    if (ptr != nullptr && !machine.release(ptr)) {
        machine.flag(ascrig::report::Rule::use_after_free,
                     "GmFree's pointer did not come from GmAlloc, or has been freed");
    }
}

void SetKernelMode(KernelMode mode) { ascrig::cpu_debug::kernel_kind = ascrig::cpu_debug::kind_of(mode); }

}  // namespace AscendC
