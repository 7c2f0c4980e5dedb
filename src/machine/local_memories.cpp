#include "machine/local_memories.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "isa/poison.h"

namespace ascrig::machine {
namespace {

// One window to spare for alignment, and one as a guard before the first memory.
constexpr size_t kMappingBytes = (kLocalMemoryCount + 2) * LocalMemories::kWindowBytes;
constexpr int64_t kPoisonStep = 4096;

constexpr auto kPoison = [] {
    std::array<std::byte, kPoisonStep> bytes{};
    for (size_t index = 0; index < bytes.size(); ++index) bytes[index] = isa::poison_at(index);
    return bytes;
}();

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
    for (int64_t& reached = reached_[static_cast<unsigned>(memory)]; reached < end;) {
        const int64_t bytes = std::min(kPoisonStep, size(memory) - reached);
        std::memcpy(base(memory) + reached, kPoison.data(), bytes);
        reached += bytes;
    }
    return true;
}

}  // namespace ascrig::machine
