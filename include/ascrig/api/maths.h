// The bodies of the high-level library's maths and activations.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "ascrig/element_type.h"
#include "ascrig/tensor_ref.h"

namespace ascrig::api {

enum class Maths : uint8_t {
#define ASCRIG_MATHS(name, ...) name,
#include "ascrig/api/maths.def"
#undef ASCRIG_MATHS
};

// A tensor, its first element, or a value.
struct MathsArg {
    const TensorRef* tensor;
    ElementType type;
    bool is_scalar;
    uint64_t bits;
};

struct MathsScratch {
    const TensorRef* given = nullptr;  // null if the kernel leaves it to the framework
    bool reuses_source = false;
};

// Both lists are in the order of the function's parameters.
void apply_maths(Maths function, std::initializer_list<MathsArg> results, std::initializer_list<MathsArg> sources,
                 uint32_t count, MathsScratch scratch = {});

struct RunningSums {
    const TensorRef* destination;
    const TensorRef* last_row;  // null if it is not wanted
    const TensorRef* source;
    const TensorRef* scratch;
    ElementType type;
    uint32_t rows;
    uint32_t columns;
    bool along_rows;  // isLastAxis
    bool by_halves;   // Sklansky's order
};

void sum_cumulatively(const RunningSums& call);

// What the host's functions tell: the scratch is `copies` times the data's size, and `extra_bytes`.
struct ScratchFactor {
    uint32_t copies;
    uint32_t extra_bytes;

    void get_factor(uint32_t& max_live_nodes, uint32_t& extra) const {
        max_live_nodes = copies;
        extra = extra_bytes;
    }
    void get_range(int64_t elements, uint32_t element_bytes, uint32_t& most, uint32_t& least) const;
};

ScratchFactor scratch_factor(Maths function, uint32_t element_bytes);
ScratchFactor running_sums_scratch_factor(bool along_rows, uint32_t element_bytes);

}  // namespace ascrig::api
