// Prints memory that a raw pointer names.
#pragma once

#include <cstdint>

#include "ascrig/api/debug.h"
#include "basic_api/debug/switches.h"
#include "basic_api/language.h"
#include "basic_api/number_types.h"

#define ASCRIG_DUMP_FUNCTION(name, memory)                                                                     \
    template <class T>                                                                                         \
    static void name(const T* input, uint32_t desc, uint32_t dump_size) {                                      \
        if (AscendC::detail::kDumps) {                                                                         \
            ascrig::api::dump_memory(ascrig::Memory::memory, input, ascrig::kElementType<T>, desc, dump_size); \
        }                                                                                                      \
    }

ASCRIG_DUMP_FUNCTION(asc_dump, none)
ASCRIG_DUMP_FUNCTION(asc_dump_gm, gm)
ASCRIG_DUMP_FUNCTION(asc_dump_ubuf, ub)
ASCRIG_DUMP_FUNCTION(asc_dump_l1buf, l1)
ASCRIG_DUMP_FUNCTION(asc_dump_cbuf, l0c)

#undef ASCRIG_DUMP_FUNCTION
