// The element types that Ascend C adds to C++.
#pragma once

#include "ascrig/float16.h"

using half = ascrig::Float16;
using bfloat16_t = ascrig::BFloat16;
