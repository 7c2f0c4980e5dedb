// A caller's tensor, with any strides, against the same elements packed in C order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ascrig::python {

class Strided {
public:
    struct Axis {
        int64_t extent;
        int64_t step;  // in bytes
    };

    Strided(void* data, size_t item_bytes, const std::vector<Axis>& axes);

    size_t bytes() const { return bytes_; }
    bool repeats_elements() const;  // as a broadcast view does

    void pack(std::byte* packed) const;
    void unpack(const std::byte* packed) const;
    bool equals(const std::byte* packed) const;

private:
    template <class Visit>
    bool all_runs(const Visit& visit) const;

    std::byte* data_;
    size_t run_bytes_;        // of the innermost axes that are contiguous
    std::vector<Axis> axes_;  // the others
    size_t bytes_;
};

}  // namespace ascrig::python
