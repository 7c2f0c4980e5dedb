// Iterate and GetTensorC, which go block by block, and IterateAll.
#include <fmt/core.h>

#include <utility>

#include "api/contracts.h"
#include "api/matmul/call.h"
#include "ascrig/launch.h"

namespace ascrig::api::matmul {
namespace {

constexpr const char* kIterate = "Iterate";
constexpr const char* kGetTensorC = "GetTensorC";

// Moves on to the next block; false after the last.
bool advance(Progress& progress, const Product& product) {
    const int64_t next = product.next_block(progress.next_block);
    if (next >= product.block_count()) return false;
    progress.current_block = next;
    progress.next_block = next + 1;
    progress.is_taken = false;
    return true;
}

void multiply_current(const Computation& call, const Object& object, const Product& product, bool accumulates,
                      const TensorRef* l0c) {
    const Block block = product.block(object.progress.current_block);
    Link& link = call.link();
    if (!link.is_client()) {
        const machine::SiteLoan loan(call.core(), call.core().site());
        return link.engine().multiply(product, block, accumulates, l0c);
    }
    link.defer({product, block, accumulates});
    if (call.has_local_inputs()) link.compute_deferred(object.id);
}

// Has every block written to the workspace, one after another, with an answer for each.
void buffer_blocks(const Computation& call, Object& object, const Product& product) {
    const ElementType type = object.description->c.type;
    std::vector<std::pair<Block, Sheet>> blocks;
    View place{object.workspace, type};
    for (Progress pass; advance(pass, product);) {
        const Block block = product.block(pass.current_block);
        blocks.emplace_back(block, Sheet{place.tensor});
        place = place.advanced(packed_elements(product, block));
    }
    const auto steps = static_cast<int64_t>(blocks.size());
    auto work = [product, blocks = std::move(blocks)](Engine& engine, int64_t step) {
        const auto& [block, sheet] = blocks[step];
        engine.multiply(product, block, false);
        engine.store(product, block, delivery_of(product, block, sheet));
    };
    // The blocks of the last pass may still be on their way out of the workspace.
    call.await_copies();
    object.progress.is_buffered = true;
    object.progress.next_answer = call.link().run({std::move(work), steps, true});
    if (call.has_local_inputs()) call.link().await_answer(object.progress.next_answer + steps - 1);
}

void check_iterate(const Computation& call, const Object& object, const Product& product, bool accumulates,
                   const TensorRef* l0c) {
    Core& core = call.core();
    const Description& description = *object.description;
    if (accumulates && product.block_count() != 1 && l0c == nullptr) {
        core.stop(Rule::matmul_misuse,
                  fmt::format("Iterate: enPartialSum needs a C of one base block, and this one has {}",
                              product.block_count()),
                  "make baseM and baseN as large as singleCoreM and singleCoreN");
    }
    if (description.is_outer_product) not_modelled("Iterate with ScheduleType::OUTER_PRODUCT");
    if (l0c == nullptr) return;
    if (call.link().is_client()) not_modelled("a Matmul client's C in CO1");
    require_memory(core, kIterate, "localCmatrix", *l0c, Memory::l0c);
}

[[noreturn]] void stop_for_order(Core& core, const Object& object, const char* problem) {
    core.stop(Rule::matmul_misuse, fmt::format("GetTensorC is called {}", problem),
              object.progress.is_ahead ? "after Iterate<false>, call it once for each base block of C"
                                       : "call it once after each Iterate that returns true");
}

// The block that GetTensorC gives now.
Block block_to_take(const Computation& call, Object& object, const Product& product) {
    Progress& progress = object.progress;
    if (progress.is_ahead && (progress.is_taken || progress.current_block < 0)) {
        if (!advance(progress, product)) stop_for_order(call.core(), object, "more often than C has base blocks");
        if (!progress.is_buffered) multiply_current(call, object, product, false, nullptr);
    }
    if (progress.current_block < 0) stop_for_order(call.core(), object, "with no Iterate before it that has a result");
    if (std::exchange(progress.is_taken, true)) stop_for_order(call.core(), object, "twice for one Iterate");
    return product.block(progress.current_block);
}

View await_buffered(const Computation& call, Object& object, const Product& product, const Block& block) {
    Progress& progress = object.progress;
    call.link().await_answer(progress.next_answer++);
    const View view = delivery_of(product, block, {object.workspace}).view.advanced(progress.next_offset);
    progress.next_offset += packed_elements(product, block);
    return view;
}

}  // namespace

bool iterate(Object& object, bool is_synchronous, bool accumulates, const TensorRef* l0c) {
    const Computation call(object, Call::iterate, kIterate);
    if (!call) return false;
    Progress& progress = object.progress;
    const bool is_ahead = !is_synchronous && call.link().is_client();
    // A loop on Iterate<false> sees it succeed for as long as there are blocks to take.
    if (is_ahead && progress.is_ahead &&
        call.product().next_block(progress.next_block) < call.product().block_count()) {
        return true;
    }
    const bool is_first = progress.product == 0;
    if (is_first && !call.begin()) return false;
    Product product = call.product();
    check_iterate(call, object, product, accumulates, l0c);
    call.hand_over(product, is_first);

    if (is_first && is_ahead) {
        progress.is_ahead = true;
        const bool goes_to_ub = object.description->c.memory == Memory::ub && !call.is_joint();
        if (goes_to_ub && !accumulates && object.workspace.memory != Memory::none) {
            buffer_blocks(call, object, product);
            return true;
        }
        if (goes_to_ub && !call.core().architecture().cube.has_extended_fixpipe) {
            call.core().flag(Rule::matmul_misuse, report::Severity::warning,
                             "Iterate<false> has no workspace for its blocks of C", "call SetWorkspace first");
        }
    }
    if (object.description->shared_l0c_bytes != 0 && progress.current_block >= 0 && !progress.is_taken &&
        !accumulates) {
        not_modelled("isCO1Shared with several results of one Matmul object in L0C");
    }
    if (!advance(progress, product)) {
        progress = {};
        return false;
    }
    multiply_current(call, object, product, accumulates, l0c);
    return true;
}

void take_block(Object& object, bool is_synchronous, Target target, const TensorRef* also) {
    const Computation call(object, Call::get_tensor_c, kGetTensorC);
    if (!call) return;
    Product product = call.product();
    call.hand_over(product, false);
    const Block block = block_to_take(call, object, product);
    if (object.progress.is_ahead && target.tensor->memory == Memory::ub) target.is_sequential = true;

    if (object.progress.is_buffered) {
        if (target.tensor->memory != Memory::ub) not_modelled("GetTensorC<false> to GM from a Matmul whose C is in UB");
        const View buffered = await_buffered(call, object, product, block);
        call.copy_in(buffered.in(*target.tensor), buffered, stored_extent(product, delivery_of(product, block, {})));
        if (is_synchronous) call.await_copies();
        return;
    }
    std::vector<Sheet> sheets{call.sheet_of(target)};
    if (also != nullptr) sheets.push_back(call.sheet_of({also, 0, true}));
    call.deliver(product, block, sheets);
}

TensorRef take_buffered_block(Object& object) {
    const Computation call(object, Call::get_tensor_c, kGetTensorC);
    if (!call) return {};
    if (!object.progress.is_buffered) {
        call.core().stop(Rule::matmul_misuse,
                         "GetTensorC is asked for a block in the workspace, and none is written there",
                         "give C the position VECIN, and call SetWorkspace and Iterate<false> first");
    }
    const Product product = call.product();
    return await_buffered(call, object, product, block_to_take(call, object, product)).tensor;
}

void wait_for_taken_block(Object& object) {
    if (const Computation call(object, Call::get_tensor_c, "WaitGetTensorC"); call && call.link().is_client()) {
        order(call.core(), Pipe::mte2, Pipe::v);
    }
}

void iterate_all(Object& object, Wait wait, Target target, bool is_fake) {
    const Computation call(object, Call::iterate_all, "IterateAll");
    if (!call) return;
    if (object.description->outputs_partial_sums) {
        call.core().stop(Rule::matmul_misuse, "IterateAll cannot be used with isPartialOutput",
                         "call Iterate, and GetTensorC with enSequentialWrite");
    }
    if (is_fake || !call.begin()) return call.skip(wait);
    call.compute({{{call.product()}, call.sheet_of(target)}}, wait);
}

void wait_for_product(Object& object, const char* api_name) {
    Core& core = current_core();
    Link& link = Link::of(core);
    if (!link.carries_out(object, api_name) || !link.is_client()) return;
    if (!link.await_promise(object.id)) {
        core.stop(Rule::deadlock,
                  fmt::format("{} waits for a signal that the cube core was not asked to send", api_name),
                  "make the call before it asynchronous, and set its waitIterateAll or waitIterateBatch");
    }
}

}  // namespace ascrig::api::matmul
