// Operations that rearrange or generate elements inside UB.
#pragma once

#include "basic_api/fills.h"
