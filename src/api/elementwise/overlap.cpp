// Within a repeat, a source must be the destination itself or lie apart from it; and no repeat may read what an
// earlier one wrote.
#include "api/elementwise/overlap.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "isa/footprints.h"

namespace ascrig::api::elementwise {
namespace {

enum class Overlap { none, exact, partial, feeds_later_repeat };

int64_t distance(const Footprint& from, const Footprint& to) {
    return static_cast<int64_t>(reinterpret_cast<uintptr_t>(to.base) - reinterpret_cast<uintptr_t>(from.base));
}

int64_t block_stride_of(const Footprint& footprint) {
    return footprint.layout == Layout::lanes ? footprint.block_stride : kBlockBytes;
}

int64_t repeat_stride_of(const Footprint& footprint, const Lanes& lanes) {
    return footprint.layout == Layout::lanes ? footprint.repeat_stride : lanes.per_repeat * footprint.lane_bits / 8;
}

// Calls visit(offset, bytes) for the runs of one repeat.
template <class Visit>
void for_each_run_of(const Footprint& footprint, Lanes lanes, uint64_t repeat, Visit&& visit) {
    const int64_t start = static_cast<int64_t>(repeat) * repeat_stride_of(footprint, lanes);
    lanes.count = std::min<uint64_t>(lanes.per_repeat, lanes.count - repeat * lanes.per_repeat);
    Footprint one = footprint;
    one.run = (lanes.count * footprint.lane_bits + 7) / 8;
    isa::for_each_run(one, lanes, [&](int64_t offset, uint64_t bytes) { visit(start + offset, bytes); });
}

// The bytes of a destination that its repeats have written so far.
class WrittenBytes {
public:
    explicit WrittenBytes(int64_t size) : flags_(size) {}

    void add(int64_t offset, uint64_t bytes) { std::fill_n(flags_.begin() + offset, bytes, 1); }

