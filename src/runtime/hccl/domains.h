// The communication domains that this process's devices have joined.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "comm/member.h"
#include "runtime/acl/handles.h"

namespace ascrig::runtime {

// The context of a group for the calling thread's device, for LaunchRequest::hccl_contexts. Null if there is none.
void* hccl_context(std::string_view group);

namespace hccl {

using Member = std::shared_ptr<comm::Member>;

// HcclComm's.
acl::HandleTable<comm::Member>& members();
// That of the calling thread's device, if the group has one; else any of its members here, or null.
void* find_handle(std::string_view group);

// These throw comm::JoinFailure.
comm::RootInfo make_root_info();
std::vector<Member> join_all(std::span<const unsigned> devices);
Member join(const comm::RootInfo& root, uint32_t ranks, uint32_t rank, unsigned device);
Member join_all_processes(unsigned device);  // that mpirun has started

}  // namespace hccl
}  // namespace ascrig::runtime
