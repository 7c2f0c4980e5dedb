#include "api/matmul/checks.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/contracts.h"
#include "api/matmul/stores.h"
#include "ascrig/launch.h"
#include "isa/matrix.h"

namespace ascrig::api::matmul {
namespace {

using isa::kFractalRows;
using report::Severity;

constexpr int64_t kLargestBase = 4080;  // whole fractals, within what an Mmad takes
constexpr int64_t kLargestStep = 1 << 16;

bool is_set(const Object& object, Input input) {
    return object.sources[static_cast<unsigned>(input)].kind != Source::Kind::unset;
}

void require_format(Core& core, const char* matrix, bool is_allowed) {
    if (is_allowed) return;
    core.stop(Rule::chip_lacks_api, fmt::format("Matmul: {} cannot have this CubeFormat on this chip", matrix));
}

void check_result_type(Core& core, const Description& description) {
    const ElementType a = description[Input::a].type;
    const bool is_extended = core.architecture().cube.has_extended_fixpipe;
    isa::TypeSet results = isa::kF32 | isa::kF16 | isa::kBF16 | isa::kInt8s;
    if (a == ElementType::int8 || a == ElementType::int4) {
        results = isa::kI32 | isa::kF16 | isa::kInt8s | (is_extended ? isa::kBF16 : isa::kNoType);
    } else if (is_extended) {
        results = results | isa::kHiF8 | isa::TypeSet{ElementType::float8_e4m3};
    }
    require_type(core, fmt::format("Matmul's C, with an A of {},", name_of(a)).c_str(), description.c.type, results);
}

void require_base(Core& core, const char* name, int64_t size, int64_t multiple) {
    require_range(core, "Matmul", name, size, 1, kLargestBase);
    if (size % multiple == 0) return;
    core.stop(Rule::parameter_range,
              fmt::format("Matmul: {} is {}, and must be a multiple of {}", name, size, multiple));
}

// The library would get by with fewer buffers, but the device takes what the tiling says.
void expect_room(Core& core, Memory memory, int64_t bytes, const char* formula) {
    const int64_t capacity = core.architecture().bytes_of(memory);
    if (bytes <= capacity) return;
    core.flag(Rule::capacity,
              fmt::format("Matmul's tiling needs {} bytes of {}, which has {}", bytes, name_of(memory), capacity),
              fmt::format("make {} smaller", formula));
}

void require_set(Core& core, const Object& object, Input input, const char* api_name) {
    if (is_set(object, input)) return;
    core.stop(Rule::matmul_misuse, fmt::format("{} is called before {}", api_name, setter_of(input)));
}

void check_factor(Core& core, const Product& product, const Factor& factor, const char* name) {
    const Panel& data = factor.data;
    const View& view = data.view;
    if (factor.scalar || factor.loader != nullptr) return;
    if (view.is_nz()) {
        const int64_t inner = data.k_is_inner ? product.k : factor.lines;
        const int64_t base = data.k_is_inner ? product.base_k : factor.base;
        if (inner > base && base % (view.strip * data.k_per_element) != 0) {
            not_modelled("a Matmul input in NZ whose base blocks start in the middle of a fractal");
        }
    } else if (bits_of(view.type) < 8 && view.pitch % 2 != 0) {
        core.stop(Rule::parameter_range,
                  fmt::format("Matmul: a row of {} has {} elements of 4 bits, which must be even", name, view.pitch));
    } else if (view.pitch > UINT16_MAX && !product.description->has_long_rows && !core.architecture().has_copy_modes) {
        core.flag(Rule::parameter_range,
                  fmt::format("Matmul: a row of {} has {} elements, and one copy reaches 65535", name, view.pitch),
                  "set intrinsicsCheck in the MatmulConfig");
    }
}

}  // namespace

const char* setter_of(Input input) {
    constexpr const char* kSetters[kInputCount] = {"SetTensorA",      "SetTensorB",      "SetBias",
                                                   "SetTensorScaleA", "SetTensorScaleB", "SetSparseIndex",
                                                   "SetQuantVector"};
    return kSetters[static_cast<unsigned>(input)];
}

void check_description(Core& core, const Description& description) {
    const MatrixType& a = description[Input::a];
    const MatrixType& b = description[Input::b];
    const MatrixType& c = description.c;
    const bool is_extended = core.architecture().cube.has_extended_fixpipe;
    const Op op = description.policy == Policy::scaled ? Op::mmad_mx
                  : description.is_sparse              ? Op::mmad_sparse
                                                       : Op::mmad;
    const isa::TypeSet types = isa::describe(op).types[core.architecture().index];
    require_type(core, "Matmul's A", a.type, types);
    require_type(core, "Matmul's B", b.type, types);
    check_result_type(core, description);

    const auto is_known = [&](Format format) {
        return format != Format::other && (format != Format::column_major || is_extended);
    };
    require_format(core, "A", is_known(a.format));
    require_format(core, "B", is_known(b.format));
    require_format(core, "C", is_known(c.format) && c.format != Format::vector);
    require_feature(core, !description.applies_relu || is_extended, "Matmul with enableRelu");
    require_feature(core, description.shared_l0c_bytes == 0 || is_extended, "Matmul with isCO1Shared");
    require_feature(core, c.memory != Memory::l0c || !is_extended, "Matmul with C in CO1");
    if (description.sums_across_clients) not_modelled("Matmul with intraBlockPartSum");
    if (description.splits_channels && (c.format != Format::nz || c.type != ElementType::float32)) {
        core.stop(Rule::parameter_range, "Matmul: isEnableChannelSplit needs a C of floats in NZ");
    }
    const bool has_scales =
        description[Input::scale_a].memory != Memory::none && description[Input::scale_b].memory != Memory::none;
    if (description.policy == Policy::scaled && !has_scales) {
        core.stop(Rule::matmul_misuse, "MatmulWithScalePolicy needs a MatmulTypeWithScale for both A and B");
    }
}

void check_tiling(Core& core, const Description& description, const Tiling& tiling) {
    const Shape& base = tiling.base;
    if (base.m == 0 && base.n == 0 && base.k == 0) {
        core.stop(Rule::parameter_range, "Matmul is given no tiling, or one that is all zeros",
                  "pass what GetTiling gave, and check on the host that it did not return -1");
    }
    const MatrixType& a = description[Input::a];
    const MatrixType& b = description[Input::b];
    const bool is_scaled = description.policy == Policy::scaled;
    require_base(core, "baseM", base.m, a.format == Format::vector ? 1 : kFractalRows);
    require_base(core, "baseN", base.n, kFractalRows);
    require_base(
        core, "baseK", base.k,
        is_scaled || description.is_sparse ? kDepthPerScalePair : std::min(kFractalRows, elements_per_block(a.type)));
    for (const auto& [name, value] : {std::pair{"stepM", tiling.a.step},
                                      {"stepN", tiling.b.step},
                                      {"stepKa", tiling.a.step_k},
                                      {"stepKb", tiling.b.step_k},
                                      {"depthA1", tiling.a.depth},
                                      {"depthB1", tiling.b.depth}}) {
        require_range(core, "Matmul", name, value, 1, kLargestStep);
    }
    if (!core.is_checked()) return;

    expect_range(core, "Matmul", "iterateOrder", tiling.order, 0, 1);
    const int64_t a_bytes = bytes_of(int64_t{base.m} * base.k, a.type);
    const int64_t b_bytes = bytes_of(int64_t{base.n} * base.k, b.type) / (description.is_sparse ? 2 : 1);
    expect_room(core, Memory::l0a, a_bytes * tiling.a.l0_buffers, "baseM * baseK * dbL0A");
    expect_room(core, Memory::l0b, b_bytes * tiling.b.l0_buffers, "baseN * baseK * dbL0B");
    expect_room(core, Memory::l0c, isa::kAccumulatorBytes * base.m * base.n * tiling.l0c_buffers,
                "baseM * baseN * dbL0C");
    expect_room(core, Memory::l1,
                (a.memory == Memory::l1 ? 0 : a_bytes * tiling.a.depth) +
                    (b.memory == Memory::l1 ? 0 : b_bytes * tiling.b.depth),
                "depthA1 or depthB1");
}

void check_source(Core& core, const Object& object, Input input, const Source& source) {
    const MatrixType& type = (*object.description)[input];
    const char* api_name = setter_of(input);
    if (type.memory == Memory::none) {
        core.stop(Rule::matmul_misuse, fmt::format("{} is called on a Matmul whose types have no such input", api_name),
                  input == Input::sparse_index ? "give B a SparseMatmulType" : "use MatmulTypeWithScale");
    }
    const Memory memory = source.tensor.memory;
    if (source.kind == Source::Kind::tensor && memory != Memory::gm && memory != Memory::l1 &&
        (memory != Memory::ub || core.identity().kind == CoreKind::cube)) {
        require_memory(core, api_name, "the tensor", source.tensor, Memory::gm);
    }
    if (source.is_transposed && !type.may_transpose && type.format != Format::nz) {
        // The documents forbid it, and a vendor's example does it.
        core.flag(Rule::matmul_misuse, report::Severity::warning,
                  fmt::format("{} transposes a matrix whose MatmulType does not allow that", api_name),
                  "set ISTRANS in the MatmulType, and isTrans in the host's tiling");
    }
    if (input == Input::bias && object.tiling.has_bias == 0) {
        core.flag(Rule::matmul_misuse, "SetBias is called, and the tiling's isBias is 0, so no bias is added",
                  "call EnableBias(true) on the host's tiling");
    }
}

void check_enabled(Core& core, const Object& object, Call call, const char* api_name) {
    constexpr const char* kFields[] = {"enableEnd",     "enableGetTensorC",  "enableSetOrgShape",      "enableSetBias",
                                       "enableSetTail", "enableQuantVector", "enableSetDefineData",    "iterateMode",
                                       "iterateMode",   "iterateMode",       "isNBatch or iterateMode"};
    const auto index = static_cast<unsigned>(call);
    if ((object.description->disabled_calls >> index & 1) == 0) return;
    // An End that does nothing is what the setting is for.
    core.flag(Rule::matmul_misuse, call == Call::end ? Severity::warning : Severity::error,
              fmt::format("{} is called, and the MatmulConfig leaves it out", api_name),
              fmt::format("change the config's {}", kFields[index]));
}

bool check_product(Core& core, const Object& object, const Product& product, const char* api_name) {
    const Description& description = *object.description;
    if (description.load_a == nullptr) require_set(core, object, Input::a, api_name);
    if (description.load_b == nullptr) require_set(core, object, Input::b, api_name);
    if (description.is_sparse) require_set(core, object, Input::sparse_index, api_name);
    if (product.is_scaled()) {
        require_set(core, object, Input::scale_a, api_name);
        require_set(core, object, Input::scale_b, api_name);
    }
    if (description.c.memory != Memory::l0c && needs_quantiser(product.sum_type(), description.c.type) &&
        !is_set(object, Input::quantisers)) {
        core.stop(Rule::dequant_scale,
                  fmt::format("{} has no scale with which to turn {} into {}", api_name, name_of(product.sum_type()),
                              name_of(description.c.type)),
                  "call SetQuantScalar or SetQuantVector first");
    }
    const Shape& shape = object.tiling.single;
    if (const int32_t least = std::min({shape.m, shape.n, shape.k}); least <= 0) {
        core.flag(Rule::parameter_range, least == 0 ? Severity::warning : Severity::error,
                  fmt::format("{}: this core's M, N and K are {}, {} and {}, and must be above 0", api_name, shape.m,
                              shape.n, shape.k),
                  "let a core that has no part of C return before it calls SetTail");
        return false;
    }
    if (description.is_sparse && !product.b.data.k_is_inner) {
        core.stop(Rule::matmul_misuse, "a sparse B must be transposed", "pass true to SetTensorB");
    }
    check_factor(core, product, product.a, "A");
    check_factor(core, product, product.b, "B");
    return true;
}

}  // namespace ascrig::api::matmul
