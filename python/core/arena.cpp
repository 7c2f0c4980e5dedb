#include "arena.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace ascrig::python {
namespace {

constexpr size_t kLeastBytes = 1 << 20;
constexpr size_t kKeptBytes = 64 << 20;
constexpr size_t kSlack = 4;

void require(bool succeeded) {
    if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot share the tensors with a worker");
}

}  // namespace

Arena::Arena() : descriptor_(memfd_create("ascrig tensors", MFD_CLOEXEC)) { require(descriptor_ >= 0); }

Arena::~Arena() {
    unmap();
    close(descriptor_);
}

std::byte* Arena::range(size_t offset, size_t bytes) {
    if (base_ != nullptr && offset + bytes <= mapped_) return base_ + offset;
    struct stat status {};
    require(fstat(descriptor_, &status) == 0);
    const auto present = static_cast<size_t>(status.st_size);
    const size_t length = std::max({offset + bytes, present, kLeastBytes});
    require(length == present || ftruncate(descriptor_, static_cast<off_t>(length)) == 0);
    void* const mapping = base_ == nullptr ? mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0)
                                           : mremap(base_, mapped_, length, MREMAP_MAYMOVE);
    require(mapping != MAP_FAILED);
    base_ = static_cast<std::byte*>(mapping);
    mapped_ = length;
    return base_ + offset;
}

void Arena::trim(size_t bytes) {
    if (mapped_ <= std::max(kKeptBytes, kSlack * bytes)) return;
    unmap();
    require(ftruncate(descriptor_, static_cast<off_t>(bytes)) == 0);
}

void Arena::unmap() {
    if (base_ != nullptr) munmap(base_, mapped_);
    base_ = nullptr;
    mapped_ = 0;
}

}  // namespace ascrig::python
