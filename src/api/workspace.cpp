#include "ascrig/api/workspace.h"

#include <atomic>

namespace ascrig::api {
namespace {

std::atomic<int> bare_holders{0};

}  // namespace

bool workspace_has_reserve() { return bare_holders == 0; }

BareWorkspaces::BareWorkspaces() { ++bare_holders; }
BareWorkspaces::~BareWorkspaces() { --bare_holders; }

}  // namespace ascrig::api
