// The collectives, written once over a transport. They run on a core of the rank's launch, and yield while they wait.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ascrig/instruction.h"
#include "comm/member.h"
#include "hccl/hccl_enums.h"

namespace ascrig::comm {

using hccl_enums::HcclReduceOp;

// Nothing for a value that is no HcclDataType, or is reserved.
std::optional<ElementType> element_type_of(int32_t data_type);
inline bool reduces(Op op) { return op == Op::reduce_scatter || op == Op::all_reduce; }

// What all ranks must ask for alike.
struct Collective {
    Op op;
    ElementType type;
    ElementType result_type;
    HcclReduceOp reduction = hccl_enums::HCCL_REDUCE_SUM;
    uint64_t count = 0;  // of a piece, where all are alike
    uint32_t rounds = 1;

    bool operator==(const Collective&) const = default;
};

// Why the chip cannot do it, if it cannot.
std::optional<std::string> find_fault(const Collective& collective, const chip::Chip& chip);

struct Piece {
    TensorRef tensor;
    uint64_t bytes = 0;
};

// One round. A reduction's one result is the piece received from the own rank; AllReduce has only that rank's pieces.
struct Round {
    Collective collective;
    uint64_t session;
    std::vector<Piece> sends;  // by rank
    std::vector<Piece> receives;
    // For AlltoAllvWrite, which has no `receives`: where each piece goes in its receiver's input window.
    std::vector<uint64_t> window_offsets{};
};

TensorRef tensor_in_gm(const void* address);

// The `index`-th round of a collective whose pieces are alike, and lie `stride` elements apart.
Round regular_round(const Member& member, const Collective& collective, const void* send, const void* receive,
                    uint64_t stride, uint32_t index);

// Returns once this rank has its results, and its sources may be written again.
void carry_out(machine::RankCore& core, Member& member, Round round);

// result = the reduction of the sources, in their order. Floats are combined in float32 and rounded once.
void reduce(const Collective& collective, std::span<const std::byte* const> sources, std::byte* result, uint64_t count);

}  // namespace ascrig::comm
