// A kernel works on an operand in place where its active lanes lie side by side, and on a dense copy where not.
#include "exec/elementwise/repeats.h"

#include <algorithm>
#include <cstring>

#include "isa/lanes.h"

namespace ascrig::exec::elementwise {
namespace {

// The active lanes of one repeat.
struct Shape {
    Shape(const Lanes& all, uint32_t count, size_t granule) : lanes(all) {
        lanes.count = count;
        uint64_t active = 0;
        isa::for_each_span(lanes, 0, [&](uint64_t first, uint64_t length) {
            active += length;
            reach = first + length;
        });
        reach = (reach + granule - 1) & ~(granule - 1);
        solid = active == reach;
    }

    Lanes lanes;
    uint64_t reach = 0;  // the kernel's count: the first whole granules that hold them all
    bool solid;          // every lane within reach is active
};

// Fixed sizes compile to single moves.
void move_bytes(std::byte* to, const std::byte* from, size_t bytes) {
    switch (bytes) {
        case 2: std::memcpy(to, from, 2); break;
        case 4: std::memcpy(to, from, 4); break;
        case kBlockBytes: std::memcpy(to, from, kBlockBytes); break;
        default: std::memcpy(to, from, bytes);
    }
}

// One operand's way between its memory and the kernel.
class Stage {
public:
    void prepare(const Footprint& footprint, const Shape& shape, bool forces_copy = false) {
        const Lanes& lanes = shape.lanes;
        const bool strided = footprint.layout == Layout::lanes;
        const unsigned bits = footprint.lane_bits;
        base_ = footprint.base;
        repeat_stride_ = strided ? footprint.repeat_stride : lanes.per_repeat * bits / 8;
        const uint32_t adjacent = isa::adjacent_lanes(footprint, lanes);
        in_place_ = !forces_copy && shape.solid && (adjacent == 0 || shape.reach <= adjacent);
        piece_count_ = 0;
        if (in_place_) return;
        // The kernel computes on the gaps too, and subnormal rubbish would slow it.
        std::memset(copy_, 0, sizeof copy_);
        isa::for_each_span(lanes, adjacent, [&](uint64_t first, uint64_t count) {
            const auto begin = static_cast<uint16_t>(first * bits / 8);
            const auto bytes = static_cast<uint16_t>(((first + count) * bits + 7) / 8 - begin);
            pieces_[piece_count_++] = {static_cast<int32_t>(isa::bit_offset(footprint, lanes, first) / 8), begin,
                                       bytes};
        });
    }

    std::byte* memory(uint64_t repeat) const { return base_ + static_cast<int64_t>(repeat) * repeat_stride_; }
    std::byte* dense(uint64_t repeat) { return in_place_ ? memory(repeat) : copy_; }

    void gather(uint64_t repeat) {
        const std::byte* const from = memory(repeat);
        for (const Piece *piece = pieces_, *end = piece + piece_count_; piece != end; ++piece) {
            move_bytes(copy_ + piece->in_copy, from + piece->in_memory, piece->bytes);
        }
    }

    void scatter(uint64_t repeat) const {
        std::byte* const to = memory(repeat);
        for (const Piece *piece = pieces_, *end = piece + piece_count_; piece != end; ++piece) {
            move_bytes(to + piece->in_memory, copy_ + piece->in_copy, piece->bytes);
        }
    }

private:
    struct Piece {
        int32_t in_memory;
        uint16_t in_copy;
        uint16_t bytes;
    };

