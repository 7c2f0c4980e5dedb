// Ops::Base for kernels: sizes in bytes.
#pragma once

#include "kernel_operator.h"

namespace Ops::Base {

constexpr uint32_t GetUbBlockSize() { return ascrig::kBlockBytes; }
constexpr uint32_t GetVRegSize() { return ascrig::kRepeatBytes; }

}  // namespace Ops::Base
