// What a kernel's scalar program uses besides C++ itself.
#pragma once

#include "basic_api/block_local.h"
#include "basic_api/built_ins.h"
#include "basic_api/constants.h"
#include "basic_api/control_register.h"
#include "basic_api/layout.h"
#include "basic_api/numeric_limits.h"
#include "basic_api/scalar_compute.h"
#include "basic_api/std_traits.h"
#include "basic_api/std_tuple.h"
