// The host's half, under the name that operator libraries give it.
#pragma once

#include "op_common/op_host/util/fp16.h"

namespace op {
using Ops::Base::fp16_t;
}
