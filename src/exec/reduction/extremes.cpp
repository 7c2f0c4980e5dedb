#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "ascrig/float16.h"
#include "exec/reduction/kernels.h"
#include "exec/reduction/reduction.h"
#include "exec/words.h"

namespace ascrig::exec {
namespace {

using api::ExtremeLayout;
using isa::ReductionDetails;

using BatchOfRanks = std::array<int64_t, DenseRepeats::kBatch>;
// Room for a float from each block, which is more than a value and an index from each repeat.
using BatchOfResults = std::array<std::byte, DenseRepeats::kBatch * kBlocksPerRepeat * sizeof(float)>;

// Turns the elements of one instruction into ranks and back, so that maxima and minima of any type are one search.
class Ranking {
public:
    explicit Ranking(const Instruction& instruction)
        : lanes_(instruction.lanes),
          type_(instruction.operands[0].type),
          size_(bits_of(type_) / 8),
          least_(instruction.details<ReductionDetails>().fold == api::Fold::min),
          saturates_(instruction.details<ReductionDetails>().saturates) {
        const bool is_half = type_ == ElementType::float16;
        if (is_half || type_ == ElementType::float32) kernels_ = &float_kernels(is_half);
        if ((isa::kI16 | isa::kI32 | isa::kI64).contains(type_)) integer_flip_ = sign_bit();
        if (least_) integer_flip_ ^= sign_bit() | (sign_bit() - 1);
    }

    // The bits of the element that any other beats or equals.
    uint64_t identity() const {
        if (kernels_ == nullptr) return integer_flip_;
        const uint64_t infinity = size_ == 2 ? 0x7c00 : 0x7f800000;
        return least_ ? infinity : infinity | sign_bit();
    }

    void rank_repeats(const std::byte* repeats, uint32_t count, int64_t* ranks) const {
        if (kernels_ != nullptr) return kernels_->rank_repeats(repeats, count, least_, ranks);
        with_word(type_, [&]<class Word>(Word) {
            for (uint32_t repeat = 0; repeat < count; ++repeat, repeats += kRepeatBytes) {
                Word best = 0;
                for (const Word word : load<std::array<Word, kRepeatBytes / sizeof(Word)>>(repeats)) {
                    best = std::max<Word>(best, word ^ integer_flip_);
                }
                ranks[repeat] = static_cast<int64_t>(best ^ kIntegerBias);
            }
        });
    }

    // The first active lane of the repeat that has this rank.
    uint32_t lane_of(const std::byte* repeat, int64_t rank) const {
        uint32_t lane = 0;
        if (kernels_ != nullptr) {
            lane = kernels_->find_rank(repeat, least_, static_cast<int32_t>(rank));
        } else {
            with_word(type_, [&]<class Word>(Word) {
                while (load<Word>(repeat + lane * sizeof(Word)) != bits_of_rank(rank)) ++lane;
            });
        }
        // An inactive lane matches only if every lane is the identity.
        return isa::find_in_mask(lanes_, lane, true);
    }

    // The rank of what the device stores: in saturation mode, never a NaN or an infinity.
    int64_t settled(int64_t rank) const {
        if (!saturates_) return rank;
        constexpr int64_t kLargestHalf = std::bit_cast<int32_t>(65504.0F);
        const int64_t zero = least_ ? ~0 : 0;
        return rank == kNanRank ? zero : std::clamp(rank, ~kLargestHalf, kLargestHalf);
    }

    void store_extreme(std::byte* out, ExtremeLayout layout, int64_t rank, uint64_t index) const {
        if (layout == ExtremeLayout::index) return store<uint32_t>(out, index);
        with_word(type_, [&]<class Word>(Word) {
            const bool index_first = layout == ExtremeLayout::index_value;
            store<Word>(out + (index_first ? sizeof(Word) : 0), bits_of_rank(rank));
            if (layout != ExtremeLayout::value) store<Word>(out + (index_first ? 0 : sizeof(Word)), index);
        });
    }

private:
    static constexpr uint64_t kIntegerBias = uint64_t{1} << 63;

    uint64_t sign_bit() const { return uint64_t{1} << (8 * size_ - 1); }

    uint64_t bits_of_rank(int64_t rank) const {
        if (kernels_ == nullptr) return static_cast<uint64_t>(rank) ^ kIntegerBias ^ integer_flip_;
        const auto ordered = static_cast<int32_t>(least_ ? ~rank : rank);
        const float value = rank == kNanRank ? std::numeric_limits<float>::quiet_NaN()
                                             : std::bit_cast<float>(ordered < 0 ? ordered ^ INT32_MAX : ordered);
        return size_ == 2 ? Float16(value).bits() : std::bit_cast<uint32_t>(value);
    }

