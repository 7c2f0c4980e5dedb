// From registers and masks to UB.
#include "api/contracts.h"
#include "registers/memory.h"
#include "registers/operations.h"

namespace ascrig::reg {
namespace {

// Where the mask is unwritten, nobody knows what UB holds afterwards.
void write_selected(const Mover& mover, std::byte* to, const Register& src, const Selection& selection) {
    const Lineage lineage(src);
    if (selection.lineage.stamp <= lineage.stamp && !selection.lineage.is_doubtful()) {
        return mover.write(to, src, selection.bytes);
    }
    Register steered = src;
    (lineage | selection.lineage).give(steered.trace);
    mover.write(to, steered, selection.bytes);
}

// The low 1 / `ratio` of each element.
void write_narrowed(const Mover& mover, std::byte* to, const Register& src, Selection selection, unsigned width,
                    unsigned ratio) {
    Register narrowed;
    const Register* from = &src;
    for (; ratio > 1; ratio /= 2, from = &narrowed) {
        width /= 2;
        unzip(narrowed, *from, kZeros, width, false);
        selection.bytes = packed(selection.bytes, false);
        selection.lineage.unwritten = packed(selection.lineage.unwritten, false);
    }
    write_selected(mover, to, narrowed, selection);
}

void write_interleaved(const Mover& mover, std::byte* to, const Register& first, const Register& second, unsigned width,
                       const Mask& mask) {
    for (const bool high : {false, true}) {
        Register mixed;
        zip(mixed, first, second, width, high);
        Mask half;
        unpack_mask(half, mask, high);
        write_selected(mover, to + (high ? kBytes : 0), mixed, Selection(half, 2 * width));
    }
}

void scatter_single(const Mover& mover, Form form, std::byte* base, const Register& src, const Register& indices,
                    const Mask& mask) {
    const unsigned bytes = width_of(form.type);
    const unsigned index_width = width_of(form.result);
    const unsigned width = std::max<unsigned>(form.variant, index_width);
    const Selection selection(mask, width);
    const Lineage steering(indices);
    Register steered;
    const Lineage lineage = Lineage(src) | selection.lineage | steering.with({});
    assign(steered, src);
    lineage.give(steered.trace);
    for (unsigned lane = 0; lane < kBytes / width; ++lane) {
        if (!has(selection.bytes, lane * width)) continue;
        if (field(steering.unwritten, lane * index_width, index_width) != 0) {
            unit().watcher->steered_by_unwritten(mover.access(base, 0), steering.origin);
        }
        const uint64_t offset = unsigned_element(indices.bytes, lane, index_width) * bytes;
        mover.write_piece(base + static_cast<uint32_t>(offset), steered, lane * width, bytes, (1U << bytes) - 1);
    }
}

// The bytes go to UB at once. The device keeps those of the last block back, until the next store or StoreUnAlignPost.
void note_unaligned(const Mover& mover, Unaligned& state, std::byte* address, uint64_t bytes) {
    if (state.unfinished_end != nullptr) {
        --unit().unfinished_stores;
        if (state.unfinished_end != address) {
            mover.flag_unwritten(
                "StoreUnAlign does not go on where the last one ended, whose last bytes are still in the UnalignReg",
                "call StoreUnAlignPost before storing elsewhere, or use an UnalignReg for each place");
        }
    }
    const bool keeps_bytes = reinterpret_cast<uintptr_t>(address + bytes) % kBlockBytes != 0 &&
                             (bytes != 0 || state.unfinished_end != nullptr);
    state.unfinished_end = keeps_bytes ? address + bytes : nullptr;
    if (!keeps_bytes) return;
    ++unit().unfinished_stores;
    unit().last_unfinished = mover.access(address, 0);
}

}  // namespace

void store_any(Transfer transfer, void* address, const Register& src, const Register* second, const Mask* mask,
               const void* caller) {
    const Mover mover(Operation::store, &src, caller);
    const unsigned width = transfer.width;
    std::byte* const to = mover.start(address, transfer.spread == Spread::broadcast ? width : kBlockBytes);
    switch (transfer.spread) {
        case Spread::broadcast: return mover.write(to, src, first_bytes(width));
        case Spread::halves: return write_narrowed(mover, to, src, Selection(*mask, width), width, 2);
        case Spread::quarters: return write_narrowed(mover, to, src, Selection(*mask, width), width, 4);
        case Spread::interleaved:
            return write_interleaved(mover, to, src, *second, width, mask != nullptr ? *mask : kAllActive);
        default: return write_selected(mover, to, src, Selection(*mask, width));
    }
}

void store_blocks(unsigned width, void* address, const Register& src, uint32_t block_stride, const Mask& mask) {
    const Mover mover(Operation::store_blocks, &src, __builtin_return_address(0), blocks_in_one_group(block_stride));
    std::byte* to = mover.start(address, kBlockBytes);
    const int64_t stride = static_cast<int16_t>(block_stride) * int64_t{kBlockBytes};
    const Selection selection(mask, width);
    const Lineage lineage = Lineage(src) | selection.lineage;
    Register steered;
    assign(steered, src);
    lineage.give(steered.trace);
    for (unsigned offset = 0; offset < kBytes; offset += kBlockBytes, to += stride) {
        mover.write_piece(to, steered, offset, kBlockBytes, field(selection.bytes, offset, kBlockBytes));
    }
}

void scatter(Form form, void* base, const Register* src, const Register* indices, const Mask& mask) {
    const Mover mover(Operation::scatter, src, __builtin_return_address(0));
    std::byte* const to = mover.start(base, width_of(form.type));
    if (form.result_is_pair) form.result = ElementType::uint32;
    if (!form.is_pair) return scatter_single(mover, form, to, *src, *indices, mask);
    const unsigned part = form.variant / 2;
    const Halves values(src, true, part);
    const Halves own_indices(indices, false, part);
    form.result = part == sizeof(uint32_t) ? ElementType::uint64 : ElementType::uint32;
    for (const bool high : {false, true}) {
        Mask half;
        unpack_mask(half, mask, high);
        scatter_single(mover, form, to, values.of[high], own_indices.of[high], half);
    }
}

void store_mask(Spread spread, void* address, const Mask& src) {
    const Mover mover(Operation::store_mask, &src, __builtin_return_address(0));
    const unsigned thinning = spread == Spread::normal ? 1 : 2;
    const Lineage lineage(src);
    Register bytes;
    mask_to_bytes(bytes, from_leaders(src.bits, thinning), lineage.with(from_leaders(lineage.unwritten, thinning)));
    mover.write(mover.start(address, sizeof(Bits) / thinning), bytes, first_bytes(sizeof(Bits) / thinning));
}

void store_unaligned(unsigned width, void* address, const Register* src, Unaligned* state, uint64_t bytes) {
    const Mover mover(Operation::store_unaligned, src, __builtin_return_address(0));
    std::byte* const to = mover.start(address, 1);
    const unsigned most = width == 0 ? kBytes : 2 * kBytes;
    if (bytes > most) {
        api::expect_range(api::current_core(), state != nullptr ? "StoreUnAlign" : "Store", "the count in bytes",
                          static_cast<int64_t>(bytes), 0, most);
        bytes = most;
    }
    if (state != nullptr) note_unaligned(mover, *state, to, bytes);
    if (width == 0) return mover.write(to, *src, first_bytes(bytes));
    Mask mask;
    set_mask(mask, first_bytes(bytes / 2));
    write_interleaved(mover, to, src[0], src[1], width / 2, mask);
}

void store_mask_unaligned(unsigned width, void* address, const Mask& src, Unaligned& state) {
    const Mover mover(Operation::store_unaligned, &src, __builtin_return_address(0));
    const unsigned bytes = sizeof(Bits) / width;
    std::byte* const to = mover.start(address, bytes);
    const Lineage lineage(src);
    Register bits;
    mask_to_bytes(bits, from_leaders(src.bits, width), lineage.with(from_leaders(lineage.unwritten, width)));
    note_unaligned(mover, state, to, bytes);
    mover.write(to, bits, first_bytes(bytes));
}

void store_squeezed(void* base, const Register& src, Unaligned& state, bool advances) {
    const Mover mover(Operation::store_unaligned, &src, __builtin_return_address(0));
    const unsigned bytes = std::exchange(unit().squeezed_bytes, 0);
    std::byte* const to = mover.start(base, 1) + (unit().address_register - bytes);
    if (!advances) unit().address_register -= bytes;
    note_unaligned(mover, state, to, bytes);
    mover.write(to, src, first_bytes(bytes));
}

void finish_unaligned(Unaligned& state) {
    count(Operation::finish_unaligned);
    if (std::exchange(state.unfinished_end, nullptr) != nullptr) --unit().unfinished_stores;
}

}  // namespace ascrig::reg
