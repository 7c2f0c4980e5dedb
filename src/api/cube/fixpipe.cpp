#include "ascrig/api/fixpipe.h"

#include <fmt/core.h>

#include "api/contracts.h"
#include "api/copy/lowering.h"
#include "api/cube/unit_flags.h"
#include "isa/fixpipe.h"
#include "isa/footprints.h"

namespace ascrig::api {
namespace {

using isa::kStripColumns;
using isa::kStripRowBytes;
using Scaling = isa::FixpipeDetails::Scaling;

constexpr int64_t kMostColumns = 4095;
constexpr int64_t kMostRows = 65535;

struct QuantMode {
    const char* name;
    isa::TypeSet from;
    isa::TypeSet to;
    Scaling scaling;
    Rounding rounding = Rounding::nearest_even;
};

// In the order of QuantMode_t.
constexpr QuantMode kQuantModes[] = {
    {"NoQuant", isa::kI32 | isa::kF32, isa::kI32 | isa::kF32, Scaling::none},
    {"F322F16", isa::kF32, isa::kF16, Scaling::none},
    {"F322BF16", isa::kF32, isa::kBF16, Scaling::none},
#define ASCRIG_SCALED(name, from, to, ...) \
    {name, from, to, Scaling::scalar, __VA_ARGS__}, {"V" name, from, to, Scaling::by_column, __VA_ARGS__},
    ASCRIG_SCALED("DEQF16", isa::kI32, isa::kF16)                                     //
    ASCRIG_SCALED("QF322B8_PRE", isa::kF32, isa::kInt8s)                              //
    ASCRIG_SCALED("REQ8", isa::kI32, isa::kInt8s)                                     //
    ASCRIG_SCALED("QF322FP8_PRE", isa::kF32, isa::TypeSet{ElementType::float8_e4m3})  //
    ASCRIG_SCALED("QF322HIF8_PRE", isa::kF32, isa::kHiF8, Rounding::nearest_away)     //
    ASCRIG_SCALED("QF322HIF8_PRE_HYBRID", isa::kF32, isa::kHiF8, Rounding::hybrid)    //
    ASCRIG_SCALED("QS322BF16_PRE", isa::kI32, isa::kBF16)                             //
    ASCRIG_SCALED("QF322F16_PRE", isa::kF32, isa::kF16)                               //
    ASCRIG_SCALED("QF322BF16_PRE", isa::kF32, isa::kBF16)                             //
    ASCRIG_SCALED("QF322F32_PRE", isa::kF32, isa::kF32)
#undef ASCRIG_SCALED
};
static_assert(std::size(kQuantModes) == quant_modes::VQF322F32_PRE + 1);

// Those of SetFixPipeConfig, if it was called.
const TensorRef* set_quantisers(const Core& core) {
    const TensorRef& quantisers = core.registers.cube.quantisers;
    return quantisers.memory == Memory::none ? nullptr : &quantisers;
}

// One call, from its checks to its instructions.
class Output {
public:
    Output(Core& core, Op op, const MatrixArg& destination, const MatrixArg& source, const TensorRef* quantisers,
           const FixpipeSpec& spec)
        : core_(core),
          op_(op),
          api_name_(isa::describe(op).api_name),
          destination_(destination),
          source_(source),
          quantisers_(quantisers),
          spec_(spec),
          mode_(checked_mode()) {
        check_route();
        check_shape();
    }

    void issue() {
        UnitFlags units(core_, api_name_, Pipe::fix, spec_.unit_flag);
        const isa::Strips source = source_strips();
        for (uint32_t matrix = 0; units.is_on() && spec_.n != 0 && matrix < spec_.matrices; ++matrix) {
            units.cover(source_.tensor->address + matrix * source.matrix_stride, spec_.m,
                        (spec_.n + kStripColumns - 1) / kStripColumns, source.strip_stride);
        }
        units.await();
        if (memory() != Memory::ub) {
            issue_part(0, Peer::none);
        } else if (spec_.dual_destination == 0) {
            issue_part(0, spec_.sub_block == 0 ? Peer::first_vector : Peer::second_vector);
        } else {
            const bool halves_rows = spec_.dual_destination == 1;
            (halves_rows ? spec_.m : spec_.n) /= 2;
            issue_part(0, Peer::first_vector);
            issue_part(halves_rows ? spec_.m * source.row_stride : spec_.n / kStripColumns * source.strip_stride,
                       Peer::second_vector);
        }
        units.release();
    }

private:
    Memory memory() const { return destination_.tensor->memory; }
    bool is_extended() const { return core_.architecture().cube.has_extended_fixpipe; }

