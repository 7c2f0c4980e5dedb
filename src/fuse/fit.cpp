// Whether a plan can run at all: the UB that it needs, and the limits of its copies.
#include <bit>

#include "fuse/estimate.h"

namespace ascrig::fuse {
namespace {

uint64_t blocks(uint64_t bytes) { return fusion::round_up(static_cast<int64_t>(bytes), fusion::kBlockBytes); }

}  // namespace

using fusion::Box;
using fusion::has_axis;
using fusion::Plan;
using enum ElementType;

// As the functions of ops/fusion take it. The library's reductions get as much as their source has.
uint64_t Estimator::scratch_bytes(const Section& section, const Instruction& one, const Box& box,
                                  uint32_t piece) const {
    if (one.action <= Action::scalar) return one.library.empty() ? 0 : fusion::kLibraryScratchBytes;
    const uint64_t words = uint64_t{box.capacity(one.axes)} * sizeof(int32_t);
    const Axes from = one.operands.empty() ? 0 : section.instructions[one.operands[0]].axes;
    const bool has_registers = target_.chip->architecture.has_register_api;
    switch (one.action) {
        case Action::spread:
            if (has_registers) return 0;
            return fusion::kLibraryScratchBytes +
                   (std::popcount(one.axes & ~from) > 1 ? words * bytes_in(one.type) / 8 : 0);
        case Action::offsets: return 2 * words;
        case Action::rearrange:
            if (one.access < 0 || bits_of(schedule_.accesses[one.access].type) != 8) return 0;
            return 2 * fusion::Staging(box, accesses_[one.access].view, 1).count;
        case Action::gather_staged: {
            const Access& access = accesses_[one.access];
            const fusion::GatheredAxis part{std::min<int64_t>(piece, access.along.length), access.along.stride};
            const uint64_t source =
                fusion::Staging(box, access.view, bytes_in(one.type), part).count * bytes_in(one.type);
            return 4 * words + blocks(words / 32) + std::max<uint64_t>(blocks(source), 2048);
        }
        case Action::reduce: return blocks(uint64_t{box.count(from)} * bytes_in(one.type)) + fusion::kBlockBytes;
        default: return 0;
    }
}

uint64_t Estimator::ub_bytes(const Plan& plan) const {
    double elements = schedule_.alignment;
    for (size_t axis = 0; axis < sizes_.size(); ++axis) elements *= plan.tile[axis];
    if (elements > 0x1p24) return UINT32_MAX;
    const Box box = full_box(plan);
    uint64_t total = 0;
    uint64_t scratch = fusion::kBlockBytes;
    for (const Buffer& buffer : schedule_.buffers) {
        const uint32_t size = bytes_in(buffer.type);
        uint64_t bytes =
            buffer.type == boolean ? box.capacity(buffer.axes) / 8 : uint64_t{box.capacity(buffer.axes)} * size;
        if (buffer.role == Buffer::Role::staging)
            bytes = fusion::Staging(box, accesses_[buffer.access].view, size).count * size;
        // Gather reaches only so far into elements of 2 bytes.
        if (size <= 2 && bytes * 2 / size > 128 * 1024) return UINT32_MAX;
        if (buffer.role == Buffer::Role::total && plan.parts > 1) {
            if (bytes > fusion::kExchangeBytes) return UINT32_MAX;
            scratch = std::max(scratch, 2 * bytes * plan.parts);
        }
        total += blocks(bytes) * (buffer.has_slots() ? 2 : 1);
    }
    for (const Section& section : schedule_.sections) {
        for (const Instruction& one : section.instructions) {
            const uint64_t bytes = scratch_bytes(section, one, box, plan.piece);
            if (one.action == Action::gather_staged && bytes_in(one.type) == 2 && bytes > 128 * 1024) return UINT32_MAX;
            scratch = std::max(scratch, bytes);
        }
    }
    return total + scratch;
}

bool Estimator::allows(const Plan& plan) const {
    for (const Section& section : schedule_.sections) {
        for (const Instruction& one : section.instructions) {
            if ((one.axes & schedule_.last_axis()) != 0 && !schedule_.is_packed) continue;
            if (one.action == Action::load_nddma && std::popcount(one.axes) > fusion::kNddmaRank) return false;
            if (one.action != Action::load && one.action != Action::store) continue;
            bool is_one_run = true;
            for (int axis = static_cast<int>(sizes_.size()); axis-- > 0;) {
                if (!has_axis(one.axes, axis)) continue;
                is_one_run &= has_axis(accesses_[one.access].follows_inner, axis);
                if (plan.tile[axis] > 1 && !is_one_run) return false;
                is_one_run &= plan.tile[axis] >= sizes_[axis];
            }
        }
    }
    return true;
}

bool Estimator::broadcasts_in_ub(const Plan& plan) const {
    const Box box = full_box(plan);
    for (const Section& section : schedule_.sections) {
        for (const Instruction& one : section.instructions) {
            if (one.action == Action::rearrange) return true;
            if (one.action == Action::spread &&
                box.count(one.axes) != box.count(section.instructions[one.operands[0]].axes))
                return true;
        }
    }
    return false;
}

}  // namespace ascrig::fuse
