// ASCENDC_TPL_* in an operator project. The host encodes a key from these lists, and the kernel's build decodes it.
#pragma once

#include "ascrig/template_key.h"

enum C_DataType {
#define ASCRIG_DATA_TYPE(name, number, bits) C_DT_##name = (number),
#include "graph/data_types.def"
#undef ASCRIG_DATA_TYPE
};

enum C_Format {
#define ASCRIG_FORMAT(name, number) C_FORMAT_##name = (number),
#include "graph/formats.def"
#undef ASCRIG_FORMAT
};

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_3_BW 3
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_5_BW 5
#define ASCENDC_TPL_6_BW 6
#define ASCENDC_TPL_7_BW 7
#define ASCENDC_TPL_8_BW 8
#define ASCENDC_TPL_9_BW 9
#define ASCENDC_TPL_10_BW 10
#define ASCENDC_TPL_11_BW 11
#define ASCENDC_TPL_12_BW 12
#define ASCENDC_TPL_13_BW 13
#define ASCENDC_TPL_14_BW 14
#define ASCENDC_TPL_15_BW 15
#define ASCENDC_TPL_16_BW 16
#define ASCENDC_TPL_19_BW 19
#define ASCENDC_TPL_32_BW 32

#define ASCENDC_TPL_UI_RANGE ::ascrig::key::kRanges
#define ASCENDC_TPL_UI_LIST ::ascrig::key::kList
#define ASCENDC_TPL_UI_MIX ::ascrig::key::kMixed

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_VECTORCORE 9
#define ASCENDC_TPL_MIX_AICORE 10
#define ASCENDC_TPL_MIX_VECTOR_CORE 11

// They tell the vendor's build which tensor's type to expect, and are no values.
#define ASCENDC_TPL_INPUT(index) ::ascrig::key::kOfTensor
#define ASCENDC_TPL_OUTPUT(index) ::ascrig::key::kOfTensor

#define ASCRIG_KEY_LIST(name, role, bits, ...)                 \
    ::ascrig::key::List {                                      \
        name, ::ascrig::key::Role::role, bits, { __VA_ARGS__ } \
    }

#define ASCENDC_TPL_BOOL_DECL(name, ...) ASCRIG_KEY_LIST(#name, value, 1, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) ASCRIG_KEY_LIST(#name, value, 8, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_DECL(name, ...) ASCRIG_KEY_LIST(#name, value, 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) ASCRIG_KEY_LIST(#name, value, 8, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) ASCRIG_KEY_LIST(#name, value, 8, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) ASCRIG_KEY_LIST(#name, number, bits, __VA_ARGS__)

#define ASCENDC_TPL_BOOL_SEL(name, ...) ASCRIG_KEY_LIST(#name, value, 0, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_SEL(name, ...) ASCRIG_KEY_LIST(#name, value, 0, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_SEL(name, ...) ASCRIG_KEY_LIST(#name, value, 0, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_SEL(name, ...) ASCRIG_KEY_LIST(#name, value, 0, __VA_ARGS__)
#define ASCENDC_TPL_UINT_SEL(name, ...) ASCRIG_KEY_LIST(#name, number, 0, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) ASCRIG_KEY_LIST("", selects_kernel_type, 0, __VA_ARGS__)
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL(name, ...) ASCRIG_KEY_LIST(#name, shares_kernel_type, 0, __VA_ARGS__)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) ASCRIG_KEY_LIST("", other, 0, 0)
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) ASCRIG_KEY_LIST("", other, 0, 0)

#ifdef __ASCRIG_PROJECT__
#define ASCRIG_SELECT_KERNEL_TYPE                                  \
    [[maybe_unused]] static constexpr unsigned kAscrigKernelType = \
        ::ascrig::key::kernel_type(kAscrigDeclared, kAscrigSelected, TILING_KEY_VAR, ~0U);
#else
#define ASCRIG_SELECT_KERNEL_TYPE
#endif

// The driver knows these names.
#define ASCENDC_TPL_ARGS_DECL(type, ...) \
    [[maybe_unused]] static constexpr ::ascrig::key::Lists kAscrigDeclared = {__VA_ARGS__};
#define ASCENDC_TPL_SEL(...)                                                                     \
    [[maybe_unused]] static constexpr ::ascrig::key::Selections kAscrigSelected = {__VA_ARGS__}; \
    ASCRIG_SELECT_KERNEL_TYPE
#define ASCENDC_TPL_ARGS_SEL(...) \
    { __VA_ARGS__ }

namespace ascrig::key {
// Braces take the comma that a macro leaves after the last argument, and a call does not.
struct Encoded {
    template <class... Arguments>
    Encoded(Lists declared, const Selections& selections, Arguments... arguments)
        : key(encode(declared, selections, arguments...)) {}

    uint64_t key;
};
}  // namespace ascrig::key

#define GET_TPL_TILING_KEY(...) (::ascrig::key::Encoded{kAscrigDeclared, kAscrigSelected, __VA_ARGS__}.key)
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

inline constexpr uint64_t INVALID_TILING_KEY = ::ascrig::key::kInvalid;
