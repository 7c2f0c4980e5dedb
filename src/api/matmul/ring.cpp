#include "api/matmul/ring.h"

#include <algorithm>
#include <utility>

namespace ascrig::api::matmul {

void order(machine::Core& core, Pipe from, Pipe to) {
    const machine::SignalSlot slot =
        machine::kFirstLibrarySlot + static_cast<unsigned>(from) * kPipeCount + static_cast<unsigned>(to);
    core.signal(from, slot, nullptr);
    core.await(to, slot);
}

TensorRef Ring::tensor(unsigned buffer) const {
    TensorRef tensor = core_.memory(memory_).advanced(shape_.offset + buffer * shape_.buffer_bytes);
    tensor.origin = tensor.address;
    tensor.bytes = shape_.buffer_bytes;
    return tensor;
}

std::optional<unsigned> Ring::find(const Tag& tag) const {
    for (unsigned buffer = 0; buffer < shape_.buffers; ++buffer) {
        if (tags_[buffer] == tag) return buffer;
    }
    return std::nullopt;
}

unsigned Ring::assign(const Tag& tag) {
    if (const std::optional<unsigned> earlier = find(tag)) tags_[*earlier] = {};
    tags_[next_] = tag;
    return std::exchange(next_, (next_ + 1) % shape_.buffers);
}

void Ring::release(unsigned buffer) {
    if (std::exchange(is_released_[buffer], true)) core_.discard(first_slot_ + buffer);
    core_.signal(user_, first_slot_ + buffer, nullptr);
}

void Ring::reclaim(unsigned buffer) {
    if (std::exchange(is_released_[buffer], false)) core_.await(filler_, first_slot_ + buffer);
}

void Ring::reshape(const RingShape& shape) {
    for (unsigned buffer = 0; buffer < shape_.buffers; ++buffer) reclaim(buffer);
    std::fill_n(tags_.begin(), shape_.buffers, Tag{});
    shape_ = shape;
    next_ = 0;
}

}  // namespace ascrig::api::matmul
