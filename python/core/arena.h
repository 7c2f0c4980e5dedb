// The memory that Python shares with a worker: a file with no name, which either of them may lengthen.
#pragma once

#include <cstddef>

namespace ascrig::python {

// Failures throw std::system_error.
class Arena {
public:
    Arena();
    ~Arena();
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;

    int descriptor() const { return descriptor_; }

    // The file grows to hold the range. Earlier results lapse.
    std::byte* range(size_t offset, size_t bytes);

    // Gives memory back if far more is held than a call of this size needs.
    void trim(size_t bytes);

private:
    void unmap();

    int descriptor_;
    std::byte* base_ = nullptr;
    size_t mapped_ = 0;
};

}  // namespace ascrig::python
