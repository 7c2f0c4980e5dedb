// Whether a workspace starts with the part that the vendor's library keeps for itself.
#pragma once

namespace ascrig::api {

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
