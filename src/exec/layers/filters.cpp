#include "exec/layers/filters.h"

#include <array>
#include <bit>
#include <cstring>

#include "exec/conversion/dense.h"
#include "exec/conversion/scalar.h"
#include "isa/type_set.h"

namespace ascrig::exec::layers {
namespace {

using Words = std::array<uint32_t, PhiloxDetails::kWords>;

// Philox4x32, by Salmon, Moraes, Dror and Shaw (2011), `steps` values of the counter on.
Words philox(const PhiloxDetails& details, uint64_t steps) {
    constexpr uint64_t kMultipliers[] = {0xD2511F53, 0xCD9E8D57};
    constexpr uint32_t kKeySteps[] = {0x9E3779B9, 0xBB67AE85};
    Words words;
    for (uint32_t index = 0; index < words.size(); ++index, steps >>= 32) {
        steps += details.counter[index];
        words[index] = static_cast<uint32_t>(steps);
    }
    for (uint32_t round = 0; round < details.rounds; ++round) {
        const uint64_t first = kMultipliers[0] * words[0];
        const uint64_t second = kMultipliers[1] * words[2];
        words = {static_cast<uint32_t>(second >> 32) ^ words[1] ^ (details.key[0] + round * kKeySteps[0]),
                 static_cast<uint32_t>(second),
                 static_cast<uint32_t>(first >> 32) ^ words[3] ^ (details.key[1] + round * kKeySteps[1]),
                 static_cast<uint32_t>(first)};
    }
    return words;
}

// The word gives the mantissa of a number from 1 to 2.
uint32_t unit_float_bits(uint32_t word) {
    constexpr uint32_t kMantissa = (1U << 23) - 1;
    return std::bit_cast<uint32_t>(std::bit_cast<float>(std::bit_cast<uint32_t>(1.0F) | (word & kMantissa)) - 1);
}

}  // namespace

void filter(const Instruction& instruction) {
    using enum FilterDetails::Place;
    const auto& details = instruction.details<FilterDetails>();
    const Floats x = load(instruction, kSrc);
    const Floats mask = load(instruction, kMask);
    const float replacement = is_on_shadow(instruction) ? 0 : details.replacement;
    for (uint64_t row = 0; row < x.rows(); ++row) {
        const std::span<float> values = x.row(row);
        const std::span<float> choices = mask.row(row);
        for (uint64_t column = 0; column < values.size(); ++column) {
            const float choice = choices[details.has_bit_mask ? column / 8 : column];
            if (std::isnan(choice)) {
                values[column] = choice;
                continue;
            }
            const bool is_set =
                details.has_bit_mask ? (static_cast<unsigned>(choice) >> column % 8 & 1) != 0 : choice != 0;
            values[column] = is_set == details.keeps_where_set ? values[column] * details.factor : replacement;
        }
    }
    store(instruction, kDst, x);
}

void fill_progression(const Instruction& instruction) {
    const auto& details = instruction.details<ProgressionDetails>();
    const Operand& dst = instruction.operands[0];
    const unsigned bits = bits_of(dst.type);
    const uint64_t count = size_of(dst).columns;
    if (isa::kIntegers.contains(dst.type)) {
        for (uint64_t index = 0; index < count; ++index) {
            store_bits(dst.footprint.base, index * bits, bits, details.first + index * details.step);
        }
        return;
    }
    const auto widen = [&](uint64_t value) {
        return double{std::bit_cast<float>(static_cast<uint32_t>(
            dst.type == ElementType::float32 ? value : convert_value({dst.type, ElementType::float32}, value)))};
    };
    const double first = widen(details.first);
    const double step = widen(details.step);
    const Floats values({1, count});
    for (uint64_t index = 0; index < count; ++index) values[index] = index == 0 ? first : first + index * step;
    store(instruction, 0, values);
}

void fill_philox(const Instruction& instruction) {
    const auto& details = instruction.details<PhiloxDetails>();
    const Operand& dst = instruction.operands[0];
    const Size size = size_of(dst);
    for (uint64_t row = 0; row < size.rows; ++row) {
        for (uint64_t column = 0; column < size.columns; column += PhiloxDetails::kWords) {
            Words words = philox(details, (row * details.row_stride + column) / PhiloxDetails::kWords);
            if (dst.type == ElementType::float32) {
                for (uint32_t& word : words) word = unit_float_bits(word);
            }
            std::memcpy(row_of(dst, row) + column * sizeof(uint32_t), words.data(),
                        std::min<uint64_t>(words.size(), size.columns - column) * sizeof(uint32_t));
        }
    }
}

}  // namespace ascrig::exec::layers
