#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

ASCENDC_TPL_ARGS_DECL(Facts, ASCENDC_TPL_BOOL_DECL(kIsView, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(kIsView, 0)));

struct FactsTiling {
    float twice_the_size;
    float first_axis;
};
