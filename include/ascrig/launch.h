// What the driver's rewriting of a source calls: the two ends of a kernel launch.
#pragma once

#include <cstdint>

namespace ascrig {

// Which cores one block of a kernel takes.
enum class KernelKind : uint8_t { vector, cube, mix_1_0, mix_0_1, mix_1_1, mix_1_2 };

struct BlockShape {
    uint32_t cube_cores;
    uint32_t vector_cores;

    uint32_t cores() const { return cube_cores + vector_cores; }
};

constexpr BlockShape shape_of(KernelKind kind) {
    switch (kind) {
        case KernelKind::cube:
        case KernelKind::mix_1_0: return {1, 0};
        case KernelKind::mix_1_1: return {1, 1};
        case KernelKind::mix_1_2: return {1, 2};
        default: return {0, 1};
    }
}

struct KernelInfo {
    const char* name;  // has static storage
    KernelKind kind;
    uint32_t architecture;  // the __NPU_ARCH__ that it was compiled for; 0 if it suits any
    bool auto_sync;         // its --cce-auto-sync
};

// The first statement of every kernel. A launch learns from it which cores to start, wherever the kernel is defined.
void enter_kernel(const KernelInfo& kernel);

// Run before main by every translation unit that the driver compiles: it selects the process's chip.
void declare_architecture(uint32_t architecture);

// A kernel bound to its arguments. Every core calls `run`; `destroy` is called once, when the launch has ended.
struct BoundKernel {
    void* closure;
    void (*run)(const void* closure);
    void (*destroy)(void* closure);
};

template <class Function>
BoundKernel bind_kernel(const Function& function) {
    return {new Function(function), [](const void* closure) { (*static_cast<const Function*>(closure))(); },
            [](void* closure) { delete static_cast<Function*>(closure); }};
}

// kernel<<<blocks, dynamic_ub_bytes, stream>>>. A null stream is the current context's default one.
void launch_kernel(uint64_t blocks, uint64_t dynamic_ub_bytes, void* stream, BoundKernel kernel);

// A source that tells the two kinds of core apart is compiled for each. Before main, in constructors of this priority,
// its cube side offers each kernel under a key, by which the vector side finds it.
inline constexpr int kCubeSidePriority = 102;
using AnyKernel = void (*)();
void offer_cube_side(const char* key, AnyKernel kernel);
AnyKernel find_cube_side(const char* key);

// Stops the running core, or outside a kernel the process, with the verdict "unsupported".
[[noreturn]] void not_modelled(const char* feature);

}  // namespace ascrig
