#include "machine/local_memories.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cwchar>
#include <new>

#include "isa/poison.h"
#include "support/rounding.h"

namespace ascrig::machine {
namespace {

// One window to spare for alignment, and one as a guard before the first memory.
constexpr size_t kMappingBytes = (kLocalMemoryCount + 2) * LocalMemories::kWindowBytes;
constexpr int64_t kPoisonStep = 4096;
constexpr auto kPoisonWord =
    std::bit_cast<wchar_t>(std::array{isa::poison_at(0), isa::poison_at(1), isa::poison_at(2), isa::poison_at(3)});

}  // namespace

LocalMemories::LocalMemories(const chip::Architecture& architecture) : architecture_(architecture) {
    void* mapping = mmap(nullptr, kMappingBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    mapping_ = static_cast<std::byte*>(mapping);
    base_ = mapping_ + kWindowBytes + (-reinterpret_cast<uintptr_t>(mapping) % kWindowBytes);
    for (unsigned index = 0; index < kLocalMemoryCount; ++index) {
        const auto memory = static_cast<Memory>(index);
        // Unlike Linux, qemu-user refuses a length of 0.
        if (size(memory) != 0 && mprotect(base(memory), size(memory), PROT_READ | PROT_WRITE) != 0) {
            munmap(mapping_, kMappingBytes);
            throw std::bad_alloc();
        }
    }
}

LocalMemories::~LocalMemories() { munmap(mapping_, kMappingBytes); }

bool LocalMemories::extend(Memory memory, int64_t end) {
    if (end > size(memory)) return false;
    int64_t& reached = reached_[static_cast<unsigned>(memory)];
    const int64_t further = std::min<int64_t>(round_up(end, kPoisonStep), size(memory));
    // The C library's fill of words, which is tuned for each processor.
    std::wmemset(reinterpret_cast<wchar_t*>(base(memory) + reached), kPoisonWord,
                 (further - reached) / sizeof(wchar_t));
    reached = further;
    return true;
}

}  // namespace ascrig::machine
