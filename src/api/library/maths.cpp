#include "ascrig/api/maths.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/library/maths_scratch.h"
#include "exec/library/maths.h"

namespace ascrig::api {
namespace {

using namespace isa;
using exec::MathsDetails;

// The documents say which functions need scratch, but not how much. These are the least that their steps can work in.
enum class Scratch : uint8_t {
    none,
    block,             // the bits of one comparison
    for_half,          // a float needs no step between; a 16-bit type is widened first
    vector,            // one intermediate result
    vector_or_source,  // the same; isReuseSource lets it overwrite a source of floats too
};

struct Function {
    Op op;
    Scratch scratch;
    bool works_in_place;
};

constexpr TypeSet kFloats = kF16 | kF32;
constexpr TypeSet kNumbers = kIntegers | k16And32Bits;

const Function kFunctions[] = {
#define ASCRIG_MATHS(name, types_2201, types_3510, scratch, works_in_place)                                      \
    {define_library_function(#name, Flow::lanes, types_2201, types_3510, exec::execute_maths), Scratch::scratch, \
     works_in_place},
#include "ascrig/api/maths.def"
#undef ASCRIG_MATHS
};

const Function& row_of(Maths function) { return kFunctions[static_cast<unsigned>(function)]; }

TypeSet result_types(Maths function, ElementType source) {
    switch (function) {
        case Maths::Axpy: return TypeSet(source) | kF32;
        case Maths::IsFinite:
        case Maths::IsInf:
        case Maths::IsNan: return TypeSet(source) | kBool;
        case Maths::LogicalAnd:
        case Maths::LogicalAnds:
        case Maths::LogicalNot:
        case Maths::LogicalOr:
        case Maths::LogicalOrs:
        case Maths::LogicalXor: return kBool;
        default: return TypeSet(source);
    }
}

const char* source_name(Maths function, unsigned index, std::initializer_list<MathsArg> sources) {
    constexpr const char* kNumbered[] = {"src0", "src1", "src2"};
    constexpr const char* kOfClamp[] = {"src", "min", "max"};
    if (function == Maths::Clamp) return kOfClamp[index];
    if (function == Maths::Where && index == 2) return "condition";
    return std::ranges::count(sources, nullptr, &MathsArg::tensor) + 1 == std::ssize(sources) ? "src"
                                                                                              : kNumbered[index];
}

// The documents let few functions work in place, but the vendor's own operators do it with many.
void check_overlap(LibraryCall& call, unsigned result, unsigned source, bool works_in_place) {
    const Operand& written = call.instruction.operands[result];
    const Operand& read = call.instruction.operands[source];
    if (written.footprint.base != read.footprint.base || written.footprint.run != read.footprint.run) {
        return call.expect_disjoint(result, source);
    }
    if (works_in_place || written.footprint.run == 0 || !call.core.is_checked()) return;
    call.core.flag(
        Rule::operand_overlap, report::Severity::warning,
        fmt::format("{}: {} is {}, which the documents do not allow", call.api_name(), written.name, read.name),
        fmt::format("give {} a buffer of its own: the device may overwrite the source before its last use",
                    written.name));
}

}  // namespace

ScratchFactor scratch_factor(Maths function, uint32_t element_bytes) {
    switch (row_of(function).scratch) {
        case Scratch::none: return {0, 0};
        case Scratch::block: return {0, kBlockBytes};
        case Scratch::for_half: return {element_bytes < sizeof(float) ? 1U : 0U, 0};
        default: return {1, 0};
    }
}

void apply_maths(Maths function, std::initializer_list<MathsArg> results, std::initializer_list<MathsArg> sources,
                 uint32_t count, MathsScratch scratch) {
    const Function& row = row_of(function);
    const ElementType type = sources.begin()->type;
    LibraryCall call(row.op, type);
    Instruction& instruction = call.instruction;
    call.set_lane_count(count);
    for (const MathsArg& result : results) {
        if (!result_types(function, type).contains(result.type)) {
            call.core.stop(
                Rule::chip_lacks_type,
                fmt::format("{} of {} does not give {}", call.api_name(), name_of(type), name_of(result.type)),
                fmt::format("it gives {}", result_types(function, type).names()));
        }
        const char* name = results.size() == 1 ? "dst" : instruction.operand_count == 0 ? "dst0" : "dst1";
        call.add_lanes(name, *result.tensor, result.type, function == Maths::Axpy ? Role::update : Role::write);
    }
    if (results.size() == 2) call.expect_disjoint(0, 1);

    MathsDetails details{function, 0, {}};
    for (const MathsArg& source : sources) {
        const char* name = source_name(function, details.source_count, sources);
        const auto place = static_cast<int8_t>(instruction.operand_count);
        details.sources[details.source_count++] = {
            source.bits, source.tensor != nullptr ? place : MathsDetails::kImmediate, source.type, source.is_scalar};
        if (source.tensor == nullptr) continue;
        if (source.is_scalar) {
            call.add(name, *source.tensor, source.type, Role::read, count != 0 ? 1 : 0).alignment = bits_of(type) / 8;
        } else {
            call.add_lanes(name, *source.tensor, source.type, Role::read);
        }
        for (unsigned result = 0; result < results.size(); ++result) {
            check_overlap(call, result, place, row.works_in_place);
        }
    }
    if (function == Maths::Axpy) details.sources[details.source_count++] = {0, 0, results.begin()->type, false};
    instruction.set_details(details);

    const uint32_t element_bytes = bits_of(type) / 8;
    add_factored_scratch(call, scratch.given, scratch_factor(function, element_bytes), uint64_t{count} * element_bytes);
    if (scratch.reuses_source && row.scratch == Scratch::vector_or_source && type == ElementType::float32) {
        call.add("reused src", *sources.begin()->tensor, type, Role::scratch, count);
    }
    call.issue();
}

}  // namespace ascrig::api
