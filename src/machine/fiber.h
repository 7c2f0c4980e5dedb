// A stack that a core runs on, and the switches to and from it.
#pragma once

#include <cstddef>

namespace ascrig::machine {

// It uses Boost.Context's bare switch, since Boost's own fiber unwinds a stack that ours must abandon.
class Fiber {
public:
    static constexpr size_t kStackBytes = size_t{1} << 20;

    Fiber();  // throws std::bad_alloc
    ~Fiber();
    Fiber(const Fiber&) = delete;
    Fiber& operator=(const Fiber&) = delete;

    // Forgets whatever the stack held. `entry` must end by suspending for good.
    void prepare(void (*entry)(void*), void* argument);
    void resume();   // from a thread: returns when the fiber suspends
    void suspend();  // from the fiber
    // From a thread, for a fiber that will not reach its end. What its frames own is lost.
    void abandon();

    const std::byte* stack_top() const { return stack_ + kStackBytes; }
    bool is_in_guard(const void* address) const;

private:
    friend struct FiberEntry;

    std::byte* stack_;
    void (*entry_)(void*) = nullptr;
    void* argument_ = nullptr;
    void* own_context_ = nullptr;
    void* thread_context_ = nullptr;
    const void* thread_stack_ = nullptr;  // for AddressSanitizer
    size_t thread_stack_bytes_ = 0;
    void* own_history_ = nullptr;  // for ThreadSanitizer
    void* thread_history_ = nullptr;
};

}  // namespace ascrig::machine
