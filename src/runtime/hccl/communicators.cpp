// Making, naming and ending communicators.
#include <algorithm>
#include <cstring>

#include "hccl/hcom.h"
#include "runtime/hccl/calls.h"
#include "runtime/hccl/launcher.h"

namespace ascrig::runtime::hccl {
namespace {

static_assert(sizeof(comm::RootInfo) <= sizeof(HcclRootInfo));

void* handle_of(const char* group) {
    void* handle = find_handle(non_null(group, "group"));
    acl::require(handle != nullptr, HCCL_E_NOT_FOUND, "no communicator has the name \"{}\"; HcclGetCommName gives one",
                 group);
    return handle;
}

}  // namespace

HcclResult join_launched(HcclComm* comm) {
    return call("joining the processes of mpirun",
                [&] { *comm = members().add(join_all_processes(acl::current_context()->device)); });
}

extern "C" {

HcclResult HcclCommInitAll(uint32_t ndev, int32_t* devices, HcclComm* comms) {
    return call(__func__, [&] {
        acl::require(ndev >= 1 && ndev <= machine::Machine::kDeviceCount, HCCL_E_PARA,
                     "ndev is {}, and a process has {} devices", ndev, machine::Machine::kDeviceCount);
        std::vector<unsigned> chosen;
        for (const int32_t device : std::span(non_null(devices, "devices"), ndev)) {
            acl::require(std::ranges::count(chosen, acl::device_of(device)) == 0, HCCL_E_PARA,
                         "device {} is given twice", device);
            chosen.push_back(device);
        }
        non_null(comms, "comms");
        std::ranges::transform(join_all(chosen), comms, [](const Member& member) { return members().add(member); });
    });
}

HcclResult HcclGetRootInfo(HcclRootInfo* rootInfo) {
    return call(__func__, [&] {
        *non_null(rootInfo, "rootInfo") = {};
        const comm::RootInfo root = make_root_info();
        std::memcpy(rootInfo->internal, &root, sizeof root);
    });
}

HcclResult HcclCommInitRootInfo(uint32_t nRanks, const HcclRootInfo* rootInfo, uint32_t rank, HcclComm* comm) {
    return call(__func__, [&] {
        comm::RootInfo root{};
        std::memcpy(&root, non_null(rootInfo, "rootInfo")->internal, sizeof root);
        acl::require(root.mark == comm::RootInfo::kMark, HCCL_E_PARA, "rootInfo does not come from HcclGetRootInfo");
        acl::require(nRanks >= 1 && nRanks <= comm::kMostRanks, HCCL_E_PARA, "nRanks is {}, and a domain has 1 to {}",
                     nRanks, comm::kMostRanks);
        acl::require(rank < nRanks, HCCL_E_PARA, "there is no rank {} among {}", rank, nRanks);
        non_null(comm, "comm");
        *comm = members().add(join(root, nRanks, rank, acl::current_context()->device));
    });
}

HcclResult HcclCommDestroy(HcclComm comm) {
    return call(__func__, [&] {
        const Member member = member_of(comm);
        members().remove(comm);
        member->leave();
    });
}

HcclResult HcclGetCommName(HcclComm comm, char* commName) {
    return call(__func__, [&] {
        const std::string& name = member_of(comm)->domain().membership().name;
        std::memcpy(non_null(commName, "commName"), name.c_str(), name.size() + 1);
    });
}

HcclResult HcclGetRankId(HcclComm comm, uint32_t* rank) {
    return call(__func__, [&] { *non_null(rank, "rank") = member_of(comm)->rank(); });
}

HcclResult HcclGetRankSize(HcclComm comm, uint32_t* rankSize) {
    return call(__func__, [&] { *non_null(rankSize, "rankSize") = member_of(comm)->ranks(); });
}

const char* HcclGetErrorString(HcclResult code) {
    switch (code) {
        case HCCL_SUCCESS: return "no error";
        case HCCL_E_PARA: return "a parameter is wrong";
        case HCCL_E_PTR: return "a pointer is null";
        case HCCL_E_NOT_FOUND: return "there is no such communicator";
        case HCCL_E_TIMEOUT: return "a rank did not join";
        case HCCL_E_SYSCALL: return "a call of the operating system failed";
        default: return "another error";
    }
}

HcclResult HcclAllocComResourceByTiling(HcclComm comm, void* /*stream*/, void* /*mc2Tiling*/, void** commContext) {
    return call(__func__,
                [&] { *non_null(commContext, "commContext") = const_cast<void*>(member_of(comm)->context()); });
}

HcclResult HcomGetRankSize(const char* group, uint32_t* rankSize) {
    return call(__func__, [&] { *non_null(rankSize, "rankSize") = member_of(handle_of(group))->ranks(); });
}

HcclResult HcomGetRankSizeEx(const char* group, uint32_t* rankSize, uint32_t /*flag*/) {
    return HcomGetRankSize(group, rankSize);
}

HcclResult HcomGetRankId(const char* group, uint32_t* rankId) {
    return call(__func__, [&] { *non_null(rankId, "rankId") = member_of(handle_of(group))->rank(); });
}

HcclResult HcomGetCommHandleByGroup(const char* group, HcclComm* commHandle) {
    return call(__func__, [&] { *non_null(commHandle, "commHandle") = handle_of(group); });
}

}  // extern "C"
}  // namespace ascrig::runtime::hccl
