// Where the blocks of C go, and the Fixpipe that takes them there.
#pragma once

#include <cstdint>

#include "api/matmul/engine.h"

namespace ascrig::api::matmul {

// A tensor that receives C.
struct Sheet {
    TensorRef tensor;
    int64_t pitch = 0;  // as in a View; 0 if each block is packed by itself, at the tensor's start
    AtomicOp atomic = AtomicOp::none;
    bool is_halved = false;  // each of a group's vector cores gets half of every block, in a sheet of its own
};

// The pitch of a C with that many rows and columns.
int64_t pitch_of_c(const Description& description, Extent size);

Delivery delivery_of(const Product& product, const Block& block, const Sheet& sheet, unsigned half = 0);
// As the delivery's view has it, where a column-major C is stored transposed.
Extent stored_extent(const Product& product, const Delivery& delivery);
int64_t packed_elements(const Product& product, const Block& block);

// Whether Fixpipe needs SetQuantScalar or SetQuantVector to give that type.
bool needs_quantiser(ElementType sum, ElementType c);

void store_result(machine::Core& core, const Product& product, const View& result, const TensorRef* quantisers,
                  const Delivery& delivery);

}  // namespace ascrig::api::matmul
