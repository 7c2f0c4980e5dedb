#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

ASCENDC_TPL_ARGS_DECL(Keyed, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_INT32, C_DT_INT64, ASCENDC_TPL_INPUT(0)),
                      ASCENDC_TPL_UINT_DECL(kTile, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 10, 12, 40, 50),
                      ASCENDC_TPL_BOOL_DECL(kIsMixed, 0, 1), );

ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY),
                                     ASCENDC_TPL_DATATYPE_SEL(T, C_DT_INT32, C_DT_INT64),
                                     ASCENDC_TPL_UINT_SEL(kTile, ASCENDC_TPL_UI_RANGE, 1, 10, 12),
                                     ASCENDC_TPL_BOOL_SEL(kIsMixed, 0), ),
                ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_MIX_AIC_1_2),
                                     ASCENDC_TPL_DATATYPE_SEL(T, C_DT_INT64),
                                     ASCENDC_TPL_UINT_SEL(kTile, ASCENDC_TPL_UI_LIST, 40),
                                     ASCENDC_TPL_BOOL_SEL(kIsMixed, 1), ), );
