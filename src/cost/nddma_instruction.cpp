// From an NDDMA instruction to the call that the models price.
#include <array>

#include "cost/copies.h"
#include "cost/nddma.h"
#include "isa/transfer.h"

namespace ascrig::cost {

double nddma_cycles(const Instruction& instruction, double cores, const chip::NddmaRates& rates) {
    const Operand& source = instruction.operands[1];
    const isa::Transfer transfer =
        isa::merged(isa::transfer_between(instruction.operands[0].footprint, source.footprint));
    if (transfer.run == 0) return 0;
    const uint32_t element_bytes = std::max(bits_of(source.type) / 8, 1U);
    const auto in_elements = [&](auto bytes) { return static_cast<double>(bytes) / element_bytes; };
    std::array<isa::ViewAxis<double>, isa::Transfer::kMaxAxes + 1> axes{};
    size_t rank = 0;
    if (transfer.run > element_bytes || transfer.rank == 0) {
        axes[rank++] = {in_elements(transfer.run), in_elements(transfer.run), 1, 1};
    }
    for (const isa::TransferAxis& axis : std::span(transfer.axes, transfer.rank)) {
        const auto size = static_cast<double>(axis.count);
        axes[rank++] = {size, size, in_elements(axis.source_stride), in_elements(axis.destination_stride)};
    }
    for (size_t index = 0; index < rank; ++index) axes[index].id = static_cast<int>(index);
    return mechanism_cost({element_bytes, {axes.data(), rank}, cores}, rates).cycles.value_or(0);
}

}  // namespace ascrig::cost
