// Executes the instructions that convert. Operands are the destination, the sources, and then a factor or a table.
#include <algorithm>
#include <bit>
#include <cstring>

#include "ascrig/float16.h"
#include "exec/conversion/dense.h"
#include "exec/conversion/scalar.h"
#include "exec/execute.h"
#include "isa/footprints.h"

namespace ascrig::exec {
namespace {

using isa::Conversion;
using isa::ConversionDetails;

constexpr uint32_t kMostLanes = kRepeatBytes / 2;  // of a repeat: one of each pair of types has 16 bits or more
constexpr uint32_t kQuantisedPerBlock = kBlockBytes / sizeof(int16_t);

// One repeat of an operand, with its lanes side by side. Those that are not active hold 0.
struct alignas(64) Repeat {
    std::byte bytes[kRepeatBytes];

    template <class T>
    T* as() {
        return reinterpret_cast<T*>(bytes);
    }
};

void move_lanes(std::byte* to, int64_t to_bit, const std::byte* from, int64_t from_bit, int64_t bits) {
    if (((to_bit | bits) & 7) == 0) {
        std::memcpy(to + (to_bit >> 3), from + (from_bit >> 3), bits / 8);
        return;
    }
    for (int64_t bit = 0; bit < bits; bit += 4) store_bits(to, to_bit + bit, 4, load_bits(from, from_bit + bit, 4));
}

// The active lanes of one repeat, which reads all of its sources before it writes, as on the device.
class Window {
public:
    Window(const Lanes& lanes, uint64_t start) : own_(lanes), start_(start) {
        own_.count = std::min<uint64_t>(lanes.per_repeat, lanes.count - start);
    }

    uint64_t count() const { return own_.count; }

    Repeat load(const Footprint& source) const {
        Repeat repeat{};
        each_span(source, [&](int64_t in_repeat, int64_t in_memory, int64_t bits) {
            move_lanes(repeat.bytes, in_repeat, source.base, in_memory, bits);
        });
        return repeat;
    }

    void store(const Repeat& repeat, const Footprint& destination) const {
        each_span(destination, [&](int64_t in_repeat, int64_t in_memory, int64_t bits) {
            move_lanes(destination.base, in_memory, repeat.bytes, in_repeat, bits);
        });
    }

private:
    template <class Visit>
    void each_span(const Footprint& footprint, Visit visit) const {
        isa::for_each_span(own_, isa::adjacent_lanes(footprint, own_), [&](uint64_t first, uint64_t count) {
            visit(first * footprint.lane_bits, isa::bit_offset(footprint, own_, start_ + first),
                  count * footprint.lane_bits);
        });
    }

