// The host's bfloat16, under the name that operator libraries give it.
#pragma once

#include "op_common/op_host/util/bfloat16.h"

namespace op {
using Ops::Base::bfloat16;
}
