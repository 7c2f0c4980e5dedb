// The loops of strided.h that need the host's vector registers.
#include <algorithm>
#include <cstring>

#include "exec/copy/strided.h"
#include "exec/execute.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/copy/rows.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ascrig::exec::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Every store starts at a multiple of the value's size from the row's start, so the pattern is never shifted.
template <class Value>
HWY_INLINE void fill_rows_with(std::byte* destination, const std::byte* source, uint64_t row_bytes,
                               isa::TransferAxis rows) {
    constexpr uint64_t kSpread = ~uint64_t{0} / static_cast<Value>(~Value{0});
    const hn::ScalableTag<uint64_t> words;
    const uint64_t vector_bytes = hn::Lanes(words) * sizeof(uint64_t);
    const uint64_t whole = row_bytes - row_bytes % sizeof(Value);
    for (uint64_t row = 0; row < rows.count; ++row) {
        Value value;
        std::memcpy(&value, source, sizeof value);
        const uint64_t pattern = value * kSpread;
        if (whole >= vector_bytes) {
            const auto vector = hn::Set(words, pattern);
            const auto store = [&](uint64_t offset) HWY_ATTR {
                hn::StoreU(vector, words, reinterpret_cast<uint64_t*>(destination + offset));
            };
            uint64_t offset = 0;
            for (; offset + 2 * vector_bytes <= whole; offset += 2 * vector_bytes) {
                store(offset);
                store(offset + vector_bytes);
            }
            if (offset + vector_bytes < whole) store(offset);
            store(whole - vector_bytes);
        } else if (whole >= sizeof pattern) {
            for (uint64_t offset = 0; offset + sizeof pattern < whole; offset += sizeof pattern) {
                std::memcpy(destination + offset, &pattern, sizeof pattern);
            }
            std::memcpy(destination + whole - sizeof pattern, &pattern, sizeof pattern);
        } else {
            for (uint64_t offset = 0; offset < whole; offset += sizeof value) {
                std::memcpy(destination + offset, &value, sizeof value);
            }
        }
        if (whole != row_bytes) std::memcpy(destination + whole, &pattern, row_bytes - whole);
        destination += rows.destination_stride;
        source += rows.source_stride;
    }
}

void fill_rows(std::byte* destination, const std::byte* source, uint64_t value_bytes, uint64_t row_bytes,
               const isa::TransferAxis& rows) {
    switch (value_bytes) {
        case 1: return fill_rows_with<uint8_t>(destination, source, row_bytes, rows);
        case 2: return fill_rows_with<uint16_t>(destination, source, row_bytes, rows);
        case 4: return fill_rows_with<uint32_t>(destination, source, row_bytes, rows);
        default: return fill_rows_with<uint64_t>(destination, source, row_bytes, rows);
    }
}

void move_far_plane(std::byte* destination, const std::byte* source, uint64_t run, isa::TransferAxis columns,
                    isa::TransferAxis rows) {
    constexpr uint64_t kBytesAhead = 4096;
    const hn::CappedTag<uint8_t, kCacheLineBytes> bytes;
    const auto move_line = [&](std::byte* to, const std::byte* from) HWY_ATTR {
        for (uint64_t at = 0; at < kCacheLineBytes; at += hn::Lanes(bytes)) {
            hn::StoreU(hn::LoadU(bytes, reinterpret_cast<const uint8_t*>(from + at)), bytes,
                       reinterpret_cast<uint8_t*>(to + at));
        }
    };
    // The addresses may lie past the tile, which is where the next one mostly is.
    const uint64_t runs_ahead = (kBytesAhead + run - 1) / run;
    const auto prefetch = [&](const std::byte* line, int64_t stride) HWY_ATTR {
        __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(line) + runs_ahead * stride));
    };
    for (uint64_t row = 0; row < rows.count; ++row) {
        std::byte* to = destination + static_cast<int64_t>(row) * rows.destination_stride;
        const std::byte* from = source + static_cast<int64_t>(row) * rows.source_stride;
        for (uint64_t column = 0; column < columns.count; ++column) {
            for (uint64_t line = 0; line < run; line += kCacheLineBytes) {
                const uint64_t at = std::min(line, run - kCacheLineBytes);
                prefetch(from + at, columns.source_stride);
                prefetch(to + at, columns.destination_stride);
                move_line(to + at, from + at);
            }
            to += columns.destination_stride;
            from += columns.source_stride;
        }
    }
}

