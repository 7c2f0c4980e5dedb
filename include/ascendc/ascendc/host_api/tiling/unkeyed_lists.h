// ASCENDC_TPL_* outside an operator project, where no tiling key chooses among the lists: the caller names the
// arguments.
#pragma once

#include <initializer_list>

#define ASCENDC_TPL_ARGS_DECL(...) static_assert(true);

// The lists are compiled only so that a kernel type with cube cores, which only a key could choose, is refused.
#define ASCENDC_TPL_SEL(...) static_assert(sizeof(std::initializer_list<std::initializer_list<bool>>{__VA_ARGS__}) > 0);
#define ASCENDC_TPL_ARGS_SEL(...) \
    { __VA_ARGS__ }
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) __VA_ARGS__
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL(name, ...) __VA_ARGS__
#define ASCENDC_TPL_AIV_ONLY true
#define ASCENDC_TPL_MIX_AIV_1_0 true
#define ASCENDC_TPL_AIC_ONLY __ascrig_selected_cube_type
#define ASCENDC_TPL_MIX_AIC_1_0 __ascrig_selected_cube_type
#define ASCENDC_TPL_MIX_AIC_1_1 __ascrig_selected_cube_type
#define ASCENDC_TPL_MIX_AIC_1_2 __ascrig_selected_cube_type

#define ASCENDC_TPL_BOOL_SEL(...) true
#define ASCENDC_TPL_DATATYPE_SEL(...) true
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) true
#define ASCENDC_TPL_DTYPE_SEL(...) true
#define ASCENDC_TPL_FORMAT_SEL(...) true
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) true
#define ASCENDC_TPL_UINT_SEL(...) true
