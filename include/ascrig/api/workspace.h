// Whether a workspace starts with the part that the vendor's library keeps for itself.
#pragma once

#include <cstdint>

namespace ascrig::api {

inline constexpr uint64_t kReservedWorkspaceBytes = uint64_t{16} << 20;

// Makes it the core's system workspace, and returns the user's part. Null stays null.
uint8_t* split_workspace(const void* workspace);
// The user's part of a workspace, which may be that part already.
uint8_t* user_workspace(uint8_t* workspace);

bool workspace_has_reserve();

// The vendor's unit tests allocate the user's part alone, so there is no reserve while ICPU_RUN_KF holds one of these.
class BareWorkspaces {
public:
    BareWorkspaces();
    ~BareWorkspaces();
    BareWorkspaces(const BareWorkspaces&) = delete;
    BareWorkspaces& operator=(const BareWorkspaces&) = delete;
};

}  // namespace ascrig::api
