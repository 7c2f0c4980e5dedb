// A library call whose operands are matrices, as the bodies in exec/layers take them.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "api/library/call.h"
#include "ascrig/api/layers/typed_tensor.h"
#include "exec/layers/matrix.h"
#include "support/rounding.h"

namespace ascrig::api::layers {

using exec::layers::Size;

// More elements than any memory holds are all alike, since the machine refuses them.
uint64_t product_of(std::initializer_list<uint64_t> factors);

inline uint64_t bytes_in(ElementType type) { return bits_of(type) / 8; }
inline uint64_t elements_in_block(ElementType type) { return kBlockBytes * 8 / bits_of(type); }

// Its body follows unwritten elements by itself.
inline Op define_layer(const char* api_name, isa::TypeSet types_2201, isa::TypeSet types_3510, isa::Body body) {
    return isa::define_library_function(api_name, isa::Flow::moves, types_2201, types_3510, body);
}

class LayerCall : public LibraryCall {
public:
    LayerCall(Op op, ElementType type);

    // A tensor that the call lacks keeps its place among the operands, and has no bytes. `stride` is in elements.
    Operand& add_matrix(const char* name, TypedTensor tensor, Role role, Size size, uint64_t stride);
    Operand& add_vector(const char* name, TypedTensor tensor, Role role, uint64_t count) {
        return add_matrix(name, tensor, role, {1, count}, count);
    }

    // For a tensor whose type does not choose the operation.
    void require_type_of(const char* name, TypedTensor tensor, isa::TypeSet supported);

    // These flag a parameter, and the call goes on.
    void expect_multiple(const char* name, uint64_t value, uint64_t unit);
    void expect_whole_blocks(const char* name, uint64_t count, ElementType type);

    // For operands that must not overlap. Kernels do give some functions one tensor for both, so that is a warning.
    void expect_apart(unsigned first, unsigned second);
};

}  // namespace ascrig::api::layers
