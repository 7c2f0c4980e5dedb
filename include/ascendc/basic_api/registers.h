// The 950's register API, under its present names and its older ones.
#pragma once

#include "basic_api/registers/arithmetic.h"
#include "basic_api/registers/functions.h"
#include "basic_api/registers/loads.h"
#include "basic_api/registers/masks.h"
#include "basic_api/registers/shuffles.h"
#include "basic_api/registers/stores.h"
