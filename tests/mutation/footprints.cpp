#include "mutation/footprints.h"

namespace ascrig::mutation {
namespace {

using Links = std::vector<Link>;

void link_copy(Links& links, const Step& step, int64_t block) {
    const bool by_count = step.repeats == 0;
    const int64_t burst = (by_count ? step.length / block : step.length) * block;
    for (int64_t row = 0; row < (by_count ? 1 : step.repeats); ++row) {
        const int64_t to = row * (burst + step.operands[0].gap * block);
        const int64_t from = row * (burst + step.operands[1].gap * block);
        for (int64_t i = 0; i < burst; ++i) links.push_back({to + i, 1, from + i});
    }
}

void link_padded_copy(Links& links, const Step& step, int64_t block) {
    const bool inward = step.kind == Kind::pad_in;
    const int64_t padded = (step.length + step.right_padding + block - 1) / block * block;
    const int64_t local_pitch = padded + step.operands[inward ? 0 : 1].gap * block;
    const int64_t global_pitch = step.length + step.operands[inward ? 1 : 0].gap;
    for (int64_t row = 0; row < step.repeats; ++row) {
        const int64_t to = row * (inward ? local_pitch : global_pitch);
        const int64_t from = row * (inward ? global_pitch : local_pitch);
        for (int64_t i = 0; i < step.length; ++i) links.push_back({to + i, 1, from + i});
        for (int64_t i = step.length; inward && i < padded; ++i) {
            // Where no padding is asked for, the row's first element fills the block.
            const Link padding{to + i, step.has_pad_value ? Link::kConstant : Link::kGarbage};
            links.push_back(step.right_padding == 0 ? Link{to + i, 1, from} : padding);
        }
    }
}

int64_t lane_element(const Operand& operand, int64_t repeat, int64_t lane, int64_t block) {
    return (repeat * operand.repeat_stride + lane / block * operand.block_stride) * block + lane % block;
}

void link_lanes(Links& links, const Step& step, int64_t block) {
    const bool by_count = step.repeats == 0;
    const auto operands = static_cast<int>(describe(step.kind).operands);
    for (int64_t repeat = 0; repeat < (by_count ? 1 : step.repeats); ++repeat) {
        for (int64_t lane = 0; lane < step.length; ++lane) {
            const auto element = [&](int i) {
                return by_count ? lane : lane_element(step.operands[i], repeat, lane, block);
            };
            const int64_t to = step.kind == Kind::sum_repeats ? repeat * step.operands[0].repeat_stride : element(0);
            if (operands == 1) links.push_back({to, Link::kConstant});
            for (int source = 1; source < operands; ++source) links.push_back({to, source, element(source)});
        }
    }
}

void link_brcb(Links& links, const Step& step, int64_t block) {
    for (int64_t repeat = 0; repeat < step.repeats; ++repeat) {
        for (int64_t lane = 0; lane < kBlocksPerRepeat * block; ++lane) {
            const int64_t from = repeat * kBlocksPerRepeat + lane / block;
            links.push_back({lane_element(step.operands[0], repeat, lane, block), 1, from});
        }
    }
}

// Columns of fractals, each `pitch` rows of `width`.
int64_t nz_element(int64_t row, int64_t column, int64_t pitch, int64_t width) {
    return (column / width * pitch + row) * width + column % width;
}

void link_nd_to_nz(Links& links, const Step& step) {
    for (int64_t row = 0; row < step.repeats; ++row) {
        for (int64_t column = 0; column < round_up(step.length, kFractalDepth); ++column) {
            links.push_back({nz_element(row, column, step.operands[0].pitch, kFractalDepth),
                             column < step.length ? 1 : Link::kConstant, row * step.operands[1].pitch + column});
        }
    }
}

void link_fractals(Links& links, const Step& step) {
    for (int64_t i = 0; i < int64_t{step.repeats} * kFractalElements; ++i) {
        links.push_back(
            {i, 1, i / kFractalElements * step.operands[1].pitch * kFractalElements + i % kFractalElements});
    }
}

// The cube computes whole fractals of C. A is Zz on the 910B and Nz on the 950; B is Zn, which is Nz of its transpose.
void link_mmad(Links& links, const Step& step, bool is_950) {
    const int64_t rows = round_up(step.repeats, kFractalRows);
    const int64_t columns = round_up(step.length, kFractalRows);
    const int64_t depth = round_up(step.depth, kFractalDepth);
    for (int64_t m = 0; m < rows; ++m) {
        for (int64_t n = 0; n < columns; ++n) {
            const int64_t to = nz_element(m, n, rows, kFractalRows);
            if (step.accumulates) links.push_back({to, 0, to});
            for (int64_t k = 0; k < step.depth; ++k) {
                const int64_t zz = m / kFractalRows * kFractalRows * depth +
                                   nz_element(m % kFractalRows, k, kFractalRows, kFractalDepth);
                links.push_back({to, 1, is_950 ? nz_element(m, k, rows, kFractalDepth) : zz});
                links.push_back({to, 2, nz_element(n, k, columns, kFractalDepth)});
            }
        }
    }
}

void link_fixpipe(Links& links, const Step& step) {
    for (int64_t m = 0; m < step.repeats; ++m) {
        for (int64_t n = 0; n < step.length; ++n) {
            links.push_back(
                {m * step.operands[0].pitch + n, 1, nz_element(m, n, step.operands[1].pitch, kFractalRows)});
        }
    }
}

}  // namespace

std::vector<Link> links_of(const Program& program, const Step& step) {
    const int64_t block = program.block_elements();
    Links links;
    switch (step.kind) {
        case Kind::copy_in:
        case Kind::copy_out: link_copy(links, step, block); break;
        case Kind::pad_in:
        case Kind::pad_out: link_padded_copy(links, step, block); break;
        case Kind::duplicate:
        case Kind::adds:
        case Kind::add:
        case Kind::sum_repeats: link_lanes(links, step, block); break;
        case Kind::brcb: link_brcb(links, step, block); break;
        case Kind::set_value: links.push_back({0, Link::kConstant}); break;
        case Kind::nd_to_nz: link_nd_to_nz(links, step); break;
        case Kind::load_fractals: link_fractals(links, step); break;
        case Kind::mmad: link_mmad(links, step, program.is_950); break;
        case Kind::fixpipe: link_fixpipe(links, step); break;
        default: break;
    }
    return links;
}

}  // namespace ascrig::mutation
