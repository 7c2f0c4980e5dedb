// What the operations on registers share: following unwritten bytes, applying masks, and two shuffles.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "ascrig/api/registers.h"
#include "isa/register_bits.h"
#include "machine/register_unit.h"

namespace ascrig::reg {

inline machine::RegisterUnit& unit() { return *machine::running_unit; }

// For the timing model. The pointers only tell the kernel's registers apart.
[[gnu::always_inline]] inline void count(Operation operation, const void* result = nullptr, const void* first = nullptr,
                                         const void* second = nullptr, ElementType type = ElementType::opaque,
                                         uint8_t passes = 1) {
    machine::RegisterUnit& own = unit();
    if (own.log == nullptr) [[likely]]
        return;
    ++own.steps;
    if (own.log == own.log_end) return;
    const auto name = [](const void* variable) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(variable)); };
    *own.log++ = {operation, type, passes, name(result), name(first), name(second)};
}

// Two values of 4 bits make one element.
constexpr unsigned width_of(ElementType type) { return std::max(bits_of(type) / 8, 1U); }

extern const Register kZeros;

// A Trace all of whose fields hold values. Making one of an unset register or mask gives that its contents, so every
// operation does so before it reads them.
struct Lineage {
    Lineage() = default;
    explicit Lineage(const Register& source) {
        if (source.trace.stamp >= Trace::kUnset) settle(const_cast<Register&>(source));
        take(source.trace);
    }
    explicit Lineage(const Mask& source) {
        if (source.trace.stamp >= Trace::kUnset) settle(const_cast<Mask&>(source));
        take(source.trace);
    }

    bool is_doubtful() const { return any(unwritten); }
    Lineage with(const Bits& other_bytes) const {
        Lineage result = *this;
        result.unwritten = other_bytes;
        return result;
    }
    Lineage within(const Bits& bytes) const { return with(unwritten & bytes); }
    // For a result all of whose `bytes` depend on all of these.
    Lineage spread_over(const Bits& bytes) const { return with(is_doubtful() ? bytes : Bits{}); }

    Lineage operator|(const Lineage& other) const {
        Lineage result = with(unwritten | other.unwritten);
        result.stamp = std::max(stamp, other.stamp);
        if (!is_doubtful()) result.origin = other.origin;
        return result;
    }

    void give(Trace& trace) const {
        trace.stamp = stamp;
        if (is_doubtful()) trace = {stamp | Trace::kDoubtful, origin, unwritten};
    }

    uint32_t stamp = 0;
    uint16_t origin = 0;
    Bits unwritten{};

private:
    static void settle(Register& unset);
    static void settle(Mask& unset);

    void take(const Trace& trace) {
        stamp = trace.stamp & (Trace::kDoubtful - 1);
        if (trace.stamp < Trace::kDoubtful) return;
        origin = trace.origin;
        unwritten = trace.unwritten;
    }
};

// A mask as bytes of a result. Those whose bit is unwritten become unwritten themselves.
struct Selection {
    Selection(const Mask& mask, unsigned width) : lineage(mask), bytes(filled(mask.bits, width)) {
        lineage.unwritten = filled(lineage.unwritten, width);
    }

    Lineage lineage;
    Bits bytes;
};

void set_mask(Mask& dst, const Bits& bits, const Lineage& lineage = {});
void unpack_mask(Mask& dst, const Mask& src, bool high);
void pack_masks(Mask& dst, const Mask& low, const Mask& high);

// `chosen` in the selected bytes, and `other` in the rest.
void blend(Register& dst, const Register& chosen, const Register& other, const Selection& selection);
inline void deliver(Register& dst, const Register& result, const Selection& selection, bool merges) {
    blend(dst, result, merges ? dst : kZeros, selection);
}

// The elements of the low or high halves of two registers, in turn; and the even or odd elements of both.
void zip(Register& dst, const Register& first, const Register& second, unsigned width, bool high);
void unzip(Register& dst, const Register& first, const Register& second, unsigned width, bool odd);

void bits_to_bytes(std::byte* bytes, const Bits& bits);
Bits bytes_to_bits(const std::byte* bytes);

// For a move(to, first, second) that only copies and clears bytes: run on the unwritten ones too, it follows them.
template <class Move>
void rearrange(Register& dst, const Register& first, const Register& second, const Move& move) {
    const Lineage one(first);
    const Lineage other(second);
    Lineage lineage = one | other;
    Register result;
    if (lineage.is_doubtful()) {
        alignas(64) std::byte marks[2][kBytes];
        bits_to_bytes(marks[0], one.unwritten);
        bits_to_bytes(marks[1], other.unwritten);
        move(result.bytes, marks[0], marks[1]);
        lineage.unwritten = bytes_to_bits(result.bytes);
    }
    move(result.bytes, first.bytes, second.bytes);
    lineage.give(result.trace);
    assign(dst, result);
}

// The elements of a pair, whole, in two registers; `part` is the bytes of half an element. Those of a single register
// are given zeros as their high halves.
struct Halves {
    Halves() = default;
    Halves(const Register* parts, bool is_pair, unsigned part) {
        for (const bool high : {false, true}) zip(of[high], parts[0], is_pair ? parts[1] : kZeros, part, high);
    }

    void split(Register* parts, bool is_pair, unsigned part) const {
        unzip(parts[0], of[0], of[1], part, false);
        if (is_pair) unzip(parts[1], of[0], of[1], part, true);
    }

    Register of[2];
};

template <class T>
T element(const std::byte* bytes, unsigned index) {
    return reinterpret_cast<const T*>(bytes)[index];
}
template <class T>
void set_element(std::byte* bytes, unsigned index, T value) {
    reinterpret_cast<T*>(bytes)[index] = value;
}

// The low `width` bytes of `value`, as often as they fit.
constexpr uint64_t repeated(uint64_t value, unsigned width) {
    constexpr uint64_t kOnes[] = {0x0101010101010101, 0x0001000100010001, 0x0000000100000001, 1};
    return (value & ~uint64_t{0} >> (64 - 8 * width)) * kOnes[std::countr_zero(width)];
}

inline uint64_t unsigned_element(const std::byte* bytes, unsigned index, unsigned width) {
    switch (width) {
        case 1: return element<uint8_t>(bytes, index);
        case 2: return element<uint16_t>(bytes, index);
        case 4: return element<uint32_t>(bytes, index);
        default: return element<uint64_t>(bytes, index);
    }
}

inline void copy_element(std::byte* to, const std::byte* from, unsigned width) {
    switch (width) {
        case 1: *to = *from; break;
        case 2: std::memcpy(to, from, 2); break;
        case 4: std::memcpy(to, from, 4); break;
        default: std::memcpy(to, from, 8);
    }
}

}  // namespace ascrig::reg
