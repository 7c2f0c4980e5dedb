// IterateBatch and IterateNBatch: many products of one shape, whose matrices lie as a LayoutMode says.
#include <fmt/core.h>

#include <algorithm>

#include "api/contracts.h"
#include "api/matmul/call.h"
#include "ascrig/launch.h"

namespace ascrig::api::matmul {
namespace {

constexpr int64_t kMostBatches = 1 << 16;

// Where the matrices of one tensor are.
class Stack {
public:
    // `packed` is the pitch of a matrix that lies by itself, and `elements` its size.
    Stack(BatchLayout layout, const BatchAxes& axes, int64_t packed, int64_t elements, int64_t given_stride)
        : pitch_(packed), stride_(elements) {
        const int64_t heads = int64_t{axes.n} * axes.g;
        if (layout == BatchLayout::bsngd || layout == BatchLayout::sbngd) {
            pitch_ = heads * axes.d * (layout == BatchLayout::sbngd ? axes.b : 1);
            stride_ = axes.d;
        }
        if (layout == BatchLayout::bsngd && heads > 0) {
            per_sequence_ = heads;
            sequence_stride_ = axes.s * pitch_;
        }
        if (given_stride != 0) stride_ = given_stride;
    }

    int64_t pitch() const { return pitch_; }
    int64_t offset(int64_t index) const {
        return index / per_sequence_ * sequence_stride_ + index % per_sequence_ * stride_;
    }

private:
    int64_t pitch_;
    int64_t stride_;
    int64_t per_sequence_ = INT64_MAX;
    int64_t sequence_stride_ = 0;
};

View matrix_of(const Product& product, const Factor& factor, BatchLayout layout, const BatchAxes& axes, int64_t stride,
               int64_t index) {
    View view = factor.data.view;
    const Extent size = factor.data.extent(factor.lines, product.k);
    // A local tensor has the pitch of one matrix already.
    if (factor.data.is_in(Memory::gm))
        view.pitch = view.is_nz() ? padded_to(size.rows, isa::kFractalRows) : size.columns;
    const int64_t elements = view.pitch * (view.is_nz() ? padded_to(size.columns, view.strip) : size.rows);
    const Stack stack(layout, axes, view.pitch, elements, stride);
    view.pitch = stack.pitch();
    return view.advanced(stack.offset(index));
}

void check_batches(Core& core, const Object& object, const Product& product, const char* api_name, uint32_t rounds,
                   Batches batches) {
    const Description& description = *object.description;
    require_range(core, api_name, "batchA", batches.a, 1, kMostBatches);
    require_range(core, api_name, "batchB", batches.b, 1, kMostBatches);
    require_range(core, api_name, "batchLoop", rounds, 1, kMostBatches / std::max(batches.a, batches.b));
    if (std::max(batches.a, batches.b) % std::min(batches.a, batches.b) != 0) {
        core.stop(Rule::parameter_range, fmt::format("{}: batchA is {} and batchB is {}, and one must divide the other",
                                                     api_name, batches.a, batches.b));
    }
    if (description[Input::a].layout == BatchLayout::none || description[Input::b].layout == BatchLayout::none) {
        core.stop(Rule::matmul_misuse, fmt::format("{} needs a LayoutMode in the MatmulType of A and of B", api_name));
    }
    if (product.a.companion || product.b.companion) not_modelled("a batch of MX or sparse Matmuls");
    const auto lacks_axes = [](BatchLayout layout, const BatchAxes& axes) {
        return (layout == BatchLayout::bsngd || layout == BatchLayout::sbngd) &&
               std::min({axes.b, axes.n, axes.g, axes.d}) <= 0;
    };
    const Tiling& tiling = object.tiling;
    if (lacks_axes(description[Input::a].layout, tiling.a_axes) ||
        lacks_axes(description[Input::b].layout, tiling.b_axes) || lacks_axes(description.c.layout, tiling.c_axes)) {
        core.stop(Rule::parameter_range, fmt::format("{}: the tiling does not have the axes of the layouts", api_name),
                  "call SetALayout, SetBLayout and SetCLayout on the host's tiling");
    }
}

// How many products add up to one C: those of a group, if C has no such axis.
int64_t terms_per_sum(const Object& object, int64_t products) {
    const Tiling& tiling = object.tiling;
    if (object.description->c.layout == BatchLayout::normal || tiling.c_axes.g != 1) return 1;
    const int64_t group = std::max({tiling.a_axes.g, tiling.b_axes.g, 1});
    return products % group == 0 ? group : products;
}

struct Results {
    Stack stack;
    int64_t per_round;
};

Results results_of(const Object& object, Batches batches, bool is_packed) {
    const Description& description = *object.description;
    const Shape& shape = object.tiling.single;
    const int64_t pitch = pitch_of_c(description, {shape.m, shape.n});
    const int64_t lines = description.c.format == Format::nz             ? padded_to(shape.n, isa::kFractalRows)
                          : description.c.format == Format::column_major ? shape.n
                                                                         : shape.m;
    const int64_t products = std::max(batches.a, batches.b);
    return {{is_packed ? BatchLayout::normal : description.c.layout, object.tiling.c_axes, pitch, pitch * lines, 0},
            products / terms_per_sum(object, products)};
}

std::vector<Sum> sums_of(const Computation& call, const Object& object, Target target, uint32_t rounds,
                         Batches batches) {
    const Description& description = *object.description;
    const Tiling& tiling = object.tiling;
    const Product first = call.product();
    const int64_t products = std::max(batches.a, batches.b);
    const int64_t terms = terms_per_sum(object, products);
    const Stack results = results_of(object, batches, target.is_sequential).stack;
    const Sheet sheet = call.sheet_of(target);

    std::vector<Sum> sums(rounds * products / terms);
    for (int64_t index = 0; index < rounds * products; ++index) {
        const int64_t result = index / terms;
        Product& term = sums[result].terms.emplace_back(first);
        term.serial = call.link().new_serial();
        term.a.data.view = matrix_of(first, first.a, description[Input::a].layout, tiling.a_axes, batches.stride_a,
                                     index / (products / batches.a));
        term.b.data.view = matrix_of(first, first.b, description[Input::b].layout, tiling.b_axes, batches.stride_b,
                                     index / (products / batches.b));
        if (term.bias && description.has_bias_per_batch) term.bias = term.bias->advanced(result * first.b.lines);
        sums[result].sheet = sheet;
        sums[result].sheet.tensor = sheet.tensor.advanced(bytes_of(results.offset(result), description.c.type));
        sums[result].sheet.pitch = results.pitch();
    }
    return sums;
}

}  // namespace

void iterate_batch(Object& object, Wait wait, Target target, Batches batches, bool accumulates) {
    constexpr const char* kName = "IterateBatch";
    const Computation call(object, Call::iterate_batch, kName);
    if (!call) return;
    if (!call.begin()) return call.skip(wait);
    check_batches(call.core(), object, call.product(), kName, 1, batches);
    std::vector<Sum> sums = sums_of(call, object, target, 1, batches);
    if (accumulates && (sums.size() != 1 || call.product().block_count() != 1)) {
        not_modelled("IterateBatch with enPartialSum and more than one base block of C");
    }
    sums[0].accumulates = accumulates;
    call.compute(std::move(sums), wait);
}

void iterate_n_batch(Object& object, Wait wait, uint32_t rounds, Batches batches, bool is_sequential) {
    constexpr const char* kName = "IterateNBatch";
    const Computation call(object, Call::iterate_n_batch, kName);
    if (!call) return;
    if (!call.begin()) return call.skip(wait);
    check_batches(call.core(), object, call.product(), kName, rounds, batches);
    if (object.workspace.memory == Memory::none) {
        call.core().stop(Rule::matmul_misuse, "IterateNBatch is called before SetWorkspace, which says where C goes");
    }
    const uint64_t first = call.compute(sums_of(call, object, {&object.workspace, 0, is_sequential}, rounds, batches),
                                        wait, results_of(object, batches, is_sequential).per_round);
    object.progress = {.next_answer = first, .rounds = rounds, .is_packed = is_sequential};
}

TensorRef take_batch(Object& object, Batches batches, const TensorRef* ub) {
    constexpr const char* kName = "GetBatchTensorC";
    const Computation call(object, Call::iterate_n_batch, kName);
    if (!call) return {};
    Progress& progress = object.progress;
    if (progress.next_block >= progress.rounds) {
        call.core().stop(Rule::matmul_misuse,
                         "GetBatchTensorC is called more often than IterateNBatch has made batches",
                         "call it batchLoop times after each IterateNBatch<false>");
    }
    check_batches(call.core(), object, call.product(), kName, 1, batches);
    if (call.link().is_client()) call.link().await_answer(progress.next_answer++);
    const Results results = results_of(object, batches, progress.is_packed);
    const int64_t first = results.per_round * progress.next_block++;
    const Product product = call.product();
    const Block whole{0, 0, product.a.lines, product.b.lines, 0, 0};
    const auto result = [&](const TensorRef& tensor, const Stack& stack, int64_t index) {
        Delivery delivery = delivery_of(product, whole, {tensor, stack.pitch()});
        delivery.view = delivery.view.advanced(stack.offset(index));
        return delivery;
    };
    for (int64_t index = 0; ub != nullptr && index < results.per_round; ++index) {
        const Delivery from = result(object.workspace, results.stack, first + index);
        call.copy_in(result(*ub, results_of(object, batches, true).stack, index).view, from.view,
                     stored_extent(product, from));
    }
    if (ub != nullptr) call.await_copies();
    return result(object.workspace, results.stack, first).view.tensor;
}

}  // namespace ascrig::api::matmul