    [[noreturn]] void refuse(std::string_view what, const char* hint = "") const {
        core_.stop(Rule::parameter_range, fmt::format("{}: {}", api_name_, what), hint);
    }

    const QuantMode& checked_mode() const {
        require_memory(core_, api_name_, "src", *source_.tensor, Memory::l0c);
        require_type(core_, op_, source_.type);
        require_range(core_, api_name_, "quantPre", spec_.quantisation, 0, std::size(kQuantModes) - 1);
        const QuantMode& mode = kQuantModes[spec_.quantisation];
        const auto is_on_chip = [&](const QuantMode& some) {
            return is_extended() || &some <= &kQuantModes[quant_modes::VREQ8];
        };
        const auto converts = [&](const QuantMode& some) {
            return some.from.contains(source_.type) && some.to.contains(destination_.type) &&
                   (&some != kQuantModes || source_.type == destination_.type);
        };
        require_feature(core_, is_on_chip(mode), mode.name);
        if (converts(mode)) return mode;
        std::string others;
        for (const QuantMode& other : kQuantModes) {
            if (is_on_chip(other) && converts(other))
                others += (others.empty() ? "" : " or ") + std::string(other.name);
        }
        core_.stop(Rule::chip_lacks_type,
                   fmt::format("{}: quantPre is {}, which does not take {} to {}", api_name_, mode.name,
                               name_of(source_.type), name_of(destination_.type)),
                   others.empty() ? "no mode of this chip does" : "set it to " + others);
    }

    void check_route() {
        if (memory() == Memory::ub) {
            require_feature(core_, is_extended(), "Fixpipe into UB");
        } else if (memory() != Memory::l1) {
            require_memory(core_, api_name_, "dst", *destination_.tensor, Memory::gm);
        }
        if (spec_.layout == OutputLayout::column_major) require_feature(core_, is_extended(), "Fixpipe with NZ2DN");
        if (memory() == Memory::l1 && !is_extended()) {
            require_feature(core_, element_bytes() < isa::kAccumulatorBytes, "a 32-bit result from L0C into L1");
            spec_.layout = OutputLayout::nz;
        }
        if (mode_.scaling != Scaling::by_column) return;
        if (quantisers_ == nullptr) {
            refuse(fmt::format("{} needs a quantiser for each column", mode_.name),
                   op_ == Op::fixpipe ? "pass them in L1, as cbufWorkspace, or call SetFixPipeConfig"
                                      : "call SetFixPipeConfig first");
        }
        if (quantisers_ != set_quantisers(core_))
            require_memory(core_, api_name_, "cbufWorkspace", *quantisers_, Memory::l1);
    }

    void check_shape() {
        require_range(core_, api_name_, "nSize", spec_.n, 0, kMostColumns);
        require_range(core_, api_name_, "mSize", spec_.m, 0, kMostRows);
        if (!is_extended()) spec_.source_matrix_stride *= isa::kFractalRows;
        if (spec_.layout == OutputLayout::nz) spec_.matrices = std::min(spec_.matrices, 1U);
        if (spec_.layout != OutputLayout::column_major) spec_.source_row_stride = 1;
        if (spec_.source_row_stride == 0) refuse("srcNzC0Stride is 0", "set it to 1 for rows that follow one another");
        if (spec_.source_row_stride != 1 && spec_.unit_flag != 0) refuse("unitFlag needs a srcNzC0Stride of 1");
        spec_.splits_channels &= memory() == Memory::gm || op_ == Op::copy_accumulator;
        if (spec_.splits_channels && (spec_.layout != OutputLayout::nz || destination_.type != ElementType::float32)) {
            core_.flag(Rule::parameter_range, report::Severity::warning,
                       fmt::format("{} splits channels only when it stores floats in NZ", api_name_), "");
            spec_.splits_channels = false;
        }
        if (memory() != Memory::ub) return;
        require_range(core_, api_name_, "subBlockId", spec_.sub_block, 0, 1);
        require_range(core_, api_name_, "dualDstCtl", spec_.dual_destination, 0, 2);
        if (spec_.dual_destination == 0) return;
        if (spec_.dual_destination == 1 ? spec_.m % 2 != 0 : spec_.n % (2 * kStripColumns) != 0) {
            refuse(fmt::format("dualDstCtl is {}, and cannot halve {} by {}", spec_.dual_destination, spec_.m, spec_.n),
                   "1 needs an even mSize, and 2 an nSize that is a multiple of 32");
        }
        if (spec_.layout == OutputLayout::column_major) refuse("two destinations cannot be combined with NZ2DN");
        if (spec_.quantisation != quant_modes::NoQuant || spec_.relu) {
            core_.flag(Rule::parameter_range, report::Severity::warning,
                       fmt::format("{}: the documents allow no quantPre or ReLU with two destinations", api_name_),
                       "use one call for each subBlockId");
        }
    }

