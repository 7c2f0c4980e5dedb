// __BLOCK_LOCAL__: a global variable of which each core has its own. The driver gives such a variable this type.
#pragma once

#include <cstdint>
#include <type_traits>

namespace ascrig {

namespace api {
// The running core's eight bytes for `variable`, which start as zeros.
void* block_local_bytes(const void* variable);
}  // namespace api

template <class T>
class BlockLocal {
    static_assert(std::is_scalar_v<T> && sizeof(T) <= sizeof(uint64_t),
                  "ascrig models __BLOCK_LOCAL__ only for numbers and pointers");

public:
    BlockLocal() = default;
    BlockLocal(const BlockLocal&) = delete;

    operator T&() const { return value(); }
    T operator->() const { return value(); }
    T& operator=(T other) const { return value() = other; }
    template <class Step>
    T& operator+=(Step step) const {
        return value() += step;
    }
    template <class Step>
    T& operator-=(Step step) const {
        return value() -= step;
    }

private:
    T& value() const { return *static_cast<T*>(api::block_local_bytes(this)); }
};

}  // namespace ascrig
