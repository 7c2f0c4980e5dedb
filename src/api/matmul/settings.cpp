// Init, End, and the calls that say what to multiply.
#include <fmt/core.h>

#include <algorithm>

#include "api/contracts.h"
#include "api/matmul/checks.h"
#include "api/matmul/link.h"
#include "api/matmul/stores.h"

namespace ascrig::api::matmul {
namespace {

// Any change starts Iterate anew. Gives the core if the call is to be checked there.
Core* change(Object& object, const char* api_name) {
    Core& core = current_core();
    object.progress = {};
    if (!Link::of(core).carries_out(object, api_name)) return nullptr;
    if (object.id == 0) {
        core.flag(Rule::matmul_misuse, fmt::format("{} is called before Init, which undoes it", api_name),
                  "pass a tiling to REGIST_MATMUL_OBJ, or call Init first");
        return nullptr;
    }
    return &core;
}

void set_source(Object& object, Input input, const Source& source) {
    const bool is_quantiser = input == Input::quantisers;
    const char* api_name = is_quantiser && source.kind == Source::Kind::scalar ? "SetQuantScalar" : setter_of(input);
    const Progress progress = object.progress;
    if (Core* core = change(object, api_name)) {
        if (input == Input::bias) check_enabled(*core, object, Call::set_bias, api_name);
        if (is_quantiser) check_enabled(*core, object, Call::set_quant, api_name);
        check_source(*core, object, input, source);
    }
    // The quantisers matter only on the way out, so they may change between two blocks.
    if (is_quantiser) object.progress = progress;
    if (input != Input::bias || object.tiling.has_bias != 0) object.sources[static_cast<unsigned>(input)] = source;
}

}  // namespace

void init(Object& object, const Tiling& tiling) {
    Core& core = current_core();
    Link& link = Link::of(core);
    if (!link.carries_out(object, "Init")) return;
    check_description(core, *object.description);
    check_tiling(core, *object.description, tiling);
    if (object.id == 0) object.id = link.new_serial();
    object.tiling = tiling;
    object.progress = {};
    object.batch_a = object.batch_b = tiling.batches;
    for (Source& source : object.sources) source = {};
    if (link.is_client()) return;

    // What is not known yet is taken as its type allows, so that the kernel's own buffers can follow.
    Object widest = object;
    for (const Input input : {Input::a, Input::b}) {
        widest.sources[static_cast<unsigned>(input)].is_transposed = (*object.description)[input].may_transpose;
    }
    Product product = product_of(widest, false);
    const View row{{.memory = Memory::gm}, (*object.description)[Input::bias].type};
    if (tiling.has_bias != 0) product.bias = row;
    if (needs_quantiser(product.sum_type(), object.description->c.type))
        product.quantisers = {row.tensor, ElementType::uint64};
    link.engine().reserve(product);
}

void set_whole_shape(Object& object, WholeShape shape) {
    constexpr const char* kName = "SetOrgShape";
    const Progress progress = object.progress;
    if (Core* core = change(object, kName)) {
        check_enabled(*core, object, Call::set_org_shape, kName);
        expect_range(*core, kName, "the least size", std::min({shape.m, shape.n, shape.ka, shape.kb, shape.c_columns}),
                     0, INT32_MAX);
    }
    object.progress = progress;
    object.tiling.whole = shape;
}

void set_single_shape(Object& object, Shape shape, bool is_tail) {
    const char* api_name = is_tail ? "SetTail" : "SetSingleShape";
    if (Core* core = change(object, api_name); core != nullptr && is_tail) {
        check_enabled(*core, object, Call::set_tail, api_name);
    }
    for (int32_t Shape::*axis : {&Shape::m, &Shape::n, &Shape::k}) {
        if (!is_tail || shape.*axis != -1) object.tiling.single.*axis = shape.*axis;
    }
}

void set_tensor(Object& object, Input input, const TensorRef& tensor, bool is_transposed) {
    set_source(object, input, {tensor, 0, Source::Kind::tensor, is_transposed});
}

void set_scalar(Object& object, Input input, uint64_t bits) {
    set_source(object, input, {{}, bits, Source::Kind::scalar, false});
}

void clear_bias(Object& object) { object.sources[static_cast<unsigned>(Input::bias)] = {}; }

void set_hf32(Object& object, bool enabled, int32_t rounding) {
    expect_range(current_core(), "SetHF32", "transMode", rounding, 0, 1);
    object.uses_hf32 = enabled;
    object.hf32_ties_away = rounding == 1;
}

void set_user_data(Object& object, uint64_t data) {
    check_enabled(current_core(), object, Call::set_define_data, "SetSelfDefineData");
    object.user.data = data;
}

void set_batches(Object& object, int32_t batch_a, int32_t batch_b) {
    change(object, "SetBatchNum");
    object.batch_a = batch_a;
    object.batch_b = batch_b;
}

// A warning, since the vendor's own MC2 samples call it.
void note_local_workspace() {
    Core& core = current_core();
    if (core.architecture().has_register_api) return;
    core.flag(Rule::chip_lacks_api, report::Severity::warning,
              fmt::format("the documents say that the {} does not have SetLocalWorkspace", core.chip().fabric.family),
              "leave it out");
}

void end(Object& object) {
    Core& core = current_core();
    Link& link = Link::of(core);
    object.progress = {};
    if (!link.carries_out(object, "End")) return;
    check_enabled(core, object, Call::end, "End");
    if (link.is_client()) {
        link.take_deferred(object.id);
    } else {
        link.engine().release();
    }
}

}  // namespace ascrig::api::matmul
