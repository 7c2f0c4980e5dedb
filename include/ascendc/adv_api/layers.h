// The high-level library's layers: the functions that work on whole rows and matrices.
#pragma once

#include "adv_api/layers/dequantisation.h"
#include "adv_api/layers/filters.h"
#include "adv_api/layers/flash_softmax.h"
#include "adv_api/layers/normalisation.h"
#include "adv_api/layers/quantisation.h"
#include "adv_api/layers/reductions.h"
#include "adv_api/layers/reshaping.h"
#include "adv_api/layers/softmax.h"
#include "adv_api/layers/sorting.h"
#include "adv_api/layers/welford.h"
