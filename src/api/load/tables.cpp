// DataCopy from L1 to the bias table and the fixpipe buffer.
#include <fmt/core.h>

#include "api/load/lowering.h"

namespace ascrig::api {
namespace {

using isa::Transfer;

constexpr const char* kCopyTable = "DataCopy";
constexpr int64_t kBiasAlignment = 64;
constexpr int64_t kQuantiserAlignment = 128;

// The transfer's run is the source's; the destination's is `growth` times as long.
void issue_table(Core& core, const CopyEnds& ends, ElementType destination_type, const Transfer& transfer,
                 int64_t growth) {
    const bool is_bias = ends.destination->memory == Memory::bias;
    const Op op = is_bias ? Op::load_bias : Op::load_quantisers;
    require_type(core, is_bias ? "DataCopy to the bias table" : "DataCopy to the fixpipe buffer", ends.type,
                 isa::describe(op).types[core.architecture().index]);
    require_memory(core, kCopyTable, "src", *ends.source, Memory::l1);
    Instruction instruction(op, is_bias ? Pipe::mte1 : Pipe::fix);
    add_ends(instruction, ends, transfer);
    Operand& destination = instruction.operands[0];
    destination.type = destination_type;
    destination.footprint.run *= growth;
    destination.alignment = is_bias ? kBiasAlignment : kQuantiserAlignment;
    expect_distinct_runs(core, instruction, true);
    core.issue(instruction);
}

// How many times as long the bias is in its table, which holds only 32-bit values.
int64_t growth_of(Core& core, const CopyEnds& ends, ElementType destination_type) {
    const bool widens = ends.element_bits == 16;
    if (destination_type != (widens ? ElementType::float32 : ends.type)) {
        core.stop(Rule::chip_lacks_type,
                  fmt::format("DataCopy cannot put {} into the bias table as {}", name_of(ends.type),
                              name_of(destination_type)),
                  "dst is int32_t for an int32_t bias, and float for any other");
    }
    return widens ? 2 : 1;
}

}  // namespace

void load_bias(const CopyEnds& ends, ElementType destination_type, const Bursts& bursts) {
    Core& core = current_core();
    require_memory(core, "DataCopy between two types", "dst", *ends.destination, Memory::bias);
    expect_range(core, kCopyTable, "blockCount", bursts.count, 0, kMostBursts);
    const int64_t growth = growth_of(core, ends, destination_type);
    const int64_t unit = core.architecture().bias_burst_bytes;
    const int64_t run = bursts.length * unit;
    if (run * growth % kBiasAlignment != 0) {
        core.flag(Rule::parameter_range,
                  fmt::format("DataCopy: blockLen is {}, and must be even for the bias table", bursts.length));
    }
    issue_table(core, ends, destination_type,
                Transfer(run, {{bursts.count, run * growth + bursts.destination_gap * unit,
                                run + bursts.source_gap * kBlockBytes}}),
                growth);
}

void load_table(Core& core, const CopyEnds& ends, uint64_t bytes) {
    if (ends.destination->memory == Memory::bias) growth_of(core, ends, ends.type);
    issue_table(core, ends, ends.type, Transfer(bytes), 1);
}

void load_table(Core& core, const CopyEnds& ends, const Bursts& bursts) {
    if (ends.destination->memory == Memory::bias) return load_bias(ends, ends.type, bursts);
    expect_range(core, kCopyTable, "blockCount", bursts.count, 0, kMostBursts);
    // Here alone the gaps run from start to start.
    issue_table(
        core, ends, ends.type,
        Transfer(uint64_t{bursts.length} * core.architecture().quantiser_burst_bytes,
                 {{bursts.count, bursts.destination_gap * kQuantiserAlignment, bursts.source_gap * kBlockBytes}}),
        1);
}

}  // namespace ascrig::api