    bool holds_any(int64_t offset, uint64_t bytes) const {
        const int64_t begin = std::max<int64_t>(offset, 0);
        const int64_t end = std::min(offset + static_cast<int64_t>(bytes), std::ssize(flags_));
        return begin < end && std::memchr(flags_.data() + begin, 1, end - begin) != nullptr;
    }

private:
    std::vector<char> flags_;
};

Overlap walk_repeats(const Footprint& dst, const Footprint& src, const Lanes& lanes) {
    const int64_t shift = distance(dst, src);
    const bool one_block = isa::find_in_mask(lanes, isa::kBlockBits / dst.lane_bits, true) >=
                           std::min<uint64_t>(lanes.count, lanes.per_repeat);
    const bool same_shape =
        dst.lane_bits == src.lane_bits && (one_block || block_stride_of(dst) == block_stride_of(src));
    const int64_t drift = repeat_stride_of(src, lanes) - repeat_stride_of(dst, lanes);
    WrittenBytes written(isa::extent_of(dst, lanes).end);
    Overlap found = Overlap::none;
    for (uint64_t repeat = 0; repeat < isa::repeat_count(lanes); ++repeat) {
        const auto reads_written = [&] {
            bool hit = false;
            for_each_run_of(src, lanes, repeat,
                            [&](int64_t offset, uint64_t bytes) { hit |= written.holds_any(shift + offset, bytes); });
            return hit;
        };
        if (reads_written()) return Overlap::feeds_later_repeat;
        for_each_run_of(dst, lanes, repeat, [&](int64_t offset, uint64_t bytes) { written.add(offset, bytes); });
        if (!reads_written()) continue;
        const bool exact = same_shape && shift + static_cast<int64_t>(repeat) * drift == 0;
        found = std::max(found, exact ? Overlap::exact : Overlap::partial);
    }
    return found;
}

// The usual call in place, told without a walk.
bool is_in_place(const Footprint& dst, const Footprint& src, const Lanes& lanes) {
    if (dst.base != src.base || dst.lane_bits != src.lane_bits || block_stride_of(dst) != block_stride_of(src)) {
        return false;
    }
    if (lanes.count <= lanes.per_repeat) return true;
    const int64_t stride = repeat_stride_of(dst, lanes);
    const int64_t span =
        isa::extent_of(dst, lanes).end - static_cast<int64_t>(lanes.count / lanes.per_repeat - 1) * stride;
    return stride == repeat_stride_of(src, lanes) && (dst.layout == Layout::contiguous || span <= stride);
}

bool may_accumulate(const Instruction& instruction, const Operand& source) {
    constexpr Op kAccumulating[] = {Op::add, Op::sub, Op::mul, Op::max, Op::min, Op::add_relu, Op::sub_relu};
    const Lanes& lanes = instruction.lanes;
    return std::ranges::count(kAccumulating, instruction.op) != 0 && &source == &instruction.operands[2] &&
           (isa::kF16 | isa::kI32 | isa::kF32).contains(source.type) &&
           (repeat_stride_of(source.footprint, lanes) == 0 ||
            repeat_stride_of(instruction.operands[0].footprint, lanes) == 0);
}

bool extents_meet(const Core& core, const Footprint& dst, const Footprint& src, const Lanes& lanes) {
    const isa::Extent written = isa::extent_of(dst, lanes);
    const isa::Extent read = isa::extent_of(src, lanes);
    const int64_t shift = distance(dst, src);
    if (written.empty() || read.empty() || shift >= written.end - read.begin || shift <= written.begin - read.end) {
        return false;
    }
    // The machine stops what does not fit in UB.
    const int64_t capacity = core.architecture().bytes_of(Memory::ub);
    return written.end <= capacity && read.end <= capacity && isa::repeat_count(lanes) <= uint64_t(capacity);
}

void check_pair(Core& core, const Instruction& instruction, const Operand& dst, const Operand& src, bool is_scalar) {
    const Lanes& lanes = instruction.lanes;
    if (!extents_meet(core, dst.footprint, src.footprint, lanes)) return;
    const int64_t shift = distance(dst.footprint, src.footprint);
    const char* const api_name = isa::describe(instruction.op).api_name;
    const auto flag = [&](report::Severity severity, std::string_view how) {
        core.flag(Rule::operand_overlap, severity,
                  fmt::format("{}: {} starts {} bytes {} {}, and {}", api_name, src.name, std::abs(shift),
                              shift < 0 ? "before" : "after", dst.name, how),
                  "write the result to another buffer");
    };
    if (is_scalar) {
        bool hit = false;
        isa::for_each_run(dst.footprint, lanes, [&](int64_t offset, uint64_t bytes) {
            hit |= shift >= offset && shift < offset + static_cast<int64_t>(bytes);
        });
        if (hit) flag(report::Severity::error, "the scalar that it holds is overwritten");
        return;
    }
    if (is_in_place(dst.footprint, src.footprint, lanes)) return;
    const Overlap overlap = walk_repeats(dst.footprint, src.footprint, lanes);
    if (overlap == Overlap::feeds_later_repeat) {
        if (!may_accumulate(instruction, src))
            flag(report::Severity::error, "a repeat reads what an earlier one wrote");
    } else if (overlap == Overlap::partial) {
        // A source that lies ahead is read before it is overwritten, which the documents do not promise.
        const bool harmless = shift >= 0 && dst.footprint.lane_bits <= src.footprint.lane_bits;
        flag(harmless ? report::Severity::warning : report::Severity::error, "they overlap in part within a repeat");
    }
}

}  // namespace

bool feeds_later_repeat(const Core& core, const Footprint& dst, const Footprint& src, const Lanes& lanes) {
    return extents_meet(core, dst, src, lanes) && !is_in_place(dst, src, lanes) &&
           walk_repeats(dst, src, lanes) == Overlap::feeds_later_repeat;
}

void check_overlap(Core& core, const Instruction& instruction, const exec::ElementwiseDetails& details) {
    const Operand* const first_source = std::ranges::find_if(instruction, [](const Operand& o) { return !o.writes(); });
    const Operand* const scalar = details.feeds[0] == exec::Feed::element   ? first_source
                                  : details.feeds[1] == exec::Feed::element ? first_source + 1
                                                                            : nullptr;
    for (const Operand* dst = instruction.begin(); dst != first_source; ++dst) {
        for (const Operand* src = first_source; src != instruction.end(); ++src) {
            // A comparison's bits trail its sources, and its page sets no rule.
            if (dst->footprint.lane_bits == 1 && src != scalar) continue;
            check_pair(core, instruction, *dst, *src, src == scalar);
        }
    }
}

}  // namespace ascrig::api::elementwise