    const Lanes& lanes_;
    ElementType type_;
    uint32_t size_;
    bool least_;
    bool saturates_;
    const FloatKernels* kernels_ = nullptr;  // null for integers
    uint64_t integer_flip_ = 0;              // makes the wanted integer the greatest unsigned one
};

// The extreme of all the repeats so far. Of equal ones the first stays.
struct Leader {
    bool found = false;
    int64_t rank = 0;
    uint64_t repeat = 0;
    uint32_t lane = 0;

    void challenge(const Ranking& ranking, uint64_t first, uint32_t count, const std::byte* repeats,
                   const int64_t* ranks, bool wants_lane) {
        uint32_t best = 0;
        for (uint32_t index = 1; index < count; ++index) {
            if (ranking.settled(ranks[index]) > ranking.settled(ranks[best])) best = index;
        }
        if (found && ranking.settled(ranks[best]) <= rank) return;
        *this = {true, ranking.settled(ranks[best]), first + best,
                 wants_lane ? ranking.lane_of(repeats + best * kRepeatBytes, ranks[best]) : 0};
    }
};

void store_leader(const Instruction& instruction, uint8_t operand, ExtremeLayout layout, const Ranking& ranking,
                  const Leader& leader) {
    const Footprint& source = instruction.operands[instruction.details<ReductionDetails>().source].footprint;
    const uint64_t lane = leader.repeat * instruction.lanes.per_repeat + leader.lane;
    ranking.store_extreme(instruction.operands[operand].footprint.base, layout, leader.rank,
                          isa::bit_offset(source, instruction.lanes, lane) / source.lane_bits);
}

}  // namespace

void extreme_of_blocks(const Instruction& instruction) {
    const auto& details = instruction.details<ReductionDetails>();
    const FloatKernels& kernels = float_kernels(instruction.operands[0].type == ElementType::float16);
    DenseRepeats source(instruction, Ranking(instruction).identity());
    source.for_each_batch([&](uint64_t first, uint32_t count, const std::byte* repeats) {
        BatchOfResults results;
        kernels.block_extremes(repeats, count, details.fold == api::Fold::min, details.saturates, results.data());
        store_results(instruction, first, count, results.data());
    });
}

void extreme_of_repeats(const Instruction& instruction) {
    const auto& details = instruction.details<ReductionDetails>();
    const Ranking ranking(instruction);
    const uint64_t size = instruction.operands[0].footprint.run;
    const bool has_register = details.result_register != ReductionDetails::kAbsent;
    Leader leader;
    DenseRepeats source(instruction, ranking.identity());
    source.for_each_batch([&](uint64_t first, uint32_t count, const std::byte* repeats) {
        BatchOfRanks ranks;
        BatchOfResults results;
        ranking.rank_repeats(repeats, count, ranks.data());
        for (uint32_t repeat = 0; repeat < count; ++repeat) {
            const uint32_t lane = details.layout == ExtremeLayout::value
                                      ? 0
                                      : ranking.lane_of(repeats + repeat * kRepeatBytes, ranks[repeat]);
            ranking.store_extreme(&results[repeat * size], details.layout, ranking.settled(ranks[repeat]), lane);
        }
        if (has_register) leader.challenge(ranking, first, count, repeats, ranks.data(), true);
        store_results(instruction, first, count, results.data());
    });
    if (has_register) store_leader(instruction, details.result_register, ExtremeLayout::value_index, ranking, leader);
}

void extreme_of_all(const Instruction& instruction) {
    const auto& details = instruction.details<ReductionDetails>();
    const Ranking ranking(instruction);
    const uint32_t pair_bytes = 2 * bits_of(instruction.operands[0].type) / 8;
    Leader leader;
    DenseRepeats source(instruction, ranking.identity());
    source.for_each_batch([&](uint64_t first, uint32_t count, const std::byte* repeats) {
        BatchOfRanks ranks;
        ranking.rank_repeats(repeats, count, ranks.data());
        leader.challenge(ranking, first, count, repeats, ranks.data(), details.layout != ExtremeLayout::value);
        spill_to_scratch(instruction, first * pair_bytes, ranks.data(), count * pair_bytes);
    });
    store_leader(instruction, 0, details.layout, ranking, leader);
    if (details.result_register != ReductionDetails::kAbsent) {
        store_leader(instruction, details.result_register, ExtremeLayout::value_index, ranking, leader);
    }
}

}  // namespace ascrig::exec
