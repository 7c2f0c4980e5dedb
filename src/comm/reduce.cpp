#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "comm/collectives.h"
#include "exec/conversion/dense.h"

namespace ascrig::comm {
namespace {

using namespace hccl_enums;

constexpr uint64_t kBlockElements = 2048;

template <class T>
using Block = std::array<T, kBlockElements>;

// Whole blocks, so that the compiler makes SIMD of it.
template <class T, class Combine>
void combine_block(Block<T>& __restrict total, const Block<T>& __restrict next, Combine combine) {
    for (uint64_t index = 0; index < kBlockElements; ++index) total[index] = combine(total[index], next[index]);
}

template <class T>
void combine_block(HcclReduceOp reduction, Block<T>& total, const Block<T>& next) {
    if (reduction == HCCL_REDUCE_MAX)
        return combine_block(total, next, [](T a, T b) { return a < b || std::isnan(b) ? b : a; });
    if (reduction == HCCL_REDUCE_MIN)
        return combine_block(total, next, [](T a, T b) { return b < a || std::isnan(b) ? b : a; });
    if constexpr (std::is_integral_v<T>) {
        combine_block(total, next,
                      [](T a, T b) { return static_cast<T>(static_cast<uint32_t>(a) + static_cast<uint32_t>(b)); });
    } else {
        combine_block(total, next, [](T a, T b) { return a + b; });
    }
}

void convert(ElementType from, ElementType to, void* destination, const void* source, uint64_t count) {
    if (from == to) {
        std::memcpy(destination, source, count * bits_of(to) / 8);
    } else {
        exec::convert_dense({from, to}, static_cast<std::byte*>(destination), static_cast<const std::byte*>(source),
                            count);
    }
}

template <class T>
void reduce_as(const Collective& collective, std::span<const std::byte* const> sources, std::byte* result,
               uint64_t count) {
    Block<T> total{};
    Block<T> next{};
    for (uint64_t done = 0; done < count; done += kBlockElements) {
        const uint64_t part = std::min(kBlockElements, count - done);
        const uint64_t offset = done * bits_of(collective.type) / 8;
        convert(collective.type, kElementType<T>, total.data(), sources[0] + offset, part);
        for (const std::byte* source : sources.subspan(1)) {
            convert(collective.type, kElementType<T>, next.data(), source + offset, part);
            combine_block(collective.reduction, total, next);
        }
        convert(kElementType<T>, collective.result_type, result + done * bits_of(collective.result_type) / 8,
                total.data(), part);
    }
}

}  // namespace

void reduce(const Collective& collective, std::span<const std::byte* const> sources, std::byte* result,
            uint64_t count) {
    switch (collective.result_type) {
        case ElementType::int8: return reduce_as<int8_t>(collective, sources, result, count);
        case ElementType::int16: return reduce_as<int16_t>(collective, sources, result, count);
        case ElementType::int32: return reduce_as<int32_t>(collective, sources, result, count);
        default: return reduce_as<float>(collective, sources, result, count);
    }
}

}  // namespace ascrig::comm
