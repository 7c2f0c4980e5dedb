// Data movement.
#pragma once

#include "basic_api/data_copy/atomics.h"
#include "basic_api/data_copy/blocks.h"
#include "basic_api/data_copy/layouts.h"
#include "basic_api/data_copy/nddma.h"
#include "basic_api/data_copy/padded.h"
