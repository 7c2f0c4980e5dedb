#include "jobs/project/groups.h"

#include "acl/acl.h"
#include "hccl/hccl.h"
#include "runtime/hccl/launcher.h"
#include "support/error.h"

namespace ascrig::jobs {
namespace {

void require(bool succeeded) {
    if (succeeded) return;
    const char* message = aclGetRecentErrMsg();
    throw Error(message == nullptr ? "the devices cannot be set up" : message);
}

std::string name_of(HcclComm communicator) {
    char name[COMM_NAME_MAX_LENGTH] = {};
    require(HcclGetCommName(communicator, name) == HCCL_SUCCESS);
    return name;
}

}  // namespace

void use_device(unsigned rank) { require(aclrtSetDevice(static_cast<int32_t>(rank)) == ACL_SUCCESS); }

std::vector<driver::Words> make_groups(size_t count, std::vector<int32_t> here, unsigned ranks) {
    for (const int32_t device : here) use_device(device);
    std::vector<driver::Words> names(ranks);
    for (size_t group = 0; group < count; ++group) {
        std::vector<HcclComm> communicators(here.size());
        const HcclResult result = here.size() == ranks ? HcclCommInitAll(ranks, here.data(), communicators.data())
                                                       : runtime::hccl::join_launched(communicators.data());
        require(result == HCCL_SUCCESS);
        for (size_t index = 0; index < here.size(); ++index)
            names[here[index]].push_back(name_of(communicators[index]));
    }
    return names;
}

std::string make_root_info() {
    HcclRootInfo root;
    require(HcclGetRootInfo(&root) == HCCL_SUCCESS);
    return {root.internal, sizeof root.internal};
}

std::string join_group(const std::string& root_info, unsigned ranks, unsigned rank) {
    HcclRootInfo root{};
    root_info.copy(root.internal, sizeof root.internal);
    HcclComm communicator = nullptr;
    require(HcclCommInitRootInfo(ranks, &root, rank, &communicator) == HCCL_SUCCESS);
    return name_of(communicator);
}

}  // namespace ascrig::jobs
