// The driver includes this before each source: what the vendor's compiler knows without any header.
#pragma once

#include "ascrig/launch_syntax.h"
#include "basic_api/language.h"

// They tell the vendor's auto-sync which pipes a function uses. Here its instructions show that.
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)

// A .cpp file may be host code with a `half` or a `block_idx` of its own.
#ifdef __ASCRIG_BUILT_INS__
#include "basic_api/built_ins.h"
#include "basic_api/core_info.h"
#include "basic_api/number_types.h"
#endif

// Before the program's own constructors, which may ask about the chip.
[[gnu::constructor(101)]] static void ascrig_declare_architecture() { ascrig::declare_architecture(__NPU_ARCH__); }
