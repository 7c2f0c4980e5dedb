// aclnnInit and aclnnFinalize, with the arguments of aclnn functions.
#pragma once

#include "aclnn/acl_meta.h"
