// Everything that brings data into L1, L0A, L0B, the bias table and the fixpipe buffer.
#pragma once

#include "basic_api/cube_loads/bit_modes.h"
#include "basic_api/cube_loads/copies.h"
#include "basic_api/cube_loads/fractals.h"
#include "basic_api/cube_loads/images.h"