    alignas(kVectorBytes) std::byte copy_[kRepeatBytes];
    Piece pieces_[kRepeatBytes];
    unsigned piece_count_;
    std::byte* base_;
    int64_t repeat_stride_;
    bool in_place_;
};

// A comparison writes all of its destination, with zeros for the lanes that are not active.
void store_bits(std::byte* to, const std::byte* bits, const Lanes& lanes, size_t bytes) {
    uint64_t words[Lanes::kMaskWords];
    std::memcpy(words, bits, sizeof words);
    for (uint64_t word = 0; word < Lanes::kMaskWords; ++word) {
        const uint64_t existing = lanes.count - std::min(lanes.count, 64 * word);
        if (existing < 64) words[word] &= (uint64_t{1} << existing) - 1;
        if (lanes.masked) words[word] &= lanes.mask[word];
    }
    std::memcpy(to, words, bytes);
}

void run_alike(const Kernel& kernel, Batch& batch, const Streams& streams, const Shape& shape, uint64_t begin,
               uint64_t end, bool ends_instruction) {
    const Footprint& written = streams.destination->footprint;
    const bool writes_bits = written.lane_bits == 1;
    Stage destination;
    Stage sources[kSourceCount];
    destination.prepare(written, shape, writes_bits);
    for (size_t index = 0; index < kSourceCount; ++index) {
        if (streams.sources[index] != nullptr) sources[index].prepare(streams.sources[index]->footprint, shape);
    }
    batch.count = shape.reach;
    for (uint64_t repeat = begin; repeat < end; ++repeat) {
        for (size_t index = 0; index < kSourceCount; ++index) {
            if (streams.sources[index] == nullptr) continue;
            sources[index].gather(repeat);
            batch.sources[index].address = sources[index].dense(repeat);
        }
        if (streams.destination->role == Role::update) destination.gather(repeat);
        batch.destination = destination.dense(repeat);
        kernel.run(batch);
        if (writes_bits) {
            const size_t each = shape.lanes.per_repeat / 8;
            const bool last = ends_instruction && repeat + 1 == end;
            store_bits(destination.memory(repeat), batch.destination, shape.lanes,
                       last ? written.run - repeat * each : each);
        } else {
            destination.scatter(repeat);
        }
    }
}

}  // namespace

void run_repeats(const Kernel& kernel, Batch& batch, const Streams& streams, const Lanes& lanes) {
    const uint64_t whole = lanes.count / lanes.per_repeat;
    const uint32_t rest = lanes.count % lanes.per_repeat;
    if (whole != 0) run_alike(kernel, batch, streams, {lanes, lanes.per_repeat, kernel.granule}, 0, whole, rest == 0);
    if (rest != 0) run_alike(kernel, batch, streams, {lanes, rest, kernel.granule}, whole, whole + 1, true);
}

void run_with_tail(const Kernel& kernel, Batch& batch, const Streams& streams, const Lanes& lanes) {
    const uint64_t body = lanes.count & ~(kernel.granule - 1);
    const uint64_t tail = lanes.count - body;
    batch.count = body;
    if (body != 0) kernel.run(batch);

    const auto tail_of = [&](const Footprint& footprint) { return footprint.base + body * footprint.lane_bits / 8; };
    std::byte copies[kSourceCount + 1][kVectorBytes];
    const auto copy_tail = [&](size_t index, const Footprint& footprint) {
        std::memset(copies[index], 0, kVectorBytes);
        move_bytes(copies[index], tail_of(footprint), (tail * footprint.lane_bits + 7) / 8);
        return copies[index];
    };
    for (size_t index = 0; index < kSourceCount; ++index) {
        if (const Operand* source = streams.sources[index])
            batch.sources[index].address = copy_tail(index, source->footprint);
    }
    const Footprint& written = streams.destination->footprint;
    batch.destination =
        streams.destination->role == Role::update ? copy_tail(kSourceCount, written) : copies[kSourceCount];
    batch.count = kernel.granule;
    kernel.run(batch);
    const size_t bytes = written.base + written.run - tail_of(written);
    if (written.lane_bits != 1) return move_bytes(tail_of(written), batch.destination, bytes);
    store_bits(tail_of(written), batch.destination, {tail, lanes.per_repeat, false, {}}, bytes);
}

}  // namespace ascrig::exec::elementwise
