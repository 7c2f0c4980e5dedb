// Marks an aclnn function for export.
#pragma once

#define ACLNN_API __attribute__((visibility("default")))
