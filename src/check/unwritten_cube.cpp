// How unwritten bytes pass through the cube, and into the memories of a block's other cores.
#include "check/unwritten.h"
#include "isa/fixpipe.h"
#include "isa/footprints.h"

namespace ascrig::check {
namespace {

using isa::kStripColumns;
using isa::kStripRowBytes;

// Calls visit(first, end, origin) for each stretch of lines that have one origin.
template <class Visit>
void for_each_spoiled(std::span<const OriginId> lines, Visit visit) {
    for (auto first = lines.begin(); first != lines.end();) {
        const auto end = std::find_if(first, lines.end(), [&](OriginId origin) { return origin != *first; });
        if (*first != kNeverWritten) visit(first - lines.begin(), end - lines.begin(), *first);
        first = end;
    }
}

}  // namespace

// No stretch crosses a block.
template <class Visit>
void Unwritten::for_each_stretch(const Instruction& instruction, const Access& access, Visit visit) {
    const Address base = address_of(access.operand->footprint.base);
    OriginId own = kNeverWritten;
    isa::for_each_run(access.operand->footprint, instruction.lanes, [&](int64_t offset, uint64_t bytes) {
        const auto on_bits = [&](int64_t first, int64_t stop, OriginId stored) {
            const auto origin = [&] {
                if (stored == kNeverWritten && own == kNeverWritten)
                    own = origin_of(instruction, access, base + first / 8, stored);
                return stored != kNeverWritten ? stored : own;
            };
            visit(first / 8, (stop + 7) / 8, origin);
        };
        shadow_of(access).for_each_unwritten(base, offset * 8, (offset + static_cast<int64_t>(bytes)) * 8, on_bits);
    });
}

void Unwritten::spoil_product(const Instruction& instruction, std::span<const Access> accesses) {
    const auto& product = instruction.details<isa::MatrixDetails>();
    std::vector<OriginId> rows(product.left.lines, kNeverWritten);
    std::vector<OriginId> columns(product.right.lines, kNeverWritten);
    for (const Access& source : accesses.subspan(1)) {
        const Memory memory = source.operand->tensor.memory;
        const bool is_left = memory == Memory::l0a || memory == Memory::l0a_scales;
        const isa::Factor& factor = is_left ? product.left : product.right;
        std::vector<OriginId>& lines = is_left ? rows : columns;
        const int64_t depth_bits = factor.depth * bits_of(instruction.operands[is_left ? 1 : 2].type);
        for_each_stretch(instruction, source, [&](int64_t begin, int64_t end, const auto& origin) {
            const auto spoil = [&](int64_t line) {
                if (line < factor.lines && lines[line] == kNeverWritten) lines[line] = origin();
            };
            const auto spoil_element = [&](int64_t offset) {
                if (factor.depth_offset_at(offset) * 8 < depth_bits) spoil(factor.line_at(offset));
            };
            if (memory == Memory::l0a || memory == Memory::l0b) return spoil_element(begin);
            for (int64_t offset = begin; offset < end; ++offset) {
                if (memory == Memory::sparse_index) {
                    spoil_element(offset * isa::kBytesPerIndexByte);
                } else {
                    spoil(memory == Memory::bias ? offset / isa::kAccumulatorBytes : factor.line_of_scale_at(offset));
                }
            }
        });
    }

    const Access& result = accesses.front();
    Shadow& shadow = shadow_of(result);
    if (product.addend != api::Addend::accumulator) set_written(instruction, result);
    for (int64_t column = 0; column < product.right.lines; column += kStripColumns) {
        const Address strip = result.hull.begin + column / kStripColumns * product.strip_stride;
        for_each_spoiled(rows, [&](int64_t first, int64_t end, OriginId origin) {
            shadow.set_unwritten(strip, first * kStripRowBytes * 8, end * kStripRowBytes * 8, origin);
        });
        for_each_spoiled(std::span(columns).subspan(column, kStripColumns),
                         [&](int64_t first, int64_t end, OriginId origin) {
                             for (int64_t row = 0; row < product.left.lines; ++row) {
                                 shadow.set_unwritten(strip + row * kStripRowBytes, first * isa::kAccumulatorBytes * 8,
                                                      end * isa::kAccumulatorBytes * 8, origin);
                             }
                         });
    }
    spoiled_.emplace_back(&shadow, result.hull);
}

void Unwritten::spoil_elements(const Instruction& instruction, std::span<const Access> accesses) {
    const auto& output = instruction.details<isa::FixpipeDetails>();
    Shadow& shadow = shadow_of(accesses.front());
    for (const Access& result : accesses.first(output.source_operand)) {
        set_written(instruction, result);
        spoiled_.emplace_back(&shadow, result.hull);
    }
    const auto spoil = [&](int64_t matrix, int64_t row, int64_t column, OriginId origin) {
        shadow.set_unwritten(
            address_of(instruction.operands[0].footprint.base) + output.destination.offset_of(matrix, row, column), 0,
            output.destination.element_bytes * 8, origin);
    };
    const Access& source = accesses[output.source_operand];
    const bool has_table = output.scaling == isa::FixpipeDetails::Scaling::by_column;
    for (int64_t matrix = 0; matrix < output.matrices; ++matrix) {
        for (int64_t row = 0; row < output.rows; ++row) {
            // Of `count` columns that lie side by side at `first`, in items of `bits`.
            const auto follow = [&](const Access& from, Address first, int64_t column, int64_t count, int64_t bits) {
                shadow_of(from).for_each_unwritten(
                    first, 0, count * bits, [&](int64_t begin, int64_t end, OriginId stored) {
                        const OriginId origin = origin_of(instruction, from, first + begin / 8, stored);
                        for (int64_t item = begin / bits; item * bits < end; ++item)
                            spoil(matrix, row, column + item, origin);
                    });
            };
            for (int64_t column = 0; column < output.source.columns; column += kStripColumns) {
                follow(source,
                       address_of(source.operand->footprint.base) + output.source.offset_of(matrix, row, column),
                       column, std::min(kStripColumns, output.source.columns - column), isa::kAccumulatorBytes * 8);
            }
            if (has_table) follow(accesses.back(), accesses.back().hull.begin, 0, output.source.columns, 64);
        }
    }
}

Unwritten::Gaps Unwritten::gaps_in(const machine::Parcel& parcel) {
    Gaps gaps;
    const Address base = address_of(core_.memory(parcel.memory).address);
    for (const machine::Parcel::Run run : parcel.runs) {
        shadow_of(parcel.memory)
            .for_each_unwritten(base, int64_t{run.offset} * 8, int64_t{run.offset + run.bytes} * 8,
                                [&](int64_t begin, int64_t end, OriginId origin) {
                                    if (origin == kNeverWritten) return;
                                    if (gaps.bits.empty()) gaps.origin = origins_[origin - 1];
                                    gaps.bits.push_back({begin, end});
                                });
    }
    return gaps;
}

void Unwritten::take_in(const machine::Parcel& parcel, const Gaps& gaps, SiteId sent_at) {
    Shadow& shadow = shadow_of(parcel.memory);
    const Address base = address_of(core_.memory(parcel.memory).address);
    for (const machine::Parcel::Run run : parcel.runs) shadow.set_written(base + run.offset, 0, int64_t{run.bytes} * 8);
    if (gaps.bits.empty()) return;
    const OriginId origin = add_origin(sent_at, "a parcel", [&] { return gaps.origin; });
    for (const Range bits : gaps.bits) shadow.set_unwritten(base, bits.begin, bits.end, origin);
    for (const Range bits : gaps.bits) shadow.remember_contents({base + bits.begin / 8, base + (bits.end + 7) / 8});
}

}  // namespace ascrig::check
