// Copies between a block's L1 and the UB of its vector cores.
#include "api/load/lowering.h"
#include "ascrig/launch.h"
#include "basic_api/positions.h"

namespace ascrig::api {
namespace {

constexpr const char* kToUb = "DataCopyL1ToUB";

void copy_to_ub(Core& core, const CopyEnds& ends, const isa::Transfer& transfer, uint32_t sub_block) {
    require_feature(core, core.architecture().cube.has_extended_fixpipe, kToUb);
    require_memory(core, kToUb, "dst", *ends.destination, Memory::ub);
    require_memory(core, kToUb, "src", *ends.source, Memory::l1);
    require_range(core, kToUb, "subBlockId", sub_block, 0, 1);
    Instruction instruction(Op::copy, Pipe::mte1);
    instruction.peer = sub_block == 0 ? Peer::first_vector : Peer::second_vector;
    add_ends(instruction, ends, transfer);
    issue_copy(core, instruction);
}

}  // namespace

Peer owner_of_l1(const Core& core, const TensorRef& destination, const TensorRef& source) {
    const bool is_shared =
        source.memory == Memory::ub || destination.position == static_cast<uint8_t>(AscendC::TPosition::TSCM);
    return is_shared && core.identity().kind == CoreKind::vector ? Peer::cube : Peer::none;
}

void copy_elements_to_ub(const CopyEnds& ends, uint32_t count, uint32_t sub_block) {
    Core& core = current_core();
    copy_to_ub(core, ends, isa::Transfer(counted_bytes(core, ends, count)), sub_block);
}

void copy_bursts_to_ub(const CopyEnds& ends, const Bursts& bursts, uint32_t sub_block) {
    Core& core = current_core();
    copy_to_ub(core, ends, block_transfer(core, bursts), sub_block);
}

// The device stores the bursts to GM and reads the matrix from there. Here its rows are read where they are.
void load_bursts_as_nz(const CopyEnds& ends, const Bursts& bursts, const Matrices& matrices) {
    Core& core = current_core();
    constexpr const char* kApi = "DataCopyPad with Nd2NzParams";
    require_memory(core, kApi, "dst", *ends.destination, Memory::l1);
    require_memory(core, kApi, "src", *ends.source, Memory::ub);
    expect_range(core, kApi, "blockCount", bursts.count, 1, kMostBursts);
    require_range(core, kApi, "srcStride", bursts.source_gap, 0, UINT32_MAX);
    require_range(core, kApi, "dstStride", bursts.destination_gap, 0, UINT32_MAX);
    const uint64_t element = element_bytes(ends);
    const uint64_t pitch_in_ub = whole_blocks(bursts.length) + bursts.source_gap * kBlockBytes;
    const uint64_t pitch_in_gm = bursts.length + bursts.destination_gap;
    const bool is_dense = bursts.count == 1 || (pitch_in_ub == bursts.length && pitch_in_gm == bursts.length);
    Matrices in_ub = matrices;
    if (!is_dense) {
        const bool rows_are_bursts = (matrices.rows == 1 || matrices.nd_row_stride * element == pitch_in_gm) &&
                                     matrices.rows <= bursts.count && matrices.columns * element <= bursts.length;
        if (!rows_are_bursts) not_modelled("DataCopyPad from UB to L1 of a matrix whose rows are not the bursts");
        in_ub.nd_row_stride = pitch_in_ub / element;
    }
    load_rows_into_l1(core, ends, in_ub, false);
}

}  // namespace ascrig::api
