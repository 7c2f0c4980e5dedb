#include "exec/layers/reshaping.h"

#include <cstring>
#include <vector>

#include "exec/conversion/dense.h"

namespace ascrig::exec::layers {
namespace {

uint64_t offset_of(const Placement::Term& term, uint32_t index) {
    return uint64_t{index / term.piece_length} * term.piece_stride + uint64_t{index % term.piece_length} * term.stride;
}

template <class Element>
void relayout_as(const Instruction& instruction) {
    const auto& [lengths, to, from] = instruction.details<RelayoutDetails>();
    const auto* source = reinterpret_cast<const Element*>(instruction.operands[1].footprint.base);
    std::vector<Element> result(size_of(instruction.operands[0]).columns);
    for (uint32_t second = 0; second < lengths[1]; ++second) {
        for (uint32_t last = 0; last < lengths[3]; ++last) {
            const auto start = [&](const Placement& placement) {
                return offset_of(placement.terms[1], second) +
                       offset_of(placement.terms[3], last + second * placement.joined_length);
            };
            const uint64_t to_start = start(to);
            const uint64_t from_start = start(from);
            for (uint32_t first = 0; first < lengths[0]; ++first) {
                for (uint32_t third = 0; third < lengths[2]; ++third) {
                    result[to_start + offset_of(to.terms[0], first) + offset_of(to.terms[2], third)] =
                        source[from_start + offset_of(from.terms[0], first) + offset_of(from.terms[2], third)];
                }
            }
        }
    }
    std::memcpy(instruction.operands[0].footprint.base, result.data(), result.size() * sizeof(Element));
}

}  // namespace

void relayout(const Instruction& instruction) {
    switch (bits_of(instruction.operands[0].type)) {
        case 8: return relayout_as<uint8_t>(instruction);
        case 16: return relayout_as<uint16_t>(instruction);
        default: return relayout_as<uint32_t>(instruction);
    }
}

void pad_rows(const Instruction& instruction) {
    const auto& details = instruction.details<PaddingDetails>();
    const Operand& dst = instruction.operands[0];
    const Operand& src = instruction.operands[1];
    const Size size = size_of(dst);
    const unsigned bits = bits_of(dst.type);
    const uint64_t padded = details.left + size_of(src).columns + details.right;
    std::vector<std::byte> result(size.rows * dst.footprint.run);
    for (uint64_t row = 0; row < size.rows; ++row) {
        std::byte* const to = &result[row * dst.footprint.run];
        for (uint64_t column = 0; column < padded && !is_on_shadow(instruction); ++column) {
            store_bits(to, column * bits, bits, details.value_bits);
        }
        std::memcpy(to + details.left * bits / 8, row_of(src, row), src.footprint.run);
    }
    std::memcpy(dst.footprint.base, result.data(), result.size());
}

}  // namespace ascrig::exec::layers
