#include "api/matmul/call.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/contracts.h"
#include "api/matmul/checks.h"
#include "api/matmul/moves.h"
#include "ascrig/launch.h"

namespace ascrig::api::matmul {
namespace {

void store_halves(Engine& engine, const Product& product, const Block& block, const std::vector<Sheet>& halves) {
    for (unsigned half = 0; half < halves.size(); ++half) {
        engine.store(product, block, delivery_of(product, block, halves[half], half));
    }
}

// Calls `visit` with each block, and the elements before it if the sheet packs its blocks.
template <class Visit>
void for_each_block(const Product& product, const Sheet& sheet, const Visit& visit) {
    const bool by_steps = sheet.pitch != 0;
    int64_t packed = 0;
    const int64_t count = product.block_count();
    for (int64_t index = product.next_block(0, by_steps); index < count;
         index = product.next_block(index + 1, by_steps)) {
        const Block block = product.block(index, by_steps);
        visit(block, packed);
        if (!by_steps) packed += packed_elements(product, block);
    }
}

Sheet advanced(Sheet sheet, int64_t elements, ElementType type) {
    sheet.tensor = sheet.tensor.advanced(bytes_of(elements, type));
    return sheet;
}

}  // namespace

Computation::Computation(Object& object, Call call, const char* api_name)
    : object_(object),
      api_name_(api_name),
      link_(Link::of(current_core())),
      is_carried_out_(link_.carries_out(object, api_name)) {
    if (!is_carried_out_) return;
    if (object.id == 0) {
        core().stop(Rule::matmul_misuse, fmt::format("{} is called before Init", api_name),
                    "pass a tiling to REGIST_MATMUL_OBJ, or call Init first");
    }
    check_enabled(core(), object, call, api_name);
    if (object.description->is_dual_master && call != Call::iterate_all && link_.session() != 0) {
        core().stop(Rule::matmul_misuse, fmt::format("{} cannot be used with enableMixDualMaster", api_name),
                    "call IterateAll");
    }
}

bool Computation::begin() const {
    object_.progress = {.product = link_.new_serial()};
    return check_product(core(), object_, product(), api_name_);
}

Product Computation::product() const {
    return product_of(object_, object_.description->loads_whole_steps && core().architecture().has_grid_loads);
}

bool Computation::has_local_inputs() const {
    return std::ranges::any_of(object_.sources, [](const Source& source) { return source.tensor.memory < Memory::gm; });
}

void Computation::hand_over(View& view, Extent size, bool copies) const {
    if (view.tensor.memory == Memory::l1) view.tensor = link_.on_cube(view.tensor);
    if (view.tensor.memory != Memory::ub) return;
    const View mirror = view.in(link_.mirror_of(view.tensor, core().identity().sub_block));
    if (copies) copy_matrix(core(), Pipe::mte3, mirror, view, size);
    view = mirror;
}

void Computation::hand_over(Product& product, bool copies) const {
    if (!link_.is_client() || !has_local_inputs()) return;
    if (is_joint()) not_modelled("a Matmul whose A and B are both shared, with an input in UB or TSCM");
    if (copies) core().barrier(Pipe::all);
    for (Factor* factor : {&product.a, &product.b}) {
        hand_over(factor->data.view, factor->data.extent(factor->lines, product.k), copies);
        if (!factor->companion) continue;
        hand_over(factor->companion->view, factor->companion->extent(factor->lines, product.k), copies);
    }
    for (std::optional<View>* row : {&product.bias, &product.quantisers}) {
        if (*row) hand_over(**row, {1, product.b.lines}, copies);
    }
    if (copies) core().barrier(Pipe::all);
}

Sheet Computation::sheet_of(const Target& target) const {
    const Tiling& tiling = object_.tiling;
    const TensorRef& tensor = *target.tensor;
    const bool is_in_ub = tensor.memory == Memory::ub;
    require_range(core(), api_name_, "enAtomic", target.atomic, 0, static_cast<int64_t>(AtomicOp::min));
    if (is_in_ub && link_.session() == 0) {
        core().stop(Rule::wrong_memory, fmt::format("{}: C is in UB, which a cube core does not have", api_name_),
                    "store C to GM, or call the Matmul from the vector cores, without ASCENDC_CUBE_ONLY");
    }
    if (tensor.memory == Memory::l1 && link_.is_client()) not_modelled("a Matmul client's C in TSCM");
    if (!is_in_ub && tensor.memory != Memory::l1) require_memory(core(), api_name_, "C", tensor, Memory::gm);
    if (is_in_ub && target.atomic != 0) {
        core().flag(Rule::parameter_range, report::Severity::warning,
                    fmt::format("{}: enAtomic does nothing for a C in UB", api_name_), "");
    }

    const WholeShape& whole = tiling.whole;
    const bool is_whole = tensor.memory == Memory::gm;
    const int64_t rows = is_whole && whole.m > 0 ? whole.m : tiling.single.m;
    const int64_t columns = whole.c_columns > 0 ? whole.c_columns : is_whole && whole.n > 0 ? whole.n : tiling.single.n;
    const bool has_exact_strips = is_whole && object_.description->c.format == Format::nz;
    const int64_t pitch = has_exact_strips ? rows : pitch_of_c(*object_.description, {rows, columns});
    return {tensor, target.is_sequential ? 0 : pitch, is_whole ? static_cast<AtomicOp>(target.atomic) : AtomicOp::none,
            is_in_ub && is_joint()};
}

Computation::Halves Computation::halves_of(const Sheet& sheet) const {
    Halves halves(sheet.is_halved ? 2 : 1, sheet);
    for (unsigned half = 0; half < halves.size() && sheet.tensor.memory == Memory::ub; ++half) {
        halves[half].tensor = link_.mirror_of(sheet.tensor, sheet.is_halved ? half : core().identity().sub_block);
    }
    return halves;
}

void Computation::copy_in(const View& ub, const View& gm, Extent size) const {
    order(core(), Pipe::v, Pipe::mte2);
    order(core(), Pipe::mte3, Pipe::mte2);
    core().barrier(Pipe::mte2);
    copy_matrix(core(), Pipe::mte2, ub, gm, size);
}

void Computation::await_copies() const { order(core(), Pipe::mte2, Pipe::s); }

void Computation::fetch(const Product& product, const Block& block, const Sheet& sheet) const {
    const unsigned self = core().identity().sub_block;
    const Delivery delivery = delivery_of(product, block, sheet, self);
    copy_in(delivery.view, delivery.view.in(link_.mirror_of(delivery.view.tensor, self)),
            stored_extent(product, delivery));
}

uint64_t Computation::compute(std::vector<Sum> sums, Wait wait, int64_t per_step) const {
    const ElementType type = object_.description->c.type;
    const bool fetches = link_.is_client() && sums[0].sheet.tensor.memory == Memory::ub;
    // Neither a mirror nor TSCM may change before the cube core has read it.
    const bool waits = wait == Wait::now || fetches || has_local_inputs();
    const auto count = static_cast<int64_t>(sums.size());
    const bool is_answered = waits || wait == Wait::later || per_step != 0;
    if (per_step == 0) per_step = count;
    std::vector<Halves> halves;
    for (Sum& sum : sums) {
        for (Product& term : sum.terms) hand_over(term, true);
        halves.push_back(halves_of(sum.sheet));
    }

    auto work = [sums, halves, per_step, type, earlier = link_.take_deferred(object_.id)](Engine& engine,
                                                                                          int64_t step) {
        for (int64_t index = step * per_step; index < (step + 1) * per_step; ++index) {
            const Sum& sum = sums[index];
            if (sum.accumulates && index == 0) multiply_deferred(engine, earlier);
            for_each_block(sum.terms[0], sum.sheet, [&](const Block& block, int64_t packed) {
                for (const Product& term : sum.terms)
                    engine.multiply(term, block, sum.accumulates || &term != sum.terms.data());
                Halves places = halves[index];
                for (Sheet& place : places) place = advanced(place, packed, type);
                store_halves(engine, sum.terms[0], block, places);
            });
        }
    };
    const int64_t steps = count / per_step;
    const uint64_t first = link_.run({std::move(work), steps, is_answered, is_joint()});
    object_.progress = {};
    if (!link_.is_client()) return 0;
    if (wait == Wait::later) link_.promise(object_.id, first + steps - 1);
    if (waits) link_.await_answer(first + steps - 1);
    if (!fetches) return first;
    for (const Sum& sum : sums) {
        for_each_block(sum.terms[0], sum.sheet, [&](const Block& block, int64_t packed) {
            fetch(sum.terms[0], block, advanced(sum.sheet, packed, type));
        });
    }
    await_copies();
    return first;
}

void Computation::skip(Wait wait) const {
    const uint64_t answer = link_.run({{}, 1, wait != Wait::never, is_joint()});
    object_.progress = {};
    if (wait == Wait::now) link_.await_answer(answer);
    if (wait == Wait::later && link_.is_client()) link_.promise(object_.id, answer);
}

void Computation::deliver(const Product& product, const Block& block, const std::vector<Sheet>& sheets) const {
    std::vector<Halves> halves;
    halves.reserve(sheets.size());
    for (const Sheet& sheet : sheets) halves.push_back(halves_of(sheet));
    auto work = [product, block, halves, earlier = link_.take_deferred(object_.id)](Engine& engine, int64_t /*step*/) {
        multiply_deferred(engine, earlier);
        for (const Halves& each : halves) store_halves(engine, product, block, each);
    };
    link_.await_answer(link_.run({std::move(work), 1, true, is_joint()}));
    if (sheets.back().tensor.memory != Memory::ub) return;
    fetch(product, block, sheets.back());
    await_copies();
}

}  // namespace ascrig::api::matmul