    Lanes own_;
    uint64_t start_;
};

template <class T>
T relu(T value) {
    return value > 0 ? value : T(0);
}

// `Wide` is the type in which the operation is done; unsigned for integers that wrap round.
template <class T, class Wide = T>
void combine(Op op, Repeat& first, Repeat& second, uint64_t count) {
    for (uint64_t lane = 0; lane < count; ++lane) {
        T& result = first.as<T>()[lane];
        const auto a = static_cast<Wide>(result);
        const auto b = static_cast<Wide>(second.as<T>()[lane]);
        Wide value = op == Op::mul_cast ? a * b : op == Op::sub_relu_cast ? a - b : a + b;
        if constexpr (std::is_same_v<T, int16_t>) value = std::clamp<Wide>(value, INT16_MIN, INT16_MAX);
        result =
            op == Op::mul_cast || op == Op::add_dequantise_relu ? static_cast<T>(value) : relu(static_cast<T>(value));
    }
}

void combine(Op op, ElementType type, Repeat& first, Repeat& second, uint64_t count) {
    switch (type) {
        case ElementType::float16: return combine<Float16>(op, first, second, count);
        case ElementType::float32: return combine<float>(op, first, second, count);
        case ElementType::int16: return combine<int16_t, int32_t>(op, first, second, count);
        case ElementType::int32: return combine<int32_t, uint32_t>(op, first, second, count);
        default: return combine<int64_t, uint64_t>(op, first, second, count);
    }
}

// Turns int32_t lanes into floats. The exact products are rounded to odd, so only their rounding to half shows.
void dequantise(Repeat& values, double factor, uint64_t count) {
    constexpr uint64_t kLostBits = (uint64_t{1} << 29) - 1;
    for (uint64_t lane = 0; lane < count; ++lane) {
        const auto bits = std::bit_cast<uint64_t>(values.as<int32_t>()[lane] * factor);
        const uint64_t odd = (bits | ((bits & kLostBits) + kLostBits)) & ~kLostBits;
        values.as<float>()[lane] = static_cast<float>(std::bit_cast<double>(odd));
    }
}

// What an instruction computes before it converts, in place.
void compute(const Instruction& instruction, const Window& window, Repeat& values, float factor) {
    const Op op = instruction.op;
    const uint64_t count = window.count();
    if (op == Op::muls_cast) {
        for (uint64_t lane = 0; lane < count; ++lane) values.as<float>()[lane] *= factor;
        return;
    }
    if (instruction.operand_count == 3) {
        Repeat second = window.load(instruction.operands[2].footprint);
        combine(op, instruction.operands[1].type, values, second, count);
    }
    if (op == Op::cast_scaled || op == Op::dequantise || op == Op::add_dequantise_relu)
        dequantise(values, factor, count);
    if (op == Op::add_dequantise_relu) {
        std::transform(values.as<float>(), values.as<float>() + count, values.as<float>(), relu<float>);
    }
}

float factor_of(const Instruction& instruction) {
    if (instruction.op != Op::muls_cast) return Float16::from_bits(static_cast<uint16_t>(instruction.scalar));
    const uint64_t bits =
        instruction.operand_count == 3 ? load_bits(instruction.operands[2].footprint.base, 0, 32) : instruction.scalar;
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
}

void convert_by_repeats(const Instruction& instruction, const Conversion& conversion) {
    const Lanes& lanes = instruction.lanes;
    const float factor = lanes.count == 0 ? 0 : factor_of(instruction);
    for (uint64_t start = 0; start < lanes.count; start += lanes.per_repeat) {
        const Window window(lanes, start);
        Repeat values = window.load(instruction.operands[1].footprint);
        compute(instruction, window, values, factor);
        Repeat results;
        convert_dense(conversion, results.bytes, values.bytes, window.count());
        window.store(results, instruction.operands[0].footprint);
    }
}

// Whether one pass from first lane to last reads each source byte before anything overwrites it.
bool is_one_pass(const Footprint& written, const Footprint& read) {
    if (written.layout != Layout::contiguous || read.layout != Layout::contiguous) return false;
    if (written.base >= read.base + read.run || read.base >= written.base + written.run) return true;
    return written.base <= read.base && written.lane_bits <= read.lane_bits;
}

// Calls visit(lane, offset of its result) for each active lane of a CastDequant to bytes.
template <class Visit>
void for_each_quantised_lane(const Instruction& instruction, Visit visit) {
    const auto& details = instruction.details<ConversionDetails>();
    isa::for_each_span(instruction.lanes, 0, [&](uint64_t first, uint64_t count) {
        for (uint64_t lane = first; lane < first + count; ++lane) {
            visit(lane, lane / kMostLanes * details.repeat_stride +
                            lane % kMostLanes / kQuantisedPerBlock * details.block_stride + details.half_block_offset +
                            lane % kQuantisedPerBlock);
        }
    });
}

void quantise(const Instruction& instruction) {
    constexpr uint32_t kIgnoredScaleBits = 0x1fff;
    const Footprint& source = instruction.operands[1].footprint;
    Repeat values{};
    uint64_t loaded = UINT64_MAX;
    for_each_quantised_lane(instruction, [&](uint64_t lane, uint64_t offset) {
        if (const uint64_t start = lane - lane % kMostLanes; start != loaded) {
            values = Window(instruction.lanes, loaded = start).load(source);
        }
        const auto quantiser = std::bit_cast<isa::Quantiser>(
            instruction.operand_count == 3
                ? load_bits(instruction.operands[2].footprint.base, lane % kQuantisedPerBlock * 64, 64)
                : instruction.scalar);
        const double scale = std::bit_cast<float>(static_cast<uint32_t>(quantiser.scale_bits) & ~kIgnoredScaleBits);
        const double result = values.as<int16_t>()[lane % kMostLanes] * scale + static_cast<double>(quantiser.offset);
        const Conversion to_byte{ElementType::float64, quantiser.is_signed ? ElementType::int8 : ElementType::uint8,
                                 Rounding::nearest_even, true};
        instruction.operands[0].footprint.base[offset] =
            static_cast<std::byte>(convert_value(to_byte, std::bit_cast<uint64_t>(result)));
    });
}

}  // namespace

void resolve_conversion(Instruction& instruction, OffsetLists& lists) {
    std::vector<uint32_t>& offsets = lists[0];
    offsets.clear();
    for_each_quantised_lane(instruction, [&](uint64_t /*lane*/, uint64_t offset) {
        offsets.push_back(std::min<uint64_t>(offset, UINT32_MAX));
    });
    Footprint& written = instruction.operands[0].footprint;
    written.run = 1;
    set_listed(written, offsets);
}

void execute_conversion(const Instruction& instruction) {
    if (instruction.op == Op::quantise) return quantise(instruction);
    const Conversion& conversion = instruction.details<ConversionDetails>().conversion;
    const Footprint& written = instruction.operands[0].footprint;
    const Footprint& read = instruction.operands[1].footprint;
    if ((instruction.op == Op::cast || instruction.op == Op::truncate) && is_one_pass(written, read)) {
        return convert_dense(conversion, written.base, read.base, instruction.lanes.count);
    }
    convert_by_repeats(instruction, conversion);
}

}  // namespace ascrig::exec
