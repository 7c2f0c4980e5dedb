// Prints what every operation that has SIMD code makes of the samples, so that two targets or hosts can be compared.
// With an argument, it only lists the targets.
#include <fmt/core.h>

#include <cstdio>
#include <cstring>
#include <functional>

#include "ascrig/api/elementwise.h"
#include "ascrig/api/maths.h"
#include "ascrig/api/mmad.h"
#include "ascrig/api/reductions.h"
#include "ascrig/api/registers.h"
#include "exec/conversion/dense.h"
#include "exec/simd_target.h"
#include "isa/operations.h"
#include "isa/register_operations.h"
#include "machine/core.h"
#include "portability/samples.h"
#include "support/rig.h"

namespace ascrig::test {
namespace {

using api::LaneSpec;
using api::VectorArg;
using enum ElementType;

constexpr int kFewChunks = 4;
constexpr int kCount = kChunkLanes - 3;  // so that each loop has a tail
constexpr size_t kSlotBytes = chunk_bytes(uint64);

const chip::Architecture& architecture() { return machine::current_core().architecture(); }

void for_each_type(isa::TypeSet types, const std::function<void(ElementType)>& visit) {
    for (unsigned index = 0; index < kElementTypeCount; ++index) {
        if (types.contains(static_cast<ElementType>(index))) visit(static_cast<ElementType>(index));
    }
}

template <class Enum>
void for_each_from(Enum first, Enum last, const std::function<void(Enum)>& visit) {
    for (auto index = static_cast<unsigned>(first); index <= static_cast<unsigned>(last); ++index) {
        visit(static_cast<Enum>(index));
    }
}

// A chunk of each operand in UB. The destination starts as the third.
struct Operands {
    Operands(ElementType from, ElementType to, int chunk)
        : first(place(0, from, chunk)), second(place(1, from, chunk)), dst(place(2, to, chunk)) {
        std::memcpy(&scalar, second.address + chunk_bytes(from) / 2, (bits_of(from) + 7) / 8);
    }

    static TensorRef place(int operand, ElementType type, int chunk) {
        const TensorRef tensor = api::place_tensor(Memory::ub, 0, operand * kSlotBytes, kSlotBytes);
        std::memcpy(tensor.address, samples(type, operand, chunk), chunk_bytes(type));
        return tensor;
    }

