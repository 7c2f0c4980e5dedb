#include "portability/samples.h"

#include <bit>
#include <cmath>
#include <cstdio>
#include <map>
#include <random>
#include <tuple>
#include <vector>

#include "ascrig/float16.h"
#include "exec/conversion/dense.h"
#include "isa/type_set.h"

namespace ascrig::test {
namespace {

using enum ElementType;

constexpr int kEdges = 32;
static_assert(kEdges * kEdges == kChunkLanes);

ElementType part_of(ElementType type) { return type == complex32 ? float16 : type == complex64 ? float32 : type; }

bool is_wide_float(ElementType type) { return (isa::kF16 | isa::kBF16 | isa::kF32 | isa::kF64).contains(type); }

uint64_t bits_for(ElementType type, double value) {
    switch (type) {
        case float16: return Float16(value).bits();
        case bfloat16: return BFloat16(value).bits();
        case float32: return std::bit_cast<uint32_t>(static_cast<float>(value));
        case float64: return std::bit_cast<uint64_t>(value);
        default: return static_cast<int64_t>(value * 100);
    }
}

// Each with both signs: the ends of ranges, ties, a quiet and a signalling NaN.
uint64_t edge_value(ElementType type, int index) {
    const uint64_t width = bits_of(type);
    const uint64_t sign = uint64_t{1} << (width - 1);
    const bool is_negative = index % 2 != 0;
    if (!is_wide_float(type)) {
        const uint64_t edges[kEdges / 2] = {0,   1,   2,    7,     width - 1, width,     width + 1, 127,
                                            128, 255, 2049, 65520, 0x1000001, sign >> 1, sign - 1,  sign};
        return is_negative ? -edges[index / 2] : edges[index / 2];
    }
    const uint64_t infinity = bits_for(type, INFINITY);
    const uint64_t least_normal = infinity & -infinity;
    const auto of = [&](double value) { return bits_for(type, value); };
    const uint64_t edges[kEdges / 2] = {
        0,       1,         least_normal - 1, least_normal,   of(0x1p-25),  of(0.5) - 1, of(0.5),      of(1),
        of(2.5), of(65520), of(0x1p31),       of(0x1p23) + 1, infinity - 1, infinity,    infinity + 1, sign - 1};
    return edges[index / 2] | (is_negative ? sign : 0);
}

std::vector<std::byte> make_chunk(ElementType whole, int operand, int chunk) {
    const ElementType type = part_of(whole);
    std::vector<std::byte> bytes(chunk_bytes(whole));
    std::mt19937_64 random(chunk * kSampleOperands + operand);
    const auto value = [&](int lane) -> uint64_t {
        if (chunk == kEdgeChunk) return edge_value(type, (lane * (operand != 1) + lane / kEdges * operand) % kEdges);
        const uint64_t bits = random();
        const double fraction = static_cast<double>(bits >> 11) * 0x1p-53;
        switch (chunk % kKindsOfChunk) {
            case 1: return bits;
            case 2: return bits_for(type, 40 * fraction - 20);
            case kSignedChunk: return bits_for(type, 2 * fraction - 1);
            default: return bits_for(type, fraction);
        }
    };
    const unsigned width = bits_of(type);
    for (int lane = 0; size_t{width} * lane < 8 * bytes.size(); ++lane) {
        exec::store_bits(bytes.data(), int64_t{width} * lane, width, value(lane) & ~uint64_t{0} >> (64 - width));
    }
    return bytes;
}

}  // namespace

const std::byte* samples(ElementType type, int operand, int chunk) {
    static std::map<std::tuple<ElementType, int, int>, std::vector<std::byte>> made;
    std::vector<std::byte>& bytes = made[{type, operand, chunk}];
    if (bytes.empty()) bytes = make_chunk(type, operand, chunk);
    return bytes.data();
}

void save(const char* family, const std::string& name, ElementType type, const std::byte* data, size_t bytes) {
    std::printf("%s\t%s\t%s\t%zu\n", family, name.c_str(), name_of(part_of(type)), bytes);
    std::fwrite(data, 1, bytes, stdout);
}

}  // namespace ascrig::test
