// One of the vendor's names for the Matmul tiling classes.
#pragma once

#include "tiling/matmul/tilers.h"
