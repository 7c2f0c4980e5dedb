// A cube core's loads, products and stores.
#include "ascrig/api/fixpipe.h"
#include "ascrig/api/loads.h"
#include "draws.h"

namespace ascrig::fuzz {
namespace {

using namespace api;

CopyEnds into_l0(Draws& d, bool are_free = false) {
    CopyEnds ends = d.ends(d.one_of({Memory::l0a, Memory::l0b}), Memory::l1);
    if (are_free && d.flag()) ends.source = &d.global(false);
    return ends;
}

Bursts narrow_bursts(Draws& d) { return {d.u16(1), d.u16(2), d.u16(0), d.u16(0)}; }

Matrices nz_matrices(Draws& d) {
    return {d.u16(1), d.u16(16), d.u32(32), d.number(0), d.number(32), d.u32(0), d.u16(16), d.u16(1)};
}

void call_nz_load(Draws& d) {
    InOrder{d.flag() ? load_columns_as_nz : load_as_nz, d.ends(Memory::l1, Memory::gm), nz_matrices(d), d.flag()};
}

void call_table_load(Draws& d) {
    const CopyEnds ends = d.ends(d.one_of({Memory::bias, Memory::fixpipe, Memory::gm}), Memory::l1);
    if (ends.destination->memory != Memory::bias) return copy_bursts(ends, narrow_bursts(d));
    InOrder{load_bias, ends, d.type(ElementType::float32), narrow_bursts(d)};
}

void call_between_cores(Draws& d) {
    switch (d.byte() % 3) {
        case 0: return void(InOrder{copy_bursts, d.ends(Memory::l1, Memory::ub), narrow_bursts(d)});
        case 1: return void(InOrder{copy_bursts_to_ub, d.ends(Memory::ub, Memory::l1), narrow_bursts(d), d.u8(0)});
        default:
            InOrder{load_bursts_as_nz, d.ends(Memory::l1, Memory::ub),
                    Bursts{d.u16(1), d.u32(1024), d.i64(0), d.i64(0)}, nz_matrices(d)};
    }
}

void call_fractal_load(Draws& d) {
    switch (d.byte() % 4) {
        case 0:
            return void(InOrder{load_fractal_line, into_l0(d, true),
                                FractalLine{d.u16(0), d.u8(2), d.u16(1), d.u16(0), d.flag(), d.flag()}});
        case 1:
            return void(InOrder{load_fractal_grid, into_l0(d, true),
                                FractalGrid{d.u32(0), d.u32(0), d.u16(2), d.u16(2), d.i32(2), d.u16(2), d.flag()}});
        case 2:
            return void(
                InOrder{load_square_line, into_l0(d),
                        SquareLine{d.u16(0), d.u8(2), d.u16(1), d.u16(0), d.u16(0), d.u16(0), d.flag(), d.flag()}});
        default: InOrder{load_sparse, d.ends(Memory::l0b, Memory::l1), d.local(Memory::l1), d.u16(0), d.u8(1)};
    }
}

void call_scales_load(Draws& d) {
    InOrder{load_scales, d.local(Memory::l0a), d.type(ElementType::float8_e4m3), d.local(Memory::l1),
            FractalGrid{d.u16(0), d.u16(0), d.u8(1), d.u8(1), d.u16(1), d.u16(1), false}};
}

void call_image_load(Draws& d) {
    const auto filter = [&] { return ImageWindow::Filter{d.u8(1) + (d.flag() ? 256U : 0U), d.u8(1), d.u8(1)}; };
    if (d.flag(true))
        InOrder{set_feature_map, FeatureMap{d.u16(4), d.u16(4), {d.u8(0), d.u8(0), d.u8(0), d.u8(0)}}, d.flag()};
    if (d.flag()) set_image_repeats({d.u16(0), d.u8(1), d.flag(), d.u16(1)});
    if (d.flag()) set_image_boundary(d.u32(0));
    set_image_padding(d.number(0));
    InOrder{load_image, into_l0(d),
            ImageWindow{d.u16(16), d.u16(0), d.u16(16), d.u16(0), d.u16(16), filter(), filter(), d.flag(), d.flag(),
                        d.flag()}};
}

void call_matrix_fill(Draws& d) {
    const ElementType type = d.type();
    InOrder{
        fill_matrix, d.local(d.one_of({Memory::l1, Memory::l0a, Memory::l0b})), type, d.bits(type), d.u16(1), d.u16(1),
        d.u16(0)};
}

void call_mmad(Draws& d) {
    const Op op = d.one_of({Op::mmad, Op::mmad, Op::mmad_mx, Op::mmad_sparse});
    const MatrixArg a{&d.local(Memory::l0a), d.type()};
    const MatrixArg b{&d.local(Memory::l0b), d.type(a.type)};
    const MatrixArg c{&d.local(Memory::l0c), d.type(ElementType::float32)};
    const MatrixArg bias{&d.local(Memory::bias), d.type(c.type)};
    set_hf32(d.flag());
    const bool has_bias = d.flag() && op != Op::mmad_sparse;
    mmad(op, c, a, b, has_bias ? &bias : nullptr,
         {d.u16(16), d.u16(16), d.u16(16), d.up_to(Addend::bias), d.u8(0), d.flag(true), d.flag()});
}

void call_fixpipe(Draws& d) {
    const MatrixArg source{&d.local(Memory::l0c), d.type(ElementType::float32)};
    const MatrixArg destination{&d.tensor(d.one_of({Memory::gm, Memory::l1, Memory::ub}), true, false),
                                d.type(source.type)};
    FixpipeSpec spec{d.u16(16),
                     d.u16(16),
                     d.u16(16),
                     d.u32(32),
                     d.up_to(OutputLayout::column_major),
                     d.flag(true),
                     d.up_to(quant_modes::VQF322F32_PRE),
                     d.number(0x3F800000),
                     d.flag(),
                     d.flag(),
                     d.u8(0)};
    if (d.flag()) {
        if (spec.layout == OutputLayout::column_major) spec.layout = OutputLayout::row_major;
        spec.nz_stride_in_blocks = true;
        if (d.flag()) InOrder{set_fixpipe_quantisers, d.local(Memory::fixpipe), d.flag()};
        if (d.flag(true)) InOrder{set_fixpipe_matrices, d.u16(1), d.u16(0), d.u32(0)};
        set_fixpipe_quantiser(spec.quantiser);
        return copy_accumulator(destination, source, spec);
    }
    spec.matrices = d.u16(1);
    spec.source_matrix_stride = d.u16(0);
    spec.destination_matrix_stride = d.u32(0);
    if (!spec.nz_stride_in_blocks) {
        spec.source_row_stride = spec.layout == OutputLayout::column_major ? d.u16(1) : 1;
        spec.dual_destination = d.u8(0);
        spec.sub_block = d.u8(0);
    }
    fixpipe(destination, source, d.flag() ? &d.local(Memory::l1) : nullptr, spec);
}

}  // namespace

std::span<const Call> cube_calls() {
    static constexpr Call kCalls[] = {call_nz_load,      call_table_load,  call_between_cores,
                                      call_fractal_load, call_scales_load, call_image_load,
                                      call_matrix_fill,  call_mmad,        call_fixpipe};
    return kCalls;
}

}  // namespace ascrig::fuzz
