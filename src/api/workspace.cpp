#include "ascrig/api/workspace.h"

#include <atomic>

#include "ascrig/api/core_access.h"

namespace ascrig::api {
namespace {

std::atomic<int> bare_holders{0};

}  // namespace

bool workspace_has_reserve() { return bare_holders == 0; }

uint8_t* split_workspace(const void* workspace) {
    system_workspace() = static_cast<uint8_t*>(const_cast<void*>(workspace));
    return workspace == nullptr ? nullptr : user_workspace(system_workspace());
}

uint8_t* user_workspace(uint8_t* workspace) {
    const auto address = reinterpret_cast<uintptr_t>(workspace);
    const bool is_split =
        on_core() && address == reinterpret_cast<uintptr_t>(system_workspace()) + kReservedWorkspaceBytes;
    if (is_split || !workspace_has_reserve()) return workspace;
    return reinterpret_cast<uint8_t*>(address + kReservedWorkspaceBytes);
}

BareWorkspaces::BareWorkspaces() { ++bare_holders; }
BareWorkspaces::~BareWorkspaces() { --bare_holders; }

}  // namespace ascrig::api
