#include "api/shuffle/operands.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "isa/footprints.h"

namespace ascrig::api {
namespace {

// Strided operands may interleave, so extents that meet prove nothing: the bytes between them are marked one by one.
bool share_a_byte(const Footprint& first, const Footprint& second, const Lanes& lanes, int64_t memory_bytes) {
    const int64_t shift = isa::distance(first.base, second.base);
    const isa::Extent first_extent = isa::extent_of(first, lanes);
    const isa::Extent second_extent = isa::extent_of(second, lanes);
    const int64_t begin = std::max(first_extent.begin, second_extent.begin + shift);
    const int64_t end = std::min(first_extent.end, second_extent.end + shift);
    if (begin >= end) return false;
    // An operand that large is out of bounds, which the machine reports.
    if (std::max(first_extent.end, second_extent.end) > memory_bytes) return false;

    std::vector<uint8_t> marks(end - begin);
    const auto mark_at = [&](int64_t offset) { return marks.begin() + (std::clamp(offset, begin, end) - begin); };
    isa::for_each_run(first, lanes,
                      [&](int64_t offset, int64_t bytes) { std::fill(mark_at(offset), mark_at(offset + bytes), 1); });
    bool shared = false;
    isa::for_each_run(second, lanes, [&](int64_t offset, int64_t bytes) {
        const auto last = mark_at(shift + offset + bytes);
        shared = shared || std::find(mark_at(shift + offset), last, 1) != last;
    });
    return shared;
}

}  // namespace

void stop_for_masked_form(Core& core, Op op, ElementType type) {
    core.stop(Rule::chip_lacks_type,
              fmt::format("{} does not take {} with a mask and repeats", isa::describe(op).api_name, name_of(type)),
              "use the form that takes a count");
}

Operand& add_scratch(Core& core, Instruction& instruction, const TensorRef& tensor, ElementType type, uint64_t bytes) {
    Operand& scratch = add_ub_operand(core, instruction, "sharedTmpBuffer", tensor, type, Role::scratch, bytes);
    const uint64_t held = std::max<int64_t>(tensor.bytes, 0);
    if (held < bytes) {
        core.flag(Rule::scratch_size,
                  fmt::format("{}: sharedTmpBuffer has {} bytes, and the {} needs {} for this call",
                              isa::describe(instruction.op).api_name, held, core.architecture().family, bytes),
                  "allocate more, or the device overwrites what lies behind it");
        scratch.footprint.run = held;
    }
    return scratch;
}

void expect_disjoint(Core& core, const Instruction& instruction, const Operand& first, const Operand& second) {
    if (!core.is_checked()) return;
    const int64_t memory_bytes = core.architecture().bytes_of(Memory::ub);
    if (!share_a_byte(first.footprint, second.footprint, instruction.lanes, memory_bytes)) return;
    core.flag(Rule::operand_overlap,
              fmt::format("{}: {} overlaps {}", isa::describe(instruction.op).api_name, first.name, second.name),
              fmt::format("give {} a buffer of its own", first.name));
}

}  // namespace ascrig::api
