// What clangd reads before a source, in place of the driver's rewriting. It takes the source for CUDA, whose launches
// have the same syntax. Nothing is ever compiled with this.
#pragma once
#pragma clang system_header

// clang has declared operator new for the host alone, so <new> comes before the pragma below. The std::exception that
// it includes must be like the classes that override it.
#pragma clang force_cuda_host_device begin
#if __has_include(<bits/exception.h>)
#include <bits/exception.h>
#endif
#pragma clang force_cuda_host_device end
#include <new>

// clang wraps some standard headers for CUDA. Its <algorithm> needs this word, and its <new> must not see it.
#define __CLANG_CUDA_WRAPPERS_NEW
#define __device__

// A build makes this a constant, and g_coreType too.
#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR 0UL
#endif

// Kernels and host code may then call every function, as they may when they are built.
#pragma clang force_cuda_host_device begin

#include "ascrig_prelude.h"
#include "basic_api/core_info.h"

#define g_coreType ::AscendC::detail::kVectorSide

#undef __global__
#define __global__ __attribute__((global))

// What clang makes of <<<>>>, by the release of CUDA that it assumes.
int cudaConfigureCall(uint64_t blocks, ascrig::syntax::DynamicUb ub_bytes = 0, void* stream = nullptr);
int __cudaPushCallConfiguration(uint64_t blocks, ascrig::syntax::DynamicUb ub_bytes = 0, void* stream = nullptr);
