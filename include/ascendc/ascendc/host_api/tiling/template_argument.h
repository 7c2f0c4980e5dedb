// ASCENDC_TPL_*: a kernel's template arguments, which its tiling packs into the tiling key.
#pragma once

#if defined(__ASCRIG_DRIVER__) && !defined(__ASCRIG_PROJECT__)
#include "unkeyed_lists.h"
#else
#include "keyed_lists.h"
#endif
