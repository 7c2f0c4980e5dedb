// Synchronisation, within a core and between cores, and the scalar pipe's view of GM.
#pragma once

#include "basic_api/core_sync.h"
#include "basic_api/pipe_sync.h"
#include "basic_api/scalar_memory.h"
