// Printing, asserting and profiling marks.
#pragma once

#include "basic_api/debug/dump_tensor.h"
#include "utils/debug/asc_assert.h"
#include "utils/debug/asc_dump.h"
#include "utils/debug/asc_printf.h"
#include "utils/debug/asc_time.h"
