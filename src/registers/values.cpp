#include "registers/values.h"

#include "isa/poison.h"
#include "registers/simd.h"

namespace ascrig::reg {
namespace {

Trace trace_of_unset() {
    machine::RegisterWatcher* watcher = unit().watcher;
    return watcher == nullptr ? Trace{0, 0, {}} : Trace{Trace::kDoubtful, watcher->origin_of_unset(), kEveryByte};
}

}  // namespace

constinit const Register kZeros{{}, {0, 0, {}}};
constinit const Mask kAllActive{kEveryByte, {0, 0, {}}, 1};

void Lineage::settle(Register& unset) {
    for (unsigned byte = 0; byte < kBytes; ++byte) unset.bytes[byte] = isa::poison_at(byte);
    unset.trace = trace_of_unset();
}

void Lineage::settle(Mask& unset) { unset = {{}, trace_of_unset(), Mask::kNeverFull}; }

void assign(Register& dst, const Register& src) {
    dst.trace.stamp = src.trace.stamp;
    if (src.trace.stamp >= Trace::kUnset) return;
    if (src.trace.stamp >= Trace::kDoubtful) dst.trace = src.trace;
    primitives.copy(dst.bytes, src.bytes);
}

void set_mask(Mask& dst, const Bits& bits, const Lineage& lineage) {
    const uint64_t common = bits.words[0] & bits.words[1] & bits.words[2] & bits.words[3];
    dst.full_from = Mask::kNeverFull;
    for (unsigned width = 8; width != 0 && (~common & leaders(width).words[0]) == 0; width /= 2) dst.full_from = width;
    dst.bits = bits;
    lineage.give(dst.trace);
}

void unpack_mask(Mask& dst, const Mask& src, bool high) {
    const Lineage lineage(src);
    set_mask(dst, unpacked(src.bits, high), lineage.with(unpacked(lineage.unwritten, high)));
}

void pack_masks(Mask& dst, const Mask& low, const Mask& high) {
    const Lineage first(low);
    const Lineage second(high);
    set_mask(dst, packed(low.bits, false) | packed(high.bits, true),
             first.with(packed(first.unwritten, false)) | second.with(packed(second.unwritten, true)));
}

void blend(Register& dst, const Register& chosen, const Register& other, const Selection& selection) {
    Lineage lineage = Lineage(chosen).within(selection.bytes) | selection.lineage;
    if (any(~selection.bytes)) {
        lineage = lineage | Lineage(other).within(~selection.bytes);
        primitives.blend(dst.bytes, chosen.bytes, other.bytes, selection.bytes);
    } else {
        primitives.copy(dst.bytes, chosen.bytes);
    }
    lineage.give(dst.trace);
}

void zip(Register& dst, const Register& first, const Register& second, unsigned width, bool high) {
    const unsigned from = high ? kBytes / 2 : 0;
    rearrange(dst, first, second, [&](std::byte* to, const std::byte* one, const std::byte* other) {
        primitives.zip[std::countr_zero(width)](to, one + from, other + from);
    });
}

void unzip(Register& dst, const Register& first, const Register& second, unsigned width, bool odd) {
    rearrange(dst, first, second, primitives.unzip[std::countr_zero(width)][odd]);
}

void bits_to_bytes(std::byte* bytes, const Bits& bits) {
    for (unsigned group = 0; group < kBytes / 8; ++group) {
        set_element(bytes, group, repeated(field(bits, 8 * group, 8), 1) & 0x8040201008040201);
    }
}

Bits bytes_to_bits(const std::byte* bytes) {
    Bits bits{};
    for (unsigned group = 0; group < kBytes / 8; ++group) {
        // Each byte has at most one bit, so adding 0x7f sets its top one without a carry.
        const uint64_t tops = (element<uint64_t>(bytes, group) + repeated(0x7f, 1)) & repeated(0x80, 1);
        add_field(bits, 8 * group, (tops >> 7) * 0x0102040810204080 >> 56);
    }
    return bits;
}

}  // namespace ascrig::reg
