// Vector APIs whose element i depends on element i of their sources alone.
#pragma once

#include "basic_api/elementwise/binary.h"
#include "basic_api/elementwise/compare.h"
#include "basic_api/elementwise/interpolation.h"
#include "basic_api/elementwise/operators.h"
#include "basic_api/elementwise/scalar.h"
#include "basic_api/elementwise/select.h"
#include "basic_api/elementwise/unary.h"
