#include <algorithm>
#include <bit>

#include "exec/shuffle/rows.h"
#include "exec/shuffle/shuffle.h"
#include "isa/footprints.h"
#include "isa/shuffles.h"

namespace ascrig::exec {
namespace {

// Calls move(in_lanes, at_offset) for each run of `listed`, with the place in `lanes` that it is paired with.
template <class Move>
void for_each_pair(const Instruction& instruction, const Operand& lanes, const Footprint& listed, Move&& move) {
    const auto pair_items = [&]<class Item>(Item) {
        std::byte* const base = listed.base;
        const uint32_t* next = listed.offsets;
        isa::for_each_run(lanes.footprint, instruction.lanes, [&](int64_t start, uint64_t bytes) {
            std::byte* const first = lanes.footprint.base + start;
            const uint32_t* const offsets = next;
            const uint64_t items = bytes / sizeof(Item);
            for (uint64_t index = 0; index < items; ++index) {
                move(Item{}, first + index * sizeof(Item), base + offsets[index]);
            }
            next += items;
        });
    };
    if (listed.run == kBlockBytes) return pair_items(std::array<std::byte, kBlockBytes>{});
    with_word(lanes.type, pair_items);
}

// A repeat reads all of its elements before it writes any, so it can permute them.
void gather_in_place(const Instruction& instruction) {
    const Operand& dst = instruction.operands[0];
    const Footprint& listed = instruction.operands[1].footprint;
    const int64_t repeat_bytes = dst.footprint.layout == Layout::lanes
                                     ? std::max<int64_t>(dst.footprint.repeat_stride, kRepeatBytes)
                                     : kRepeatBytes;
    std::vector<std::pair<std::byte*, std::array<std::byte, kBlockBytes>>> held;
    const auto write_held = [&] {
        for (const auto& [lane, value] : held) std::memcpy(lane, value.data(), listed.run);
        held.clear();
    };
    const auto repeat_of = [&](const std::byte* lane) { return (lane - dst.footprint.base) / repeat_bytes; };
    for_each_pair(instruction, dst, listed, [&]<class Item>(Item, std::byte* lane, const std::byte* source) {
        if (!held.empty() && repeat_of(lane) != repeat_of(held.back().first)) write_held();
        store(held.emplace_back(lane, std::array<std::byte, kBlockBytes>{}).second.data(), load<Item>(source));
    });
    write_held();
}

// Calls visit(repeat, first_element, address, element_count) for each stretch that GatherMask chooses from.
// A stretch starts at a multiple of 8 elements.
template <class Word, class Visit>
void for_each_stretch(const Footprint& source, uint64_t per_repeat, Visit&& visit) {
    const Axis& repeats = source.axes[source.rank - 1];
    const uint64_t length = source.run / sizeof(Word);
    for (int64_t repeat = 0; repeat < static_cast<int64_t>(repeats.count); ++repeat) {
        int64_t offset = repeat * repeats.stride;
        for (uint64_t first = 0; first < per_repeat; first += length, offset += source.axes[0].stride) {
            visit(repeat, first, source.base + offset, std::min(length, per_repeat - first));
        }
    }
}

// One row of every kPeriod-th element. `phase` picks which, a bit for each halving.
template <class Word, unsigned kPeriod>
typename Rows<Word>::Row thinned_row(const std::byte* in, unsigned phase) {
    if constexpr (kPeriod == 1) {
        return load<typename Rows<Word>::Row>(in);
    } else {
        const auto low = thinned_row<Word, kPeriod / 2>(in, phase);
        const auto high = thinned_row<Word, kPeriod / 2>(in + kPeriod / 2 * kRowBytes, phase);
        return (phase & kPeriod / 2) == 0 ? Rows<Word>::template unzip<0>(low, high)
                                          : Rows<Word>::template unzip<1>(low, high);
    }
}

template <class Word, unsigned kPeriod>
std::byte* thin(std::byte* out, const std::byte* in, uint64_t count, unsigned phase) {
    constexpr uint64_t kStep = kPeriod * Rows<Word>::kLength;
    uint64_t index = 0;
    for (; index + kStep <= count; index += kStep, out += kRowBytes) {
        store(out, thinned_row<Word, kPeriod>(in + index * sizeof(Word), phase));
    }
    for (index += phase; index < count; index += kPeriod, out += sizeof(Word)) {
        store(out, load<Word>(in + index * sizeof(Word)));
    }
    return out;
}

// Calls visit(first_element, bits) for the selection bits of `count` elements, up to 64 at a time.
template <class Visit>
void for_each_word(const std::byte* bits, uint64_t count, Visit&& visit) {
    uint64_t first = 0;
    for (; first + 64 <= count; first += 64) visit(first, load<uint64_t>(bits + first / 8));
    if (first == count) return;
    uint64_t word = 0;
    std::memcpy(&word, bits + first / 8, (count - first + 7) / 8);
    visit(first, word & ((uint64_t{1} << (count - first)) - 1));
}

}  // namespace

void resolve_offsets(Instruction& instruction, OffsetLists& lists) {
    const unsigned addressed = instruction.op == Op::scatter ? 0 : 1;
    const Footprint& offsets = instruction.operands[2].footprint;
    std::vector<uint32_t>& list = lists[addressed];
    list.clear();
    isa::for_each_run(offsets, instruction.lanes, [&](int64_t start, uint64_t bytes) {
        const size_t known = list.size();
        list.resize(known + bytes / sizeof(uint32_t));
        std::memcpy(list.data() + known, offsets.base + start, bytes);
    });
    if (const uint32_t base_offset = instruction.details<isa::OffsetDetails>().base_offset; base_offset != 0) {
        for (uint32_t& offset : list) offset += base_offset;
    }
    set_listed(instruction.operands[addressed].footprint, list);
}

void gather(const Instruction& instruction) {
    if (instruction.operands[0].footprint.base == instruction.operands[1].footprint.base)
        return gather_in_place(instruction);
    for_each_pair(instruction, instruction.operands[0], instruction.operands[1].footprint,
                  []<class Item>(Item, std::byte* lane, const std::byte* listed) { store(lane, load<Item>(listed)); });
}

void scatter(const Instruction& instruction) {
    for_each_pair(instruction, instruction.operands[1], instruction.operands[0].footprint,
                  []<class Item>(Item, const std::byte* lane, std::byte* listed) { store(listed, load<Item>(lane)); });
}

void gather_by_pattern(const Instruction& instruction) {
    const auto details = instruction.details<isa::SelectionDetails>();
    std::byte* out = instruction.operands[0].footprint.base;
    with_word(instruction.operands[0].type, [&]<class Word>(Word) {
        const auto keep = details.period == 1 ? thin<Word, 1> : details.period == 2 ? thin<Word, 2> : thin<Word, 4>;
        for_each_stretch<Word>(
            instruction.operands[1].footprint, details.per_repeat,
            [&](int64_t, uint64_t, const std::byte* in, uint64_t count) { out = keep(out, in, count, details.phase); });
    });
}

void resolve_selection(Instruction& instruction) {
    const Footprint& bits = instruction.operands[3].footprint;
    uint64_t kept = 0;
    isa::for_each_run(bits, instruction.lanes, [&](int64_t start, uint64_t) {
        for_each_word(bits.base + start, instruction.details<isa::SelectionDetails>().per_repeat,
                      [&](uint64_t, uint64_t word) { kept += std::popcount(word); });
    });
    Operand& dst = instruction.operands[0];
    dst.footprint.run = kept * bits_of(dst.type) / 8;
}

void gather_by_bits(const Instruction& instruction) {
    const Footprint& dst = instruction.operands[0].footprint;
    const Footprint& bits = instruction.operands[3].footprint;
    std::byte* out = dst.base;
    // A dst that overwrites the bits could otherwise select more than its footprint holds.
    const std::byte* const end = out + dst.run;
    with_word(instruction.operands[0].type, [&]<class Word>(Word) {
        const auto keep = [&](int64_t repeat, uint64_t first, const std::byte* in, uint64_t count) {
            for_each_word(bits.base + repeat * bits.axes[0].stride + first / 8, count,
                          [&](uint64_t start, uint64_t word) {
                              for (; word != 0 && out != end; word &= word - 1, out += sizeof(Word)) {
                                  store(out, load<Word>(in + (start + std::countr_zero(word)) * sizeof(Word)));
                              }
                          });
        };
        for_each_stretch<Word>(instruction.operands[2].footprint,
                               instruction.details<isa::SelectionDetails>().per_repeat, keep);
        store<uint64_t>(instruction.operands[1].footprint.base, dst.run / sizeof(Word));
    });
}

}  // namespace ascrig::exec
