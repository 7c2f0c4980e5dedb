// What the documents demand of a Matmul's types, its tiling and its calls.
#pragma once

#include "api/matmul/product.h"
#include "machine/core.h"

namespace ascrig::api::matmul {

const char* setter_of(Input input);

void check_description(machine::Core& core, const Description& description);
void check_tiling(machine::Core& core, const Description& description, const Tiling& tiling);
void check_source(machine::Core& core, const Object& object, Input input, const Source& source);

// Reports a call that the object's MatmulConfig has compiled out.
void check_enabled(machine::Core& core, const Object& object, Call call, const char* api_name);

// Before its first block. False if there is nothing to multiply.
bool check_product(machine::Core& core, const Object& object, const Product& product, const char* api_name);

}  // namespace ascrig::api::matmul
