#include "strided.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace ascrig::python {
namespace {

template <size_t Bytes>
using Fixed = std::integral_constant<size_t, Bytes>;

// `visit` gets a run, its offset among the packed bytes and its length, and returns false to stop.
template <class Length, class Visit>
bool walk(std::byte* run, const std::vector<Strided::Axis>& axes, size_t bytes, Length length, const Visit& visit) {
    const Strided::Axis inner = axes.empty() ? Strided::Axis{1, 0} : axes.back();
    std::vector<int64_t> index(axes.empty() ? 0 : axes.size() - 1);
    for (size_t offset = 0; offset < bytes;) {
        for (int64_t at = 0; at < inner.extent; ++at, offset += length) {
            if (!visit(run + at * inner.step, offset, length)) return false;
        }
        for (size_t axis = index.size(); axis-- > 0;) {
            if (++index[axis] < axes[axis].extent) {
                run += axes[axis].step;
                break;
            }
            run -= axes[axis].step * (axes[axis].extent - 1);
            index[axis] = 0;
        }
    }
    return true;
}

}  // namespace

Strided::Strided(void* data, size_t item_bytes, const std::vector<Axis>& axes)
    : data_(static_cast<std::byte*>(data)), run_bytes_(item_bytes), bytes_(item_bytes) {
    for (const Axis& axis : axes) {
        bytes_ *= axis.extent;
        if (axis.extent != 1) axes_.push_back(axis);
    }
    for (; !axes_.empty() && axes_.back().step == static_cast<int64_t>(run_bytes_); axes_.pop_back())
        run_bytes_ *= axes_.back().extent;
}

bool Strided::repeats_elements() const { return bytes_ != 0 && std::ranges::count(axes_, 0, &Axis::step) != 0; }

// A length that the compiler knows makes each element one move.
template <class Visit>
bool Strided::all_runs(const Visit& visit) const {
    switch (run_bytes_) {
        case 1: return walk(data_, axes_, bytes_, Fixed<1>{}, visit);
        case 2: return walk(data_, axes_, bytes_, Fixed<2>{}, visit);
        case 4: return walk(data_, axes_, bytes_, Fixed<4>{}, visit);
        case 8: return walk(data_, axes_, bytes_, Fixed<8>{}, visit);
        default: return walk(data_, axes_, bytes_, run_bytes_, visit);
    }
}

void Strided::pack(std::byte* packed) const {
    all_runs([packed](const std::byte* run, size_t offset, auto length) {
        std::memcpy(packed + offset, run, length);
        return true;
    });
}

void Strided::unpack(const std::byte* packed) const {
    all_runs([packed](std::byte* run, size_t offset, auto length) {
        std::memcpy(run, packed + offset, length);
        return true;
    });
}

bool Strided::equals(const std::byte* packed) const {
    return all_runs([packed](const std::byte* run, size_t offset, auto length) {
        return std::memcmp(run, packed + offset, length) == 0;
    });
}

}  // namespace ascrig::python
