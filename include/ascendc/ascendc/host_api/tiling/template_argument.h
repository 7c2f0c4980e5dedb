// The lists of template arguments for which the vendor's build instantiates a kernel. Here the caller names them.
#pragma once

#include <initializer_list>

#define ASCENDC_TPL_ARGS_DECL(...) static_assert(true);

// The lists are compiled only so that a kernel type with cube cores, which has no name here, is refused.
#define ASCENDC_TPL_SEL(...) static_assert(sizeof(std::initializer_list<std::initializer_list<bool>>{__VA_ARGS__}) > 0);
#define ASCENDC_TPL_ARGS_SEL(...) \
    { __VA_ARGS__ }
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) __VA_ARGS__
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL(name, ...) __VA_ARGS__
#define ASCENDC_TPL_AIV_ONLY true
#define ASCENDC_TPL_MIX_AIV_1_0 true

#define ASCENDC_TPL_BOOL_SEL(...) true
#define ASCENDC_TPL_DATATYPE_SEL(...) true
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) true
#define ASCENDC_TPL_DTYPE_SEL(...) true
#define ASCENDC_TPL_FORMAT_SEL(...) true
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) true
#define ASCENDC_TPL_UINT_SEL(...) true
