// Moving a register's bytes, within the host's registers and to and from UB. Compiled once for each Highway target.
#if defined(ASCRIG_REGISTERS_MOVES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASCRIG_REGISTERS_MOVES_INL_H
#undef ASCRIG_REGISTERS_MOVES_INL_H
#else
#define ASCRIG_REGISTERS_MOVES_INL_H
#endif

#include <hwy/highway.h>

#include "registers/operations.h"

#define ASCRIG_UNROLLED _Pragma("GCC unroll 8")
#define ASCRIG_IN_LINE __attribute__((always_inline))

// With narrower ones, most shortcuts gain less than the compiler's time for them is worth.
#define ASCRIG_HAS_WIDE_VECTORS (HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON)

HWY_BEFORE_NAMESPACE();
namespace ascrig::reg::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::ScalableTag<uint32_t>;
constexpr WordTag kWordTag;
constexpr unsigned kWordStep = hn::MaxLanes(kWordTag);
constexpr unsigned kWords = kBytes / sizeof(uint32_t);

HWY_INLINE const uint32_t* words(const std::byte* bytes) { return reinterpret_cast<const uint32_t*>(bytes); }
HWY_INLINE uint32_t* words(std::byte* bytes) { return reinterpret_cast<uint32_t*>(bytes); }

constexpr hn::ScalableTag<uint8_t> kByteTag;
constexpr unsigned kStep = hn::MaxLanes(kByteTag);

HWY_INLINE const uint8_t* as_bytes(const std::byte* bytes) { return reinterpret_cast<const uint8_t*>(bytes); }
HWY_INLINE uint8_t* as_bytes(std::byte* bytes) { return reinterpret_cast<uint8_t*>(bytes); }

HWY_INLINE void copy_bytes(std::byte* to, const std::byte* from) {
    ASCRIG_UNROLLED
    for (unsigned at = 0; at < kBytes; at += kStep)
        hn::StoreU(hn::LoadU(kByteTag, as_bytes(from + at)), kByteTag, as_bytes(to + at));
}

inline void copy(std::byte* to, const std::byte* from) { copy_bytes(to, from); }

inline void blend(std::byte* to, const std::byte* chosen, const std::byte* other, const Bits& selected) {
    ASCRIG_UNROLLED
    for (unsigned at = 0; at < kBytes; at += kStep) {
        const uint64_t bits = field(selected, at, kStep);
        const auto takes_chosen = hn::LoadMaskBits(kByteTag, reinterpret_cast<const uint8_t*>(&bits));
        hn::StoreU(hn::IfThenElse(takes_chosen, hn::LoadU(kByteTag, as_bytes(chosen + at)),
                                  hn::LoadU(kByteTag, as_bytes(other + at))),
                   kByteTag, as_bytes(to + at));
    }
}

// The compiler makes vector code of these two.
template <class T>
void zip(std::byte* HWY_RESTRICT to, const std::byte* first, const std::byte* second) {
    for (size_t index = 0; index < kBytes / 2 / sizeof(T); ++index) {
        reinterpret_cast<T*>(to)[2 * index] = reinterpret_cast<const T*>(first)[index];
        reinterpret_cast<T*>(to)[2 * index + 1] = reinterpret_cast<const T*>(second)[index];
    }
}

template <class T, unsigned kPlace>
void unzip(std::byte* HWY_RESTRICT to, const std::byte* first, const std::byte* second) {
    constexpr size_t kHalf = kBytes / 2 / sizeof(T);
    struct Two {
        T of[2];
    };
    for (size_t index = 0; index < kHalf; ++index) {
        reinterpret_cast<T*>(to)[index] = reinterpret_cast<const Two*>(first)[index].of[kPlace];
    }
    for (size_t index = 0; index < kHalf; ++index) {
        reinterpret_cast<T*>(to)[kHalf + index] = reinterpret_cast<const Two*>(second)[index].of[kPlace];
    }
}

HWY_INLINE void fill_bytes(std::byte* to, uint64_t pattern) {
    const hn::ScalableTag<uint64_t> d;
    ASCRIG_UNROLLED
    for (unsigned index = 0; index < kBytes / sizeof pattern; index += hn::MaxLanes(d)) {
        hn::StoreU(hn::Set(d, pattern), d, reinterpret_cast<uint64_t*>(to) + index);
    }
}

