#include <algorithm>
#include <array>

#include "exec/shuffle/shuffle.h"
#include "isa/shuffles.h"

namespace ascrig::exec {
namespace {

using isa::kRecordBytes;
using isa::kSortedRunLength;

constexpr unsigned kWays = isa::MergeDetails::kWays;
constexpr unsigned kFirstSource = 2;

using Counts = std::array<uint16_t, kWays>;

uint32_t score_at(const std::byte* address, ElementType type) {
    return type == ElementType::float16 ? load<uint16_t>(address) : load<uint32_t>(address);
}

// Orders scores as numbers, with the two zeros equal. A NaN lies beyond the infinity of its sign.
int32_t rank_of(uint32_t score, ElementType type) {
    const uint32_t sign = uint32_t{1} << (bits_of(type) - 1);
    const auto magnitude = static_cast<int32_t>(score & (sign - 1));
    return (score & sign) != 0 ? -magnitude : magnitude;
}

// Calls take(record) for up to `limit` records of one repeat, best first. Of equal scores the earlier list's wins.
template <class Take>
Counts merge(const Instruction& instruction, uint64_t repeat, uint64_t limit, Take&& take) {
    constexpr int64_t kUsedUp = INT64_MIN;
    const ElementType type = instruction.operands[0].type;
    const bool stops_early = instruction.details<isa::MergeDetails>().stops_early;
    Counts taken{};
    std::array<const std::byte*, kWays> heads;
    std::array<int64_t, kWays> ranks;
    const auto look_at = [&](unsigned way) {
        const Footprint& source = instruction.operands[kFirstSource + way].footprint;
        const uint64_t offset = uint64_t{taken[way]} * kRecordBytes;
        heads[way] = source.base + repeat * source.axes[0].stride + offset;
        ranks[way] = offset < source.run ? rank_of(score_at(heads[way], type), type) : kUsedUp;
    };
    for (unsigned way = 0; way < kWays; ++way) look_at(way);
    for (uint64_t count = 0; count < limit; ++count) {
        const unsigned way = std::ranges::max_element(ranks) - ranks.begin();
        take(heads[way]);
        ++taken[way];
        look_at(way);
        if (stops_early && ranks[way] == kUsedUp) break;
    }
    return taken;
}

}  // namespace

void sort_runs(const Instruction& instruction) {
    const Footprint& dst = instruction.operands[0].footprint;
    const std::byte* scores = instruction.operands[1].footprint.base;
    const std::byte* indices = instruction.operands[2].footprint.base;
    const ElementType type = instruction.operands[0].type;
    for (uint64_t first = 0; first < dst.run / kRecordBytes; first += kSortedRunLength) {
        std::array<int32_t, kSortedRunLength> ranks;
        std::array<std::array<uint32_t, 2>, kSortedRunLength> records;
        for (uint32_t item = 0; item < kSortedRunLength; ++item) {
            records[item] = {score_at(scores + (first + item) * bits_of(type) / 8, type),
                             load<uint32_t>(indices + (first + item) * sizeof(uint32_t))};
            ranks[item] = rank_of(records[item][0], type);
        }
        // Counting those that come before an item has no branches, and vectorises.
        for (uint32_t item = 0; item < kSortedRunLength; ++item) {
            uint32_t place = 0;
            for (uint32_t other = 0; other < kSortedRunLength; ++other) {
                place += ranks[other] > ranks[item] - (other < item ? 1 : 0) ? 1 : 0;
            }
            store(dst.base + (first + place) * kRecordBytes, records[item]);
        }
    }
}

void resolve_merge(Instruction& instruction) {
    Footprint& dst = instruction.operands[0].footprint;
    const uint64_t all = dst.run / kRecordBytes;
    if (all == 0) return;
    dst.run = 0;
    merge(instruction, 0, all, [&](const std::byte*) { dst.run += kRecordBytes; });
}

void merge_runs(const Instruction& instruction) {
    const Footprint& dst = instruction.operands[0].footprint;
    const uint64_t repeats = instruction.operands[kFirstSource].footprint.axes[0].count;
    std::byte* out = dst.base;
    Counts taken{};
    for (uint64_t repeat = 0; repeat < repeats; ++repeat) {
        taken = merge(instruction, repeat, dst.run / kRecordBytes / repeats, [&](const std::byte* record) {
            store(out, load<uint64_t>(record));
            out += kRecordBytes;
        });
    }
    store(instruction.operands[1].footprint.base, taken);
}

}  // namespace ascrig::exec
