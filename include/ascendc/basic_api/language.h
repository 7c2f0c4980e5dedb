// The vendor's language extensions.
#pragma once

#include <cstddef>
#include <cstdint>

// These mean something to the driver, which reads and erases them after preprocessing. For any other compiler they
// are nothing.
#ifdef __ASCRIG_DRIVER__
#define ASCRIG_FOR_DRIVER(...) __VA_ARGS__
#else
#define ASCRIG_FOR_DRIVER(...)
#endif

#define __global__ ASCRIG_FOR_DRIVER(__global__)
#define __vector__ ASCRIG_FOR_DRIVER(__vector__)
#define __cube__ ASCRIG_FOR_DRIVER(__cube__)
#define __mix__(cube_cores, vector_cores) ASCRIG_FOR_DRIVER(__mix__(cube_cores, vector_cores))
#define __kfc_workspace__ ASCRIG_FOR_DRIVER(__kfc_workspace__)
#define __aicpu__ ASCRIG_FOR_DRIVER(__aicpu__)
#define __simd_vf__ ASCRIG_FOR_DRIVER(__simd_vf__)
#define __simt_vf__ ASCRIG_FOR_DRIVER(__simt_vf__)
#define __simt_callee__ ASCRIG_FOR_DRIVER(__simt_callee__)

#define __ubuf__ ASCRIG_FOR_DRIVER(__ubuf__)
#define __cbuf__ ASCRIG_FOR_DRIVER(__cbuf__)
#define __ca__ ASCRIG_FOR_DRIVER(__ca__)
#define __cb__ ASCRIG_FOR_DRIVER(__cb__)
#define __cc__ ASCRIG_FOR_DRIVER(__cc__)
#define __fbuf__ ASCRIG_FOR_DRIVER(__fbuf__)
#define __ssbuf__ ASCRIG_FOR_DRIVER(__ssbuf__)
#define __local_mem__ __ubuf__

// Host and device code share one address space and one compiler, so these say nothing new.
#ifndef __aicore__
#define __aicore__
#endif
#define __host__
#define __host_aicore__
#define __gm__
#define __simd_callee__
#define __VEC_SCOPE__

// Hints to the device's compiler and scheduler.
#ifndef __forceinline__
#define __forceinline__ inline
#endif
#define __no_simd_vf_fusion__
#define __launch_bounds__(...)
#define __maxnreg__(registers)
#define __schedmode__(mode)

#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif

#define ASC_DEVKIT_MAJOR 9
#define ASC_DEVKIT_MINOR 0
