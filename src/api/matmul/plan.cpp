#include "api/matmul/plan.h"

#include <algorithm>

#include "isa/matrix.h"

namespace ascrig::api::matmul {
namespace {

using isa::kFractalBytes;
using isa::kFractalRows;

constexpr int64_t kBiasTableUnit = 64;
constexpr int64_t kMostSharedAccumulators = 8;

// A transposing load takes squares, so narrow types need more than a fractal's rows.
int64_t row_multiple(const Panel& data) {
    return data.k_is_inner ? kFractalRows : std::max(kFractalRows, elements_per_block(data.view.type));
}

RingShape ring_within(int64_t capacity, int64_t bytes, int64_t wanted) {
    const int64_t buffers = std::min(std::max<int64_t>(wanted, 1), capacity / bytes);
    // Equal shares keep the ring as it is from one product to the next.
    return {0, buffers == 0 ? bytes : capacity / buffers, buffers};
}

void size_tiles(FactorPlan& plan, const Product& product, const Factor& factor) {
    const auto bytes = [&](const Panel& source, const Panel& tile) {
        return source.is_in(Memory::l1) ? 0 : padded_to(tile_bytes(tile, plan.tile_lines, plan.tile_k), kBlockBytes);
    };
    plan.companion_offset =
        bytes(factor.data, data_tile(factor.data, plan.tile_lines, plan.tile_k, product.is_scaled()));
    plan.l1.buffer_bytes = plan.companion_offset;
    if (!factor.companion) return;
    plan.l1.buffer_bytes += bytes(*factor.companion, companion_tile(*factor.companion, plan.tile_lines, plan.tile_k));
}

FactorPlan plan_factor(const Product& product, const Factor& factor, int64_t l0_bytes) {
    const Staging& staging = factor.staging;
    const bool has_steps = product.description->loads_whole_steps && factor.loader == nullptr;
    // A base block must start on a strip of its tile.
    const int64_t strip = elements_per_block(factor.data.view.type);
    const int64_t step = has_steps && (factor.data.k_is_inner || factor.base % strip == 0) ? staging.step : 1;
    const int64_t k_unit = factor.data.k_is_inner ? strip * factor.data.k_per_element : row_multiple(factor.data);
    const int64_t step_k = has_steps && product.base_k % k_unit == 0 ? staging.step_k : 1;
    FactorPlan plan;
    plan.tile_lines = step * factor.base;
    plan.tile_k = step_k * product.base_k;
    plan.l1.buffers = std::clamp<int64_t>(staging.depth / (step * step_k), 1, Ring::kMostBuffers);
    size_tiles(plan, product, factor);

    const Panel block = data_tile(factor.data, factor.base, product.base_k, product.is_scaled());
    const int64_t block_bytes = padded_to(tile_bytes(block, factor.base, product.base_k), kFractalBytes);
    plan.l0 = ring_within(l0_bytes, block_bytes, std::min(staging.l0_buffers, 2));
    return plan;
}

bool shrink(FactorPlan& plan, const Product& product, const Factor& factor) {
    const auto halve = [](int64_t& size, int64_t base) { size = parts_of(size / base, 2) * base; };
    if (plan.l1.buffer_bytes == 0) return false;
    if (plan.l1.buffers > 2) {
        --plan.l1.buffers;
    } else if (plan.tile_lines > factor.base) {
        halve(plan.tile_lines, factor.base);
    } else if (plan.tile_k > product.base_k) {
        halve(plan.tile_k, product.base_k);
    } else if (plan.l1.buffers == 2) {
        plan.l1.buffers = 1;
    } else {
        return false;
    }
    size_tiles(plan, product, factor);
    return true;
}

RingShape row_buffer(const std::optional<View>& row, int64_t columns) {
    if (!row || row->tensor.memory == Memory::l1) return {};
    return {0, padded_to(bytes_of(columns, row->type), kBiasTableUnit), 1};
}

}  // namespace

Panel data_tile(const Panel& data, int64_t lines, int64_t k, bool is_scaled) {
    const int64_t rows = data.extent(lines, is_scaled ? padded_to(k, kDepthPerScalePair) : k).rows;
    const ElementType type = data.view.type;
    return {
        {{}, type, padded_to(rows, row_multiple(data)), elements_per_block(type)}, data.k_is_inner, data.k_per_element};
}

Panel companion_tile(const Panel& companion, int64_t lines, int64_t k) {
    if (companion.k_per_element == kDepthPerScalePair) {
        return {{{}, companion.view.type, parts_of(k, kDepthPerScalePair), kFractalRows}, false, kDepthPerScalePair};
    }
    Panel indices = companion;
    indices.view.pitch = padded_to(lines, kFractalRows);
    return indices;
}

int64_t tile_bytes(const Panel& tile, int64_t lines, int64_t k) {
    return parts_of(tile.extent(lines, k).columns, tile.view.strip) * tile.view.stride_bytes();
}

Plan plan_of(const Product& product, const chip::Architecture& architecture, int64_t l1_begin, int64_t l1_end) {
    Plan plan;
    plan.a = plan_factor(product, product.a, architecture.bytes_of(Memory::l0a));
    plan.b = plan_factor(product, product.b, architecture.bytes_of(Memory::l0b));
    plan.bias = row_buffer(product.bias, product.b.base);
    plan.quantisers = row_buffer(product.quantisers, product.b.base);
    if (product.bias) {
        const int64_t bytes = padded_to(product.b.base * isa::kAccumulatorBytes, 2 * kBiasTableUnit);
        plan.bias_table = ring_within(architecture.bytes_of(Memory::bias), bytes, 2);
    }

    const int64_t l0c_bytes = architecture.bytes_of(Memory::l0c);
    const int64_t share = product.description->shared_l0c_bytes;
    plan.l0c = ring_within(
        l0c_bytes, product.a.base * product.b.base * isa::kAccumulatorBytes,
        share != 0 ? std::min(l0c_bytes / share, kMostSharedAccumulators) : std::min(product.l0c_buffers, 2));
    plan.l0c.buffer_bytes -= plan.l0c.buffer_bytes % (kFractalRows * kFractalRows * isa::kAccumulatorBytes);

    for (bool has_shrunk = true; has_shrunk;) {
        plan.a.l1.offset = l1_begin;
        plan.b.l1.offset = plan.a.l1.end();
        plan.bias.offset = padded_to(plan.b.l1.end(), kBiasTableUnit);
        plan.quantisers.offset = plan.bias.end();
        if (plan.quantisers.end() <= l1_end) break;
        const auto shrink_a = [&] { return shrink(plan.a, product, product.a); };
        const auto shrink_b = [&] { return shrink(plan.b, product, product.b); };
        const bool a_is_larger = plan.a.l1.end() - plan.a.l1.offset > plan.b.l1.end() - plan.b.l1.offset;
        has_shrunk = (a_is_larger && shrink_a()) || shrink_b() || shrink_a();
    }
    return plan;
}

}  // namespace ascrig::api::matmul
