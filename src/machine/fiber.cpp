#include "machine/fiber.h"

#include <sys/mman.h>

#include <boost/context/detail/fcontext.hpp>
#include <new>

// Null unless the program is built with AddressSanitizer, which has to be told of every switch.
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom, size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** old_bottom, size_t* old_size);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* address, size_t size);
}

namespace ascrig::machine {
namespace {

namespace context = boost::context::detail;

// Wide, so that a kernel's large array cannot step over it.
constexpr size_t kGuardBytes = size_t{1} << 20;

bool sanitized() { return __sanitizer_start_switch_fiber != nullptr; }

}  // namespace

struct FiberEntry {
    static void run(context::transfer_t transfer) {
        auto& fiber = *static_cast<Fiber*>(transfer.data);
        fiber.thread_context_ = transfer.fctx;
        if (sanitized()) __sanitizer_finish_switch_fiber(nullptr, &fiber.thread_stack_, &fiber.thread_stack_bytes_);
        fiber.entry_(fiber.argument_);
    }
};

Fiber::Fiber() {
    void* mapping = mmap(nullptr, kGuardBytes + kStackBytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    mprotect(mapping, kGuardBytes, PROT_NONE);
    stack_ = static_cast<std::byte*>(mapping) + kGuardBytes;
}

Fiber::~Fiber() {
    if (sanitized()) __asan_unpoison_memory_region(stack_, kStackBytes);
    munmap(stack_ - kGuardBytes, kGuardBytes + kStackBytes);
}

void Fiber::prepare(void (*entry)(void*), void* argument) {
    if (sanitized()) __asan_unpoison_memory_region(stack_, kStackBytes);
    entry_ = entry;
    argument_ = argument;
    own_context_ = context::make_fcontext(stack_ + kStackBytes, kStackBytes, FiberEntry::run);
}

void Fiber::resume() {
    void* fake_stack = nullptr;
    if (sanitized()) __sanitizer_start_switch_fiber(&fake_stack, stack_, kStackBytes);
    own_context_ = context::jump_fcontext(own_context_, this).fctx;
    if (sanitized()) __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

void Fiber::suspend() {
    void* fake_stack = nullptr;
    if (sanitized()) __sanitizer_start_switch_fiber(&fake_stack, thread_stack_, thread_stack_bytes_);
    thread_context_ = context::jump_fcontext(thread_context_, nullptr).fctx;
    if (sanitized()) __sanitizer_finish_switch_fiber(fake_stack, &thread_stack_, &thread_stack_bytes_);
}

bool Fiber::is_in_guard(const void* address) const { return address >= stack_ - kGuardBytes && address < stack_; }

}  // namespace ascrig::machine
