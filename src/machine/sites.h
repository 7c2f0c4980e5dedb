// Call sites: chains of return addresses, interned for the life of the process.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "ascrig/instruction.h"
#include "report/report.h"

namespace ascrig::machine {

inline constexpr int kDeepestUnwind = 64;

SiteId intern_site(std::vector<uintptr_t> return_addresses);
SiteId site_of_return_address(const void* return_address);
// A call in a function that was itself called at `outer`, which may be 0.
SiteId site_called_from(const void* return_address, SiteId outer);

// By unwinding, which takes microseconds but needs no frame pointers.
SiteId host_site();

// The same from a signal handler, starting at the instruction that was interrupted. Only `site` allocates.
class InterruptedStack {
public:
    InterruptedStack() = default;
    explicit InterruptedStack(const void* context);

    const void* instruction() const { return frames_[0]; }
    SiteId site() const;

private:
    std::array<void*, kDeepestUnwind> frames_{};
    int count_ = 0;
};

// The user's lines of a site, innermost first: frames of ascrig and of system headers are left out.
std::vector<report::SourceLine> source_lines(SiteId site);

// " at add.asc:41", or nothing if the line is not known.
std::string describe_site(SiteId site);

// Finds a kernel's call site in a few nanoseconds, by frame pointers and a cache of the chains that it has seen.
class SiteCache {
public:
    [[gnu::always_inline]] SiteId capture(const std::byte* stack_top) {
        const auto* first = static_cast<const Frame*>(__builtin_frame_address(0));
        uint64_t hash = 0;
        walk(first, stack_top, [&](uintptr_t address) { hash = (hash ^ address) * kMixer + (hash >> 32); });
        Entry& entry = entries_[hash >> (64 - kIndexBits)];
        if (entry.hash != hash) entry = {hash, intern(first, stack_top)};
        return entry.site;
    }

private:
    static constexpr unsigned kIndexBits = 9;
    static constexpr unsigned kDeepest = 48;
    static constexpr uint64_t kMixer = 0x9E3779B97F4A7C15;

    // The same on x86-64 and AArch64.
    struct Frame {
        const Frame* caller;
        uintptr_t return_address;
    };
    struct Entry {
        uint64_t hash;
        SiteId site;
    };

    // Code without frame pointers ends the walk, since its register does not point further up this stack.
    template <class Visit>
    static void walk(const Frame* frame, const std::byte* stack_top, Visit visit) {
        const Frame* last = reinterpret_cast<const Frame*>(stack_top) - 1;
        for (unsigned depth = 0; depth < kDeepest; ++depth) {
            visit(frame->return_address);
            if (frame->caller <= frame || frame->caller > last) return;
            frame = frame->caller;
        }
    }
    static SiteId intern(const Frame* first, const std::byte* stack_top);

    std::array<Entry, size_t{1} << kIndexBits> entries_{};
};

}  // namespace ascrig::machine
