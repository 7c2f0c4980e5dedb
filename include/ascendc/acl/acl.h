// ACL, the host's interface to the devices.
#pragma once

#include "acl/acl_base.h"
#include "acl/acl_descriptions.h"
#include "acl/acl_rt.h"

#define ACL_MAJOR_VERSION 1
#define ACL_MINOR_VERSION 16
#define ACL_PATCH_VERSION 0
