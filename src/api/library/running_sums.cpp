#include "exec/library/running_sums.h"

#include <fmt/core.h>

#include <cstring>

#include "api/library/maths_scratch.h"

namespace ascrig::api {
namespace {

constexpr isa::TypeSet kTypes = isa::kF16 | isa::kF32;

void copy_row(const Instruction& instruction) {
    const Footprint& row = instruction.operands[0].footprint;
    std::memmove(row.base, instruction.operands[1].footprint.base, row.run);
}

// A sum depends on earlier lanes too, but unwritten padding after a row must not spoil the row.
const Op kSums = isa::define_library_function("CumSum", isa::Flow::lanes, kTypes, kTypes, exec::execute_running_sums);
const Op kLastRow = isa::define_library_function("CumSum", isa::Flow::lanes, kTypes, kTypes, copy_row);

}  // namespace

// Sums along rows are made by transposing, and those of halves in float.
ScratchFactor running_sums_scratch_factor(bool along_rows, uint32_t element_bytes) {
    return {along_rows || element_bytes < sizeof(float) ? 1U : 0U, 0};
}

void sum_cumulatively(const RunningSums& sums) {
    LibraryCall call(kSums, sums.type);
    Core& core = call.core;
    if (sums.by_halves) require_feature(core, core.architecture().has_register_api, "CumSum by Sklansky's algorithm");
    require_range(core, "CumSum", "cumSumInfo.outter", sums.rows, 1, UINT32_MAX);
    require_range(core, "CumSum", "cumSumInfo.inner", sums.columns, 1, UINT32_MAX);
    const uint32_t element_bytes = bits_of(sums.type) / 8;
    const uint64_t row_bytes = uint64_t{sums.columns} * element_bytes;
    if (row_bytes % kBlockBytes != 0) {
        core.flag(Rule::misaligned,
                  fmt::format("CumSum: a row has {} bytes, which is not a multiple of {}", row_bytes, kBlockBytes),
                  "pad the rows, as DataCopyPad does");
    }
    call.set_lane_count(uint64_t{sums.rows} * sums.columns);
    call.add_lanes("dst", *sums.destination, sums.type, Role::write);
    const Operand& source = call.add_lanes("src", *sums.source, sums.type, Role::read);
    call.expect_disjoint(0, 1, true);
    call.instruction.set_details(exec::RunningSumDetails{sums.rows, sums.columns, sums.along_rows, sums.by_halves});
    add_factored_scratch(call, sums.scratch, running_sums_scratch_factor(sums.along_rows, element_bytes),
                         source.footprint.run);
    call.issue();
    if (sums.last_row == nullptr) return;

    LibraryCall copy(kLastRow, sums.type);
    copy.set_lane_count(sums.columns);
    copy.add_lanes("lastRow", *sums.last_row, sums.type, Role::write);
    copy.add_lanes("dst", sums.destination->advanced((sums.rows - 1) * row_bytes), sums.type, Role::read).alignment = 1;
    copy.issue();
}

}  // namespace ascrig::api
