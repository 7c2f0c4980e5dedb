// The high-level library's maths and element-wise activations.
#pragma once

#include "adv_api/maths/activations.h"
#include "adv_api/maths/functions.h"
#include "adv_api/maths/logic.h"
#include "adv_api/maths/running_sums.h"
