#include <iterator>

#include "ascrig/element_type.h"
#include "ascrig/hardware.h"
#include "isa/type_set.h"

namespace ascrig {

const char* name_of(ElementType type) {
    static constexpr const char* kNames[] = {
        "a user's type", "bool",         "int4b_t",      "int8_t",     "uint8_t",      "int16_t",
        "uint16_t",      "int32_t",      "uint32_t",     "int64_t",    "uint64_t",     "half",
        "bfloat16_t",    "float",        "double",       "hifloat8_t", "fp8_e4m3fn_t", "fp8_e5m2_t",
        "fp8_e8m0_t",    "fp4x2_e2m1_t", "fp4x2_e1m2_t", "complex32",  "complex64"};
    static_assert(std::size(kNames) == kElementTypeCount);
    return kNames[static_cast<unsigned>(type)];
}

const char* name_of(Pipe pipe) {
    static constexpr const char* kNames[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "ALL"};
    return kNames[static_cast<unsigned>(pipe)];
}

const char* name_of(Memory memory) {
    static constexpr const char* kNames[] = {"UB",
                                             "L1",
                                             "L0A",
                                             "L0B",
                                             "L0C",
                                             "the bias table",
                                             "the fixpipe buffer",
                                             "L0A_MX",
                                             "L0B_MX",
                                             "the sparse index buffer",
                                             "a result register",
                                             "GM",
                                             "no memory"};
    static_assert(std::size(kNames) == static_cast<unsigned>(Memory::none) + 1);
    return kNames[static_cast<unsigned>(memory)];
}

std::string isa::TypeSet::names() const {
    std::string text;
    for (unsigned index = 0; index < kElementTypeCount; ++index) {
        const auto type = static_cast<ElementType>(index);
        if (contains(type)) text.append(text.empty() ? "" : ", ").append(name_of(type));
    }
    return text;
}

}  // namespace ascrig
