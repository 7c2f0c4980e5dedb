// Takes matrices out of L0C a row at a time: gathers it, scales and converts it, and stores it.
#include "isa/fixpipe.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "exec/conversion/dense.h"
#include "exec/copy/atomic.h"
#include "exec/execute.h"

namespace ascrig::exec {
namespace {

using Scaling = isa::FixpipeDetails::Scaling;

constexpr int64_t kMostColumns = 4096;

float scaled(const isa::FixpipeDetails& details, bool is_integer, uint32_t bits, isa::Quantiser quantiser) {
    constexpr uint32_t kScaleBits = 0xffffe000;
    constexpr uint64_t kShifts = 0x10;
    auto integer = static_cast<int32_t>(bits);
    if (is_integer && details.honours_shift && (quantiser.reserved & kShifts) != 0) {
        integer = std::clamp<int32_t>(integer >> (quantiser.reserved - kShifts + 1), INT16_MIN, INT16_MAX);
    }
    const float value = is_integer ? static_cast<float>(integer) : std::bit_cast<float>(bits);
    return value * std::bit_cast<float>(static_cast<uint32_t>(quantiser.scale_bits) & kScaleBits);
}

uint8_t to_byte(float value, isa::Quantiser quantiser) {
    constexpr float kRounder = 0x1.8p23F;  // adding it leaves no bits for a fraction
    const float bounded = value == value ? std::clamp(value, -256.0F, 255.0F) : 0;
    const auto shifted = static_cast<int>(bounded + kRounder - kRounder) + static_cast<int>(quantiser.offset);
    return quantiser.is_signed != 0 ? std::clamp(shifted, INT8_MIN, INT8_MAX) : std::clamp(shifted, 0, UINT8_MAX);
}

void rectify(bool is_integer, uint32_t* values, int64_t count) {
    constexpr uint32_t kSign = 0x80000000;
    const uint32_t last_negative = is_integer ? UINT32_MAX : 0xff800000;  // NaNs stay
    std::replace_if(
        values, values + count, [&](uint32_t bits) { return bits >= kSign && bits <= last_negative; }, 0);
}

// In place: no result is wider than an accumulator.
void convert_row(const Instruction& instruction, const isa::Quantiser* quantisers, uint32_t* values) {
    const auto& details = instruction.details<isa::FixpipeDetails>();
    const int64_t count = details.source.columns;
    const bool is_integer = instruction.operands[details.source_operand].type == ElementType::int32;
    const bool is_to_bytes = isa::kInt8s.contains(details.conversion.to);
    auto* const bytes = reinterpret_cast<std::byte*>(values);
    if (details.relu) rectify(is_integer, values, count);
    if (details.scaling != Scaling::none) {
        for (int64_t column = 0; column < count; ++column) {
            const isa::Quantiser quantiser = quantisers[details.scaling == Scaling::by_column ? column : 0];
            const float value = scaled(details, is_integer, values[column], quantiser);
            if (is_to_bytes) {
                bytes[column] = std::byte{to_byte(value, quantiser)};
            } else {
                values[column] = std::bit_cast<uint32_t>(value);
            }
        }
    }
    if (!is_to_bytes && details.destination.element_bytes < isa::kAccumulatorBytes) {
        convert_dense(details.conversion, bytes, bytes, count);
    }
    const int64_t size = details.destination.element_bytes;
    std::memset(bytes + count * size, 0, (details.destination.columns - count) * size);
}

void copy_run(std::byte* to, const std::byte* from, int64_t bytes) {
    switch (bytes) {
        case 2: std::memcpy(to, from, 2); break;
        case 4: std::memcpy(to, from, 4); break;
        case 32: std::memcpy(to, from, 32); break;
        case 64: std::memcpy(to, from, 64); break;
        default: std::memcpy(to, from, bytes);
    }
}

// Calls visit(offset among the strips, offset in the row, bytes) for each strip's part of a row.
template <class Visit>
void for_each_part(const isa::Strips& strips, int64_t matrix, int64_t row, Visit visit) {
    const int64_t bytes = strips.width * strips.element_bytes;
    const int64_t row_bytes = strips.columns * strips.element_bytes;
    const int64_t strip_stride = strips.strip_stride;
    int64_t offset = matrix * strips.matrix_stride + row * strips.row_stride;
    int64_t done = 0;
    for (; done + bytes <= row_bytes; done += bytes, offset += strip_stride) visit(offset, done, bytes);
    if (done < row_bytes) visit(offset + row * (strips.last_row_stride - strips.row_stride), done, row_bytes - done);
}

}  // namespace

void execute_fixpipe(const Instruction& instruction) {
    const auto& details = instruction.details<isa::FixpipeDetails>();
    const Operand& destination = instruction.operands[0];
    const std::byte* const source = instruction.operands[details.source_operand].footprint.base;
    // The device copies them first too, so a result in L1 may overwrite them.
    isa::Quantiser quantisers[kMostColumns];
    quantisers[0] = std::bit_cast<isa::Quantiser>(instruction.scalar);
    if (details.scaling == Scaling::by_column) {
        const Footprint& table = (instruction.end() - 1)->footprint;
        std::memcpy(quantisers, table.base, table.run);
    }
    alignas(64) uint32_t values[kMostColumns];
    auto* const bytes = reinterpret_cast<std::byte*>(values);
    for (int64_t matrix = 0; matrix < details.matrices; ++matrix) {
        for (int64_t row = 0; row < details.rows; ++row) {
            for_each_part(details.source, matrix, row, [&](int64_t offset, int64_t done, int64_t count) {
                copy_run(bytes + done, source + offset, count);
            });
            convert_row(instruction, quantisers, values);
            for_each_part(details.destination, matrix, row, [&](int64_t offset, int64_t done, int64_t count) {
                std::byte* const to = destination.footprint.base + offset;
                if (instruction.atomic == AtomicOp::none) return copy_run(to, bytes + done, count);
                combine_atomically(instruction.atomic, destination.type, details.conversion.saturates, to, bytes + done,
                                   count);
            });
        }
    }
}

}  // namespace ascrig::exec
