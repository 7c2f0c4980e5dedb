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
        default: break;
    }
    return links;
}

}  // namespace ascrig::mutation
