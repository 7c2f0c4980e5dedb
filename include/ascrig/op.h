// Every operation that the machine executes. A family's rows are in ops/<family>.def:
//
//   ASCRIG_OP(identifier, "the API that users know it by", flow, types on 2201, types on 3510)
//
// src/isa/operations.h explains the last three columns.
#pragma once

#include <cstdint>

namespace ascrig {

enum class Op : uint16_t {
#define ASCRIG_OP(identifier, ...) identifier,
#include "ascrig/ops/collective.def"
#include "ascrig/ops/conversion.def"
#include "ascrig/ops/copy.def"
#include "ascrig/ops/elementwise.def"
#include "ascrig/ops/fixpipe.def"
#include "ascrig/ops/load.def"
#include "ascrig/ops/matrix.def"
#include "ascrig/ops/reduction.def"
#include "ascrig/ops/scalar.def"
#include "ascrig/ops/shuffle.def"
#undef ASCRIG_OP
};

}  // namespace ascrig
