#include "machine/fiber.h"

#include <sys/mman.h>

#include <boost/context/detail/fcontext.hpp>
#include <cstdlib>
#include <cstring>
#include <new>

// Null unless the program is built with that sanitizer, which has to be told of every switch.
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom, size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** old_bottom, size_t* old_size);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* address, size_t size);
[[gnu::weak]] void __lsan_ignore_object(const void* object);
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_destroy_fiber(void* fiber);
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
}

namespace ascrig::machine {
namespace {

namespace context = boost::context::detail;

// Wide, so that a kernel's large array cannot step over it.
constexpr size_t kGuardBytes = size_t{1} << 20;

bool has_asan() { return __sanitizer_start_switch_fiber != nullptr; }
bool has_tsan() { return __tsan_switch_to_fiber != nullptr; }

}  // namespace

struct FiberEntry {
    static void run(context::transfer_t transfer) {
        auto& fiber = *static_cast<Fiber*>(transfer.data);
        fiber.thread_context_ = transfer.fctx;
        if (has_asan()) __sanitizer_finish_switch_fiber(nullptr, &fiber.thread_stack_, &fiber.thread_stack_bytes_);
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
    if (has_asan()) __asan_unpoison_memory_region(stack_, kStackBytes);
    if (own_history_ != nullptr) __tsan_destroy_fiber(own_history_);
    munmap(stack_ - kGuardBytes, kGuardBytes + kStackBytes);
}

void Fiber::prepare(void (*entry)(void*), void* argument) {
    if (has_asan()) __asan_unpoison_memory_region(stack_, kStackBytes);
    if (has_tsan()) {
        // The old one still holds the calls that never returned.
        if (own_history_ != nullptr) __tsan_destroy_fiber(own_history_);
        own_history_ = __tsan_create_fiber(0);
    }
    entry_ = entry;
    argument_ = argument;
    // The first registers are loaded from here. On AArch64 an old frame pointer would lengthen every call site.
    constexpr size_t kContextBytes = 256;
    std::memset(stack_ + kStackBytes - kContextBytes, 0, kContextBytes);
    own_context_ = context::make_fcontext(stack_ + kStackBytes, kStackBytes, FiberEntry::run);
}

// To ThreadSanitizer, a read between its switch and the jump would be the other side's. Hence `target`.
void Fiber::resume() {
    void* const target = own_context_;
    void* fake_stack = nullptr;
    if (has_asan()) __sanitizer_start_switch_fiber(&fake_stack, stack_, kStackBytes);
    if (has_tsan()) {
        thread_history_ = __tsan_get_current_fiber();
        __tsan_switch_to_fiber(own_history_, 0);
    }
    own_context_ = context::jump_fcontext(target, this).fctx;
    if (has_asan()) __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

void Fiber::suspend() {
    void* const target = thread_context_;
    void* fake_stack = nullptr;
    if (has_asan()) __sanitizer_start_switch_fiber(&fake_stack, thread_stack_, thread_stack_bytes_);
    if (has_tsan()) __tsan_switch_to_fiber(thread_history_, 0);
    thread_context_ = context::jump_fcontext(target, nullptr).fctx;
    if (has_asan()) __sanitizer_finish_switch_fiber(fake_stack, &thread_stack_, &thread_stack_bytes_);
}

// LeakSanitizer is given a copy of the frames to keep, so that it excuses what they point to and nothing else.
void Fiber::abandon() {
    if (!has_asan() || __lsan_ignore_object == nullptr) return;
    const size_t bytes = stack_top() - static_cast<const std::byte*>(own_context_);
    __asan_unpoison_memory_region(own_context_, bytes);
    if (void* frames = std::malloc(bytes)) __lsan_ignore_object(std::memcpy(frames, own_context_, bytes));
}

bool Fiber::is_in_guard(const void* address) const { return address >= stack_ - kGuardBytes && address < stack_; }

}  // namespace ascrig::machine
