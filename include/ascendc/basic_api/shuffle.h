// Operations that rearrange or generate elements inside UB.
#pragma once

#include "basic_api/fills.h"
#include "basic_api/gathers.h"
#include "basic_api/sorts.h"
#include "basic_api/transposes.h"
