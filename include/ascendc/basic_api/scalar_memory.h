// The scalar pipe's data cache, the accesses that go round it, and its atomics.
#pragma once

#include <cstdint>

#include "ascrig/api/sync.h"
#include "basic_api/tensors.h"
#include "basic_api/vector_params.h"

namespace AscendC {

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE = 0, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL = 0, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class MemDsbT : uint8_t { ALL = 0, DDR, UB, SEQ };

template <class T, CacheLine entireType, DcciDst dcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& dst) {
    if constexpr (dcciDst != DcciDst::CACHELINE_UB) {
        ascrig::api::flush_data_cache(dst.ref(), entireType == CacheLine::ENTIRE_DATA_CACHE);
    }
}

// Scalar accesses to UB are modelled as uncached, so only a flush of all GM lines has anything to do.
template <class T, CacheLine entireType, DcciDst dcciDst>
void DataCacheCleanAndInvalid(const LocalTensor<T>& dst) {
    if constexpr (dcciDst != DcciDst::CACHELINE_UB && entireType == CacheLine::ENTIRE_DATA_CACHE) {
        ascrig::api::flush_data_cache(dst.ref(), true);
    }
}

template <MemDsbT arg0>
void DataSyncBarrier() {
    ascrig::api::wait_for_scalar_accesses();
}

// Hints: they change no result.
template <class T>
void DataCachePreload(const GlobalTensor<uint64_t>& /*src*/, T /*cacheOffset*/) {}
inline void ICachePreLoad(int64_t /*preFetchLen*/) {}
#ifndef PRELOAD
#define PRELOAD(length) ::AscendC::ICachePreLoad(length)  // as the vendor's operators spell it
#endif
inline int64_t GetICachePreloadStatus() { return 0; }

namespace detail {

template <class T>
T access_uncached(ascrig::Op op, const volatile T* address, T value, uint64_t expected = 0) {
    ascrig::api::access_uncached(op, address, ascrig::kElementType<T>, &value, expected);
    return value;
}

}  // namespace detail

template <class T>
T ReadGmByPassDCache(T* addr) {
    return detail::access_uncached(ascrig::Op::uncached_load, addr, {});
}
template <class T>
void WriteGmByPassDCache(T* addr, T value) {
    detail::access_uncached(ascrig::Op::uncached_store, addr, value);
}

template <class T>
T AtomicAdd(T* address, T value) {
    return detail::access_uncached(ascrig::Op::atomic_add, address, value);
}
template <class T>
T AtomicMax(T* address, T value) {
    return detail::access_uncached(ascrig::Op::atomic_max, address, value);
}
template <class T>
T AtomicMin(T* address, T value) {
    return detail::access_uncached(ascrig::Op::atomic_min, address, value);
}
template <class T>
T AtomicExch(T* address, T value) {
    return detail::access_uncached(ascrig::Op::atomic_exchange, address, value);
}
template <class T>
T AtomicCas(T* address, T value1, T value2) {
    return detail::access_uncached(ascrig::Op::atomic_compare_exchange, address, value2, detail::scalar_bits(value1));
}

}  // namespace AscendC