    int64_t element_bytes() const { return bits_of(destination_.type) / 8; }

    isa::Strips source_strips() const {
        const int64_t row_stride = spec_.source_row_stride * kStripRowBytes;
        return {spec_.n,
                kStripColumns,
                isa::kAccumulatorBytes,
                spec_.source_stride * kStripRowBytes,
                row_stride,
                row_stride,
                spec_.source_matrix_stride * kStripRowBytes};
    }

    isa::Strips destination_strips() const {
        const int64_t size = element_bytes();
        const int64_t stride = spec_.destination_stride * size;
        const int64_t matrix_stride = spec_.destination_matrix_stride * size;
        if (spec_.layout == OutputLayout::row_major) return {spec_.n, spec_.n, size, 0, stride, stride, matrix_stride};
        if (spec_.layout == OutputLayout::column_major) return {spec_.n, 1, size, stride, size, size, matrix_stride};
        // Bytes are merged into strips of 32 channels, but for an odd one at the end.
        const int64_t least = spec_.splits_channels ? kStripColumns / 2 : kStripColumns;
        const int64_t width = size == 1 ? 2 * least : least;
        return {(spec_.n + least - 1) / least * least,
                width,
                size,
                spec_.nz_stride_in_blocks ? int64_t{spec_.destination_stride} * kBlockBytes : stride,
                width * size,
                least * size,
                0};
    }

    void add_side(Instruction& instruction, const char* name, const TensorRef& tensor, ElementType type, Role role,
                  const isa::Strips& strips, uint16_t alignment) const {
        const auto add = [&](int64_t first_strip, uint64_t count, int64_t width, int64_t row_stride) {
            const int64_t run = width * strips.element_bytes;
            const bool is_dense = row_stride == run;
            Operand& operand = instruction.add(name, tensor, type, role, is_dense ? run * spec_.m : run);
            operand.footprint.base = tensor.advanced(first_strip * strips.strip_stride).address;
            operand.alignment = first_strip == 0 ? alignment : 1;
            if (!is_dense) isa::add_axes(operand.footprint, {{spec_.m, row_stride}});
            if (count > 1) isa::add_axes(operand.footprint, {{count, strips.strip_stride}});
            if (spec_.matrices > 1) isa::add_axes(operand.footprint, {{spec_.matrices, strips.matrix_stride}});
        };
        const int64_t whole = strips.columns / strips.width;
        if (whole != 0) add(0, whole, strips.width, strips.row_stride);
        if (const int64_t rest = strips.columns % strips.width) add(whole, 1, rest, strips.last_row_stride);
    }

    ElementType atomic_type() const {
        const ElementType type = core_.registers.copy.atomic_type;
        if (type == destination_.type) return type;
        std::string message = fmt::format("{} stores {} while the atomic mode combines {}", api_name_,
                                          name_of(destination_.type), name_of(type));
        const char* hint = "set the mode with dst's type, or call DisableDmaAtomic before this store";
        if (bits_of(type) != bits_of(destination_.type)) core_.stop(Rule::atomic_type, message, hint);
        core_.flag(Rule::atomic_type, std::move(message), hint);
        return type;
    }

    isa::Conversion conversion() const {
        const machine::ConversionRegisters& modes = core_.registers.conversion;
        const bool dequantises = source_.type == ElementType::int32 && destination_.type == ElementType::float16;
        return {ElementType::float32, destination_.type, mode_.rounding, dequantises || modes.cube_saturates(),
                destination_.type == ElementType::float8_e4m3 && (modes.control & modes.kFloat8KeepsNan) != 0};
    }

