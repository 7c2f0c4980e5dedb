// Checks of what the API's documents demand of a call. Each costs a comparison when the call is right.
#pragma once

#include <cstdint>

#include "ascrig/instruction.h"
#include "isa/operations.h"
#include "machine/core.h"

namespace ascrig::api {

using machine::Core;
using machine::current_core;
using report::Rule;

namespace detail {
[[noreturn]] void stop_for_type(Core& core, const char* api_name, ElementType type, isa::TypeSet supported);
[[noreturn]] void stop_for_chip(Core& core, const char* what);
[[noreturn]] void stop_for_memory(Core& core, const char* api_name, const char* parameter, Memory actual,
                                  Memory wanted);
[[noreturn]] void stop_for_range(Core& core, const char* api_name, const char* parameter, int64_t value, int64_t least,
                                 int64_t most);
void flag_range(Core& core, const char* api_name, const char* parameter, int64_t value, int64_t least, int64_t most);
}  // namespace detail

// The vendor's compiler would refuse these three, so they stop the core even when checking is off.

inline void require_type(Core& core, const char* api_name, ElementType type, isa::TypeSet supported) {
    if (!supported.contains(type)) detail::stop_for_type(core, api_name, type, supported);
}
inline void require_type(Core& core, Op op, ElementType type) {
    const isa::Operation& operation = isa::describe(op);
    require_type(core, operation.api_name, type, operation.types[core.architecture().index]);
}

// `what` is an API or a form of one: "DataCopyPad in compact mode".
inline void require_feature(Core& core, bool chip_has_it, const char* what) {
    if (!chip_has_it) detail::stop_for_chip(core, what);
}

inline void require_memory(Core& core, const char* api_name, const char* parameter, const TensorRef& tensor,
                           Memory wanted) {
    if (tensor.memory != wanted) detail::stop_for_memory(core, api_name, parameter, tensor.memory, wanted);
}

// For a value that the call cannot be carried out with.
inline void require_range(Core& core, const char* api_name, const char* parameter, int64_t value, int64_t least,
                          int64_t most) {
    if (value < least || value > most) detail::stop_for_range(core, api_name, parameter, value, least, most);
}

// For a value that only the device would get wrong: a finding, after which the call goes on.
inline void expect_range(Core& core, const char* api_name, const char* parameter, int64_t value, int64_t least,
                         int64_t most) {
    if (value < least || value > most) detail::flag_range(core, api_name, parameter, value, least, most);
}

}  // namespace ascrig::api
