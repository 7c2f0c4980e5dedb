// The Ascend C kernel API. Each header below holds one family, under the vendor's spellings.
#pragma once

#include "adv_api/broadcast.h"
#include "adv_api/hccl/hccl.h"
#include "adv_api/layers.h"
#include "adv_api/maths.h"
#include "basic_api/conversion.h"
#include "basic_api/core_info.h"
#include "basic_api/cube_loads.h"
#include "basic_api/data_copy.h"
#include "basic_api/debug.h"
#include "basic_api/elementwise.h"
#include "basic_api/fixpipe.h"
#include "basic_api/intrinsics.h"
#include "basic_api/kernel_tiling.h"
#include "basic_api/language.h"
#include "basic_api/mmad.h"
#include "basic_api/number_types.h"
#include "basic_api/queues.h"
#include "basic_api/reduction.h"
#include "basic_api/shuffle.h"
#include "basic_api/sync.h"
#include "basic_api/tensors.h"
#include "basic_api/utilities.h"

// Only the 950 has registers, so no other kernel pays for reading about them.
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
#include "basic_api/registers.h"
#endif
