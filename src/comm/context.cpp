// A rank's context, in the layouts of adv_api/hccl/context.h.
#include "adv_api/hccl/context.h"

#include <cstddef>
#include <cstring>

#include "comm/member.h"

namespace ascrig::comm {
namespace {

using AscendC::HcclContextDef::HcclOpResParam;
using AscendC::HcclContextDef::HcclRankRelationResV2;

static_assert(AscendC::HCCL_MAX_RANK_NUM == kMostRanks);
static_assert(offsetof(HcclOpResParam, remoteRes) == 2984, "where published kernels' own structs have it");

// Kernels' own structs go on past ours, with fields that they may read.
constexpr size_t kContextBytes = 16 << 10;

struct WithPeerRecords {
    HcclOpResParam own;
    HcclRankRelationResV2 peers[kMostRanks];
};

uint64_t number_of(const void* address) { return reinterpret_cast<uintptr_t>(address); }

uint64_t window_of(const Member& member, uint32_t rank, WindowKind kind) {
    return number_of(member.domain().window(rank, kind));
}

AscendC::HcclCombineOpParam with_window_arrays(const Member& member) {
    AscendC::HcclCombineOpParam context{};
    context.workSpace = number_of(member.counters());
    context.workSpaceSize = Member::kCounterBytes;
    context.rankId = member.rank();
    context.rankNum = member.ranks();
    context.winSize = member.domain().window_bytes();
    for (uint32_t rank = 0; rank < member.ranks(); ++rank) {
        context.windowsIn[rank] = window_of(member, rank, WindowKind::input);
        context.windowsOut[rank] = window_of(member, rank, WindowKind::output);
    }
    return context;
}

WithPeerRecords with_peer_records(const Member& member, const std::byte* address) {
    WithPeerRecords context{};
    HcclOpResParam& own = context.own;
    own.workSpace = number_of(member.counters());
    own.workSpaceSize = Member::kCounterBytes;
    own.localUsrRankId = member.rank();
    own.rankSize = own.remoteResNum = member.ranks();
    own.winSize = member.domain().window_bytes();
    own.winExpSize = Segment::kStatusWindowBytes;
    own.localWindowsIn = window_of(member, member.rank(), WindowKind::input);
    own.localWindowsOut = window_of(member, member.rank(), WindowKind::output);
    own.localWindowsExp = window_of(member, member.rank(), WindowKind::status);
    member.domain().membership().name.copy(own.hcomId, sizeof own.hcomId - 1);
    for (uint32_t rank = 0; rank < member.ranks(); ++rank) {
        context.peers[rank] = {rank,
                               rank,
                               window_of(member, rank, WindowKind::input),
                               window_of(member, rank, WindowKind::output),
                               window_of(member, rank, WindowKind::status),
                               {}};
        own.remoteRes[rank].nextDevicePtr =
            number_of(address) + offsetof(WithPeerRecords, peers) + rank * sizeof(HcclRankRelationResV2);
    }
    return context;
}

template <class Context>
std::vector<std::byte> bytes_of(const Context& context) {
    static_assert(sizeof context <= kContextBytes);
    std::vector<std::byte> bytes(kContextBytes);
    std::memcpy(bytes.data(), &context, sizeof context);
    return bytes;
}

}  // namespace

std::vector<std::byte> lay_out_context(const Member& member, const std::byte* address) {
    return member.domain().machine().chip().fabric.context_has_peer_records
               ? bytes_of(with_peer_records(member, address))
               : bytes_of(with_window_arrays(member));
}

}  // namespace ascrig::comm