    TensorRef first;
    TensorRef second;
    TensorRef dst;
    uint64_t scalar = 0;
};

void record(const char* family, const std::string& name, ElementType from, ElementType to, int chunks,
            const std::function<void(const Operands&)>& compute) {
    for (int chunk = 0; chunk < chunks; ++chunk) {
        const Operands operands(from, to, chunk);
        compute(operands);
        save(family, name, to, operands.dst.address, chunk_bytes(to));
    }
}

void apply(Op op, ElementType type, const Operands& operands) {
    const LaneSpec lanes = LaneSpec::first(kCount);
    const VectorArg dst{&operands.dst, type};
    const VectorArg first{&operands.first, type};
    if (op == Op::shift_left_scalar || op == Op::shift_right_scalar) {
        api::shift(op, lanes, dst, first, static_cast<int64_t>(operands.scalar % bits_of(type)), false);
    } else if (op >= Op::abs && op <= Op::bit_not) {
        api::apply_unary(op, lanes, dst, first);
    } else if ((op >= Op::add_scalar && op <= Op::leaky_relu) || op == Op::bit_and_scalar || op == Op::bit_or_scalar ||
               op == Op::axpy) {
        api::apply_binary(op, lanes, dst, first, api::ScalarArg{operands.scalar, nullptr, false});
    } else {
        api::apply_binary(op, lanes, dst, first, VectorArg{&operands.second, type});
    }
}

void record_arithmetic() {
    for_each_from<Op>(Op::add, Op::exp_sub, [](Op op) {
        const bool is_approximate = op == Op::exp || op == Op::ln || op == Op::exp_sub;
        for_each_type(isa::describe(op).types[architecture().index], [&](ElementType type) {
            if (op == Op::mul_wide || (op == Op::abs && type >= complex32)) return;
            record("arithmetic", isa::describe(op).api_name, type, type, is_approximate ? kMostChunks : kFewChunks,
                   [&](const Operands& operands) { apply(op, type, operands); });
        });
    });
    for_each_type(isa::describe(Op::compare).types[architecture().index], [](ElementType type) {
        for_each_from<api::Comparison>(api::Comparison::less, api::Comparison::not_equal, [&](api::Comparison mode) {
            if (type == int32 && mode != api::Comparison::equal && !architecture().has_register_api) return;
            record("arithmetic", "Compare", type, uint8, kFewChunks, [&](const Operands& operands) {
                const VectorArg dst{&operands.dst, uint8};
                api::compare(LaneSpec::first(kChunkLanes), &dst, {&operands.first, type}, {&operands.second, type},
                             mode);
            });
        });
    });
}

void record_saturating_arithmetic() {
    uint64_t& control = machine::current_core().registers.conversion.control;
    control &= ~machine::ConversionRegisters::kFloatsOverflow;
    for (const Op op : {Op::add, Op::mul, Op::div, Op::max, Op::sqrt, Op::mul_add_dst}) {
        record("saturating", isa::describe(op).api_name, float16, float16, kFewChunks,
               [&](const Operands& operands) { apply(op, float16, operands); });
    }
}

void for_each_cast(const std::function<void(const isa::Conversion&, const std::string&)>& visit) {
    for_each_type(isa::kAnyType, [&](ElementType from) {
        for_each_type(isa::kAnyType, [&](ElementType to) {
            for_each_from<Rounding>(Rounding::unspecified, Rounding::hybrid, [&](Rounding rounding) {
                if ((isa::cast_roundings(architecture(), from, to) & isa::only(rounding)) == 0) return;
                visit({from, to, rounding}, fmt::format("Cast of {}, mode {}", name_of(from), int(rounding)));
            });
        });
    });
}

void record_conversions() {
    for_each_cast([](isa::Conversion conversion, const std::string& name) {
        for (const bool saturates : {false, true}) {
            conversion.saturates = saturates;
            record("conversion", name, conversion.from, conversion.to, kFewChunks, [&](const Operands& operands) {
                exec::convert_dense(conversion, operands.dst.address, operands.first.address, kCount - 1);
            });
        }
    });
}

void record_reductions(ElementType type) {
    const int per_repeat = 8 * kRepeatBytes / bits_of(type);
    const TensorRef scratch = api::place_tensor(Memory::ub, 0, kSampleOperands * kSlotBytes, kSlotBytes);
    for_each_from<api::Fold>(api::Fold::sum, api::Fold::min, [&](api::Fold fold) {
        const std::string name = fold == api::Fold::sum ? "sum" : fold == api::Fold::max ? "max" : "min";
        for_each_from<api::FoldGroup>(api::FoldGroup::pair, api::FoldGroup::repeat, [&](api::FoldGroup group) {
            if (group == api::FoldGroup::pair && fold != api::Fold::sum) return;
            const auto layout =
                group == api::FoldGroup::repeat ? api::ExtremeLayout::value_index : api::ExtremeLayout::value;
            record("reduction", name + " of groups", type, type, kFewChunks, [&](const Operands& operands) {
                api::reduce_groups(
                    {fold, group, layout, &operands.dst, type, &operands.first, type, 1, 1, kBlocksPerRepeat},
                    LaneSpec::masked(per_repeat, kChunkLanes / per_repeat));
            });
        });
        record("reduction", name + " of all", type, type, 4 * kFewChunks, [&](const Operands& operands) {
            api::reduce_all(
                {fold, fold != api::Fold::sum, type, &operands.dst, &operands.first, &scratch, kBlocksPerRepeat},
                LaneSpec::first(kCount));
        });
    });
}

void record_maths() {
    using namespace isa;
    using api::Maths;
    constexpr TypeSet kFloats = kF16 | kF32;
    constexpr TypeSet kNumbers = kIntegers | k16And32Bits;
    const auto record_function = [&](Maths function, const std::string& name, TypeSet types) {
        if (name.starts_with("Logical") || function == Maths::SinCos || function == Maths::Where) return;
        for_each_type(kFloats, [&](ElementType type) {
            if (!types.contains(type)) return;
            record("maths", name, type, type, kMostChunks, [&](const Operands& operands) {
                const api::MathsArg dst{&operands.dst, type, false, 0};
                const api::MathsArg first{&operands.first, type, false, 0};
                const api::MathsArg second{&operands.second, type, false, 0};
                const TensorRef scratch = api::place_tensor(Memory::ub, 0, kSampleOperands * kSlotBytes, kSlotBytes);
                if (function == Maths::Exp) return api::apply_maths(function, {dst}, {first}, kCount, {&scratch});
                // Each function reads as many of the sources as it needs.
                if (function == Maths::Axpy)
                    return api::apply_maths(function, {dst}, {first, second}, kCount, {&scratch});
                api::apply_maths(function, {dst}, {first, second, first}, kCount, {&scratch});
            });
        });
    };
#define ASCRIG_MATHS(name, types_2201, types_3510, ...) record_function(Maths::name, #name, types_3510);
#include "ascrig/api/maths.def"
#undef ASCRIG_MATHS
}

// Every other register has gaps in its mask.
void record_register_form(const std::string& name, reg::Form form, int chunks) {
    using enum reg::Operation;
    const reg::Operation operation = form.operation;
    const bool shifts = operation == shift_left_scalar || operation == shift_right_scalar;
    const bool takes_scalar = (operation >= add_scalar && operation <= leaky_relu) || operation == axpy || shifts;
    const bool is_unary = (operation >= abs && operation <= sqrt) || operation == bit_not || operation >= cast;
    record("registers", name, form.type, form.result, chunks, [&](const Operands& operands) {
        const reg::Scope scope;
        for (size_t at = 0; at < std::min(chunk_bytes(form.type), chunk_bytes(form.result)); at += reg::kBytes) {
            const auto load = [&](const TensorRef& tensor) {
                reg::Register loaded{};
                std::memcpy(loaded.bytes, tensor.address + at, reg::kBytes);
                loaded.trace.stamp = 0;
                return loaded;
            };
            const reg::Register first = load(operands.first);
            const reg::Register other = load(operands.second);
            reg::Register dst = load(operands.dst);
            reg::Second second{is_unary ? nullptr : &other};
            if (takes_scalar) second.scalar = shifts ? operands.scalar % bits_of(form.type) : operands.scalar;
            reg::Mask mask{};
            reg::update_mask(mask, 1, at / reg::kBytes % 2 == 0 ? reg::kBytes : 200);
            reg::kernels[static_cast<unsigned>(operation)][static_cast<unsigned>(form.type)](form, &dst, &first, second,
                                                                                             mask);
            std::memcpy(operands.dst.address + at, dst.bytes, reg::kBytes);
        }
    });
}

void record_registers() {
    using enum reg::Operation;
    const auto record_types = [](reg::Operation operation, uint8_t variant) {
        for_each_type(isa::k16And32Bits, [&](ElementType type) {
            if (!isa::describe(operation).types.contains(type)) return;
            const bool is_approximate = operation == exp || operation == ln || operation == exp_sub;
            // ExpSub of halves gives floats.
            const ElementType result = operation == exp_sub ? float32 : type;
            record_register_form(isa::describe(operation).api_name,
                                 {operation, type, result, variant, Rounding::unspecified, false, false, false},
                                 is_approximate ? kMostChunks : kFewChunks);
        });
    };
    for_each_from<reg::Operation>(add, shift_right_scalar, [&](reg::Operation one) { record_types(one, 0); });
    for (uint8_t fold = 0; fold <= static_cast<uint8_t>(api::Fold::min); ++fold) record_types(reduce, fold);
    for_each_cast([](const isa::Conversion& conversion, const std::string& name) {
        const auto [from, to] = std::pair(conversion.from, conversion.to);
        if (from == to || !isa::k16And32Bits.contains(from) || !isa::k16And32Bits.contains(to)) return;
        record_register_form(name, {cast, from, to, 0, conversion.rounding, false, false, false}, kFewChunks);
    });
}

// Where a factor's elements lie does not matter here. Floats are positive: then a difference in ULP is one relative to
// the sum of the products' magnitudes, as the error of any order of summing is.
void record_product(ElementType type, int first_chunk) {
    constexpr uint32_t kSide = 48;
    constexpr uint32_t kDepth = 320;
    const auto fill = [&](Memory memory, int operand) {
        const TensorRef tensor = api::place_tensor(memory, 0, 0, architecture().bytes_of(memory));
        for (uint32_t chunk = 0; chunk < kSide * kDepth / kChunkLanes; ++chunk) {
            const int kind = type == float32 ? kPositiveChunk : kSignedChunk;
            const int source = chunk == 0 ? first_chunk : kind + kKindsOfChunk * static_cast<int>(chunk);
            std::memcpy(tensor.address + chunk * chunk_bytes(type), samples(type, operand, source), chunk_bytes(type));
        }
        return tensor;
    };
    const TensorRef left = fill(Memory::l0a, 0);
    const TensorRef right = fill(Memory::l0b, 1);
    const ElementType sum_type = type == int8 ? int32 : float32;
    const TensorRef sums = api::place_tensor(Memory::l0c, 0, 0, sizeof(float) * kSide * kSide);
    api::mmad(Op::mmad, {&sums, sum_type}, {&left, type}, {&right, type}, nullptr, {kSide, kSide, kDepth});
    save("cube", fmt::format("Mmad of {}", name_of(type)), sum_type, sums.address, sizeof(float) * kSide * kSide);
}

void record_cube() {
    for (const ElementType type : {int8, float16, bfloat16, float32}) record_product(type, kPositiveChunk);
    for (const ElementType type : {int8, float16}) record_product(type, kEdgeChunk);
}

void record_vectors() {
    record_arithmetic();
    record_conversions();
    for_each_type(isa::kF16 | isa::kF32, record_reductions);
    if (architecture().has_register_api) {
        record_maths();
        record_registers();
    }
    record_saturating_arithmetic();
}

std::string record_all() {
    std::string findings;
    for (const chip::Chip* chip : {&ascend_910b(), &ascend_950()}) {
        Rig rig(*chip, {.check = false});
        rig.run(record_vectors);
        findings += rig.run(1, record_cube, KernelKind::cube).text();
    }
    return findings;
}

}  // namespace
}  // namespace ascrig::test

// NOLINTNEXTLINE(bugprone-exception-escape): ending is all that there is to do
int main(int count, char** /*arguments*/) {
    if (count > 1) {
        for (const std::string_view target : ascrig::exec::simd_targets()) fmt::print("{}\n", target);
        return 0;
    }
    const std::string findings = ascrig::test::record_all();
    std::fputs(findings.c_str(), stderr);
    return findings.empty() ? 0 : 1;
}