// Elements of 16 bits, each in a lane of 32.
HWY_INLINE hn::Vec<WordTag> load_halves(const std::byte* from, unsigned index) {
    return hn::PromoteTo(kWordTag,
                         hn::LoadU(hn::Rebind<uint16_t, WordTag>(), reinterpret_cast<const uint16_t*>(from) + index));
}

HWY_INLINE bool is_proper_access(const machine::RegisterUnit& own, const void* address, unsigned bytes) {
    const uint64_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(own.ub);
    return offset < own.ub_bytes && offset + bytes <= own.ub_bytes &&
           (offset & (std::min(bytes, kBlockBytes) - 1)) == 0;
}

// One element to all, and elements of 16 bits to 32.
HWY_NOINLINE inline void load_spread(Transfer transfer, Register& dst, Register* second, const void* address,
                                     const void* caller) {
    machine::RegisterUnit& own = unit();
    auto* const from = static_cast<std::byte*>(const_cast<void*>(address));
    const bool widens = transfer.spread == Spread::halves && transfer.width == sizeof(uint32_t);
    const unsigned bytes = widens ? kBytes / 2 : transfer.width;
    if (!(widens || transfer.spread == Spread::broadcast) || !is_proper_access(own, address, bytes)) {
        return load_any(transfer, dst, second, address, caller);
    }
    dst.trace.stamp = 0;
    if (own.watcher != nullptr) own.watcher->loaded({Operation::load, bytes, from, &dst, caller}, dst.trace);
    if (dst.trace.stamp >= Trace::kDoubtful) return load_any(transfer, dst, second, address, caller);
    count(Operation::load, &dst);
    if (!widens) return fill_bytes(dst.bytes, repeated(unsigned_element(from, 0, bytes), bytes));
    ASCRIG_UNROLLED
    for (unsigned index = 0; index < kWords; index += kWordStep)
        hn::StoreU(load_halves(from, index), kWordTag, words(dst.bytes) + index);
}

inline void load_register(Transfer transfer, Register& dst, Register* second, const void* address) {
    machine::RegisterUnit& own = unit();
    if (transfer.spread != Spread::normal || !is_proper_access(own, address, kBytes)) {
        return load_spread(transfer, dst, second, address, __builtin_return_address(0));
    }
    auto* const from = static_cast<std::byte*>(const_cast<void*>(address));
    copy_bytes(dst.bytes, from);
    if (own.next_tile < own.next_tile_end) {
        ASCRIG_UNROLLED
        for (unsigned line = 0; line < kBytes; line += 64) __builtin_prefetch(own.next_tile + line, 0, 2);
        own.next_tile += kBytes;
    }
    count(Operation::load, &dst);
    dst.trace.stamp = 0;
    if (own.watcher != nullptr)
        own.watcher->loaded({Operation::load, kBytes, from, &dst, __builtin_return_address(0)}, dst.trace);
}

inline void store_register(Transfer transfer, void* address, const Register& src, const Register* second,
                           const Mask* mask) {
    machine::RegisterUnit& own = unit();
    const bool narrows = transfer.spread == Spread::halves && transfer.width == sizeof(uint32_t);
    const unsigned bytes = narrows ? kBytes / 2 : kBytes;
    if ((transfer.spread != Spread::normal && !narrows) || src.trace.stamp >= Trace::kDoubtful ||
        mask->trace.stamp > src.trace.stamp || mask->full_from > transfer.width ||
        !is_proper_access(own, address, bytes)) {
        return store_any(transfer, address, src, second, mask, __builtin_return_address(0));
    }
    auto* const to = static_cast<std::byte*>(address);
    if (narrows) {
        const hn::Rebind<uint16_t, WordTag> d16;
        ASCRIG_UNROLLED
        for (unsigned index = 0; index < kWords; index += kWordStep) {
            const auto low = hn::And(hn::LoadU(kWordTag, words(src.bytes) + index), hn::Set(kWordTag, UINT16_MAX));
            hn::StoreU(hn::DemoteTo(d16, hn::BitCast(hn::RebindToSigned<WordTag>(), low)), d16,
                       reinterpret_cast<uint16_t*>(to) + index);
        }
    } else {
        copy_bytes(to, src.bytes);
    }
    count(Operation::store, nullptr, &src);
    if (own.watcher != nullptr)
        own.watcher->stored({Operation::store, bytes, to, &src, __builtin_return_address(0)}, nullptr, src.trace);
}

}  // namespace ascrig::reg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
