// Chooses an instruction's kernel, and hands it the lanes.
#include <algorithm>
#include <cstring>

#include "exec/elementwise/interpolation.h"
#include "exec/elementwise/kernel.h"
#include "exec/elementwise/repeats.h"
#include "exec/execute.h"
#include "isa/type_set.h"

namespace ascrig::exec {
namespace elementwise {
namespace {

Kernel choose_kernel(Op op, const ElementwiseDetails& details, const Operand& destination) {
    const ElementType type = details.source_type;
    const bool converts = destination.type != type && destination.footprint.lane_bits != 1;
    const Kernel& simd = simd_kernels().find(op, type, converts);
    const bool unusual =
        details.rounds_shift || details.fast_inverse || (details.saturates && isa::kIntegers.contains(type));
    return simd.run == nullptr || unusual ? plain_kernel(type) : simd;
}

// The low `bits` of `value`, as often as they fit.
uint64_t repeated(uint64_t value, unsigned bits) {
    value &= ~uint64_t{0} >> (64 - bits);
    for (; bits < 64; bits *= 2) value |= value << bits;
    return value;
}

void map(const Instruction& instruction) {
    const auto& details = instruction.details<ElementwiseDetails>();
    const Lanes& lanes = instruction.lanes;
    const Operand* operand = instruction.begin();
    const Footprint& written = operand->footprint;
    Streams streams{operand++, {}};
    Batch batch{written.base, {}, lanes.count, instruction.op, details};
    bool dense = written.layout == Layout::contiguous && !lanes.masked;
    const auto take_lanes = [&](size_t index) {
        dense &= operand->footprint.layout == Layout::contiguous;
        batch.sources[index] = {operand->footprint.base, ~size_t{0}};
        streams.sources[index] = operand++;
    };
    uint64_t splat[kVectorBytes / sizeof(uint64_t)];
    for (size_t index = 0; index < std::size(details.feeds); ++index) {
        const Feed feed = details.feeds[index];
        if (feed == Feed::lanes) {
            take_lanes(index);
        } else if (feed != Feed::none) {
            const unsigned bits = bits_of(details.source_type);
            uint64_t value = instruction.scalar;
            if (feed == Feed::element) std::memcpy(&value, operand++->footprint.base, bits / 8);
            std::ranges::fill(splat, repeated(value, bits));
            batch.sources[index] = {reinterpret_cast<const std::byte*>(splat), 0};
        }
    }
    if (operand != instruction.end()) take_lanes(2);

    const Kernel kernel = choose_kernel(instruction.op, details, *streams.destination);
    if (!dense) return run_repeats(kernel, batch, streams, lanes);
    const bool padded = written.run * 8 != lanes.count * written.lane_bits;
    if ((lanes.count & (kernel.granule - 1)) == 0 && !padded) return kernel.run(batch);
    run_with_tail(kernel, batch, streams, lanes);
}

template <class T, class Product>
void multiply_wide(const Instruction& instruction) {
    const auto lanes_of = [&](size_t index) {
        return reinterpret_cast<T*>(instruction.operands[index].footprint.base);
    };
    for (uint64_t lane = 0; lane < instruction.lanes.count; ++lane) {
        const Product product = Product{lanes_of(2)[lane]} * lanes_of(3)[lane];
        lanes_of(0)[lane] = static_cast<T>(product);
        lanes_of(1)[lane] = static_cast<T>(product >> 32);
    }
}

}  // namespace

void KernelTable::set(std::initializer_list<Op> ops, std::initializer_list<ElementType> types, Kernel kernel,
                      bool converts) {
    for (const Op op : ops) {
        for (const ElementType type : types) kernels_[index_of(op, type, converts)] = kernel;
    }
}

KernelTable& simd_kernels() {
    static KernelTable table = [] {
        KernelTable filled;
        add_simd_kernels(filled);
        return filled;
    }();
    return table;
}

}  // namespace elementwise

void execute_elementwise(const Instruction& instruction) {
    const Operand* operands = instruction.operands;
    switch (instruction.op) {
        case Op::mul_wide:
            return operands[0].type == ElementType::int32 ? elementwise::multiply_wide<int32_t, int64_t>(instruction)
                                                          : elementwise::multiply_wide<uint32_t, uint64_t>(instruction);
        case Op::get_compare_mask:
        case Op::set_compare_mask:
            std::memcpy(operands[0].footprint.base, operands[1].footprint.base, operands[0].footprint.run);
            return;
        case Op::interpolate: return elementwise::interpolate(instruction);
        default: return elementwise::map(instruction);
    }
}

}  // namespace ascrig::exec