template <class Word, unsigned kPeriod>
HWY_INLINE void thin_plane_of(std::byte* destination, const std::byte* source, uint64_t count, isa::TransferAxis rows) {
    const hn::ScalableTag<Word> words;
    const uint64_t lanes = hn::Lanes(words);
    for (uint64_t row = 0; row < rows.count; ++row) {
        uint64_t index = 0;
        // A vector reaches past its last element, so the row's last is left to the loop below.
        for (; index + lanes < count; index += lanes) {
            const Word* from = reinterpret_cast<const Word*>(source) + index * kPeriod;
            hn::Vec<decltype(words)> kept, second, third, fourth;
            if constexpr (kPeriod == 2) hn::LoadInterleaved2(words, from, kept, second);
            if constexpr (kPeriod == 3) hn::LoadInterleaved3(words, from, kept, second, third);
            if constexpr (kPeriod == 4) hn::LoadInterleaved4(words, from, kept, second, third, fourth);
            hn::StoreU(kept, words, reinterpret_cast<Word*>(destination) + index);
        }
        for (; index < count; ++index) {
            std::memcpy(destination + index * sizeof(Word), source + index * kPeriod * sizeof(Word), sizeof(Word));
        }
        destination += rows.destination_stride;
        source += rows.source_stride;
    }
}

template <class Word>
HWY_INLINE void thin_plane_with(std::byte* destination, const std::byte* source, isa::TransferAxis columns,
                                isa::TransferAxis rows) {
    switch (columns.source_stride / sizeof(Word)) {
        case 2: return thin_plane_of<Word, 2>(destination, source, columns.count, rows);
        case 3: return thin_plane_of<Word, 3>(destination, source, columns.count, rows);
        default: return thin_plane_of<Word, 4>(destination, source, columns.count, rows);
    }
}

void thin_plane(std::byte* destination, const std::byte* source, uint64_t run, isa::TransferAxis columns,
                isa::TransferAxis rows) {
    switch (run) {
        case 1: return thin_plane_with<uint8_t>(destination, source, columns, rows);
        case 2: return thin_plane_with<uint16_t>(destination, source, columns, rows);
        default: return thin_plane_with<uint32_t>(destination, source, columns, rows);
    }
}

// Only whole cache lines are streamed: a partial one would be read back from memory.
void stream_rows(std::byte* destination, const std::byte* source, uint64_t row_bytes, const isa::TransferAxis& rows) {
    const hn::CappedTag<uint64_t, kCacheLineBytes / sizeof(uint64_t)> words;
    const uint64_t vector_bytes = hn::Lanes(words) * sizeof(uint64_t);
    for (uint64_t row = 0; row < rows.count; ++row) {
        const uint64_t head = std::min(row_bytes, -reinterpret_cast<uintptr_t>(destination) % kCacheLineBytes);
        const uint64_t tail = row_bytes - (row_bytes - head) % kCacheLineBytes;
        if (head != 0) std::memcpy(destination, source, head);
        for (uint64_t offset = head; offset < tail; offset += vector_bytes) {
            hn::Stream(hn::LoadU(words, reinterpret_cast<const uint64_t*>(source + offset)), words,
                       reinterpret_cast<uint64_t*>(destination + offset));
        }
        if (tail != row_bytes) std::memcpy(destination + tail, source + tail, row_bytes - tail);
        destination += rows.destination_stride;
        source += rows.source_stride;
    }
}

}  // namespace ascrig::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascrig::exec {

HWY_EXPORT(fill_rows);
HWY_EXPORT(move_far_plane);
HWY_EXPORT(thin_plane);
HWY_EXPORT(stream_rows);

void fence_streamed_stores() { hwy::FlushStream(); }

void fill_rows(std::byte* destination, const std::byte* source, uint64_t value_bytes, uint64_t row_bytes,
               const isa::TransferAxis& rows) {
    HWY_DYNAMIC_DISPATCH(fill_rows)(destination, source, value_bytes, row_bytes, rows);
}

void move_far_plane(std::byte* destination, const std::byte* source, uint64_t run, isa::TransferAxis columns,
                    isa::TransferAxis rows) {
    HWY_DYNAMIC_DISPATCH(move_far_plane)(destination, source, run, columns, rows);
}

void thin_plane(std::byte* destination, const std::byte* source, uint64_t run, isa::TransferAxis columns,
                isa::TransferAxis rows) {
    HWY_DYNAMIC_DISPATCH(thin_plane)(destination, source, run, columns, rows);
}

void stream_rows(std::byte* destination, const std::byte* source, uint64_t row_bytes, const isa::TransferAxis& rows) {
    HWY_DYNAMIC_DISPATCH(stream_rows)(destination, source, row_bytes, rows);
}

}  // namespace ascrig::exec
#endif
