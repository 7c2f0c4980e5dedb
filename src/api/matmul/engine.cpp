#include "api/matmul/engine.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "api/contracts.h"
#include "api/core_state.h"
#include "api/matmul/moves.h"
#include "api/matmul/stores.h"
#include "ascrig/api/mmad.h"
#include "isa/matrix.h"

namespace ascrig::api::matmul {
namespace {

using isa::kFractalRows;
using machine::LibraryStep;

// The documents' threshold: Mmads of fewer fractals of C need a barrier between them.
constexpr int64_t kLeastUnbarredFractals = 10;

constexpr machine::SignalSlot kL1Slots = kFirstRingSlot;
constexpr machine::SignalSlot kSmallSlots = kL1Slots + 2 * Ring::kMostBuffers;
constexpr machine::SignalSlot kL0cSlots = kSmallSlots + 8;
static_assert(kL0cSlots + 8 <= machine::kSignalSlots);

void require_room(Core& core, const RingShape& ring, Memory memory, const char* block) {
    if (ring.buffers != 0) return;
    core.stop(Rule::capacity,
              fmt::format("Matmul: a base block of {} needs {} bytes, and {} has {}", block, ring.buffer_bytes,
                          name_of(memory), core.architecture().bytes_of(memory)),
              "use a smaller baseM, baseN or baseK");
}

// One tile of a factor: where it starts, and its size.
struct Tile {
    int64_t line;
    int64_t k;
    int64_t lines;
    int64_t depth;
};

Tile tile_around(const Product& product, const Factor& factor, const FactorPlan& plan, int64_t line, int64_t k) {
    line -= line % plan.tile_lines;
    k -= k % plan.tile_k;
    return {line, k, std::min(plan.tile_lines, factor.lines - line), std::min(plan.tile_k, product.k - k)};
}

// The padding of a tile is left as it is, unless it reaches C: by MX's whole groups along k, or by C's format.
bool needs_zeros(const Product& product, bool is_left, const Tile& tile) {
    if (product.is_scaled() && tile.depth % kDepthPerScalePair != 0) return true;
    const int64_t last_columns = (tile.lines - 1) % product.b.base + 1;
    return !is_left && product.stored_columns({0, 0, 0, last_columns, 0, 0}) != last_columns;
}

void load_data(Core& core, const Product& product, bool is_left, const Tile& tile, const Panel& target, int64_t bytes) {
    const Factor& factor = is_left ? product.a : product.b;
    if (needs_zeros(product, is_left, tile) && !factor.scalar) {
        fill_l1(target.view, bytes, 0);
        core.barrier(Pipe::mte2);
    }
    if (factor.scalar) {
        fill_l1(target.view, bytes, *factor.scalar);
    } else if (factor.loader != nullptr) {
        const machine::SiteLoan own_lines(core, 0);
        const auto lines = static_cast<int>(tile.lines);
        const auto depth = static_cast<int>(tile.depth);
        const auto line_index = static_cast<int>(tile.line / factor.base);
        const auto k_index = static_cast<int>(tile.k / product.base_k);
        factor.loader(target.view.tensor, factor.data.view.tensor.address, is_left ? line_index : k_index,
                      is_left ? k_index : line_index, is_left ? lines : depth, is_left ? depth : lines, product.user);
    } else {
        load_l1(core, target, factor.data.from(tile.line, tile.k), tile.lines, tile.depth);
    }
}

// The mode that SetHF32 asks for lasts as long as the Mmads.
class Hf32Mode {
public:
    Hf32Mode(Core& core, const Product& product) : modes_(core.registers.cube) {
        if (!product.uses_hf32) return;
        modes_.hf32 = true;
        modes_.hf32_ties_to_even = !product.hf32_ties_away;
    }
    ~Hf32Mode() {
        modes_.hf32 = was_on_;
        modes_.hf32_ties_to_even = tied_to_even_;
    }
    Hf32Mode(const Hf32Mode&) = delete;
    Hf32Mode& operator=(const Hf32Mode&) = delete;

private:
    machine::CubeRegisters& modes_;
    bool was_on_ = modes_.hf32;
    bool tied_to_even_ = modes_.hf32_ties_to_even;
};

}  // namespace

Engine::Engine(Core& core)
    : core_(core),
      a_{{core, Memory::l1, Pipe::mte2, Pipe::mte1, kL1Slots}, {core, Memory::l0a, Pipe::mte1, Pipe::m, kSmallSlots}},
      b_{{core, Memory::l1, Pipe::mte2, Pipe::mte1, kL1Slots + Ring::kMostBuffers},
         {core, Memory::l0b, Pipe::mte1, Pipe::m, kSmallSlots + 2}},
      bias_(core, Memory::l1, Pipe::mte2, Pipe::mte1, kSmallSlots + 4),
      quantisers_(core, Memory::l1, Pipe::mte2, Pipe::fix, kSmallSlots + 5),
      bias_table_(core, Memory::bias, Pipe::mte1, Pipe::m, kSmallSlots + 6),
      l0c_(core, Memory::l0c, Pipe::m, Pipe::fix, kL0cSlots) {}

void Engine::reserve(const Product& product) {
    CoreState& state = state_of(core_);
    Pool& own = state.matmul_l1;
    const int64_t capacity = core_.architecture().bytes_of(Memory::l1);
    const int64_t cursor = state.cursors[static_cast<unsigned>(Memory::l1)];
    if (own.end == capacity) return;
    // It grows while nothing lies behind it; after that it can only move.
    const int64_t begin = own.end == cursor ? own.begin : cursor;
    const int64_t end = std::min(capacity, plan_of(product, core_.architecture(), begin, capacity).quantisers.end());
    if (end - begin <= own.end - own.begin) return;
    init_scratch(nullptr, Memory::l1, 0, end - cursor);
    own.begin = begin;
    own.end = end;
}

TensorRef Engine::lend_l1(int64_t bytes) {
    is_serving_ = true;
    lent_bytes_ = std::max(lent_bytes_, bytes);
    return core_.memory(Memory::l1);
}

void Engine::reshape_l1(const Plan& plan) {
    a_.l1.reshape(plan.a.l1);
    b_.l1.reshape(plan.b.l1);
    bias_.reshape(plan.bias);
    quantisers_.reshape(plan.quantisers);
}

void Engine::release() {
    plan_ = {};
    reshape_l1(plan_);
    for (Ring* ring : {&a_.l0, &b_.l0, &bias_table_, &l0c_}) ring->reshape({});
}

void Engine::adopt(const Product& product) {
    const CoreState& state = state_of(core_);
    if (!is_serving_) reserve(product);
    const int64_t begin = is_serving_ ? state.cursors[static_cast<unsigned>(Memory::l1)] : state.matmul_l1.begin;
    const int64_t end = is_serving_ ? core_.architecture().bytes_of(Memory::l1) - lent_bytes_ : state.matmul_l1.end;
    const Plan plan = plan_of(product, core_.architecture(), begin, end);
    if (plan == plan_) return;

    require_room(core_, plan.a.l0, Memory::l0a, "A");
    require_room(core_, plan.b.l0, Memory::l0b, "B");
    require_room(core_, plan.l0c, Memory::l0c, "C");
    if (product.bias) require_room(core_, plan.bias_table, Memory::bias, "the bias");
    if (plan.quantisers.end() > end) {
        core_.stop(Rule::capacity,
                   fmt::format("Matmul: one base block of each input needs {} bytes of L1, and {} are left",
                               plan.quantisers.end() - begin, end - begin),
                   "use smaller base blocks, or fewer buffers of the kernel's own in L1");
    }
    plan_ = plan;
    reshape_l1(plan);
    a_.l0.reshape(plan.a.l0);
    b_.l0.reshape(plan.b.l0);
    bias_table_.reshape(plan.bias_table);
    if (plan.l0c != l0c_.shape()) l0c_.reshape(plan.l0c);
}

unsigned Engine::fetch_factor(const Product& product, bool is_left, int64_t line, int64_t lines, int64_t k,
                              int64_t depth) {
    Path& path = is_left ? a_ : b_;
    return path.l0.fetch({product.serial, line, k}, [&](const TensorRef& l0) {
        const Factor& factor = is_left ? product.a : product.b;
        const FactorPlan& plan = is_left ? plan_.a : plan_.b;
        const Tile tile = tile_around(product, factor, plan, line, k);
        const bool copies_data = plan.companion_offset != 0;
        const bool copies_companion = plan.l1.buffer_bytes != plan.companion_offset;
        const auto data_in = [&](const TensorRef& buffer) {
            Panel panel = data_tile(factor.data, tile.lines, tile.depth, product.is_scaled());
            panel.view.tensor = buffer;
            return panel;
        };
        const auto companion_in = [&](const TensorRef& buffer) {
            Panel panel = companion_tile(*factor.companion, tile.lines, tile.depth);
            panel.view.tensor = buffer.advanced(plan.companion_offset);
            return panel;
        };
        const unsigned held = path.l1.fetch({product.serial, tile.line, tile.k}, [&](const TensorRef& buffer) {
            if (copies_data) load_data(core_, product, is_left, tile, data_in(buffer), plan.companion_offset);
            if (!copies_companion) return;
            load_l1(core_, companion_in(buffer), factor.companion->from(tile.line, tile.k), tile.lines, tile.depth);
        });

        const TensorRef buffer = path.l1.tensor(held);
        const Panel data = copies_data ? data_in(buffer).from(line - tile.line, k - tile.k) : factor.data.from(line, k);
        if (factor.companion) {
            load_l0(core_, l0, data,
                    copies_companion ? companion_in(buffer).from(line - tile.line, k - tile.k)
                                     : factor.companion->from(line, k),
                    lines, depth);
        } else {
            load_l0(core_, l0, data, lines, depth);
        }
        path.used_l1 = held;
    });
}

unsigned Engine::fetch_row(Ring& ring, const Product& product, const View& row, const Block& block) {
    return ring.fetch({product.serial, block.column}, [&](const TensorRef& buffer) {
        if (product.stored_columns(block) != block.columns) {
            fill_l1({buffer, ElementType::uint16}, buffer.bytes, 0);
            core_.barrier(Pipe::mte2);
        }
        copy_matrix(core_, Pipe::mte2, row.in(buffer), row.from(0, block.column), {1, block.columns});
    });
}

unsigned Engine::fetch_bias(const Product& product, const Block& block) {
    return bias_table_.fetch({product.serial, block.column}, [&](const TensorRef& table) {
        const View& bias = *product.bias;
        const int64_t columns = product.stored_columns(block);
        const View target{table, product.sum_type()};
        if (bias.tensor.memory == Memory::l1)
            return load_bias_table(core_, target, bias.from(0, block.column), columns);
        const unsigned held = fetch_row(bias_, product, bias, block);
        load_bias_table(core_, target, bias.in(bias_.tensor(held)), columns);
        bias_.release(held);
    });
}

unsigned Engine::held_result(const Product& product, const char* what) {
    if (const std::optional<unsigned> held = l0c_.find({product.owner})) return *held;
    core_.stop(Rule::matmul_misuse,
               fmt::format("{} needs the result of the last Iterate, which L0C does not hold", what),
               "End gives L0C up, and all Matmul objects of a cube core share it: finish one before the next begins");
}

void Engine::multiply(const Product& product, const Block& block, bool accumulates, const TensorRef* l0c) {
    adopt(product);
    if (std::exchange(last_serial_, product.serial) != product.serial) core_.note(LibraryStep::product);
    TensorRef result = l0c != nullptr ? *l0c : TensorRef{};
    if (l0c == nullptr) {
        const unsigned buffer = accumulates ? held_result(product, "enPartialSum") : l0c_.assign({product.owner});
        l0c_.reclaim(buffer);
        result = l0c_.tensor(buffer);
    }
    const Hf32Mode mode(core_, product);
    const Op op = product.is_scaled() ? Op::mmad_mx : product.description->is_sparse ? Op::mmad_sparse : Op::mmad;
    // One row would make it a GEMV, whose left factor has another layout.
    const int64_t rows = std::max<int64_t>(block.rows, 2);
    const int64_t columns = product.stored_columns(block);
    const bool is_short = parts_of(rows, kFractalRows) * parts_of(columns, kFractalRows) < kLeastUnbarredFractals;

    for (int64_t k = block.k_begin; k < block.k_end; k += product.base_k) {
        const bool is_first = k == block.k_begin;
        const bool adds_bias = product.bias && k == 0 && !accumulates;
        const int64_t depth =
            padded_to(std::min(product.base_k, block.k_end - k), product.is_scaled() ? kDepthPerScalePair : 1);
        core_.note(product.description->has_constant_tiling ? LibraryStep::static_block : LibraryStep::block);
        const unsigned left = fetch_factor(product, true, block.row, block.rows, k, depth);
        const unsigned right = fetch_factor(product, false, block.column, columns, k, depth);
        // Only now: the vendor's measured times show that single buffers of L1 are filled and emptied in turn.
        for (Path* path : {&a_, &b_}) {
            if (const std::optional<unsigned> used = std::exchange(path->used_l1, std::nullopt))
                path->l1.release(*used);
        }
        const unsigned table = adds_bias ? fetch_bias(product, block) : 0;
        if (is_first || is_short) core_.barrier(Pipe::m);

        const TensorRef operands[] = {a_.l0.tensor(left), b_.l0.tensor(right), bias_table_.tensor(table)};
        const MatrixArg bias{&operands[2], product.sum_type()};
        const Addend addend = adds_bias ? Addend::bias : is_first && !accumulates ? Addend::zero : Addend::accumulator;
        mmad(op, {&result, product.sum_type()}, {&operands[0], product.a.data.view.type},
             {&operands[1], product.b.data.view.type}, adds_bias ? &bias : nullptr,
             {.m = static_cast<uint32_t>(rows),
              .n = static_cast<uint32_t>(columns),
              .k = static_cast<uint32_t>(depth),
              .addend = addend,
              .pads_k_to_16 = !product.a.data.k_is_inner});
        a_.l0.release(left);
        b_.l0.release(right);
        if (adds_bias) bias_table_.release(table);
    }
}

void Engine::store(const Product& product, const Block& block, const Delivery& delivery) {
    adopt(product);
    const unsigned buffer = held_result(product, "GetTensorC");
    const View result{l0c_.tensor(buffer), product.sum_type(), padded_to(block.rows, kFractalRows), isa::kStripColumns};
    const bool copies_quantisers = plan_.quantisers.buffers != 0;
    std::optional<View> quantisers;
    if (product.quantisers && copies_quantisers) {
        quantisers =
            product.quantisers->in(quantisers_.tensor(fetch_row(quantisers_, product, *product.quantisers, block)));
    } else if (product.quantisers) {
        quantisers = product.quantisers->from(0, block.column);
        order(core_, Pipe::mte2, Pipe::fix);
    }
    if (quantisers) quantisers = quantisers->from(0, delivery.column);

    if (product.description->uses_unit_flag) core_.note(LibraryStep::unit_flags);
    order(core_, Pipe::m, Pipe::fix);
    core_.barrier(Pipe::fix);
    store_result(core_, product, result.from(delivery.row, delivery.column), quantisers ? &quantisers->tensor : nullptr,
                 delivery);
    l0c_.release(buffer);
    if (copies_quantisers) quantisers_.release(0);
}

}  // namespace ascrig::api::matmul
