// From UB to registers and masks.
#include "registers/memory.h"
#include "registers/operations.h"

namespace ascrig::reg {
namespace {

// Fills stretches of `stretch` bytes, each with copies of the next `piece` bytes.
void repeat_pieces(Register& dst, const Register& src, unsigned piece, unsigned stretch) {
    rearrange(dst, src, src, [&](std::byte* to, const std::byte* from, const std::byte* /*same*/) {
        for (unsigned begin = 0; begin < kBytes; begin += stretch, from += piece) {
            auto* words = reinterpret_cast<uint64_t*>(to + begin);
            if (piece < kBlockBytes) {
                std::fill_n(words, stretch / sizeof(uint64_t), repeated(unsigned_element(from, 0, piece), piece));
            } else {
                for (unsigned word = 0; word < stretch / sizeof(uint64_t); ++word)
                    words[word] = element<uint64_t>(from, word % 4);
            }
        }
    });
}

unsigned bytes_loaded(Transfer transfer) {
    switch (transfer.spread) {
        case Spread::broadcast: return transfer.width;
        case Spread::block: return kBlockBytes;
        case Spread::to_blocks: return kBlocksPerRepeat * transfer.width;
        case Spread::upsampled:
        case Spread::halves: return kBytes / 2;
        case Spread::quarters: return kBytes / 4;
        default: return kBytes;
    }
}

void load_from(const Mover& mover, Transfer transfer, Register& dst, Register* second, std::byte* from) {
    const unsigned width = transfer.width;
    if (transfer.spread == Spread::normal) return mover.read(dst, from, kBytes);
    Register loaded[2];
    mover.read(loaded[0], from, bytes_loaded(transfer));
    switch (transfer.spread) {
        case Spread::broadcast: return repeat_pieces(dst, loaded[0], width, kBytes);
        case Spread::block: return repeat_pieces(dst, loaded[0], kBlockBytes, kBytes);
        case Spread::to_blocks: return repeat_pieces(dst, loaded[0], width, kBlockBytes);
        case Spread::upsampled: return zip(dst, loaded[0], loaded[0], width, false);
        case Spread::quarters: zip(loaded[0], loaded[0], kZeros, width / 4, false); [[fallthrough]];
        case Spread::halves: return zip(dst, loaded[0], kZeros, width / 2, false);
        default:
            mover.read(loaded[1], from + kBytes, kBytes);
            unzip(dst, loaded[0], loaded[1], width, false);
            if (transfer.spread == Spread::interleaved) unzip(*second, loaded[0], loaded[1], width, true);
    }
}

// `address_of` gives that of each block that has an active element.
template <class Locate>
void gather_active_blocks(const Mover& mover, Register& dst, const Mask& mask, const Locate& address_of) {
    const Lineage steering(mask);
    Register result = kZeros;
    Lineage lineage;
    for (unsigned offset = 0; offset < kBytes; offset += kBlockBytes) {
        if (field(mask.bits, offset, kBlockBytes) == 0) continue;
        mover.read_piece(result, offset, address_of(offset / kBlockBytes), kBlockBytes, lineage);
    }
    (lineage | steering).give(result.trace);
    assign(dst, result);
}

void gather_single(const Mover& mover, Form form, Register& dst, std::byte* base, const Register& indices,
                   const Mask& mask) {
    const unsigned bytes = width_of(form.type);
    const unsigned index_width = width_of(form.result);
    const unsigned width = std::max<unsigned>(form.variant, index_width);
    const Selection selection(mask, width);
    const Lineage steering(indices);
    Register result = kZeros;
    Lineage lineage;
    Bits astray{};
    for (unsigned lane = 0; lane < kBytes / width; ++lane) {
        if (!has(selection.bytes, lane * width)) continue;
        if (field(steering.unwritten, lane * index_width, index_width) != 0) add(astray, lane * width);
        const uint64_t offset = unsigned_element(indices.bytes, lane, index_width) * bytes;
        mover.read_piece(result, lane * width, base + static_cast<uint32_t>(offset), bytes, lineage);
    }
    (steering.with(filled(astray, width)) | lineage | selection.lineage).give(result.trace);
    assign(dst, result);
}

}  // namespace

void load_any(Transfer transfer, Register& dst, Register* second, const void* address, const void* caller) {
    const Mover mover(Operation::load, &dst, caller);
    load_from(mover, transfer, dst, second, mover.start(address, std::min(bytes_loaded(transfer), kBlockBytes)));
}

void load_blocks(Register& dst, const void* address, uint32_t block_stride, const Mask& mask) {
    const Mover mover(Operation::load_blocks, &dst, __builtin_return_address(0), blocks_in_one_group(block_stride));
    std::byte* const from = mover.start(address, kBlockBytes);
    const int64_t stride = static_cast<int16_t>(block_stride) * int64_t{kBlockBytes};
    gather_active_blocks(mover, dst, mask, [&](unsigned block) { return from + block * stride; });
}

void gather_blocks(unsigned width, Register& dst, const void* base, const Register& offsets, const Mask& mask) {
    const Mover mover(Operation::gather_blocks, &dst, __builtin_return_address(0));
    std::byte* const from = mover.start(base, kBlockBytes);
    const Lineage steering(offsets);
    Bits astray{};
    Register result;
    gather_active_blocks(mover, result, mask, [&](unsigned block) {
        if (field(steering.unwritten, block * sizeof(uint32_t), sizeof(uint32_t)) != 0)
            add_field(astray, block * kBlockBytes, UINT32_MAX);
        return mover.start(from + element<uint32_t>(offsets.bytes, block), kBlockBytes);
    });
    (steering.with(astray) | Lineage(result)).give(result.trace);
    deliver(dst, result, Selection(mask, width), false);
}

void gather(Form form, Register* dst, const void* base, const Register* indices, const Mask& mask) {
    const Mover mover(Operation::gather, dst, __builtin_return_address(0));
    std::byte* const from = mover.start(base, width_of(form.type));
    // Of a pair of indices, the low halves reach all of UB.
    if (form.result_is_pair) form.result = ElementType::uint32;
    if (!form.is_pair) return gather_single(mover, form, *dst, from, *indices, mask);
    const unsigned part = form.variant / 2;
    const Halves own_indices(indices, false, part);
    form.result = part == sizeof(uint32_t) ? ElementType::uint64 : ElementType::uint32;
    Halves results;
    for (const bool high : {false, true}) {
        Mask half;
        unpack_mask(half, mask, high);
        gather_single(mover, form, results.of[high], from, own_indices.of[high], half);
    }
    results.split(dst, true, part);
}

void load_mask(Spread spread, Mask& dst, const void* address) {
    const Mover mover(Operation::load_mask, &dst, __builtin_return_address(0));
    const unsigned bytes = sizeof(Bits) / (spread == Spread::upsampled ? 2 : 1);
    std::byte* const from = mover.start(address, bytes);
    const auto read = [&](Mask& mask, std::byte* at) {
        Register loaded;
        mover.read(loaded, at, bytes);
        Bits bits;
        const Lineage lineage = bytes_to_mask(bits, loaded, bytes);
        if (spread != Spread::upsampled) return set_mask(mask, bits, lineage);
        set_mask(mask, filled(unpacked(bits, false), 2), lineage.with(filled(unpacked(lineage.unwritten, false), 2)));
    };
    read(dst, from);
    if (spread != Spread::downsampled) return;
    Mask rest;
    read(rest, from + bytes);
    pack_masks(dst, dst, rest);
}

void prime_unaligned(Unaligned& state) {
    count(Operation::prime_unaligned);
    state.is_primed = true;
}

void load_unaligned(unsigned width, Register* dst, Unaligned* state, const void* address) {
    const Mover mover(Operation::load_unaligned, dst, __builtin_return_address(0));
    std::byte* const from = mover.start(address, 1);
    if (state != nullptr && !std::exchange(state->is_primed, true) &&
        reinterpret_cast<uintptr_t>(from) % kBlockBytes != 0) {
        mover.flag_unwritten("LoadUnAlign takes its first bytes from an UnalignReg that nothing has filled",
                             "call LoadUnAlignPre first");
    }
    load_from(mover, {width == 0 ? Spread::normal : Spread::interleaved, static_cast<uint8_t>(width / 2)}, *dst,
              dst + 1, from);
}

}  // namespace ascrig::reg
