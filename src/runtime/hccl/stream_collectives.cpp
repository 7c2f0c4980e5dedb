// The collectives that a host puts on a stream. Each is a launch of one core, which does what a server would.
#include "comm/collectives.h"
#include "isa/operations.h"
#include "machine/sites.h"
#include "runtime/hccl/calls.h"

namespace ascrig::runtime::hccl {
namespace {

void launch(const char* function, const Member& member, const comm::Round& round, aclrtStream stream) {
    const std::shared_ptr<acl::Stream> queue = acl::stream_of(stream);
    const std::shared_ptr<acl::Context> context = acl::contexts().at(queue->context);
    acl::require(context->device == member->device(), HCCL_E_PARA,
                 "the stream is device {}'s, and the communicator device {}'s", context->device, member->device());
    machine::LaunchRequest request;
    request.fallback.name = function;
    request.hccl_contexts[0] = const_cast<void*>(member->context());
    request.kernel = bind_kernel([&member = *member, round, site = machine::host_site()] {
        machine::current_rank_core().start_server([&member, round, site] {
            machine::RankCore& core = machine::current_rank_core();
            const machine::SiteLoan loan(core, site);
            comm::Round numbered = round;
            numbered.session = member.begin_session();
            comm::carry_out(core, member, std::move(numbered));
        });
    });
    session_machine().launch(*queue->queue, request);
}

HcclResult run(const char* function, Op op, const void* send, const void* receive, uint64_t count,
               HcclDataType data_type, HcclReduceOp reduction, HcclComm comm, aclrtStream stream) {
    return call(function, [&] {
        const Member member = member_of(comm);
        const ElementType type = comm::element_type_of(data_type).value_or(ElementType::opaque);
        acl::require(type != ElementType::opaque, HCCL_E_PARA, "{} is no HcclDataType that it takes",
                     static_cast<int>(data_type));
        const comm::Collective collective{op, type, type, reduction, count};
        if (const auto fault = comm::find_fault(collective, session_chip())) {
            end_session(Error(fmt::format("ascrig's {} {}", function, *fault), Verdict::unsupported));
        }
        launch(function, member,
               comm::regular_round(*member, collective, non_null(send, "sendBuf"), non_null(receive, "recvBuf"), 0, 0),
               stream);
    });
}

}  // namespace

extern "C" {

HcclResult HcclAllGather(void* sendBuf, void* recvBuf, uint64_t sendCount, HcclDataType dataType, HcclComm comm,
                         aclrtStream stream) {
    return run(__func__, Op::all_gather, sendBuf, recvBuf, sendCount, dataType, HCCL_REDUCE_SUM, comm, stream);
}

HcclResult HcclAllReduce(void* sendBuf, void* recvBuf, uint64_t count, HcclDataType dataType, HcclReduceOp op,
                         HcclComm comm, aclrtStream stream) {
    return run(__func__, Op::all_reduce, sendBuf, recvBuf, count, dataType, op, comm, stream);
}

HcclResult HcclReduceScatter(void* sendBuf, void* recvBuf, uint64_t recvCount, HcclDataType dataType, HcclReduceOp op,
                             HcclComm comm, aclrtStream stream) {
    return run(__func__, Op::reduce_scatter, sendBuf, recvBuf, recvCount, dataType, op, comm, stream);
}

HcclResult HcclAlltoAll(const void* sendBuf, uint64_t sendCount, HcclDataType sendType, const void* recvBuf,
                        uint64_t recvCount, HcclDataType recvType, HcclComm comm, aclrtStream stream) {
    const HcclResult alike = call(__func__, [&] {
        acl::require(sendCount == recvCount && sendType == recvType, HCCL_E_PARA,
                     "both sides need the same count and type");
    });
    return alike != HCCL_SUCCESS
               ? alike
               : run(__func__, Op::all_to_all, sendBuf, recvBuf, sendCount, sendType, HCCL_REDUCE_SUM, comm, stream);
}

HcclResult HcclBarrier(HcclComm comm, aclrtStream stream) {
    const char* function = __func__;
    return call(function, [&] {
        const Member member = member_of(comm);
        launch(function, member,
               comm::regular_round(*member, {Op::all_gather, ElementType::uint8, ElementType::uint8}, nullptr, nullptr,
                                   0, 0),
               stream);
    });
}

}  // extern "C"
}  // namespace ascrig::runtime::hccl
