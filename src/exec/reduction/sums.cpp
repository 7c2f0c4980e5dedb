#include <bit>

#include "ascrig/float16.h"
#include "exec/reduction/kernels.h"
#include "exec/reduction/reduction.h"
#include "exec/words.h"

namespace ascrig::exec {
namespace {

using isa::ReductionDetails;

// Pairs give the most: half as many bytes as they read.
using BatchOfSums = std::array<std::byte, DenseRepeats::kBatch * kRepeatBytes / 2 + FloatKernels::kSlackBytes>;

bool is_float(ElementType type) { return type == ElementType::float16 || type == ElementType::float32; }

// Of floats it is -0, which leaves every other number as it is, both zeros included.
uint64_t identity_of(ElementType type) { return is_float(type) ? uint64_t{1} << (bits_of(type) - 1) : 0; }

// Integers wrap round, so their order does not matter.
uint64_t sum_integers(const std::byte* first, uint64_t count, ElementType type) {
    uint64_t sum = 0;
    const auto add_all = [&]<class T>(T) {
        for (uint64_t lane = 0; lane < count; ++lane) sum += load<T>(first + lane * sizeof(T));
    };
    if (type == ElementType::int16) {
        add_all(int16_t{});
    } else {
        with_word(type, add_all);
    }
    return sum;
}

template <class T>
T add(T left, T right, bool saturates) {
    const float sum = static_cast<float>(left) + static_cast<float>(right);
    return saturates ? saturated_half(sum) : sum;
}

// Joins the sums of repeats as they come. For a tree it keeps one subtotal for each set bit of their number.
template <class T>
class Total {
public:
    explicit Total(const ReductionDetails& details)
        : is_tree_(details.order == isa::SumOrder::tree), saturates_(details.saturates) {}

    void take(T sum) {
        for (int joins = is_tree_ ? std::countr_one(taken_) : depth_; joins > 0; --joins) {
            sum = add(subtotals_[--depth_], sum, saturates_);
        }
        subtotals_[depth_++] = sum;
        ++taken_;
    }

    T value() const {
        T sum = -0.0F;
        for (int level = depth_ - 1; level >= 0; --level) sum = add(subtotals_[level], sum, saturates_);
        return sum;
    }

private:
    bool is_tree_;
    bool saturates_;
    int depth_ = 0;
    uint64_t taken_ = 0;
    std::array<T, 32> subtotals_;  // the number of repeats is an int32_t
};

template <class T>
uint64_t sum_all_floats(const Instruction& instruction, DenseRepeats& source) {
    const auto& details = instruction.details<ReductionDetails>();
    const FloatKernels& kernels = float_kernels(std::is_same_v<T, Float16>);
    Total<T> total(details);
    source.for_each_batch([&](uint64_t first, uint32_t count, const std::byte* repeats) {
        std::array<std::byte, kRepeatBytes> stacked;
        if (details.order == isa::SumOrder::stacked) {
            kernels.stack(repeats, count, details.saturates, stacked.data());
            repeats = stacked.data();
            count = 1;
        }
        BatchOfSums sums;
        kernels.sum_groups(repeats, count, instruction.lanes.per_repeat, details.saturates, sums.data());
        spill_to_scratch(instruction, first * sizeof(T), sums.data(), count * sizeof(T));
        for (uint32_t repeat = 0; repeat < count; ++repeat) total.take(load<T>(&sums[repeat * sizeof(T)]));
    });
    return std::bit_cast<std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>>(total.value());
}

// A group with no active lane sums to the identity, -0, where the device writes +0.
void zero_idle_groups(const Instruction& instruction, uint32_t count, std::byte* sums) {
    const uint32_t group_lanes = instruction.details<ReductionDetails>().groups.lanes_per_group;
    const uint64_t all = isa::all_groups(instruction.lanes, group_lanes);
    const uint64_t idle = all ^ isa::active_groups(instruction.lanes, 0, group_lanes);
    with_word(instruction.operands[0].type, [&]<class Word>(Word zero) {
        for (uint32_t repeat = 0; repeat < count; ++repeat, sums += std::countr_one(all) * sizeof zero) {
            for (uint64_t left = idle; left != 0; left &= left - 1)
                store(sums + std::countr_zero(left) * sizeof zero, zero);
        }
    });
}

}  // namespace

void sum_groups(const Instruction& instruction) {
    const auto& details = instruction.details<ReductionDetails>();
    const ElementType type = instruction.operands[details.source].type;
    const uint32_t group_lanes = details.groups.lanes_per_group;
    DenseRepeats source(instruction, identity_of(type));
    source.for_each_batch([&](uint64_t first, uint32_t count, const std::byte* repeats) {
        BatchOfSums sums;
        if (is_float(type)) {
            float_kernels(type == ElementType::float16)
                .sum_groups(repeats, count, group_lanes, details.saturates, sums.data());
        } else {
            for (uint32_t repeat = 0; repeat < count; ++repeat) {
                store<uint32_t>(&sums[repeat * sizeof(uint32_t)],
                                sum_integers(repeats + repeat * kRepeatBytes, group_lanes, type));
            }
        }
        if (details.idle_results != ReductionDetails::kAbsent) zero_idle_groups(instruction, count, sums.data());
        store_results(instruction, first, count, sums.data());
    });
}

void sum_all(const Instruction& instruction) {
    const auto& details = instruction.details<ReductionDetails>();
    const Operand& dst = instruction.operands[0];
    DenseRepeats source(instruction, identity_of(dst.type));
    uint64_t bits = 0;
    if (dst.type == ElementType::float16) {
        bits = sum_all_floats<Float16>(instruction, source);
    } else if (dst.type == ElementType::float32) {
        bits = sum_all_floats<float>(instruction, source);
    } else {
        source.for_each_batch([&](uint64_t, uint32_t count, const std::byte* repeats) {
            bits += sum_integers(repeats, uint64_t{count} * instruction.lanes.per_repeat, dst.type);
        });
    }
    with_word(dst.type, [&]<class Word>(Word) {
        store<Word>(dst.footprint.base, bits);
        if (details.result_register != ReductionDetails::kAbsent) {
            store<Word>(instruction.operands[details.result_register].footprint.base, bits);
        }
    });
}

}  // namespace ascrig::exec
