// The bodies of the softmax functions.
#pragma once

#include "exec/layers/matrix.h"

namespace ascrig::exec::layers {

struct SoftmaxDetails {
    // kExtra is SoftmaxFlashV2's outReduceMax, or SoftmaxFlashV3's mean.
    enum Place : unsigned { kDst, kSum, kMax, kExpMax, kExtra, kSrc, kInSum, kInMax, kInMean };
    enum class Result : uint8_t { exponential, probability, logarithm };

    Size valid;
    Result result;
    bool updates;  // joins this tile with what kInSum and kInMax say of the earlier ones
    uint32_t tile_count;
    float alpha;
};

// SoftmaxFlashV3 cuts a row into this many parts, and needs a repeat of floats for each.
inline constexpr uint64_t kMeanParts = 8;

void softmax(const Instruction& instruction);
void softmax_of_statistics(const Instruction& instruction);
void softmax_with_shift(const Instruction& instruction);

struct SoftmaxGradientDetails {
    enum Place : unsigned { kDst, kGradient, kSrc };

    Size valid;
    bool stops_at_sum;
};

void softmax_gradient(const Instruction& instruction);

struct RowReplacementDetails {
    enum Place : unsigned { kRows, kMax };

    uint32_t wanted_bits;
    float replacement;
};

// `element` is of the maxima's type.
bool is_wanted(const RowReplacementDetails& details, const std::byte* element, ElementType type);
void replace_rows(const Instruction& instruction);

}  // namespace ascrig::exec::layers
