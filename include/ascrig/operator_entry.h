// How an operator's kernel, built into a library of its own, is called. Programs do not name it.
#pragma once

namespace ascrig::project {

// One for each input and output, then the workspace and the tiling data.
using KernelEntry = void (*)(void* const* addresses);
inline constexpr const char* kKernelSymbol = "ascrig_operator_entry";

// Becomes whatever pointer the parameter is.
struct Address {
    void* value;

    template <class T>
    operator T*() const {
        return static_cast<T*>(value);
    }
};

// The entry's source specialises it for the types that a tiling key can name.
template <unsigned long kGraphType>
struct KernelType;

}  // namespace ascrig::project
