// How a kernel gets its LocalTensors: from queues and buffers under a TPipe, or from an allocator.
#pragma once

#include "basic_api/custom_pool.h"
#include "basic_api/local_allocator.h"
#include "basic_api/tpipe.h"
#include "basic_api/tque.h"
