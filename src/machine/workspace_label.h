#pragma once

namespace ascrig::machine {

// The label of an allocation that is known to be an operator's workspace, which nothing reads after the launch.
inline constexpr const char* kWorkspaceLabel = "the workspace";

}  // namespace ascrig::machine
