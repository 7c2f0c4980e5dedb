// The vendor's language extensions. The driver reads the kernel qualifiers before these erase them.
#pragma once

#include <cstdint>

#ifndef __global__
#define __global__
#endif
#ifndef __vector__
#define __vector__
#endif
#ifndef __cube__
#define __cube__
#endif
#ifndef __mix__
#define __mix__(cube_cores, vector_cores)
#endif
#define __aicore__
#define __gm__
#define __ubuf__

#define GM_ADDR __gm__ uint8_t*