    void issue_part(int64_t source_offset, Peer peer) const {
        Instruction instruction(op_, Pipe::fix);
        if (spec_.m == 0 || spec_.n == 0 || spec_.matrices == 0) {
            instruction.add("src", *source_.tensor, source_.type, Role::read, 0);
            instruction.set_details(isa::FixpipeDetails{});
            return core_.issue(instruction);
        }
        instruction.peer = peer;
        instruction.scalar = spec_.quantiser;
        if (memory() == Memory::gm) instruction.atomic = core_.registers.copy.atomic;
        const bool is_atomic = instruction.atomic != AtomicOp::none;
        const isa::Strips destination = destination_strips();
        const bool is_unaligned = memory() == Memory::gm && spec_.layout != OutputLayout::nz;
        add_side(instruction, "dst", *destination_.tensor, is_atomic ? atomic_type() : destination_.type,
                 is_atomic ? Role::update : Role::write, destination, is_unaligned ? 1 : kBlockBytes);
        const auto& details = instruction.set_details(
            isa::FixpipeDetails{destination, source_strips(), spec_.matrices, spec_.m, instruction.operand_count,
                                mode_.scaling, spec_.relu, !is_extended(), conversion()});
        add_side(instruction, "src", source_.tensor->advanced(source_offset), source_.type, Role::read, details.source,
                 kStripRowBytes);
        if (mode_.scaling == Scaling::by_column) {
            const bool is_right_half = source_offset != 0 && spec_.dual_destination == 2;
            const uint64_t bytes = spec_.n * sizeof(isa::Quantiser);
            instruction.add("the quantisers", quantisers_->advanced(is_right_half ? bytes : 0), ElementType::uint64,
                            Role::read, bytes);
        }
        expect_distinct_runs(core_, instruction, is_atomic);
        core_.issue(instruction);
    }

    Core& core_;
    Op op_;
    const char* api_name_;
    const MatrixArg& destination_;
    const MatrixArg& source_;
    const TensorRef* quantisers_;
    FixpipeSpec spec_;
    const QuantMode& mode_;
};

}  // namespace

void fixpipe(const MatrixArg& destination, const MatrixArg& source, const TensorRef* quantisers,
             const FixpipeSpec& spec) {
    Core& core = current_core();
    Output(core, Op::fixpipe, destination, source, quantisers != nullptr ? quantisers : set_quantisers(core), spec)
        .issue();
}

void copy_accumulator(const MatrixArg& destination, const MatrixArg& source, FixpipeSpec spec) {
    Core& core = current_core();
    const machine::CubeRegisters& modes = core.registers.cube;
    const bool is_extended = core.architecture().cube.has_extended_fixpipe;
    require_feature(core, destination.tensor->memory != Memory::ub, "DataCopy from L0C into UB");
    if (spec.layout == OutputLayout::row_major && (is_extended || destination.tensor->memory != Memory::l1)) {
        if (!modes.matrices) {
            core.stop(Rule::parameter_range, "DataCopy has nz2ndEn set, and no count of matrices",
                      "call SetFixpipeNz2ndFlag first");
        }
        spec.matrices = modes.matrices->count;
        spec.source_matrix_stride = modes.matrices->source_stride;
        spec.destination_matrix_stride = modes.matrices->destination_stride;
    }
    spec.quantiser = modes.quantiser;
    Output(core, Op::copy_accumulator, destination, source, set_quantisers(core), spec).issue();
}

void set_fixpipe_quantiser(uint64_t quantiser) { current_core().registers.cube.quantiser = quantiser; }

void set_fixpipe_quantisers(const TensorRef& quantisers, bool clears_unit_flags) {
    Core& core = current_core();
    if (clears_unit_flags && core.identity().kind == CoreKind::cube) core.hand_over_units(Pipe::fix, ~machine::Units());
    if (clears_unit_flags && quantisers.memory != Memory::fixpipe) return;
    require_memory(core, "SetFixPipeConfig", "quantPre", quantisers, Memory::fixpipe);
    // The register holds only an address.
    const TensorRef buffer = core.memory(Memory::fixpipe);
    core.registers.cube.quantisers = buffer.advanced(quantisers.address - buffer.address);
}

void set_fixpipe_matrices(uint32_t count, uint32_t source_stride, uint32_t destination_stride) {
    current_core().registers.cube.matrices = {count, source_stride, destination_stride};
}

}  // namespace ascrig::api
