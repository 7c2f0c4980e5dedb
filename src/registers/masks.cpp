// Making and combining masks.
#include "registers/values.h"

namespace ascrig::reg {
namespace {

void set_first(Mask& dst, unsigned width, uint64_t elements) {
    const bool is_full = elements * width >= kBytes;
    dst.bits = is_full ? leaders(width) : leaders(width) & first_bytes(elements * width);
    dst.full_from = is_full ? width : Mask::kNeverFull;
    dst.trace.stamp = 0;
}

// Groups of `width` bits, from both masks in turn or the other way round.
std::pair<Bits, Bits> shuffled(bool interleaves, unsigned width, const Bits& first, const Bits& second) {
    const Bits sources[2] = {first, second};
    Bits results[2] = {};
    for (unsigned mixed = 0; mixed < 2 * kBytes; mixed += width) {
        const unsigned side = mixed / width % 2;
        const unsigned apart = mixed / width / 2 * width;
        if (interleaves) {
            add_field(results[mixed / kBytes], mixed % kBytes, field(sources[side], apart, width));
        } else {
            add_field(results[side], apart, field(sources[mixed / kBytes], mixed % kBytes, width));
        }
    }
    return {results[0], results[1]};
}

}  // namespace

void create_mask(Mask& dst, unsigned width, Pattern pattern) {
    count(Operation::create_mask);
    const unsigned lanes = kBytes / width;
    if (pattern != Pattern::m3 && pattern != Pattern::m4) {
        const unsigned elements[] = {lanes, 1, 2, 3, 4, 8, 16, 32, 64, 128, 0, 0, lanes / 2, lanes / 4, 0, 0};
        return set_first(dst, width, elements[static_cast<unsigned>(pattern)]);
    }
    Bits bits{};
    for (unsigned lane = 0; lane < lanes; lane += pattern == Pattern::m3 ? 3 : 4) add(bits, lane * width);
    set_mask(dst, bits);
}

void update_mask(Mask& dst, unsigned width, uint32_t elements) {
    count(Operation::update_mask);
    set_first(dst, width, elements);
}

void read_vector_mask(Mask& dst, unsigned width) {
    count(Operation::read_vector_mask);
    const machine::MaskRegisters& mask = unit().modes.mask;
    set_mask(dst, filled(to_leaders({{mask.low, mask.high, 0, 0}}, width), width));
}

void mask_from_register(Mask& dst, unsigned width, const Register& src, unsigned part) {
    count(Operation::mask_from_register);
    const Lineage lineage(src);
    const unsigned bytes = sizeof(Bits) / width;
    Bits bits{};
    std::memcpy(bits.words, src.bytes + part * bytes, bytes);
    Bits unwritten{};
    for (unsigned byte = 0; byte < bytes; ++byte) {
        if (has(lineage.unwritten, part * bytes + byte)) add_field(unwritten, 8 * byte, UINT8_MAX);
    }
    set_mask(dst, filled(to_leaders(bits, width), width), lineage.with(filled(to_leaders(unwritten, width), width)));
}

void combine_masks(Operation operation, Mask& dst, const Mask& first, const Mask& second, const Mask& mask) {
    count(operation);
    const Lineage one(first);
    const Lineage other(second);
    const Lineage steering(mask);
    const Bits a = first.bits;
    const Bits b = second.bits;
    if (operation == Operation::mask_select) {
        return set_mask(dst, (a & mask.bits) | (b & ~mask.bits),
                        one.within(mask.bits) | other.within(~mask.bits) | steering);
    }
    Bits result = operation == Operation::mask_not ? ~a : operation == Operation::mask_xor ? a ^ b : a & b;
    // A bit that is known can settle the result of And or Or.
    Bits settled{};
    if (operation == Operation::mask_and) settled = (~a & ~one.unwritten) | (~b & ~other.unwritten);
    if (operation == Operation::mask_or) {
        result = a | b;
        settled = (a & ~one.unwritten) | (b & ~other.unwritten);
    }
    const Lineage sources = (one | other).within(~settled);
    set_mask(dst, result & mask.bits, sources.within(mask.bits) | steering.within(result | sources.unwritten));
}

void repack_mask(Operation operation, Mask& dst, const Mask& src, bool high) {
    count(operation);
    if (operation == Operation::mask_unpack) return unpack_mask(dst, src, high);
    const Lineage lineage(src);
    set_mask(dst, packed(src.bits, high), lineage.with(packed(lineage.unwritten, high)));
}

void interleave_masks(Operation operation, unsigned width, Mask& dst0, Mask& dst1, const Mask& first,
                      const Mask& second) {
    count(operation);
    const bool interleaves = operation == Operation::mask_interleave;
    const Lineage one(first);
    const Lineage other(second);
    const Lineage both = one | other;
    const auto bits = shuffled(interleaves, width, first.bits, second.bits);
    const auto unwritten =
        both.is_doubtful() ? shuffled(interleaves, width, one.unwritten, other.unwritten) : std::pair<Bits, Bits>{};
    set_mask(dst0, bits.first, both.with(unwritten.first));
    set_mask(dst1, bits.second, both.with(unwritten.second));
}

}  // namespace ascrig::reg
